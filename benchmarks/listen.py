"""Time `listen` against its peers in one run: pitch, the report without words, and transcription.

python benchmarks/listen.py --data DATA [pitch] [report] [words]

The pitch peers are Debian's `tcl-snack` and PyPI's `praat-parselmouth`.
"""

import argparse
import subprocess
import sys
import tempfile
import wave
from itertools import cycle
from pathlib import Path

import numpy as np
from processes import run, timed

import rimshot
from rimshot.language.words import spoken_words
from rimshot.speech.audio import RATE, decoded, samples_of
from rimshot.speech.pitch import tracker
from rimshot.speech.whisper import whisper_folder
from rimshot.system import core_count
from rimshot.training.datasets import speech as corpus
from rimshot.training.datasets.files import data_folder

SNACK = """
package require sound
snack::sound speech -load {%s}
puts [lindex [time {speech pitch -method ESPS -minpitch 55 -maxpitch 700}] 0]
"""


def write_wav(path, clips, seconds=np.inf):
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, RATE, 0, "NONE", ""))
        for clip in clips:
            file.writeframes((clip.clip(-1, 1) * 32767).astype("<i2").tobytes())
            if file.getnframes() >= seconds * RATE:
                break
        return file.getnframes() / RATE


def pitch(data, scratch):
    import parselmouth

    path = scratch / "pitch.wav"
    length = write_wav(path, map(samples_of, corpus.open_mic(data)), 300)
    sound = parselmouth.Sound(str(path))
    with decoded(path) as audio:
        ours = timed(lambda: audio.mix.frames(tracker.track_pitch, hop=tracker.HOP, margin=tracker.REACH, block=3000))
    seconds = {
        "Snack": float(subprocess.check_output("tclsh", input=SNACK % path, text=True)) / 1e6,
        "Praat": timed(lambda: sound.to_pitch_ac(0.01, 55, pitch_ceiling=700))[0],
        "Rimshot": ours[0],
    }
    for name, spent in seconds.items():
        print(f"Pitch, {name}: {length / spent:,.0f}× real time, {seconds['Snack'] / spent:.1f}× Snack")


def report(data, scratch):
    command = [sys.executable, "-m", "rimshot", "listen", "--no-transcript", "-o", scratch / "report"]
    show = max(corpus.robot_shows(data), key=lambda show: show.path.stat().st_size).path
    write_wav(scratch / "long.wav", map(samples_of, cycle(corpus.open_mic(data))), 3 * 3600)
    for path in (show, scratch / "long.wav"):
        seconds, megabytes = run([*command, path])
        with decoded(path) as audio:
            print(f"Report, {audio.end / 60:.0f} min of {path.suffix}: {audio.end / seconds:.0f}×, {megabytes:.0f} MB")


def word_errors(reference, found):
    row = np.arange(len(found) + 1)
    for word in reference:
        row = np.minimum(row + 1, np.concatenate([[len(reference)], row[:-1] + (np.array(found) != word)]))
        row = np.minimum.accumulate(row - np.arange(len(row))) + np.arange(len(row))
    return row[-1] / len(reference)


def words(data, scratch):
    from faster_whisper import WhisperModel

    # Every third clip, a second apart. The others were free for tuning.
    clips, path = corpus.sitcom_clips(data)[::3], scratch / "sitcom.wav"
    length = write_wav(path, (np.pad(samples_of(clip), (0, RATE)) for clip, _, _ in clips))
    reference = spoken_words(" ".join(text for _, text, _ in clips))
    peer = WhisperModel(str(whisper_folder("base")), "cpu", compute_type="int8", cpu_threads=core_count())
    rimshot.listen(clips[0][0])
    systems = {
        "faster-whisper's defaults": lambda: [part.text for part in peer.transcribe(str(path), language="en")[0]],
        "faster-whisper, greedy": lambda: [
            part.text for part in peer.transcribe(str(path), language="en", beam_size=1, temperature=0)[0]
        ],
        "Rimshot": lambda: [turn.text or "" for turn in rimshot.listen(path).turns],
    }
    for name, transcribe in systems.items():
        seconds, texts = timed(transcribe)
        errors = word_errors(reference, spoken_words(" ".join(texts)))
        print(
            f"Words, {name}: {length / seconds:.1f}× real time, {errors:.1%} of {len(reference)} words wrong",
            flush=True,
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data")
    parser.add_argument("parts", nargs="*", default=["pitch", "report", "words"])
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for part in options.parts:
            {"pitch": pitch, "report": report, "words": words}[part](data_folder(options.data), Path(scratch))


if __name__ == "__main__":
    main()
