"""Measuring a predictor as users run it."""

from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rimshot.predict.predictor import Predictor
from rimshot.stats import Figure, auc, bootstrap, share
from rimshot.turns.turn import LabelledTurn

Scripts = Sequence[Sequence[LabelledTurn]]

TABLE = "Which lines get a laugh (%)"


def by_recording(turns: Sequence[LabelledTurn]) -> list[list[LabelledTurn]]:
    return [list(script) for _, script in groupby(turns, key=lambda turn: turn.recording)]


def laughs_in(scripts: Scripts) -> NDArray[np.bool_]:
    return np.array([turn.humorous for script in scripts for turn in script])


def logits_for(predictor: Predictor, scripts: Scripts) -> NDArray[np.float64]:
    return np.concatenate([predictor.logits(script) for script in scripts])


def scores_for(predictor: Predictor, scripts: Scripts) -> list[float]:
    turns = (turn for script in scripts for turn in script)
    return [
        predictor.score(logit, turn.prosody) for logit, turn in zip(logits_for(predictor, scripts), turns, strict=True)
    ]


def prediction_figures(row: str, scores: ArrayLike, scripts: Scripts) -> Iterator[Figure]:
    laughs = laughs_in(scripts)
    yield Figure.of(TABLE, row, "Accuracy", share((np.asarray(scores) > 0.5) == laughs))
    if 0 < laughs.mean() < 1:
        yield Figure.of(TABLE, row, "AUC", bootstrap(auc, scores, laughs))
    yield Figure.of(TABLE, row, "Majority", share(laughs == (laughs.mean() > 0.5)))
