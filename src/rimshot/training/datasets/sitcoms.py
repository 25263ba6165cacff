"""Sitcom episodes and talks whose transcripts mark the laughs."""

from pathlib import Path

from rimshot.training.datasets.files import MissingData, require
from rimshot.training.datasets.splits import Part, part_of

SOURCES = [
    {"name": "Subtitles of Friends and The Big Bang Theory, with speakers and laughs (Yad-Shalom & Goldberg)",
     "licence": "MIT repository; commercial programmes"},
]  # fmt: skip

# Some episodes of Friends shorten the names.
FULL_NAMES = {"CHAN": "CHANDLER", "MNCA": "MONICA", "PHOE": "PHOEBE", "RACH": "RACHEL"}

_FOLDERS = {"friends": "friends", "bbt": "bbt", "seinfeld": "seinfeld_gold"}
# Inferred from the titles that Purandare & Litman 2006 list.
_OF_THE_PAPER = ("S01E01", "S01E16", "S01E17", "S01E18", "S02E07", "S02E14")


def episodes(data: Path, show: str, part: Part | None = None) -> list[Path]:
    """Return the episodes of "friends", "bbt" or "seinfeld": all of them, or one part."""
    paths = _files(data / "speech/sitcom_laughs" / _FOLDERS[show], "*.merged")
    return [path for path in paths if part is None or part_of(path.name) == part]


def episodes_of_the_paper(data: Path) -> list[Path]:
    """Return the six episodes of Friends that Purandare & Litman studied."""
    return [require(data / f"speech/sitcom_laughs/friends/Friends.{code}.merged") for code in _OF_THE_PAPER]


def friends_genders(data: Path) -> Path:
    """Return the table of the six main characters' genders."""
    return require(data / "speech/sitcom_laughs/friends_speakers.csv")


def talks(data: Path) -> list[Path]:
    """Return the TED talks, which are for evaluation only."""
    return _files(data / "speech/ted_laughter", "*.txt")


def _files(folder: Path, pattern: str) -> list[Path]:
    paths = sorted(require(folder).glob(pattern))
    if not paths:
        raise MissingData(folder / pattern)
    return paths
