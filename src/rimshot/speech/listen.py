"""`listen`: from recordings to laughs, turns, words and delivery."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, overload

from rimshot.commands import COMMANDS
from rimshot.errors import require_extra
from rimshot.models.in_use import ModelChoice, Models
from rimshot.speech.results import Listening

PathLike = str | os.PathLike[str]


@overload
def listen(recording: PathLike, **options: Any) -> Listening: ...


@overload
def listen(recording: Iterable[PathLike], **options: Any) -> list[Listening]: ...


def listen(  # type: ignore[misc]
    recording: PathLike | Iterable[PathLike],
    *,
    turns: PathLike | Iterable[PathLike] = (),
    script: PathLike | Iterable[PathLike] = (),
    encoding: str | None = None,
    transcript: bool = True,
    output: PathLike | None = None,
    start: float = 0.0,
    end: float | None = None,
    track: int | None = None,
    channel: Any = None,
    speaker: str | Iterable[str] = (),
    tier: str | Iterable[str] = (),
    whisper: str = "base",
    language: str = "en",
    pitch_floor: float = 55.0,
    pitch_ceiling: float = 700.0,
    f0: bool = False,
    model: ModelChoice = None,
    jobs: int | None = None,
    progress: Callable[[str, float], None] = lambda file, share: None,
) -> Listening | list[Listening]:
    """Find the laughs in a recording, or each of several, the turns that got them, and how those were delivered.

    One recording that cannot be heard raises `RimshotError`. Among several, it gets a result with an `error`.

    Args:
        recording: An audio or video file, which gives one result; or a folder or several files, which give a list.
        turns: Annotations, or folders of them, paired with the recordings by name.
        script: Scripts, or folders of them, whose lines are timed against the audio.
        encoding: The encoding of those annotations and scripts, where it cannot be worked out.
        transcript: Whether to transcribe the words.
        output: A folder that collects the recordings' reports, annotations and turns from run to run.
        start: The second of the file at which to begin.
        end: The second at which to stop.
        track: The audio track, from 1. None takes the file's default track.
        channel: One channel, from 1, or "each" to take each as a speaker. None mixes them.
        speaker: The lone speaker's name, or a name for each channel.
        tier: The annotation's tier of turns, or a tier for each speaker.
        whisper: The size of Whisper, or a folder that holds one.
        language: The code of the language spoken.
        pitch_floor: The lowest pitch to look for, in Hz.
        pitch_ceiling: The highest pitch to look for, in Hz.
        f0: Whether `output` also gets pitch and loudness for every 10 ms.
        model: A folder made by `rimshot train laughter`.
        jobs: The most cores to use.
        progress: Called with each file and the share of it that is done.
    """
    require_extra("speech")
    from rimshot.speech.listener import Listener, ListenOptions, sources_of
    from rimshot.speech.pitch.tracker import checked_limits

    options = ListenOptions(
        start=start,
        end=end,
        track=track,
        channel=channel,
        speakers=tuple(_as_list(speaker)),
        tiers=tuple(_as_list(tier)),
        encoding=encoding,
        transcript=transcript,
        whisper=whisper,
        language=language,
        pitch_limits=checked_limits(pitch_floor, pitch_ceiling),
        f0=f0,
        models=Models.of(model, COMMANDS["listen"].models),
    )
    sources = sources_of(_paths(recording), _paths(turns), _paths(script), options)
    listener = Listener(options, jobs, progress)
    folder = None if output is None else Path(output)
    if isinstance(recording, str | os.PathLike) and not Path(recording).is_dir():
        return listener.listen_to_one(sources[0], folder)
    return listener.listen_to_all(sources, folder)


def _as_list(values: Any) -> list[Any]:
    if values is None:
        return []
    return [values] if isinstance(values, str | os.PathLike) else list(values)


def _paths(values: Any) -> list[Path]:
    return [Path(value) for value in _as_list(values)]
