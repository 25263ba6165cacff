"""The folder that `listen -o` fills. It replaces only files that it wrote and that nobody has changed."""

import json
import shutil
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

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

_MANIFEST = ".rimshot-outputs.json"
_SHARED = ("turns.csv", "index.html")
_ENDINGS = (".html", ".playback.mp3", ".TextGrid", ".labels.txt", ".srt", ".f0.csv")
_PLAYBACK_BLOCK = 20 * RATE


class Outputs:
    def __init__(self, folder: Path, recordings: Sequence[Path], other_inputs: Sequence[Path], *, f0: bool) -> None:
        if folder.exists() and not folder.is_dir():
            raise RimshotError(f"{folder} is a file. Name a folder for the outputs.")
        self._folder, self._f0 = folder, f0
        self._inputs = {path.resolve() for path in (*recordings, *other_inputs)}
        self._stems: list[str] = []
        for recording in recordings:
            stem = recording.stem
            while stem.casefold() in ("index", *map(str.casefold, self._stems)):
                stem += "-2"
            self._stems.append(stem)
        try:
            self._checksums = dict(json.loads((folder / _MANIFEST).read_bytes()))
        except (OSError, ValueError, TypeError):
            self._checksums = {}
        for name in (*_SHARED, *(stem + ending for stem in self._stems for ending in _ENDINGS)):
            path = folder / name
            if path.exists() and path.resolve() not in self._inputs and self._checksums.get(name) != sha256_of(path):
                raise RimshotError(
                    f"{path} was edited or is not Rimshot's, and would be replaced. Pass it with --turns, "
                    "or name another folder."
                )

    @staticmethod
    def playback_of(audio: Audio) -> Path:
        """Encode a small copy that every browser plays, beside the decoded audio's scratch file."""
        path, track = audio.mix.path.with_name("playback.mp3"), audio.mix
        with av.open(str(path), "w") as container:
            stream = container.add_stream("mp3", RATE, {"compression_level": "9"}, layout="mono", bit_rate=32_000)
            assert isinstance(stream, av.AudioStream)
            for first in range(0, track.length, _PLAYBACK_BLOCK):
                samples = track.read(first, min(first + _PLAYBACK_BLOCK, track.length)).clip(-1, 1)
                frame = av.AudioFrame.from_ndarray(samples[np.newaxis], "fltp", "mono")
                frame.sample_rate, frame.pts = RATE, first
                container.mux(stream.encode(frame))
            container.mux(stream.encode(None))
        return path

    def add(self, number: int, heard: Heard, playback: Path) -> None:
        stem, listening = self._stems[number], heard.listening
        self._write(f"{stem}.playback.mp3", partial(shutil.copyfile, playback))
        self._write(f"{stem}.TextGrid", lambda path: exports.write_textgrid(path, listening, heard.sounds))
        self._write_text(f"{stem}.labels.txt", exports.audacity_labels(listening))
        self._write_text(f"{stem}.srt", exports.subtitles(listening))
        self._write_text(f"{stem}.html", recording_page(listening, heard.contours, f"{stem}.playback.mp3"))
        if self._f0:
            self._write(f"{stem}.f0.csv", lambda path: exports.write_contours(path, heard.contours))

    def finish(self, listenings: Sequence[Listening]) -> None:
        if all(listening.error for listening in listenings):
            return
        self._write("turns.csv", lambda path: exports.write_turn_table(path, listenings))
        if len(listenings) > 1:
            pages = [f"{stem}.html" for stem in self._stems]
            self._write_text("index.html", nights_page(listenings, pages, follow_jokes(listenings)))

    def _write_text(self, name: str, text: str) -> None:
        self._write(name, lambda path: path.write_bytes(text.encode(errors="replace")))

    def _write(self, name: str, write: Callable[[Path], object]) -> None:
        path = self._folder / name
        if path.resolve() in self._inputs:
            return
        self._folder.mkdir(parents=True, exist_ok=True)
        with staged(path) as draft:
            write(draft)
            self._checksums[name] = sha256_of(draft)
        with staged(self._folder / _MANIFEST) as draft:
            draft.write_text(json.dumps(self._checksums, indent=1), encoding="utf-8")
