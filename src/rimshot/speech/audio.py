"""Decoding any audio or video into a scratch file that later steps read a block at a time."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO, Literal

import av
import numpy as np
from numpy.typing import NDArray

from rimshot.errors import RimshotError

RATE = 16_000
LONGEST_HOURS = 24
MOST_CHANNELS = 16

Samples = NDArray[np.float32]
Channel = int | Literal["each"] | None

_CELL = 5 * RATE
_GAP_SECONDS = 0.25
_MISSING_SECONDS = 1.0
# Half-precision floats keep a very quiet recording's detail at this scale, as 16-bit integers would not.
_SPOOL_GAIN = np.float32(1024)


@dataclass(frozen=True, slots=True)
class Track:
    """`length` mono samples at `RATE`, in a scratch file."""

    path: Path
    length: int

    def read(self, first: int, stop: int) -> Samples:
        """Return samples `first` to `stop`, with silence beyond either end."""
        samples = np.zeros(stop - first, np.float32)
        low, high = max(first, 0), min(stop, self.length)
        if low < high:
            samples[low - first : high - first] = np.fromfile(self.path, np.float16, high - low, offset=2 * low)
        return samples / _SPOOL_GAIN

    def frames(
        self, measure: Callable[[Samples], NDArray[Any]], *, hop: int, margin: int, block: int = 1500
    ) -> NDArray[Any]:
        """Apply `measure`, which gives a row for every `hop` samples and looks at most `margin` rows away.

        Beyond its ends the track is mirrored, so that a sound which the file cuts off still seems to go on.
        """
        count, parts = -(-self.length // hop), []
        for first in range(0, count, block):
            stop = min(first + block, count)
            low, high = (first - margin) * hop, (stop + margin) * hop
            beyond = max(-low, 0), max(high - self.length, 0)
            samples = np.pad(self.read(low + beyond[0], high - beyond[1]), beyond, "symmetric")
            parts.append(measure(samples)[margin:][: stop - first])
        return np.concatenate(parts)


@dataclass(frozen=True, slots=True)
class Audio:
    """The part of a file from `start` seconds. `channels` is filled only if each was asked for.

    `file_end` is where the whole file ends, if that is known, and `notes` says what was wrong with it.
    """

    mix: Track
    channels: list[Track]
    start: float
    file_end: float | None
    notes: tuple[str, ...]

    @property
    def end(self) -> float:
        return self.start + self.mix.length / RATE


@contextmanager
def decoded(
    path: Path, *, start: float = 0.0, end: float | None = None, channel: Channel = None, track: int | None = None
) -> Iterator[Audio]:
    """Yield a file's audio between two times: all channels mixed, one of them (from 1), or `each` and their mix."""
    with tempfile.TemporaryDirectory(prefix="rimshot-") as scratch:
        decoder, length, paths = _Decoder(path, track), 0, []
        with ExitStack() as files:
            spools: list[BinaryIO] = []
            for cell in _cells(decoder.blocks(), round(start * RATE), None if end is None else round(end * RATE)):
                rows = _chosen(cell, channel, path)
                if not spools:
                    paths = [Path(scratch, str(number)) for number in range(len(rows))]
                    spools = [files.enter_context(spool.open("wb")) for spool in paths]
                for row, spool in zip(rows, spools, strict=True):
                    spool.write(_spooled(row))
                length += cell.shape[1]
        if not length:
            heard = decoder.position / RATE
            cause = f"ends at {heard:.1f} s, before --start" if heard else "has no audio that can be decoded"
            raise RimshotError(f"{path} {cause}.")
        mix, *channels = (Track(spool, length) for spool in paths)
        yield Audio(mix, channels, round(start * RATE) / RATE, decoder.end, tuple(decoder.notes))


def _spooled(samples: Samples) -> bytes:
    return (samples * _SPOOL_GAIN).clip(-6e4, 6e4).astype(np.float16).tobytes()


@contextmanager
def track_of(samples: Samples) -> Iterator[Track]:
    with tempfile.TemporaryDirectory(prefix="rimshot-") as scratch:
        Path(scratch, "track").write_bytes(_spooled(samples))
        yield Track(Path(scratch, "track"), len(samples))


def samples_of(path: Path, *, start: float = 0.0, end: float | None = None) -> Samples:
    """Return audio all at once, for clips that are known to be short."""
    with decoded(path, start=start, end=end) as audio:
        return audio.mix.read(0, audio.mix.length)


class _Decoder:
    def __init__(self, path: Path, track: int | None) -> None:
        self._path = path
        self._track = track
        self.position = 0
        self.end: float | None = None
        self.notes: list[str] = []

    def blocks(self) -> Iterator[Samples]:
        """Yield (channels, samples) blocks, with silence for what is damaged, so that times stay true."""
        if not self._path.is_file():
            raise RimshotError(f"{self._path} is not a file. Name a recording.")
        try:
            # Given an open file and no protocols, FFmpeg cannot follow a playlist to other files or addresses.
            with (
                self._path.open("rb") as file,
                av.open(
                    file, "r", container_options={"protocol_whitelist": "none"}, metadata_errors="replace"
                ) as container,
            ):
                if not container.streams.audio:
                    raise RimshotError(f"{self._path} has no audio track. Export it again with its sound.")
                stream = self._stream_of(container.streams.audio)
                self.end = float(stream.duration * stream.time_base) if stream.duration and stream.time_base else None
                if (self.end or 0) > LONGEST_HOURS * 3600:
                    raise self._too_long()
                yield from self._resampled(self._frames(container, stream))
        except (av.FFmpegError, OSError) as error:
            raise RimshotError(f"{self._path} is not readable audio or video ({error.strerror}).") from None
        # The length that an MP3 declares is often a guess from its first frames.
        if self.end and self.end - self.position / RATE > max(_MISSING_SECONDS, 0.03 * self.end):
            self.notes.append(
                f"The file may be cut off: its audio ends at {self.position / RATE:.1f} s of {self.end:.1f}."
            )
        self.end = self.position / RATE

    def _stream_of(self, streams: tuple[av.AudioStream, ...]) -> av.AudioStream:
        if self._track is None:
            return next(
                (stream for stream in streams if stream.disposition & av.stream.Disposition.default), streams[0]
            )
        if not 1 <= self._track <= len(streams):
            raise RimshotError(f"{self._path} has no audio track {self._track}. Choose from 1 to {len(streams)}.")
        return streams[self._track - 1]

    def _frames(self, container: Any, stream: Any) -> Iterator[av.AudioFrame]:
        damaged = 0
        try:
            for packet in container.demux(stream):
                try:
                    yield from packet.decode()
                except av.InvalidDataError:
                    damaged += 1
        except (av.InvalidDataError, av.EOFError):
            self.notes.append(f"The file is damaged at {self.position / RATE:.1f} s, and nothing after that was heard.")
        if damaged > 1:
            self.notes.append(f"{damaged} damaged packets were taken as silence.")

    def _resampled(self, frames: Iterator[av.AudioFrame]) -> Iterator[Samples]:
        resampler, shape, layout, due = None, None, None, None
        for frame in frames:
            layout = layout or frame.layout
            if layout.nb_channels > MOST_CHANNELS:
                raise RimshotError(f"{self._path} has over {MOST_CHANNELS} channels. Export the ones that you need.")
            gap = 0.0 if due is None or frame.time is None else frame.time - due
            now = frame.sample_rate, frame.format.name, frame.layout.name
            if resampler is None or now != shape or gap > _GAP_SECONDS:
                yield from self._counted(resampler.resample(None) if resampler else [])
                for _ in range(round(gap * 100) * (gap > _GAP_SECONDS)):
                    yield self._count(np.zeros((layout.nb_channels, RATE // 100), np.float32))
                resampler, shape = av.AudioResampler("flt", layout, RATE, frame_size=RATE), now
            due = None if frame.time is None else frame.time + frame.samples / frame.sample_rate
            frame.pts = None
            yield from self._counted(resampler.resample(frame))
        yield from self._counted(resampler.resample(None) if resampler else [])

    def _counted(self, frames: list[av.AudioFrame]) -> Iterator[Samples]:
        for frame in frames:
            yield self._count(np.nan_to_num(frame.to_ndarray().reshape(frame.samples, -1).T.astype(np.float32)))

    def _count(self, block: Samples) -> Samples:
        self.position += block.shape[1]
        if self.position > LONGEST_HOURS * 3600 * RATE:
            raise self._too_long()
        return block

    def _too_long(self) -> RimshotError:
        return RimshotError(f"{self._path} is longer than {LONGEST_HOURS} hours. Split it.")


def _cells(blocks: Iterator[Samples], first: int, stop: int | None) -> Iterator[Samples]:
    """Regroup samples `first` to `stop` into equal cells, so that nothing depends on the decoder's block sizes."""
    position, held = 0, []
    for block in blocks:
        held.append(block[:, max(first - position, 0) : None if stop is None else stop - position])
        position += block.shape[1]
        if sum(part.shape[1] for part in held) >= _CELL:
            joined = np.concatenate(held, axis=1)
            yield joined[:, :_CELL]
            held = [joined[:, _CELL:]]
        held = [part for part in held if part.size]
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
