"""The paper's classifier in torch: the text's representation joined with the frozen modules' scores."""

from collections.abc import Sequence
from dataclasses import replace
from random import Random

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn
from torch.nn.functional import binary_cross_entropy_with_logits

from rimshot.detection.modules import Modules
from rimshot.detection.training.examples import Example, targets_of
from rimshot.detection.training.head import Head
from rimshot.detection.training.pretrain import module_scores
from rimshot.models.adapter import AdaptedEncoder
from rimshot.models.optimise import batches_by_length, checkpoint_path, digest_of, optimise, weights_of

_BATCH = 32


class Classifier(nn.Module):
    """An adapted encoder under a `Head`."""

    def __init__(self, base: str, modules: Modules | None = None, *, seed: int = 0) -> None:
        super().__init__()
        torch.manual_seed(seed)
        self.encoder = AdaptedEncoder(base)
        self.head = Head(self.encoder.width)
        self._frozen_modules, self._seed = modules, seed

    def fit(self, name: str, epochs: Sequence[Sequence[Example]], *, learning_rate: float) -> "Classifier":
        """Train on each epoch's examples in turn."""
        random = Random(self._seed)
        examples = [example for epoch in epochs for example in epoch]
        tokens = [self.encoder.tokenize(example.text, example.about) for example in examples]
        batches, start = [], 0
        for epoch in epochs:
            lengths = [len(row.ids) for row in tokens[start : start + len(epoch)]]
            batches += [[start + row for row in rows] for rows in batches_by_length(lengths, _BATCH, random)]
            start += len(epoch)
        scores, targets = module_scores(self._frozen_modules, examples), torch.tensor(targets_of(examples))

        def loss_of(rows: list[int]) -> torch.Tensor:
            logits = self.head(self.encoder.pooled([tokens[row] for row in rows]), torch.tensor(scores[rows]))
            return 2 * binary_cross_entropy_with_logits(logits, targets[rows])

        state = digest_of(self.encoder.adapter() | weights_of(self.head, "head") | {"scores": scores})
        checkpoint = checkpoint_path(name, self.encoder.name, state, examples, learning_rate, self._seed)
        optimise(self, batches, loss_of, learning_rate=learning_rate, checkpoint=checkpoint)
        return self

    def probabilities(self, examples: Sequence[Example], *, heard: tuple[int, int] = (1, 1)) -> NDArray[np.float32]:
        """Return each example's probabilities of joke and of danger. A zero in `heard` mutes that module."""
        pooled = torch.tensor(self.encoder.encode([(example.text, example.about) for example in examples]))
        scores = torch.tensor(module_scores(self._frozen_modules, examples)) * torch.tensor(heard)
        probabilities: NDArray[np.float32] = self.head(pooled, scores).sigmoid().detach().numpy()
        return probabilities

    def relabelled(self, examples: Sequence[Example], *, trust: float) -> list[Example]:
        """Move each example's label toward this classifier's answer; all the way if `trust` is 1."""
        answers = self.probabilities(examples)[:, 0].tolist()
        return [
            replace(example, joke=round(trust * answer + (1 - trust) * example.joke, 3))
            for example, answer in zip(examples, answers, strict=True)
        ]
