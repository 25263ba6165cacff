"""What either method of checking finds in a name and a last line."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Finding:
    """A score above 0.5 makes a joke of that type. Each reading is a sequence of words."""

    score: float
    type: int
    readings: Sequence[Sequence[str]]
    reason: str


def quoted(words: Sequence[str]) -> str:
    return '"' + " ".join(words).capitalize() + '"'
