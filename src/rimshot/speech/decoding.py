"""From a file's packets to samples on the player's clock, with silence for whatever is missing or damaged."""

import math
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import av
import numpy as np
from av.container import InputContainer
from numpy.typing import NDArray

from rimshot.errors import RimshotError
from rimshot.speech.timeline import placed

LONGEST_HOURS = 24
MOST_CHANNELS = 16

Block = NDArray[np.float32]
Stamped = tuple[av.AudioFrame, float | None, float]

_MISSING_SECONDS = 1.0
_MOST_FAILED_READS = 1000
# In a broadcast or a chain of streams, a longer jump is a change of clock.
_LONGEST_DROPOUT = 600.0
_DISCONTINUOUS = 0x200  # AVFMT_TS_DISCONT
# These formats are bare frames with no timestamps. Each frame starts with this byte.
_SYNC_BYTES = {"mp3": 0xFF, "aac": 0xFF, "ac3": 0x0B, "eac3": 0x0B}
_TAG = re.compile(rb"ID3[\x02-\x04]\x00|APETAGEX|\ATAG")
_TAG_SEARCH_BYTES = 4096


@contextmanager
def open_decoder(path: Path, track: int | None, rate: int) -> Iterator["Decoder"]:
    """Yield a decoder of one audio `track` (from 1, or None for the default one) that resamples to `rate`."""
    if not path.is_file():
        raise RimshotError(f"{path} is not a file. Name a recording.")
    with _as_unreadable(path):
        file = path.open("rb")
    with file:
        with _as_unreadable(path):
            container = _open_container(file)
            if container.format.name == "aac":
                container.close()
                # Its parser hides how many bytes were skipped as damaged, and its packets are whole without it.
                container = _open_container(file, fflags="+noparse+nofillin")
        with container:
            yield Decoder(path, file, container, _stream_of(container, track, path), rate)


def _open_container(file: BinaryIO, **options: str) -> InputContainer:
    file.seek(0)
    # Given an open file and no protocols, FFmpeg cannot follow a playlist to other files or addresses.
    return av.open(file, "r", container_options={"protocol_whitelist": "none", **options}, metadata_errors="replace")


@contextmanager
def _as_unreadable(path: Path) -> Iterator[None]:
    try:
        yield
    except (av.FFmpegError, OSError) as error:
        raise RimshotError(f"{path} is not readable audio or video ({error.strerror}).") from None


def _stream_of(container: InputContainer, track: int | None, path: Path) -> av.AudioStream:
    streams = container.streams.audio
    if not streams:
        raise RimshotError(f"{path} has no audio track. Export it again with its sound.")
    if track is None:
        stream = max(streams, key=_preference)
    elif 1 <= track <= len(streams):
        stream = streams[track - 1]
    else:
        raise RimshotError(f"{path} has no audio track {track}. Choose from 1 to {len(streams)}.")
    if stream.codec_context is None:
        raise RimshotError(f"{path} has audio in a codec that FFmpeg cannot decode. Export it as WAV or AAC.")
    return stream


def _preference(stream: av.AudioStream) -> tuple[bool, ...]:
    """A broadcast marks no track as the default, but does mark the one that describes the picture."""
    flags = av.stream.Disposition
    is_default = bool(stream.disposition & flags.default)
    is_extra = bool(stream.disposition & (flags.visual_impaired | flags.comment))
    return stream.codec_context is not None, is_default, not is_extra


class Decoder:
    """Time 0 is where the file's earliest stream starts, as it is in a player."""

    def __init__(
        self, path: Path, file: BinaryIO, container: InputContainer, stream: av.AudioStream, rate: int
    ) -> None:
        self._path = path
        self._file = file
        self._container = container
        self._stream = stream
        self._rate = rate
        self._origin = (container.start_time or 0) / av.time_base
        self._is_bare = container.format.name in _SYNC_BYTES
        self._has_picture = bool(container.streams.video) and not self._is_bare
        self._clock_may_change = bool(container.format.flags & _DISCONTINUOUS)
        self._position = 0
        self.is_finished = False
        self._damaged_packets = 0
        self._gave_up = False
        self._lost_seconds = 0.0

    @property
    def seconds(self) -> float:
        """How far decoding has come."""
        return self._position / self._rate

    def file_end(self) -> float | None:
        """Return where the file ends, if that is known. Its picture may outlast its sound."""
        declared = (self._container.duration or 0) / av.time_base
        if not self.is_finished:
            return None if self._is_bare or self._clock_may_change else declared or None
        return max(self.seconds, declared) if self._has_picture else self.seconds

    def notes(self) -> list[str]:
        """Say what was wrong with the part that has been decoded."""
        notes = []
        if self._gave_up:
            notes.append(f"The file is damaged at {self.seconds:.1f} s, and nothing after that was heard.")
        if self._lost_seconds >= 0.05:
            cause = "damaged" if self._damaged_packets else "missing"
            notes.append(f"{self._lost_seconds:.1f} s of {cause} audio was taken as silence.")
        declared = self._declared_end()
        # Windows Media gives every stream the length of the longest, and an MP3's is often a guess.
        is_comparable = self.is_finished and not (self._container.format.name == "asf" and self._has_picture)
        if is_comparable and declared - self.seconds > max(_MISSING_SECONDS, 0.03 * declared):
            notes.append(f"The file may be cut off: its audio ends at {self.seconds:.1f} s of {declared:.1f}.")
        return notes

    def blocks(self) -> Iterator[Block]:
        """Yield (channels, samples) blocks that follow one another from time 0."""
        if not (self._is_bare or self._clock_may_change):
            self._check_length(self._declared_end())
        frames = self._counted_frames() if self._is_bare else self._stamped_frames()
        longest_gap = _LONGEST_DROPOUT if self._clock_may_change else math.inf
        with _as_unreadable(self._path):
            for first, block in self._resampled(placed(frames, longest_gap=longest_gap)):
                self._check_length((first + block.shape[1]) / self._rate)
                yield from self._silence_until(first, len(block))
                fresh = block[:, self._position - first :]
                self._position += fresh.shape[1]
                yield fresh
        self.is_finished = True

    def _declared_end(self) -> float:
        stream = self._stream
        if not stream.duration or not stream.time_base:
            return 0.0
        start = self._origin if stream.start_time is None else float(stream.start_time * stream.time_base)
        return start - self._origin + float(stream.duration * stream.time_base)

    def _check_length(self, seconds: float) -> None:
        if seconds > LONGEST_HOURS * 3600:
            raise RimshotError(f"{self._path} is longer than {LONGEST_HOURS} hours. Split it.")

    def _silence_until(self, stop: int, channels: int) -> Iterator[Block]:
        is_dropout = self._position > 0
        while self._position < stop:
            length = min(stop - self._position, self._rate)
            self._position += length
            if is_dropout:
                self._lost_seconds += length / self._rate
            yield np.zeros((channels, length), np.float32)

    def _packets(self) -> Iterator[Any]:
        """Yield the track's packets, reading on past damage."""
        failures = 0
        while failures < _MOST_FAILED_READS:
            try:
                for packet in self._container.demux(self._stream):
                    failures = 0
                    if packet.size:
                        yield packet
                    elif packet.dts is None and packet.pos is None:
                        yield packet  # the last one, which flushes the decoder
                        return  # PyAV would go on to trip over streams that damage made up
                return
            except av.FFmpegError:
                failures += 1
        self._gave_up = True

    def _decode(self, packet: Any) -> list[av.AudioFrame] | None:
        try:
            frames: list[av.AudioFrame] = packet.decode()
        except av.FFmpegError:  # codecs have error codes of their own
            self._damaged_packets += 1
            self._stream.codec_context.flush_buffers()  # or the damage may linger in the decoder
            return None
        return frames

    def _stamped_frames(self) -> Iterator[Stamped]:
        for packet in self._packets():
            for frame in self._decode(packet) or ():
                time = frame.time
                yield frame, None if time is None else time - self._origin, frame.samples / frame.sample_rate

    def _counted_frames(self) -> Iterator[Stamped]:
        """Time bare frames by counting them, and the damage between two good ones by its bytes."""
        sync_byte = _SYNC_BYTES[self._container.format.name]
        time = 0.0
        good_bytes = 0
        good_seconds = 0.0
        good_end = 0
        for packet in self._packets():
            frames = self._decode(packet)
            if not frames:
                continue
            if packet.size:
                if memoryview(packet)[0] != sync_byte:
                    continue
                skipped = packet.pos - good_end
                if good_bytes and skipped > 0 and not self._is_tag(good_end):
                    time += skipped * good_seconds / good_bytes
                good_bytes += packet.size
                good_end = packet.pos + packet.size
            for frame in frames:
                length = frame.samples / frame.sample_rate
                yield frame, time, length
                time += length
                good_seconds += length

    def _is_tag(self, first_byte: int) -> bool:
        """Where files were joined, the second one's title and cover lie between two frames, and take no time."""
        resume = self._file.tell()
        self._file.seek(first_byte)
        opening = self._file.read(_TAG_SEARCH_BYTES)
        self._file.seek(resume)
        return bool(_TAG.search(opening))

    def _resampled(self, frames: Iterable[tuple[av.AudioFrame, float | None]]) -> Iterator[tuple[int, Block]]:
        """Yield blocks, each with the number of its first sample. All have the channels of the first frame."""
        batch = None
        for frame, time in frames:
            shape = frame.sample_rate, frame.format.name, frame.layout.name
            if batch is None:
                if frame.layout.nb_channels > MOST_CHANNELS:
                    raise RimshotError(
                        f"{self._path} has over {MOST_CHANNELS} channels. Export the ones that you need."
                    )
                batch = _FrameBatch(time or 0.0, shape, frame.layout, self._rate)
            elif time is not None or shape != batch.shape:
                yield from batch.finish()
                batch = _FrameBatch(batch.end if time is None else time, shape, batch.layout, self._rate)
            if batch.add(frame) >= frame.sample_rate:
                yield from batch.take()
        if batch:
            yield from batch.finish()


class _FrameBatch:
    """Frames of one shape with no gap between them, resampled many at a time because each call is slow."""

    def __init__(self, start: float, shape: tuple[int, str, str], layout: av.AudioLayout, rate: int) -> None:
        self.shape = shape
        self.layout = layout
        self._start = start
        self._next_sample = round(start * rate)
        self._waiting = av.AudioFifo()
        self._resampler = av.AudioResampler("flt", layout, rate)

    @property
    def end(self) -> float:
        return self._start + self._waiting.samples_written / self.shape[0]

    def add(self, frame: av.AudioFrame) -> int:
        """Return how many samples are now waiting."""
        frame.pts = None
        self._waiting.write(frame)
        return self._waiting.samples

    def take(self) -> Iterator[tuple[int, Block]]:
        if self._waiting.samples:
            yield from self._blocks(self._waiting.read())

    def finish(self) -> Iterator[tuple[int, Block]]:
        yield from self.take()
        yield from self._blocks(None)

    def _blocks(self, frame: av.AudioFrame | None) -> Iterator[tuple[int, Block]]:
        for resampled in self._resampler.resample(frame):
            samples = resampled.to_ndarray().reshape(resampled.samples, -1).T.astype(np.float32)
            yield self._next_sample, np.nan_to_num(samples, copy=False)
            self._next_sample += resampled.samples
