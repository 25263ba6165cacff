"""A turn with its label, as the study and the laugh predictor take it."""

from collections.abc import Mapping
from dataclasses import dataclass, field

_STATISTICS = {"mean": "Mean", "max": "Max", "min": "Min", "range": "Range", "std": "StdDev"}
# The features of Purandare & Litman 2006, by the names that `listen` and the paper give them.
PAPER_NAMES = {
    **{
        f"{contour.lower()}_{statistic}": f"{printed}-{contour}"
        for contour in ("F0", "RMS")
        for statistic, printed in _STATISTICS.items()
    },
    "duration": "Duration",
    "internal_silence": "Int-Sil",
    "tempo": "Tempo",
    "words": "Length",
}


@dataclass(frozen=True, slots=True)
class LabelledTurn:
    """`prosody` holds what was measured, by the names of `listen`. `gender` is set only by a table's own column."""

    recording: str
    speaker: str | None
    text: str
    humorous: bool
    prosody: Mapping[str, float] = field(default_factory=dict)
    gender: str | None = None


@dataclass(frozen=True, slots=True)
class TimedTurn:
    """A turn with what tells whether it comes twice: its times, and the `recording_id` that `listen` gave it."""

    turn: LabelledTurn
    start: float | None = None
    end: float | None = None
    id: str | None = None
