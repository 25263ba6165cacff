"""Scoring passages with a model's two stages."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rimshot.detection.cuts import Thresholds, weighed
from rimshot.detection.first_stage import first_stage_logits
from rimshot.detection.head import DANGER, HUMOR, JOKE, Floats, head_logits
from rimshot.detection.modules import TITLE_WORDS, Modules, ModuleScores
from rimshot.models.backends import EncoderOnDemand
from rimshot.models.base import Base
from rimshot.models.folder import Model
from rimshot.models.linear import sigmoid

Words = Sequence[Sequence[str]]

# The first stage's offense rating above which the second is asked too.
_MAY_OFFEND = 0.6
_FIRST_STAGE_SHARE_OF_RATINGS = 0.25


@dataclass(frozen=True, slots=True)
class Scores:
    """A row for each passage. `logit` is calibrated. A `text` model's `ratings` are of humor and of offense."""

    modules: ModuleScores
    logit: Floats
    danger: Floats
    ratings: Floats


class Stages(EncoderOnDemand):
    """A detector's networks: the two modules, a fast first stage, and the encoder as the second."""

    def __init__(self, model: Model) -> None:
        super().__init__(Base.of(model.card), model.parts["adapter"])
        self.modules = Modules(model.parts["modules"])
        self._first_stage = model.parts["first_stage"]
        self._head = model.parts["head"]

    def first(self, texts: Words, titles: Words) -> tuple[ModuleScores, Floats]:
        """Return the modules' scores, and the first stage's outputs."""
        modules = self.modules.read(texts, titles)
        return modules, first_stage_logits(self._first_stage, modules)

    def second(self, texts: Words, titles: Words, modules: ModuleScores, rows: list[int], jobs: int | None) -> Floats:
        """Return the encoder's outputs for `rows`. A repeated text is encoded once."""
        has_title = ~np.isnan(modules.incongruity)
        pairs = [(" ".join(texts[row]), " ".join(titles[row][:TITLE_WORDS]) if has_title[row] else "") for row in rows]
        place_of = {pair: place for place, pair in enumerate(dict.fromkeys(pairs))}
        pooled = self.encoder.pooled(list(place_of), jobs)[[place_of[pair] for pair in pairs]]
        return head_logits(self._head, "head", pooled, modules.scores()[rows])

    def score(self, texts: Words, titles: Words, thresholds: Thresholds, *, fast: bool, jobs: int | None) -> Scores:
        """Let the first stage settle what is plainly serious and harmless, and both together judge the rest."""
        modules, first = self.first(texts, titles)
        logit = weighed(thresholds.first_stage, first[:, JOKE])
        danger = sigmoid(first[:, DANGER])
        ratings = first[:, HUMOR:]
        may_be_joke = sigmoid(logit) >= thresholds.settle_below
        may_offend = (ratings[:, 1:] > _MAY_OFFEND).any(1)
        rows = np.flatnonzero((may_be_joke | may_offend) & (modules.english > 0)).tolist()
        if rows and not fast:
            second = self.second(texts, titles, modules, rows, jobs)
            logit[rows] = weighed(thresholds.both_stages, first[rows, JOKE], second[:, JOKE])
            danger[rows] = np.maximum(danger[rows], sigmoid(second[:, DANGER]))
            ratings[rows] += (1 - _FIRST_STAGE_SHARE_OF_RATINGS) * (second[:, HUMOR:] - ratings[rows])
        return Scores(modules, logit, danger, ratings)
