"""The paper's classifier in torch: the text's representation joined with the frozen modules' scores."""

import math
from collections.abc import Sequence
from dataclasses import replace
from random import Random

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn

from rimshot.detection.head import HUMOR, JOKE
from rimshot.detection.modules import Modules
from rimshot.models.folder import Weights
from rimshot.training.networks.adapter import RANK, AdaptedEncoder
from rimshot.training.recipes.detector.examples import Example, targets_of
from rimshot.training.recipes.detector.head import Head, stage_loss
from rimshot.training.recipes.detector.pretrain import module_scores
from rimshot.training.trainer import batches_by_length, checkpoint_path, digest_of, load_weights, optimise, weights_of


class Classifier(nn.Module):
    """An adapted encoder under a `Head`. `start` holds the `adapter` and `head` of a trained model."""

    def __init__(
        self,
        base: str,
        modules: Modules | None = None,
        *,
        seed: int = 0,
        rates: bool = False,
        rank: int = RANK,
        start: dict[str, Weights] | None = None,
    ) -> None:
        super().__init__()
        torch.manual_seed(seed)
        self.encoder = AdaptedEncoder(base, rank=rank, start=start["adapter"] if start else None)
        self.head = Head(self.encoder.width, outputs=4 if rates else 2)
        self._frozen_modules, self._seed = modules, seed
        if start is not None:
            load_weights(self.head, "head", start["head"])

    def fit(
        self, name: str, epochs: Sequence[Sequence[Example]], *, learning_rate: float, batch_size: int = 32
    ) -> "Classifier":
        """Train on each epoch's examples in turn."""
        random = Random(self._seed)
        examples = [example for epoch in epochs for example in epoch]
        pairs = [(example.text, example.about) for example in examples]
        tokens = self.encoder.tokenize.many(pairs)
        batches, start = [], 0
        for epoch in epochs:
            lengths = [len(row.ids) for row in tokens[start : start + len(epoch)]]
            batches += [[start + row for row in rows] for rows in batches_by_length(lengths, batch_size, random)]
            start += len(epoch)
        scores, targets = module_scores(self._frozen_modules, examples), targets_of(examples)

        def loss_of(rows: list[int]) -> torch.Tensor:
            outputs = self.head(self.encoder.pooled([tokens[row] for row in rows]), torch.tensor(scores[rows]))
            return stage_loss(outputs, torch.tensor(targets[rows]))

        state = self.encoder.adapter() | weights_of(self.head, "head") | {"scores": scores, "targets": targets}
        identity = self.encoder.name, digest_of(state), pairs, learning_rate, batch_size, self._seed
        optimise(self, batches, loss_of, learning_rate=learning_rate, checkpoint=checkpoint_path(name, *identity))
        return self

    def answers(self, examples: Sequence[Example], *, heard: tuple[int, int] = (1, 1)) -> NDArray[np.float32]:
        """Return the probabilities of joke and of danger, and any ratings. A zero in `heard` mutes that module."""
        scores = torch.tensor(module_scores(self._frozen_modules, examples)) * torch.tensor(heard)
        pairs = [(example.text, example.about) for example in examples]
        outputs = self.head(torch.from_numpy(self.encoder.encode(pairs)), scores).detach()
        return torch.cat([outputs[:, :HUMOR].sigmoid(), outputs[:, HUMOR:]], 1).numpy()

    def relabelled(self, examples: Sequence[Example], *, trust: float) -> list[Example]:
        return relabelled(examples, self.answers(examples), trust=trust)

    def parts(self) -> dict[str, Weights]:
        return {"adapter": self.encoder.stored(), "head": weights_of(self.head, "head")}


def relabelled(examples: Sequence[Example], answers: NDArray[np.float32], *, trust: float) -> list[Example]:
    """Move each label and rating toward a classifier's answer; all the way if `trust` is 1 or there was none."""

    def moved(own: float, answer: float) -> float:
        return round(answer if math.isnan(own) else trust * answer + (1 - trust) * own, 3)

    fields = ("humor", "offense")[: answers.shape[1] - HUMOR]
    return [
        replace(
            example,
            joke=moved(example.joke, answer[JOKE]),
            **{name: moved(getattr(example, name), value) for name, value in zip(fields, answer[HUMOR:], strict=True)},  # type: ignore[arg-type]
        )
        for example, answer in zip(examples, answers.tolist(), strict=True)
    ]
