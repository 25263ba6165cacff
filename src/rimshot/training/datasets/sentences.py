"""Ordinary English, for counting words and as negatives."""

from pathlib import Path

from rimshot.training.datasets.files import read_records
from rimshot.training.datasets.splits import Part, overlap_filter, part_of

SOURCES = [
    {"name": "Tatoeba sentences", "licence": "CC BY 2.0 FR"},
    {"name": "Common Voice sentences", "licence": "CC0"},
    {"name": "Self-dialogue (Fainberg et al.)", "licence": "BSD-3-Clause"},
]


def texts_in(data: Path, file: str, part: Part, column: str = "text") -> list[str]:
    """Return one part of a file that is split by its texts' keys."""
    texts = [record[column] for record in read_records(data / file)]
    if part == "train":
        return list(filter(overlap_filter(data), texts))
    return [text for text in texts if part_of(text) == part]


def everyday_sentences(data: Path, part: Part = "train") -> list[str]:
    """Return sentences from Tatoeba and Common Voice."""
    names = ("tatoeba_en.txt.gz", "commonvoice_en.txt.gz")
    return [text for name in names for text in texts_in(data, f"wordplay/sentences/{name}", part)]


def chat_lines(data: Path, part: Part = "train") -> list[str]:
    """Return lines of Self-dialogue's conversations."""
    return texts_in(data, "text/self_dialogue/utterances.csv", part)
