"""A text with what is known about it, as detectors are trained and measured on."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

from rimshot.training.datasets.files import WRITTEN, read_records
from rimshot.training.datasets.splits import Part, key_of, overlap_filter


@dataclass(frozen=True, slots=True)
class Sample:
    """`about` is a product's title, or empty. `kind` and `department` describe written ones; ratings are people's."""

    text: str
    about: str = ""
    is_joke: bool = False
    kind: str = ""
    department: str = ""
    humor: float | None = None
    offense: float | None = None


def for_part(samples: list[Sample], data: Path | None, part: Part) -> list[Sample]:
    """Pass training samples through the overlap filter."""
    if part != "train":
        return samples
    is_free = overlap_filter(data)
    return [sample for sample in samples if is_free(sample.text)]


def written(*patterns: str) -> list[Sample]:
    """Return the model-written samples of the files that match."""
    return [
        Sample(r["text"], r.get("about", ""), r["kind"] == "joke", r["kind"], r.get("department", ""))
        for pattern in patterns
        for path in sorted(WRITTEN.glob(pattern))
        for r in read_records(path)
    ]


def half_of(text: str) -> Part:
    """Split a set that trains nothing into dev and test."""
    return "dev" if hashlib.sha1(key_of(text).encode()).digest()[0] % 2 else "test"
