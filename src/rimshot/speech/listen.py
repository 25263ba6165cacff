"""`listen`: from recordings to laughs, turns, words and delivery."""

import logging
import math
import os
import re
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import Any, overload

from rimshot.dialogue.annotations import ENDINGS, read_annotation
from rimshot.dialogue.events import Annotation, Span, Word
from rimshot.dialogue.script import read_script
from rimshot.errors import RimshotError, require_extra
from rimshot.files.source import read_text
from rimshot.speech.results import Listening
from rimshot.system import core_count
from rimshot.tables.journal import digest

PathLike = str | os.PathLike[str]
Progress = Callable[[str, float], None]

_RECORDING_ENDINGS = re.compile(
    r"\.(3gp|aac|ac3|aif[cf]?|amr|ape|au|avi|caf|flac|flv|m2ts|m4[abv]|mk[av]|mov|mp[234]|mpe?g|mts|og[agv]|opus"
    r"|sph|ts|w64|wave?|webm|wm[av]|wv)"
)

_log = logging.getLogger(__name__)


@overload
def listen(recording: PathLike, **options: Any) -> Listening: ...


@overload
def listen(recording: Iterable[PathLike], **options: Any) -> list[Listening]: ...


def listen(  # type: ignore[misc]
    recording: PathLike | Iterable[PathLike],
    *,
    turns: PathLike | Iterable[PathLike] = (),
    script: PathLike | Iterable[PathLike] = (),
    transcript: bool = True,
    output: PathLike | None = None,
    start: float = 0.0,
    end: float | None = None,
    channel: Any = None,
    speaker: str | Iterable[str] = (),
    tier: str | Iterable[str] = (),
    whisper: str = "base",
    language: str = "en",
    pitch_floor: float = 55.0,
    pitch_ceiling: float = 700.0,
    f0: bool = False,
    model: PathLike | None = None,
    jobs: int | None = None,
    progress: Progress = lambda file, share: None,
) -> Listening | list[Listening]:
    """Find the laughs in a recording, or each of several, the turns that got them, and how those were delivered.

    The options are those of `rimshot listen` (see docs/listen.md). One recording that cannot be heard raises
    `RimshotError`; among several, it gets a result with an `error`. A folder stands for the recordings in it, and
    gives a list. `progress` is told each file's share done.
    """
    require_extra("speech")
    from rimshot.speech.audio import Track, decoded
    from rimshot.speech.hearing import Ears, hear
    from rimshot.speech.laughter.detector import load_sound_detector
    from rimshot.speech.outputs import Outputs
    from rimshot.speech.pitch.tracker import checked_limits
    from rimshot.speech.transcript import load_transcriber
    from rimshot.speech.whisper import SIZES

    is_alone = isinstance(recording, str | os.PathLike) and not Path(recording).is_dir()
    paths, cores = [path for given in _several(recording) for path in _recordings(Path(given))], core_count(jobs)
    speakers, tiers = _several(speaker), _several(tier)
    annotations, scripts = _paired(paths, turns, "--turns"), _paired(paths, script, "--script")
    _check_options(start, end, channel, transcript, any(annotations), any(scripts))
    limits, detector = checked_limits(pitch_floor, pitch_ceiling), load_sound_detector(model)
    outputs = None if output is None else Outputs(Path(output), paths, [*filter(None, annotations + scripts)], f0=f0)

    def one(path: Path, annotated: Path | None, scripted: Path | None, number: int) -> Listening:
        def transcribe(track: Track, speech: Sequence[Span]) -> list[Word]:
            if not speech:
                return []
            transcriber = load_transcriber(whisper, language, cores)
            return transcriber.words(track, speech, lambda share: progress(str(path), 0.15 + 0.8 * share))

        progress(str(path), 0.0)
        if annotations.count(None) < len(paths) and annotated is None:
            _log.warning("%s has no annotation of its name, so its turns come from the audio.", path)
        annotation = read_annotation(annotated, tiers=tiers, recording=path.stem) if annotated else Annotation()
        lines = read_script(read_text(scripted)) if scripted else None
        ears = Ears(detector, transcribe if transcript else None, speakers, limits, language == "en")
        with decoded(path, start=start, end=end, channel=channel) as audio, ThreadPoolExecutor(1) as helper:
            progress(str(path), 0.1)
            playback = outputs and helper.submit(outputs.playback_of, audio)
            if playback and cores == 1:
                playback.result()
            heard = hear(str(path), audio, ears, annotation, lines)
            if outputs and playback:
                outputs.add(number, heard, playback.result())
        progress(str(path), 1.0)
        return heard.listening

    settings = (transcript, start, end, channel, speakers, tiers, whisper, language, limits, f0)
    results = []
    with outputs.held(digest(settings, [model, None if whisper in SIZES else whisper])) if outputs else nullcontext():
        for number, entry in enumerate(zip(paths, annotations, scripts, strict=True)):
            work = partial(one, *entry, number)
            try:
                results.append(outputs.once(number, entry, work) if outputs and len(paths) > 1 else work())
            except RimshotError as error:
                if is_alone:
                    raise
                results.append(Listening(str(entry[0]), error=str(error)))
        if outputs:
            outputs.finish(results)
    return results[0] if is_alone else results


def _recordings(path: Path) -> list[Path]:
    """Return a file, or a folder's recordings by name. Hidden files and a report's own sound are none."""
    if not path.is_dir():
        return [path]
    found = [
        file
        for file in sorted(path.iterdir())
        if _RECORDING_ENDINGS.fullmatch(file.suffix.lower())
        and not (file.name.startswith(".") or file.name.endswith(".playback.mp3") or file.is_dir())
    ]
    if not found:
        raise RimshotError(f"{path} holds no audio or video files. Name the folder that they are in, or the files.")
    return found


def _several(values: Any) -> list[Any]:
    return [] if values is None else [values] if isinstance(values, str | os.PathLike) else list(values)


def _check_options(
    start: float, end: float | None, channel: object, transcript: bool, turns: bool, script: bool
) -> None:
    if not (0 <= start < (math.inf if end is None else end)) or end == math.inf:
        raise RimshotError("--start is 0 or more, and --end comes after it.")
    if not (channel in (None, "each") or isinstance(channel, int)):
        raise RimshotError(f"The channel is a number from 1, or each; not {channel}.")
    if script and (turns or not transcript or channel == "each"):
        raise RimshotError(
            "A script is timed by transcribing one voice track, so it cannot go with --turns, --no-transcript "
            "or --channel each."
        )


def _paired(recordings: Sequence[Path], given: PathLike | Iterable[PathLike], option: str) -> list[Path | None]:
    """Pair files, or a folder's files, with recordings by name. A lone file needs no name, if it can serve all."""
    named = [*map(Path, _several(given))]
    if missing := [path for path in named if not path.exists()]:
        raise RimshotError(f"{missing[0]} does not exist. Check the name after {option}.")
    if len(named) == 1 and named[0].is_file() and (len(recordings) == 1 or named[0].suffix.lower() == ".rttm"):
        return [named[0]] * len(recordings)
    files = [f for path in named for f in (sorted(path.iterdir()) if path.is_dir() else [path])]
    files = [file for file in files if file in named or file.suffix.lower() in ENDINGS]
    pairs: list[Path | None] = []
    others = {other.stem.casefold() for other in recordings}
    for recording in recordings:
        stem = recording.stem.casefold()
        exact = [file for file in files if file.stem.casefold() == stem]
        # As in show.en.srt, unless that is another recording's own name.
        found = exact or [
            f for f in files if f.stem.casefold().startswith(f"{stem}.") and f.stem.casefold() not in others
        ]
        # A TextGrid is the one that people correct, and Rimshot writes subtitles beside it.
        found = [file for file in found if file.suffix.lower() == ".textgrid"] or found
        if len(found) > 1:
            raise RimshotError(f"{recording} matches {found[0]} and {found[1]}. Name just one after {option}.")
        pairs.append(next(iter(found), None))
    if named and not any(pairs):
        if option == "--script" and len(files) == 1:  # one act, on several nights
            return [files[0]] * len(recordings)
        raise RimshotError(
            f"No file after {option} is named like a recording. Name show.wav's as show.TextGrid or the like."
        )
    return pairs
