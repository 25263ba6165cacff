"""Scoring passages with a model's two stages."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rimshot.detection.cuts import Thresholds, weighed
from rimshot.detection.first_stage import first_stage_logits
from rimshot.detection.head import DANGER, HUMOR, JOKE, Floats, head_logits
from rimshot.detection.modules import TITLE_WORDS, Modules, Reading
from rimshot.models.folder import Model
from rimshot.models.linear import sigmoid
from rimshot.models.on_demand import EncoderOnDemand

Words = Sequence[Sequence[str]]

# The first stage's offense rating above which the second is asked too.
_MAY_OFFEND = 0.6
_FIRST_STAGE_SHARE_OF_RATINGS = 0.25


@dataclass(frozen=True, slots=True)
class Scores:
    """`logit` is calibrated. `ratings` has a column for humor and one for offense, in a `text` model."""

    reading: Reading
    logit: Floats
    danger: Floats
    ratings: Floats


class Stages(EncoderOnDemand):
    def __init__(self, model: Model) -> None:
        super().__init__(model.card["base"], model.parts["adapter"])
        self.modules = Modules(model.parts["modules"])
        self._first_stage, self._head = model.parts["first_stage"], model.parts["head"]

    def first(self, texts: Words, titles: Words) -> tuple[Reading, Floats]:
        """Return the modules' reading, and the first stage's outputs."""
        reading = self.modules.read(texts, titles)
        return reading, first_stage_logits(self._first_stage, reading)

    def second(self, texts: Words, titles: Words, reading: Reading, rows: list[int], jobs: int | None) -> Floats:
        """Return the encoder's outputs for `rows`."""
        has_title = ~np.isnan(reading.incongruity)
        pairs = [(" ".join(texts[row]), " ".join(titles[row][:TITLE_WORDS]) if has_title[row] else "") for row in rows]
        place_of = {pair: place for place, pair in enumerate(dict.fromkeys(pairs))}
        pooled = self.encoder.pooled(list(place_of), jobs)[[place_of[pair] for pair in pairs]]
        return head_logits(self._head, "head", pooled, reading.scores()[rows])

    def score(self, texts: Words, titles: Words, thresholds: Thresholds, *, fast: bool, jobs: int | None) -> Scores:
        """Let the first stage settle what is plainly serious and harmless, and both together judge the rest."""
        reading, first = self.first(texts, titles)
        logit, danger, ratings = (
            weighed(thresholds.first_stage, first[:, JOKE]),
            sigmoid(first[:, DANGER]),
            first[:, HUMOR:],
        )
        is_open = (sigmoid(logit) >= thresholds.settle_below) | (ratings[:, 1:] > _MAY_OFFEND).any(1)
        if not fast and (rows := np.flatnonzero(is_open & (reading.english > 0)).tolist()):
            second = self.second(texts, titles, reading, rows, jobs)
            logit[rows] = weighed(thresholds.both_stages, first[rows, JOKE], second[:, JOKE])
            danger[rows] = np.maximum(danger[rows], sigmoid(second[:, DANGER]))
            ratings[rows] += (1 - _FIRST_STAGE_SHARE_OF_RATINGS) * (second[:, HUMOR:] - ratings[rows])
        return Scores(reading, logit, danger, ratings)
