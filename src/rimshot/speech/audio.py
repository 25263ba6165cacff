"""A recording's sound, held in scratch files that later steps read a block at a time."""

import os
import tempfile
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, Literal

import numpy as np
from numpy.typing import NDArray

from rimshot.errors import Fix, RimshotError
from rimshot.speech.decoding import open_decoder

RATE = 16_000

Samples = NDArray[np.float32]
Channel = int | Literal["each"] | None

_CELL = 5 * RATE
# Half-precision floats keep a very quiet recording's detail at this scale, as 16-bit integers would not.
_SCRATCH_GAIN = np.float32(1024)


class Track:
    """`length` mono samples at `RATE`, in a scratch file. Several threads may read at once."""

    def __init__(self, file: IO[bytes]) -> None:
        self.length = 0
        self._file = file
        self._lock = threading.Lock()

    def append(self, samples: Samples) -> None:
        stored = (samples * _SCRATCH_GAIN).clip(-6e4, 6e4).astype(np.float16)
        with self._lock:
            self._file.seek(0, os.SEEK_END)
            self._file.write(stored.tobytes())
            self.length += len(samples)

    def read(self, first: int, stop: int) -> Samples:
        """Return samples `first` to `stop`, with silence beyond either end."""
        samples = np.zeros(stop - first, np.float32)
        low = max(first, 0)
        high = min(stop, self.length)
        if low < high:
            with self._lock:
                self._file.seek(2 * low)
                stored = self._file.read(2 * (high - low))
            samples[low - first : high - first] = np.frombuffer(stored, np.float16)
        return samples / _SCRATCH_GAIN

    def frames(
        self, measure: Callable[[Samples], NDArray[Any]], *, hop: int, margin: int, block: int = 1500
    ) -> NDArray[Any]:
        """Apply `measure`, which gives a row for every `hop` samples and looks at most `margin` rows away.

        It gets `block` rows at a time. Beyond its ends the track is mirrored, so that a sound which the file cuts
        off still seems to go on.
        """
        count = -(-self.length // hop)
        parts = []
        for first in range(0, count, block):
            stop = min(first + block, count)
            low = (first - margin) * hop
            high = (stop + margin) * hop
            inside = self.read(max(low, 0), min(high, self.length))
            samples = np.pad(inside, (max(-low, 0), max(high - self.length, 0)), "symmetric")
            parts.append(measure(samples)[margin:][: stop - first])
        return np.concatenate(parts)


@dataclass(frozen=True, slots=True)
class Audio:
    """The part of a file from `start` seconds. `channels` is filled only if each was asked for.

    `file_end` is where the whole file ends, if that is known, and `notes` says what was wrong with it.
    `is_last_part` if no sound follows.
    """

    mix: Track
    channels: list[Track]
    start: float
    file_end: float | None
    notes: tuple[str, ...]
    is_last_part: bool

    @property
    def end(self) -> float:
        return self.start + self.mix.length / RATE


@contextmanager
def decoded(
    path: Path, *, start: float = 0.0, end: float | None = None, channel: Channel = None, track: int | None = None
) -> Iterator[Audio]:
    """Yield the audio of the file at `path`, from `start` to `end` seconds on a player's clock.

    `channel` is one channel (from 1), "each" for all of them beside their mix, or None for the mix alone.
    `track` is one of the file's audio tracks (from 1), or None for its default one.
    """
    first = round(start * RATE)
    stop = None if end is None else round(end * RATE)
    abandoned = threading.Event()

    def decode(scratch: ExitStack) -> Audio:
        tracks: list[Track] = []
        with open_decoder(path, track, RATE) as decoder:
            for cell in _cells(decoder.blocks(), first, stop, abandoned):
                rows = _chosen(cell, channel, path)
                tracks = tracks or [scratch.enter_context(_empty_track()) for _ in rows]
                for row, its_track in zip(rows, tracks, strict=True):
                    its_track.append(row)
            if tracks:
                mix, *channels = tracks
                notes = tuple(decoder.notes())
                return Audio(mix, channels, first / RATE, decoder.file_end(), notes, decoder.is_finished)
            if decoder.seconds:
                raise RimshotError(f"{path} ends at {decoder.seconds:.1f} s.", "Give an earlier {}.", Fix("start"))
            raise RimshotError(f"{path} has no audio that can be decoded.")

    with ExitStack() as scratch:
        # FFmpeg reads through a callback that discards KeyboardInterrupt. Only the main thread is ever
        # interrupted, so it must be the one that waits.
        with ThreadPoolExecutor(1) as thread:
            try:
                decoding = thread.submit(decode, scratch)
                while not decoding.done():
                    wait([decoding], timeout=0.1)  # on Windows, Ctrl-C does not end a wait
            finally:
                abandoned.set()
        yield decoding.result()


@contextmanager
def track_of(samples: Samples) -> Iterator[Track]:
    with _empty_track() as track:
        track.append(samples)
        yield track


def samples_of(path: Path, *, start: float = 0.0, end: float | None = None) -> Samples:
    """Return the audio at `path` from `start` to `end` seconds all at once, for clips that are known to be short."""
    with decoded(path, start=start, end=end) as audio:
        return audio.mix.read(0, audio.mix.length)


@contextmanager
def _empty_track() -> Iterator[Track]:
    # The system itself removes such a file, however the process ends.
    with tempfile.TemporaryFile(prefix="rimshot-") as file:
        yield Track(file)


def _cells(blocks: Iterator[Samples], first: int, stop: int | None, abandoned: threading.Event) -> Iterator[Samples]:
    """Regroup samples `first` to `stop` into equal cells, so that nothing depends on the decoder's block sizes."""
    position = 0
    held: list[Samples] = []
    for block in blocks:
        if abandoned.is_set():
            return
        wanted = block[:, max(first - position, 0) : None if stop is None else stop - position]
        position += block.shape[1]
        if wanted.size:
            held.append(wanted)
        while sum(part.shape[1] for part in held) > _CELL:
            joined = np.concatenate(held, axis=1)
            yield joined[:, :_CELL]
            held = [joined[:, _CELL:]]
        if stop is not None and position >= stop:
            break
    if held:
        yield np.concatenate(held, axis=1)


def _chosen(cell: Samples, channel: Channel, path: Path) -> list[Samples]:
    if isinstance(channel, int):
        if not 1 <= channel <= len(cell):
            raise RimshotError(f"{path} has no channel {channel}. Choose from 1 to {len(cell)}.")
        return [cell[channel - 1]]
    # A channel wired in opposite phase would cancel the others.
    products = cell @ cell.T
    loudest = products.diagonal().argmax()
    is_inverted = products[loudest] < -0.5 * np.sqrt(products.diagonal() * products[loudest, loudest])
    mix = np.where(is_inverted, -1, 1).astype(np.float32) @ cell / np.float32(len(cell))
    return [mix, *cell] if channel == "each" else [mix]
