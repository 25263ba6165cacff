"""The paper's classifier in torch: the text's representation joined with the frozen modules' scores."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn

from rimshot.detection.head import HUMOR, JOKE
from rimshot.detection.modules import Modules
from rimshot.models.folder import Weights
from rimshot.models.tokens import Tokens
from rimshot.training.networks.adapter import RANK, AdaptedEncoder
from rimshot.training.networks.weights import load_weights, weights_of
from rimshot.training.recipes.detector.examples import Example
from rimshot.training.recipes.detector.head import Head, HeadRow, head_rows, module_scores, stage_loss

ClassifierRow = tuple[Tokens, HeadRow]


class Classifier(nn.Module):
    """An adapted encoder under a `Head`. `start` holds the `adapter` and `head` of a trained model."""

    def __init__(
        self,
        base: str | Path,
        modules: Modules | None = None,
        *,
        seed: int = 0,
        gives_ratings: bool = False,
        rank: int = RANK,
        start: Mapping[str, Weights] | None = None,
    ) -> None:
        super().__init__()
        torch.manual_seed(seed)
        self.encoder = AdaptedEncoder(base, rank=rank, start=start["adapter"] if start else None)
        self.head = Head(self.encoder.width, outputs=4 if gives_ratings else 2)
        self._frozen_modules = modules
        if start is not None:
            load_weights(self.head, "head", start["head"])

    def rows(self, epochs: Sequence[Sequence[Example]]) -> list[list[ClassifierRow]]:
        """Return each epoch's examples as `classifier_loss` takes them."""
        distinct = list(dict.fromkeys(example for epoch in epochs for example in epoch))
        tokens = self.encoder.tokenize.many([(example.text, example.about) for example in distinct])
        rows = zip(tokens, head_rows(self._frozen_modules, distinct), strict=True)
        row_of = dict(zip(distinct, rows, strict=True))
        return [[row_of[example] for example in epoch] for epoch in epochs]

    def predict(self, examples: Sequence[Example], *, muted: int | None = None) -> NDArray[np.float32]:
        """Return the probabilities of joke and of danger, and any ratings. `muted` is a module's score to set to 0."""
        scores = module_scores(self._frozen_modules, examples)
        if muted is not None:
            scores[:, muted] = 0
        pooled = self.encoder.encode([(example.text, example.about) for example in examples])
        outputs = self.head(torch.from_numpy(pooled), torch.from_numpy(scores)).detach()
        return torch.cat([outputs[:, :HUMOR].sigmoid(), outputs[:, HUMOR:]], 1).numpy()

    def relabelled(self, examples: Sequence[Example], *, trust: float) -> list[Example]:
        return relabelled(examples, self.predict(examples), trust=trust)

    def parts(self) -> dict[str, Weights]:
        return {"adapter": self.encoder.stored(), "head": weights_of(self.head, "head")}


def classifier_loss(classifier: Classifier, batch: list[ClassifierRow]) -> torch.Tensor:
    tokens, rows = zip(*batch, strict=True)
    return stage_loss(classifier.head, classifier.encoder.pooled(tokens), rows)


def relabelled(examples: Sequence[Example], predictions: NDArray[np.float32], *, trust: float) -> list[Example]:
    """Move each label and rating toward a classifier's prediction; all the way if `trust` is 1 or there was none."""

    def moved(label: float, predicted: float) -> float:
        if math.isnan(label):
            return round(predicted, 3)
        return round(trust * predicted + (1 - trust) * label, 3)

    results = []
    for example, predicted in zip(examples, predictions.tolist(), strict=True):
        result = replace(example, joke=moved(example.joke, predicted[JOKE]))
        if len(predicted) > HUMOR:
            humor, offense = predicted[HUMOR:]
            result = replace(result, humor=moved(example.humor, humor), offense=moved(example.offense, offense))
        results.append(result)
    return results
