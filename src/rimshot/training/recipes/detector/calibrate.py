"""Fitting a card's thresholds on held-out texts, through the same int8 path that users run."""

from collections.abc import Sequence

import numpy as np
from sklearn.linear_model import LogisticRegression

from rimshot.detection.cuts import RATES, Thresholds, calibrated
from rimshot.detection.head import Floats
from rimshot.detection.stages import Stages
from rimshot.models.linear import sigmoid
from rimshot.training.datasets.samples import Sample
from rimshot.training.recipes.detector.examples import Example, examples_of
from rimshot.training.recipes.detector.pretrain import words_in

_REVIEW_SHARE = 0.1
# The share of jokes that may be held for review because they might report a danger.
_JOKES_HELD_BACK = 0.04
_HIGHEST_DANGER_CUT = 0.1
# The share of what both stages would call jokes that the first may settle as serious.
_SETTLED_JOKES = 0.01
_HIGHEST_SETTLED = 0.2
# A rate is measured only where at least this many questions lie beyond its cut.
_FEWEST_BEYOND = 4


def fit_thresholds(
    task: str,
    stages: Stages,
    labelled: Sequence[Sample],
    ordinary: Sequence[Sample],
    *,
    false_alarms: float,
    earlier: Thresholds | None = None,
) -> Thresholds:
    """Calibrate on `labelled`, and read the false-alarm curve off `ordinary`.

    Where there are too few ordinary questions to measure a rate, its cut stays at least as strict as `earlier`.
    """
    first, second, danger = _logits(stages, examples_of(labelled, task))
    is_joke = [question.is_joke for question in labelled]
    first_stage, both_stages = _platt(is_joke, first), _platt(is_joke, first, second)
    likely = calibrated(first_stage, first)[calibrated(both_stages, first, second) > 0.5]
    settle_below = min(float(np.quantile(likely, _SETTLED_JOKES)), _HIGHEST_SETTLED) if len(likely) else 0.0

    danger_above = min(float(np.quantile(danger[is_joke], 1 - _JOKES_HELD_BACK)), _HIGHEST_DANGER_CUT)

    first, second, _ = _logits(stages, examples_of(ordinary, task))
    fast = calibrated(first_stage, first)
    scores = {
        "fast": fast,
        "full": np.where(fast < settle_below, fast, calibrated(both_stages, first, second)),
    }
    curve = {"rate": RATES}
    for name, values in scores.items():
        cuts = np.quantile(values, 1 - np.array(RATES), method="higher")
        if earlier is not None:
            is_guess = np.array(RATES) * len(values) < _FEWEST_BEYOND
            cuts = np.maximum(cuts, np.where(is_guess, earlier.curve[name], 0))
        curve[name] = cuts.tolist()
    return Thresholds(
        first_stage, both_stages, round(settle_below, 4), round(danger_above, 5), false_alarms, _REVIEW_SHARE, curve
    )


def _logits(stages: Stages, examples: Sequence[Example]) -> tuple[Floats, Floats, Floats]:
    """Return each stage's logit of a joke, and the probability of a danger."""
    texts, titles = words_in(examples)
    reading, first = stages.first(texts, titles)
    second = stages.second(texts, titles, reading, list(range(len(texts))), None)
    return first[:, 0], second[:, 0], sigmoid(np.maximum(first[:, 1], second[:, 1]))


def _platt(is_joke: Sequence[bool], *logits: Floats) -> list[float]:
    """Return the weights and bias of a logistic fit in which both classes weigh the same."""
    fit = LogisticRegression(class_weight="balanced").fit(np.column_stack(logits), is_joke)
    return [round(float(weight), 4) for weight in (*fit.coef_[0].clip(0), *fit.intercept_)]
