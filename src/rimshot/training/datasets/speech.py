"""The speech sets: where their files are, and how they split."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from rimshot.training.datasets.files import Record, read_records, require
from rimshot.training.datasets.splits import Part

LAUGHTER_SOURCES = [
    {"name": "Sound clips from public repositories, listed in the set's clips.csv", "licence": "mostly unstated"},
    {"name": "LibriSpeech train-clean-100 (Panayotov et al. 2015)", "licence": "CC BY 4.0"},
    {"name": "Open Mic (Mittal et al. 2021), without labels", "licence": "CC BY-SA; commercial recordings"},
    {"name": "Music of Debian's asterisk-moh-opsound-wav and singularity-music", "licence": "CC BY-SA 3.0"},
]
SILENT_SHOW = "2019-12-06"

_LAUGHS = ("Laughter", "Chuckle", "Giggle")
_TEST_REPOSITORY = "IBM/MAX-Audio-Classifier"
_FIRST_TEST_SHOW = "2019-09"


@dataclass(frozen=True, slots=True)
class Telling:
    """One joke in one show: told from `start` to `end`, then a pause whose response people rated."""

    joke: str
    start: float
    end: float
    pause_end: float
    rating: float | None
    has_timed_laughs: bool


@dataclass(frozen=True, slots=True)
class Show:
    """A recording of the robot, with its jokes and the start and end in seconds of each laugh that people timed."""

    path: Path
    tellings: list[Telling]
    timed_laughs: list[tuple[float, float]]


def sound_clips(data: Path, part: Part) -> list[tuple[Path, str]]:
    """Return clips with their labels. One repository, which has all the music, is the test part."""
    folder = data / "speech/sounds"
    records = read_records(folder / "clips.csv")
    if part == "train":
        records = [record for record in records if record["repo"] != _TEST_REPOSITORY]
    else:
        records = [record for record in records if record["repo"] == _TEST_REPOSITORY]
    return [(folder / record["file"], record["label"]) for record in records]


def read_speech(data: Path, part: Part) -> list[Path]:
    """Return LibriSpeech's clips of people reading aloud: those of its training subsets, or the others."""
    folder = data / "speech/librispeech"
    records = read_records(folder / "clips.csv")
    if part == "train":
        records = [record for record in records if record["subset"].startswith("train")]
    else:
        records = [record for record in records if not record["subset"].startswith("train")]
    return [folder / record["file"] for record in records]


def open_mic(data: Path) -> list[Path]:
    """Return the stand-up clips of Open Mic, which have no labels."""
    folder = data / "speech/openmic"
    return [folder / record["file"] for record in read_records(folder / "clips.csv")]


def sitcom_clips(data: Path) -> list[tuple[Path, str, bool | None]]:
    """Return MUStARD's clips with their words, and whether they end in a laugh where two sources agree."""
    folder = data / "speech/mustard"
    clips = []
    for record in read_records(folder / "clips.csv"):
        label = record["laugh_corpus"]
        ends_in_laugh = None
        if label and label == record["ends_in_laugh_model_labelled"]:
            ends_in_laugh = label == "1"
        clips.append((folder / record["file"], record["text"], ends_in_laugh))
    return clips


def robot_shows(data: Path, part: Part | None = None) -> list[Show]:
    """Return a part's shows, or all twelve. The show without an audience belongs to neither part."""
    folder = data / "speech/robot_standup"
    jokes = read_records(folder / "jokes.csv")
    laughs = [mark for mark in read_records(folder / "midjoke_laughs.csv") if mark["label"] in _LAUGHS]
    shows = []
    for record in read_records(folder / "shows.csv"):
        file = record["file"]
        if part is None or _is_in_part(Path(file).name, part):
            tellings = [_telling(joke) for joke in jokes if joke["file"] == file]
            spans = [(float(laugh["start"]), float(laugh["end"])) for laugh in laughs if laugh["file"] == file]
            shows.append(Show(folder / file, tellings, spans))
    return shows


def _is_in_part(show: str, part: Part) -> bool:
    """A show's name starts with its date."""
    if show.startswith(SILENT_SHOW):
        return False
    return show >= _FIRST_TEST_SHOW if part == "test" else show < _FIRST_TEST_SHOW


def _telling(record: Record) -> Telling:
    return Telling(
        joke=record["joke"],
        start=float(record["joke_start"]),
        end=float(record["joke_end"]),
        pause_end=float(record["pause_end"]),
        rating=float(record["rating"]) if record["rating"] else None,
        has_timed_laughs=record["midjoke_annotated"] == "1",
    )


def pitch_references(data: Path, part: Part) -> list[tuple[Path, NDArray[np.float64], NDArray[np.float64]]]:
    """Return the FDA sentences with the laryngograph's F0 (every 15 ms) and Snack's (every 10 ms)."""
    folder = require(data / "speech/fda_pitch")
    numbers = range(1, 51, 2) if part == "dev" else range(2, 51, 2)
    sentences = []
    for speaker in ("rl", "sb"):
        for number in numbers:
            name = f"{speaker}{number:03}"
            reference = np.loadtxt(folder / f"{name}.f0ref")
            snack = np.loadtxt(folder / f"snack/{name}.txt")[:, 0]
            sentences.append((folder / f"{name}.flac", reference, snack))
    return sentences
