"""Decoding, on files that hold a beep at known times."""

import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from functools import cache
from random import Random

import av
import numpy as np
import pytest

import rimshot
from rimshot.errors import RimshotError
from rimshot.speech.audio import RATE, decoded, samples_of, track_of
from rimshot.speech.timeline import placed

SOURCE_RATE = 48_000
SECONDS = 12
BEEPS = [1, 11]
CODECS = {"mp4": "aac", "mov": "pcm_s16le", "mkv": "ac3", "webm": "libopus", "ts": "mp2"}


@cache
def sound(*beeps):
    samples = np.random.default_rng(0).normal(0, 0.005, SECONDS * SOURCE_RATE)
    tone = 0.5 * np.sin(2 * np.pi * 1000 * np.arange(SOURCE_RATE // 4) / SOURCE_RATE)
    for time in beeps:
        samples[time * SOURCE_RATE :][: len(tone)] += tone
    return samples.astype(np.float32)


def record(path, codec, *, tracks=(BEEPS,), default=None, picture_at=None, stamp=lambda time: time):
    """`stamp` gives each audio packet's timestamp from its true time, or None to lose it."""
    with av.open(str(path), "w") as container:
        streams = [container.add_stream(codec, SOURCE_RATE, layout="mono") for _ in tracks]
        if default is not None:
            streams[default].disposition = av.stream.Disposition.default.value
        packets = [] if picture_at is None else picture(container, picture_at)
        for stream, beeps in zip(streams, tracks, strict=True):
            frame = av.AudioFrame.from_ndarray(sound(*beeps)[None], "flt", "mono")
            frame.sample_rate, frame.pts, frame.time_base = SOURCE_RATE, 0, Fraction(1, SOURCE_RATE)
            for packet in [*stream.encode(frame), *stream.encode(None)]:
                time = stamp(float(packet.pts * packet.time_base))
                if time is not None:
                    packet.pts = packet.dts = round(time / packet.time_base)
                    packets.append(packet)
        container.mux(sorted(packets, key=lambda packet: packet.dts * packet.time_base))
    return path


def picture(container, start):
    stream = container.add_stream("libvpx" if container.format.name == "webm" else "mpeg4", 5, width=16, height=16)
    packets = []
    for number in range(5 * 20):
        frame = av.VideoFrame.from_ndarray(np.zeros((24, 16), np.uint8), "yuv420p")
        frame.pts = 5 * start + number
        packets += stream.encode(frame)
    return packets + stream.encode(None)


def beeps_in(path, **options):
    with decoded(path, **options) as audio:
        frames = audio.mix.read(0, audio.mix.length // 160 * 160).reshape(-1, 160)
    tone = np.abs(frames @ np.exp(2j * np.pi * np.arange(160) / 16)) / 80
    found = np.flatnonzero((tone > 0.15) & (tone > frames.std(1)))
    return (audio.start + found[np.diff(found, prepend=-100) > 50] / 100).tolist()


def near(times, shift=0):
    return pytest.approx([time + shift for time in times], abs=0.045)


@pytest.mark.parametrize("ending", CODECS)
@pytest.mark.parametrize(("picture_at", "sound_at", "shift"), [(0, 4, 4), (3, 0, 0), (100, 102, 2), (None, 50, 0)])
def test_times_count_from_the_earliest_stream(tmp_path, ending, picture_at, sound_at, shift):
    path = record(tmp_path / f"a.{ending}", CODECS[ending], picture_at=picture_at, stamp=lambda time: time + sound_at)
    assert beeps_in(path) == near(BEEPS, shift)
    assert beeps_in(path, start=8) == near(BEEPS[1:], shift)


def test_sound_that_an_edit_list_cuts_off_takes_no_time(tmp_path):
    path = record(tmp_path / "a.mp4", "aac", picture_at=0, stamp=lambda time: time - 2)
    assert beeps_in(path) == near([9])


def test_subtitles_may_outlast_the_sound_if_the_picture_does(tmp_path):
    (tmp_path / "a.lab").write_text("1 2 Hello\n17 19 The end\n")
    listening = rimshot.listen(record(tmp_path / "a.mp4", "aac", picture_at=0), turns=tmp_path / "a.lab")
    assert [turn.text for turn in listening.turns] == ["Hello"]
    assert listening.notes == ("The sound ends at 12.0 s, before 1 of the labels, which are left out.",)


@pytest.mark.parametrize("ending", ["mp4", "mkv"])
def test_the_default_track_is_taken_unless_one_is_chosen(tmp_path, ending):
    path = record(tmp_path / f"a.{ending}", "ac3", tracks=[[1], [2], [3]], default=1)
    assert [beeps_in(path, track=track) for track in (None, 1, 3)] == [near([2]), near([1]), near([3])]
    with pytest.raises(RimshotError, match=r"no audio track 4\. Choose from 1 to 3"):
        beeps_in(path, track=4)


@pytest.mark.parametrize(("ending", "codec"), [("mkv", "ac3"), ("webm", "libopus"), ("mka", "aac")])
def test_lost_packets_become_silence(tmp_path, ending, codec):
    random = Random(0)

    def stamp(time):
        return None if 2 < time < 10 and random.random() < 0.1 else time

    assert beeps_in(record(tmp_path / f"a.{ending}", codec, stamp=stamp)) == near(BEEPS)


@pytest.mark.parametrize(
    ("ending", "codec"),
    [("mp3", "mp3"), ("aac", "aac"), ("ac3", "ac3"), ("m4a", "aac"), ("flac", "flac"), ("ts", "ac3"), ("mkv", "ac3")],
)
def test_damaged_bytes_become_silence(tmp_path, ending, codec):
    path = record(tmp_path / f"a.{ending}", codec)
    clean = path.read_bytes()
    random = Random(0)
    for junk in (bytes, random.randbytes):
        content = bytearray(clean)
        for _ in range(12):
            at = round(len(content) * random.uniform(0.25, 0.7))
            content[at : at + 700] = junk(700)
        path.write_bytes(content)
        assert beeps_in(path) == near(BEEPS)
        with decoded(path) as audio:
            assert "taken as silence" in audio.notes[0]


def test_jitter_adds_no_silence(tmp_path):
    random = Random(0)

    def in_bursts(time):
        """A browser stamps packets as they arrive, and is now and then held up."""
        return time if time < 0.5 else max(time + random.uniform(-0.008, 0.008), int(time) + 0.4 + time % 1 / 10)

    steady = samples_of(record(tmp_path / "a.webm", "libopus"))
    np.testing.assert_array_equal(samples_of(record(tmp_path / "b.webm", "libopus", stamp=in_bursts)), steady)


@pytest.mark.parametrize("pace", [0.99, 1.01])
def test_a_drifting_clock_is_followed(tmp_path, pace):
    path = record(tmp_path / "a.mkv", "ac3", stamp=lambda time: time * pace)
    assert beeps_in(path) == near([time * pace for time in BEEPS])


@pytest.mark.parametrize("second_at", [0, 5000])
def test_joined_broadcasts_run_straight_on(tmp_path, second_at):
    parts = [record(tmp_path / "a.ts", "mp2", stamp=lambda t, at=at: t + at).read_bytes() for at in (0, second_at)]
    (tmp_path / "a.ts").write_bytes(b"".join(parts))
    assert beeps_in(tmp_path / "a.ts") == near([1, 11, 13, 23])


def test_a_tag_between_joined_files_takes_no_time(tmp_path):
    part = record(tmp_path / "a.mp3", "mp3").read_bytes()
    cover = b"ID3\x04\x00\x00\x00\x04\x00\x00" + bytes(65_536)
    (tmp_path / "a.mp3").write_bytes(part + cover + part)
    assert beeps_in(tmp_path / "a.mp3") == pytest.approx([1, 11, 13, 23], abs=0.1)


@pytest.mark.parametrize("seed", range(10))
def test_frames_keep_their_times_through_losses_jitter_and_wild_timestamps(seed):
    random = Random(seed)
    times = [number / 50 for number in range(3000) if number in (0, 1) or number > 2600 or random.random() > 0.02]
    stamps = [time + random.choice([0, 0, 0.1 * random.random()]) for time in times]
    for _ in range(5):
        stamps[random.randrange(10, 2000)] += random.choice([-3000, 3000])
    on_time = set(stamps)
    clock = 0
    for true_time, time in placed(zip(times, stamps, [0.02] * len(times), strict=True), longest_gap=np.inf):
        clock = clock if time is None else time
        # A frame that is stamped late may seem to come after the next loss.
        assert clock == pytest.approx(true_time, abs=0.031 if true_time in on_time else 0.1)
        clock += 0.02
    assert clock == pytest.approx(60, abs=0.031)


def test_threads_can_read_one_track_at_once():
    samples = (np.arange(400_000) // 1000 / 1024).astype(np.float32)
    firsts = list(range(0, 390_000, 500))
    with track_of(samples) as track, ThreadPoolExecutor(8) as threads:
        for first, read in zip(firsts, threads.map(lambda first: track.read(first, first + 9000), firsts), strict=True):
            assert np.array_equal(read, samples[first : first + 9000])


def test_an_interrupt_while_ffmpeg_reads_is_not_lost(tmp_path):
    reads = []

    class InterruptedFile:
        def __init__(self, file):
            self.file = file

        def __getattr__(self, name):
            return getattr(self.file, name)

        def __enter__(self):
            return self

        def __exit__(self, *error):
            self.file.close()

        def read(self, size):
            reads.append(threading.current_thread())
            if len(reads) == 20:
                signal.raise_signal(signal.SIGINT)
            return self.file.read(size)

    class InterruptedPath(type(tmp_path)):
        def open(self, mode):
            return InterruptedFile(super().open(mode))

    path = InterruptedPath(record(tmp_path / "a.wav", "pcm_s16le"))
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            samples_of(path)
    finally:
        signal.signal(signal.SIGINT, handler)
    assert not reads[-1].is_alive()


def test_a_killed_process_leaves_no_audio(tmp_path):
    program = """
import sys, pathlib
from rimshot.speech.audio import decoded
with decoded(pathlib.Path(sys.argv[1]), channel="each") as audio:
    print(audio.mix.length, flush=True)
    input()
"""
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    command = [sys.executable, "-c", program, record(tmp_path / "a.wav", "pcm_s16le")]
    environment = os.environ | {"TMPDIR": str(scratch)}
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment) as process:
        length = int(process.stdout.readline())
        process.kill()
    assert (length, list(scratch.iterdir())) == (SECONDS * RATE, [])
