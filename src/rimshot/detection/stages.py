"""Scoring passages with a model's two stages."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rimshot.detection.cuts import Thresholds, calibrated
from rimshot.detection.first_stage import first_stage_logits
from rimshot.detection.head import Floats, head_logits
from rimshot.detection.modules import TITLE_WORDS, Modules, Reading
from rimshot.models.folder import Model
from rimshot.models.linear import sigmoid
from rimshot.models.on_demand import EncoderOnDemand

Words = Sequence[Sequence[str]]


@dataclass(frozen=True, slots=True)
class Scores:
    reading: Reading
    joke: Floats
    danger: Floats


class Stages(EncoderOnDemand):
    def __init__(self, model: Model) -> None:
        super().__init__(model.card["base"], model.parts["adapter"])
        self.modules = Modules(model.parts["modules"])
        self._first_stage, self._head = model.parts["first_stage"], model.parts["head"]

    def first(self, texts: Words, titles: Words) -> tuple[Reading, Floats]:
        """Return the modules' reading, and the first stage's logits of joke and danger."""
        reading = self.modules.read(texts, titles)
        return reading, first_stage_logits(self._first_stage, reading)

    def second(self, texts: Words, titles: Words, reading: Reading, rows: list[int], jobs: int | None) -> Floats:
        """Return the encoder's logits of joke and danger for `rows`."""
        has_title = ~np.isnan(reading.incongruity)
        pairs = [(" ".join(texts[row]), " ".join(titles[row][:TITLE_WORDS]) if has_title[row] else "") for row in rows]
        place_of = {pair: place for place, pair in enumerate(dict.fromkeys(pairs))}
        pooled = self.encoder.pooled(list(place_of), jobs)[[place_of[pair] for pair in pairs]]
        return head_logits(self._head, "head", pooled, reading.scores()[rows])

    def score(self, texts: Words, titles: Words, thresholds: Thresholds, *, fast: bool, jobs: int | None) -> Scores:
        """Let the first stage settle what is plainly serious, and both together judge the rest."""
        reading, first = self.first(texts, titles)
        joke, danger = calibrated(thresholds.first_stage, first[:, 0]), sigmoid(first[:, 1])
        rows = np.flatnonzero((joke >= thresholds.settle_below) & (reading.english > 0)).tolist()
        if rows and not fast:
            second = self.second(texts, titles, reading, rows, jobs)
            joke[rows] = calibrated(thresholds.both_stages, first[rows, 0], second[:, 0])
            danger[rows] = np.maximum(danger[rows], sigmoid(second[:, 1]))
        return Scores(reading, joke, danger)
