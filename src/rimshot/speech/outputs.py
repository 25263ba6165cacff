"""The folder that `listen -o` fills. It replaces only files that it wrote and that nobody has changed."""

import json
import logging
import os
import shutil
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO

import av
import numpy as np

from rimshot.errors import RimshotError
from rimshot.models.base import sha256_of
from rimshot.speech import exports
from rimshot.speech.audio import RATE, Audio
from rimshot.speech.follow import follow_jokes
from rimshot.speech.hearing import Heard
from rimshot.speech.pages import nights_page, recording_page
from rimshot.speech.results import Listening
from rimshot.system import staged
from rimshot.tables.journal import Journal, digest, sole_writer

_MANIFEST = ".rimshot-outputs.json"
# A file is entered under this prefix before it lands, so that a run killed in between still knows it as its own.
_LANDING = "landing/"
_SHARED = ("turns.csv", "index.html")
_ENDINGS = (".html", ".playback.mp3", ".TextGrid", ".labels.txt", ".srt", ".f0.csv")
_PLAYBACK_BLOCK = 20 * RATE


Writer = Callable[[Path], object]

_log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class _Done:
    """A recording's result, with the digests of what it was made from and of the files made from it."""

    inputs: str
    files: str
    listening: Listening


class Outputs:
    def __init__(self, folder: Path, recordings: Sequence[Path], other_inputs: Sequence[Path], *, f0: bool) -> None:
        if folder.exists() and not folder.is_dir():
            raise RimshotError(f"{folder} is a file. Name a folder for the outputs.")
        self._folder, self._f0 = folder, f0
        self._inputs = {path.resolve() for path in (*recordings, *other_inputs)}
        self._stems: list[str] = []
        taken = {"index"}
        for recording in recordings:
            stem = recording.stem
            while stem.casefold() in taken:
                stem += "-2"
            taken.add(stem.casefold())
            self._stems.append(stem)

    @contextmanager
    def held(self, key: str) -> Iterator[None]:
        """Keep other runs out, and take up the progress of one with the same `key`."""
        made = [folder for folder in (self._folder, *self._folder.parents) if not folder.exists()]
        self._folder.mkdir(parents=True, exist_ok=True)
        files = [*(self._folder / name for name in _SHARED), *(f for stem in self._stems for f in self._files(stem))]
        try:
            with sole_writer(*files, self._folder / _MANIFEST):
                self._check_replaceable(files)
                with Journal(files[0], _Done, key) as self._journal:
                    self._done = {done.inputs: done for done in self._journal.results()}
                    if self._done:
                        _log.warning("Resuming: %d of %d recordings were heard.", len(self._done), len(self._stems))
                    yield
        finally:
            with suppress(OSError):  # they stay if anything was written
                for folder in made:
                    folder.rmdir()

    def once(self, number: int, inputs: Sequence[Path | None], hear: Callable[[], Listening]) -> Listening:
        """Return an earlier run's result if its inputs and files are as they were, or else `hear` and keep that."""
        files = self._files(self._stems[number])
        key = digest((inputs, self._stems[number]), [path for path in inputs if path and os.access(path, os.R_OK)])
        if (done := self._done.get(key)) is None or done.files != digest((), files):
            listening = hear()
            self._journal.save(done := _Done(key, digest((), files), listening))
        return done.listening

    def _files(self, stem: str) -> list[Path]:
        return [self._folder / (stem + ending) for ending in _ENDINGS]

    def _check_replaceable(self, files: Sequence[Path]) -> None:
        try:
            self._checksums = dict(json.loads((self._folder / _MANIFEST).read_bytes()))
        except (OSError, ValueError, TypeError):
            self._checksums = {}
        for entry in [entry for entry in self._checksums if entry.startswith(_LANDING)]:
            path, checksum = self._folder / Path(entry).name, self._checksums.pop(entry)
            if path.is_file() and sha256_of(path) == checksum:
                self._checksums[path.name] = checksum
        for path in filter(Path.exists, files):
            if path.resolve() not in self._inputs and self._checksums.get(path.name) != sha256_of(path):
                raise RimshotError(
                    f"{path} was edited or is not Rimshot's, and would be replaced. Pass it with --turns, "
                    "or name another folder."
                )

    @staticmethod
    def playback_of(audio: Audio) -> IO[bytes]:
        """Encode a small copy that every browser plays, into a file with no name, which no kill can leave behind."""
        file = tempfile.TemporaryFile()  # noqa: SIM115
        track = audio.mix
        with av.open(file, "w", format="mp3") as container:
            stream = container.add_stream("mp3", RATE, {"compression_level": "9"}, layout="mono", bit_rate=32_000)
            assert isinstance(stream, av.AudioStream)
            for first in range(0, track.length, _PLAYBACK_BLOCK):
                samples = track.read(first, min(first + _PLAYBACK_BLOCK, track.length)).clip(-1, 1)
                frame = av.AudioFrame.from_ndarray(samples[np.newaxis], "fltp", "mono")
                frame.sample_rate, frame.pts = RATE, first
                container.mux(stream.encode(frame))
            container.mux(stream.encode(None))
        return file

    def add(self, number: int, heard: Heard, playback: IO[bytes]) -> None:
        stem, listening = self._stems[number], heard.listening
        writers: dict[str, Writer] = {
            f"{stem}.playback.mp3": partial(_copy, playback),
            f"{stem}.TextGrid": lambda path: exports.write_textgrid(path, listening, heard.sounds),
            f"{stem}.labels.txt": _text(exports.audacity_labels(listening)),
            f"{stem}.srt": _text(exports.subtitles(listening)),
            f"{stem}.html": _text(recording_page(listening, heard.contours, f"{stem}.playback.mp3")),
        }
        if self._f0:
            writers[f"{stem}.f0.csv"] = lambda path: exports.write_contours(path, heard.contours)
        self._write(writers)

    def finish(self, listenings: Sequence[Listening]) -> None:
        if all(listening.error for listening in listenings):
            return
        writers: dict[str, Writer] = {"turns.csv": lambda path: exports.write_turn_table(path, listenings)}
        if len(listenings) > 1:
            pages = [f"{stem}.html" for stem in self._stems]
            writers["index.html"] = _text(nights_page(listenings, pages, follow_jokes(listenings)))
        self._write(writers)
        self._write_manifest({})

    def _write(self, writers: dict[str, Writer]) -> None:
        checksums = {}
        with ExitStack() as landing:
            for name, write in writers.items():
                if (self._folder / name).resolve() not in self._inputs:
                    write(draft := landing.enter_context(staged(self._folder / name)))
                    checksums[name] = sha256_of(draft)
            self._write_manifest({_LANDING + name: checksum for name, checksum in checksums.items()})
        self._checksums |= checksums

    def _write_manifest(self, landing: dict[str, str]) -> None:
        with staged(self._folder / _MANIFEST) as draft:
            draft.write_text(json.dumps(self._checksums | landing, indent=1, sort_keys=True), encoding="utf-8")


def _text(text: str) -> Writer:
    return lambda path: path.write_bytes(text.encode(errors="replace"))


def _copy(source: IO[bytes], path: Path) -> None:
    with source, path.open("wb") as file:
        source.seek(0)
        shutil.copyfileobj(source, file)
