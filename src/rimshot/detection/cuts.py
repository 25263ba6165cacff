"""Turning logits into probabilities, and probabilities into verdicts."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from rimshot.detection.head import Floats
from rimshot.errors import RimshotError
from rimshot.models.linear import sigmoid

DIGITS = 4
RATES = [0.0005, 0.001, 0.002, 0.005, 0.01, 0.02, 0.03, 0.05, 0.07, 0.1, 0.15, 0.2, 0.3, 0.5]
# Ordinary text is more varied than ordinary questions, so its rate leaves room for kinds that were never seen.
DEFAULT_FALSE_ALARMS = {"questions": 0.01, "text": 0.007}


@dataclass(frozen=True, slots=True)
class Cuts:
    """Scores above `joke` are jokes; those above `unsure` are for a person to review."""

    joke: float
    unsure: float


@dataclass(frozen=True, slots=True)
class Thresholds:
    """A card's `thresholds`.

    `first_stage` and `both_stages` weigh logits, and end with a bias. `curve` lists, for each false-alarm
    `rate`, the score that so many ordinary texts exceed with both stages (`full`) or the first (`fast`).
    """

    first_stage: list[float]
    both_stages: list[float]
    settle_below: float
    danger_above: float
    false_alarms: float
    review_share: float
    curve: dict[str, list[float]]

    @classmethod
    def of(cls, card: dict[str, Any]) -> "Thresholds":
        """Read them from a card. A malformed entry raises KeyError, TypeError or ValueError."""
        entry = card["thresholds"]
        numbers = {
            name: float(entry[name]) for name in ("settle_below", "danger_above", "false_alarms", "review_share")
        }
        rates = len(entry["curve"]["rate"])
        return cls(
            first_stage=_numbers(entry["first_stage"], 2),
            both_stages=_numbers(entry["both_stages"], 3),
            curve={name: _numbers(entry["curve"][name], rates) for name in ("rate", "full", "fast")},
            **numbers,
        )

    def cuts(self, *, fast: bool, false_alarms: float | None = None) -> Cuts:
        rates = self.curve["rate"]
        scores = self.curve["fast" if fast else "full"]
        rate = checked_rate(self.false_alarms if false_alarms is None else false_alarms)
        joke, unsure = np.interp(np.log([rate, self.review_share]), np.log(rates), scores).tolist()
        # A text that is likelier a joke than not is never called serious.
        return Cuts(joke, min(joke, unsure, 0.5))


def checked_rate(rate: float) -> float:
    if not RATES[0] <= rate <= RATES[-1]:
        raise RimshotError(
            f"The false-alarm rate is a share from {RATES[0]} to {RATES[-1]}, such as 0.01, not {rate:g}."
        )
    return rate


def _numbers(values: list[float], count: int) -> list[float]:
    numbers: list[float] = np.asarray_chkfinite(values, float).reshape(count).tolist()
    return numbers


def weighed(weights: list[float], *logits: Floats) -> Floats:
    """Return the logit of a joke where half of all texts are jokes."""
    *slopes, bias = weights
    return sum((slope * logit for slope, logit in zip(slopes, logits, strict=True)), np.array(bias))


def calibrated(weights: list[float], *logits: Floats) -> Floats:
    """Return `weighed` as a probability, rounded as a result's score is."""
    return sigmoid(weighed(weights, *logits)).round(DIGITS)
