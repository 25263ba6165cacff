"""The torch twin of `detection.head`, and the loss that both stages train on."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn
from torch.nn.functional import binary_cross_entropy_with_logits

from rimshot.detection.head import HUMOR
from rimshot.detection.modules import Modules
from rimshot.training.recipes.detector.examples import Example, words_in

# The modules' two scores, and the targets: joke, danger, humor and offense.
HeadRow = tuple[list[float], list[float]]

_ROWS_AT_ONCE = 4096
# Ratings start at their means and count for less, or their errors would crowd out the question of a joke.
_MEAN_RATINGS = (2.3, 0.5)
_RATING_WEIGHT = 0.35


class Head(nn.Module):
    """Maps a representation and two scores to logits: by default, those of joke and of danger."""

    def __init__(self, width: int, hidden: int = 128, outputs: int = 2) -> None:
        super().__init__()
        self.hidden = nn.Linear(width + 2, hidden)
        self.output = nn.Linear(hidden + 2, outputs)
        if outputs > HUMOR:
            self.output.bias.data[HUMOR:] = torch.tensor(_MEAN_RATINGS)

    def forward(self, representation: torch.Tensor, scores: torch.Tensor) -> torch.Tensor:
        hidden = self.hidden(torch.cat([representation, scores], 1)).relu()
        logits: torch.Tensor = self.output(torch.cat([hidden, scores], 1))
        return logits


def stage_loss(head: Head, representation: torch.Tensor, rows: Sequence[HeadRow]) -> torch.Tensor:
    """Return a stage's loss on joke and danger and, if it gives ratings, on those that are not NaN."""
    outputs = head(representation, torch.tensor([scores for scores, _ in rows]))
    targets = torch.tensor([targets for _, targets in rows], dtype=torch.float32)
    verdicts = 2 * binary_cross_entropy_with_logits(outputs[:, :HUMOR], targets[:, :HUMOR])
    misses: torch.Tensor = (outputs[:, HUMOR:] - targets[:, HUMOR : outputs.shape[1]]).nan_to_num()
    return verdicts + _RATING_WEIGHT * misses.square().sum(1).mean()


def head_rows(modules: Modules | None, examples: Sequence[Example]) -> list[HeadRow]:
    targets = [[example.joke, example.danger, example.humor, example.offense] for example in examples]
    return list(zip(module_scores(modules, examples).tolist(), targets, strict=True))


def module_scores(modules: Modules | None, examples: Sequence[Example]) -> NDArray[np.float32]:
    """Return the frozen modules' scores as a head takes them, or zeros for a system without."""
    if modules is None or not modules.reads_titles:
        return np.zeros((len(examples), 2), np.float32)
    chunks = (examples[start : start + _ROWS_AT_ONCE] for start in range(0, len(examples), _ROWS_AT_ONCE))
    return np.concatenate([modules.read(*words_in(chunk)).scores() for chunk in chunks], dtype=np.float32)
