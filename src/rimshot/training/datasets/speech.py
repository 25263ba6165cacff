"""The speech sets: where their files are, and how they split."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from rimshot.training.datasets.files import read_records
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
    path: Path
    tellings: list[Telling]
    timed_laughs: list[tuple[float, float]]


def sound_clips(data: Path, part: Part) -> list[tuple[Path, str]]:
    """Return clips with their labels. One repository, which has all the music, is the test part."""
    folder = data / "speech/sounds"
    records = read_records(folder / "clips.csv")
    return [(folder / r["file"], r["label"]) for r in records if (r["repo"] == _TEST_REPOSITORY) == (part != "train")]


def read_speech(data: Path, part: Part) -> list[Path]:
    folder = data / "speech/librispeech"
    records = read_records(folder / "clips.csv")
    return [folder / r["file"] for r in records if r["subset"].startswith("train") == (part == "train")]


def open_mic(data: Path) -> list[Path]:
    folder = data / "speech/openmic"
    return [folder / record["file"] for record in read_records(folder / "clips.csv")]


def sitcom_clips(data: Path) -> list[tuple[Path, str, bool | None]]:
    """Return MUStARD's clips with their words, and whether they end in a laugh where two sources agree."""
    folder = data / "speech/mustard"
    return [
        (
            folder / r["file"],
            r["text"],
            r["laugh_corpus"] == "1" if "" != r["laugh_corpus"] == r["ends_in_laugh_model_labelled"] else None,
        )
        for r in read_records(folder / "clips.csv")
    ]


def robot_shows(data: Path, part: Part | None = None) -> list[Show]:
    """Return a part's shows, or all twelve. The show without an audience belongs to neither part."""
    folder = data / "speech/robot_standup"
    jokes, marks = read_records(folder / "jokes.csv"), read_records(folder / "midjoke_laughs.csv")
    shows = []
    for file in (record["file"] for record in read_records(folder / "shows.csv")):
        name = Path(file).name
        if part is None or (not name.startswith(SILENT_SHOW) and (name >= _FIRST_TEST_SHOW) == (part == "test")):
            tellings = [
                Telling(
                    r["joke"],
                    float(r["joke_start"]),
                    float(r["joke_end"]),
                    float(r["pause_end"]),
                    float(r["rating"]) if r["rating"] else None,
                    r["midjoke_annotated"] == "1",
                )
                for r in jokes
                if r["file"] == file
            ]
            laughs = [
                (float(m["start"]), float(m["end"])) for m in marks if m["file"] == file and m["label"] in _LAUGHS
            ]
            shows.append(Show(folder / file, tellings, laughs))
    return shows


def pitch_references(data: Path, part: Part) -> list[tuple[Path, NDArray[np.float64], NDArray[np.float64]]]:
    """Return the FDA sentences with the laryngograph's F0 (every 15 ms) and Snack's (every 10 ms)."""
    folder = data / "speech/fda_pitch"
    numbers = range(1 if part == "dev" else 2, 51, 2)
    names = [f"{speaker}{number:03}" for speaker in ("rl", "sb") for number in numbers]
    return [
        (folder / f"{name}.flac", np.loadtxt(folder / f"{name}.f0ref"), np.loadtxt(folder / f"snack/{name}.txt")[:, 0])
        for name in names
    ]
