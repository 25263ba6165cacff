"""The files that a collection has for each recording."""

import shutil
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import IO

import av
import numpy as np

from rimshot.speech import exports
from rimshot.speech.analysis import Analysis
from rimshot.speech.audio import RATE, Track
from rimshot.speech.pages import recording_page

_PLAYBACK = ".playback.mp3"
_CONTOURS = ".f0.csv"
_ENDINGS = (".html", _PLAYBACK, ".TextGrid", ".labels.txt", ".srt")
_PLAYBACK_BLOCK = 20 * RATE


def output_names(name: str, *, f0: bool) -> list[str]:
    endings = (*_ENDINGS, _CONTOURS) if f0 else _ENDINGS
    return [name + ending for ending in endings]


def encode_playback(track: Track, file: IO[bytes]) -> None:
    """Write a small copy that every browser plays."""
    with av.open(file, "w", format="mp3") as container:
        stream = container.add_stream("mp3", RATE, {"compression_level": "9"}, layout="mono", bit_rate=32_000)
        assert isinstance(stream, av.AudioStream)
        for first in range(0, track.length, _PLAYBACK_BLOCK):
            samples = track.read(first, min(first + _PLAYBACK_BLOCK, track.length)).clip(-1, 1)
            frame = av.AudioFrame.from_ndarray(samples[np.newaxis], "fltp", "mono")
            frame.sample_rate = RATE
            frame.pts = first
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))


def write_outputs(name: str, drafts: Mapping[str, Path], analysis: Analysis, playback: IO[bytes]) -> None:
    """Write each of a recording's `output_names` that has a path in `drafts`."""
    listening = analysis.listening
    writers: dict[str, Callable[[Path], None]] = {
        ".html": lambda path: write_text(path, recording_page(listening, analysis.contours, name + _PLAYBACK)),
        _PLAYBACK: lambda path: _copy(playback, path),
        ".TextGrid": lambda path: exports.write_textgrid(path, listening, analysis.sounds),
        ".labels.txt": lambda path: write_text(path, exports.audacity_labels(listening)),
        ".srt": lambda path: write_text(path, exports.subtitles(listening)),
        _CONTOURS: lambda path: exports.write_contours(path, analysis.contours),
    }
    for ending, write in writers.items():
        if name + ending in drafts:
            write(drafts[name + ending])


def write_text(path: Path, text: str) -> None:
    path.write_bytes(text.encode(errors="replace"))


def _copy(source: IO[bytes], path: Path) -> None:
    source.seek(0)
    with path.open("wb") as file:
        shutil.copyfileobj(source, file)
