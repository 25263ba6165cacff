"""A text with what is known about it, as detectors are trained and measured on."""

from dataclasses import dataclass
from pathlib import Path

from rimshot.training.datasets.files import Record
from rimshot.training.datasets.splits import Part, overlap_filter


@dataclass(frozen=True, slots=True)
class LabelledText:
    """`about` is a product's title, or empty. `kind` and `department` describe written ones; ratings are people's."""

    text: str
    about: str = ""
    is_joke: bool = False
    kind: str = ""
    department: str = ""
    humor: float | None = None
    offense: float | None = None


def for_part(samples: list[LabelledText], data: Path | None, part: Part) -> list[LabelledText]:
    """Pass training samples through the overlap filter."""
    if part != "train":
        return samples
    is_free = overlap_filter(data)
    return [sample for sample in samples if is_free(sample.text)]


def sample_of(record: Record) -> LabelledText:
    """Return a row of one of the project's written files."""
    kind = record["kind"]
    return LabelledText(record["text"], record.get("about", ""), kind == "joke", kind, record.get("department", ""))
