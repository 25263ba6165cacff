"""The steps of `listen`: pair the inputs, then hear each recording, or take its result from the collection.

The readers of annotations and the writers of reports are imported only by a run that needs them.
"""

from __future__ import annotations

import logging
import math
import tempfile
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from rimshot.dialogue.events import Annotation, Span, Word
from rimshot.errors import Fix, RimshotError
from rimshot.files.digests import digest, installation_digest, sha256_of
from rimshot.models.in_use import Models
from rimshot.speech.analysis import Analysis, AnalysisOptions, analyse
from rimshot.speech.audio import Audio, Channel, Track, decoded
from rimshot.speech.collection.entries import AudioSource, Correction, Excerpt
from rimshot.speech.laughter.detector import SoundDetector
from rimshot.speech.recordings import recordings_in
from rimshot.speech.results import Listening
from rimshot.speech.transcript import load_transcriber
from rimshot.speech.whisper import SIZES
from rimshot.system import core_count

if TYPE_CHECKING:
    from rimshot.dialogue.script import Line
    from rimshot.speech.collection.folder import Collection
    from rimshot.speech.pairing import PairedAnnotation

# The shares of a recording's work that are done by these points.
_DECODED = 0.1
_SPEECH_FOUND = 0.15
_TRANSCRIBED = 0.95

_log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class ListenOptions:
    """The options of `listen` that shape a recording's result and files."""

    start: float
    end: float | None
    track: int | None
    channel: Channel
    speakers: tuple[str, ...]
    tiers: tuple[str, ...]
    encoding: str | None
    transcript: bool
    whisper: str
    language: str
    pitch_limits: tuple[float, float]
    f0: bool
    models: Models

    def __post_init__(self) -> None:
        is_end_valid = self.end is None or self.start < self.end < math.inf
        if not (0 <= self.start < math.inf and is_end_valid):
            raise RimshotError(
                "The times make no span.", "{} is 0 or more, and {} comes after it.", Fix("start"), Fix("end")
            )
        if not (self.track is None or (isinstance(self.track, int) and self.track >= 1)):
            raise RimshotError(f"The track is a number from 1, not {self.track}.")
        if not (self.channel in (None, "each") or isinstance(self.channel, int)):
            raise RimshotError(f"The channel is a number from 1, or each; not {self.channel}.")

    @property
    def excerpt(self) -> Excerpt:
        end = None if self.end is None else float(self.end)
        return Excerpt(float(self.start), end, self.track, self.channel if isinstance(self.channel, int) else None)


@dataclass(frozen=True, slots=True)
class Sources:
    """A recording, and the user's files that go with it. `note` says if one was asked for and not found."""

    recording: Path
    annotation: PairedAnnotation | None
    script: Path | None
    note: str | None = None

    @property
    def companions(self) -> list[Path]:
        annotation = self.annotation.path if self.annotation else None
        return [path for path in (annotation, self.script) if path]


def sources_of(
    named: Sequence[Path], turns: Sequence[Path], script: Sequence[Path], options: ListenOptions
) -> list[Sources]:
    if script and (turns or not options.transcript or options.channel == "each"):
        raise RimshotError(
            "A script is timed by transcribing one voice track.",
            "It cannot go with {}, {} or {}.",
            Fix("turns"),
            Fix("transcript", False),
            Fix("channel", "each"),
        )
    recordings = [recording for path in named for recording in recordings_in(path)]
    if not (turns or script):
        return [Sources(recording, None, None) for recording in recordings]
    from rimshot.speech.pairing import paired_annotations, paired_scripts

    annotations = paired_annotations(recordings, turns, options.excerpt, options.encoding)
    scripts = paired_scripts(recordings, script)
    sources = []
    for recording, annotation, its_script in zip(recordings, annotations, scripts, strict=True):
        note = None
        if turns and annotation is None:
            note = f"{recording} has no annotation of its own, so its turns come from the audio."
        if script and its_script is None:
            note = f"{recording} has no script of its name, so its words come from the audio."
        sources.append(Sources(recording, annotation, its_script, note))
    return sources


class Listener:
    """Runs recordings through the steps, with the models loaded once."""

    def __init__(self, options: ListenOptions, jobs: int | None, progress: Callable[[str, float], None]) -> None:
        self._options = options
        self._cores = core_count(jobs)
        self._progress = progress
        self._detector = options.models.load(SoundDetector, "laughter")
        self._reused = 0

    def listen_to_one(self, sources: Sources, folder: Path | None) -> Listening:
        with self._collection([sources], folder) as collection:
            return self._listen(sources, collection)

    def listen_to_all(self, all_sources: Sequence[Sources], folder: Path | None) -> list[Listening]:
        """A recording that fails gets a result with an `error`, and the others go on."""
        results = []
        with self._collection(all_sources, folder) as collection:
            for sources in all_sources:
                try:
                    results.append(self._listen(sources, collection))
                except RimshotError as error:
                    results.append(Listening(str(sources.recording), error=str(error)))
                    if collection:
                        collection.add_failure(results[-1])
        if self._reused:
            _log.warning("Resuming: %d of %d recordings were already heard.", self._reused, len(results))
        return results

    def _collection(
        self, all_sources: Sequence[Sources], folder: Path | None
    ) -> AbstractContextManager[Collection | None]:
        if folder is None:
            return nullcontext()
        from rimshot.speech.collection.folder import open_collection

        inputs = [path for sources in all_sources for path in (sources.recording, *sources.companions)]
        return open_collection(folder, inputs, f0=self._options.f0)

    def _listen(self, sources: Sources, collection: Collection | None) -> Listening:
        if collection is None:
            with self._decoded(sources.recording) as audio:
                listening = self._analyse(sources, audio).listening
        else:
            recording = AudioSource.at(sources.recording, self._options.excerpt)
            made_from = self._digest_of(sources)
            corrected = None if sources.companions else collection.corrected_result(recording, self._options_digest)
            if earlier := corrected or collection.earlier_result(recording, made_from):
                self._reused += 1
                return replace(earlier, file=str(sources.recording))
            listening = self._collect(sources, recording, made_from, collection)
        self._progress(str(sources.recording), 1.0)
        return listening

    def _collect(self, sources: Sources, recording: AudioSource, made_from: str, collection: Collection) -> Listening:
        from rimshot.speech.collection.outputs import encode_playback

        correction = None
        for path in sources.companions:
            correction = Correction(path.name, sha256_of(path), self._options_digest)
        # The system removes a temporary file even if the process is killed.
        with (
            self._decoded(sources.recording) as audio,
            tempfile.TemporaryFile() as playback,
            ThreadPoolExecutor(1) as helper,
        ):
            encoded = helper.submit(encode_playback, audio.mix, playback)
            if self._cores == 1:
                encoded.result()
            analysis = self._analyse(sources, audio)
            encoded.result()
            collection.add(recording, made_from, correction, analysis, playback)
        return analysis.listening

    def _digest_of(self, sources: Sources) -> str:
        """Digest all that a result depends on, other than the recording."""
        options = self._options
        reading = (options.tiers, options.encoding, sources.script is None)
        try:
            return digest((self._installation_digest, self._options_digest, reading), sources.companions)
        except OSError as error:
            raise RimshotError(f"{error.filename} cannot be read ({error.strerror}). Check its permissions.") from None

    @cached_property
    def _installation_digest(self) -> str:
        return installation_digest()

    @cached_property
    def _options_digest(self) -> str:
        """Digest the options, other than those for reading an annotation or a script."""
        options = self._options
        models = [*options.models.chosen.values(), None if options.whisper in SIZES else options.whisper]
        return digest(replace(options, tiers=(), encoding=None, models=Models()), models)

    def _read_companions(self, sources: Sources, audio: Audio) -> tuple[Annotation, list[Line] | None]:
        options = self._options
        annotation = Annotation()
        script = None
        if sources.annotation:
            from rimshot.dialogue.annotations import read_annotation

            annotation = read_annotation(
                sources.annotation.path,
                tiers=options.tiers,
                recording=sources.annotation.recording,
                duration=audio.file_end,
                encoding=options.encoding,
            )
        if sources.script:
            from rimshot.dialogue.script import read_script_file

            script = read_script_file(sources.script, encoding=options.encoding)
        return annotation, script

    def _decoded(self, path: Path) -> AbstractContextManager[Audio]:
        self._progress(str(path), 0.0)
        options = self._options
        return decoded(path, start=options.start, end=options.end, channel=options.channel, track=options.track)

    def _analyse(self, sources: Sources, audio: Audio) -> Analysis:
        if sources.note:
            _log.warning("%s", sources.note)
        annotation, script = self._read_companions(sources, audio)
        path = sources.recording
        self._progress(str(path), _DECODED)
        options = self._options
        transcribe = partial(self._transcribe, path) if options.transcript else None
        chosen = AnalysisOptions(
            self._detector, transcribe, options.speakers, options.pitch_limits, options.language == "en", options.models
        )
        return analyse(str(path), audio, chosen, annotation, script)

    def _transcribe(self, path: Path, track: Track, speech: Sequence[Span]) -> list[Word]:
        def report(share: float) -> None:
            self._progress(str(path), _SPEECH_FOUND + (_TRANSCRIBED - _SPEECH_FOUND) * share)

        if not speech:
            return []
        transcriber = load_transcriber(self._options.whisper, self._options.language, self._cores)
        return transcriber.words(track, speech, report)
