"""Fitting a card's thresholds on held-out texts, through the same int8 path that users run."""

from collections.abc import Sequence
from dataclasses import asdict

import numpy as np
from sklearn.linear_model import LogisticRegression

from rimshot.detection.cuts import RATES, Thresholds, calibrated
from rimshot.detection.head import DANGER, JOKE, Floats
from rimshot.detection.stages import Stages
from rimshot.models.folder import Model, Weights
from rimshot.models.linear import sigmoid
from rimshot.training.cards import Provenance
from rimshot.training.datasets.samples import LabelledText
from rimshot.training.recipes.detector.examples import Example, examples_of, words_in

_REVIEW_SHARE = 0.1
# The share of jokes that may be held for review because they might report a danger.
_JOKES_HELD_BACK = 0.04
_HIGHEST_DANGER_CUT = 0.1
# The share of what both stages would call jokes that the first may settle as serious.
_SETTLED_JOKES = 0.01
_HIGHEST_SETTLED = 0.2
# A rate is measured only where at least this many texts lie beyond its cut.
_FEWEST_BEYOND = 4


def calibrated_model(
    provenance: Provenance,
    parts: dict[str, Weights],
    *,
    labelled: Sequence[LabelledText],
    ordinary: Sequence[LabelledText],
    false_alarms: float,
    earlier: Thresholds | None = None,
) -> Model:
    """Calibrate on `labelled` texts, and read the false-alarm curve off `ordinary` ones.

    Where there are too few ordinary texts to measure a rate, its cut stays at least as strict as `earlier`.
    """
    card = provenance.card(parts["adapter"] | parts["first_stage"])
    stages = Stages(Model(card, parts))

    first, second, danger = _logits(stages, examples_of(labelled, provenance.task))
    is_joke = [sample.is_joke for sample in labelled]
    first_stage = _platt(is_joke, first)
    both_stages = _platt(is_joke, first, second)
    called_jokes = calibrated(first_stage, first)[calibrated(both_stages, first, second) > 0.5]
    settle_below = 0.0
    if len(called_jokes):
        settle_below = min(float(np.quantile(called_jokes, _SETTLED_JOKES)), _HIGHEST_SETTLED)
    danger_above = min(float(np.quantile(danger[is_joke], 1 - _JOKES_HELD_BACK)), _HIGHEST_DANGER_CUT)

    first, second, _ = _logits(stages, examples_of(ordinary, provenance.task))
    fast = calibrated(first_stage, first)
    full = np.where(fast < settle_below, fast, calibrated(both_stages, first, second))
    curve = _false_alarm_curve({"fast": fast, "full": full}, earlier)

    thresholds = Thresholds(
        first_stage, both_stages, round(settle_below, 4), round(danger_above, 5), false_alarms, _REVIEW_SHARE, curve
    )
    return Model(card | {"thresholds": asdict(thresholds)}, parts)


def _false_alarm_curve(scores: dict[str, Floats], earlier: Thresholds | None) -> dict[str, list[float]]:
    curve = {"rate": RATES}
    for mode, values in scores.items():
        cuts = np.quantile(values, 1 - np.array(RATES), method="higher")
        if earlier is not None:
            is_guess = np.array(RATES) * len(values) < _FEWEST_BEYOND
            cuts = np.maximum(cuts, np.where(is_guess, earlier.curve[mode], 0))
        curve[mode] = cuts.tolist()
    return curve


def _logits(stages: Stages, examples: Sequence[Example]) -> tuple[Floats, Floats, Floats]:
    """Return each stage's logit of a joke, and the probability of a danger."""
    texts, titles = words_in(examples)
    modules, first = stages.first(texts, titles)
    second = stages.second(texts, titles, modules, list(range(len(texts))), None)
    return first[:, JOKE], second[:, JOKE], sigmoid(np.maximum(first[:, DANGER], second[:, DANGER]))


def _platt(is_joke: Sequence[bool], *logits: Floats) -> list[float]:
    """Return the weights and bias of a logistic fit in which both classes weigh the same."""
    fit = LogisticRegression(class_weight="balanced").fit(np.column_stack(logits), is_joke)
    return [round(float(weight), 4) for weight in (*fit.coef_[0].clip(0), *fit.intercept_)]
