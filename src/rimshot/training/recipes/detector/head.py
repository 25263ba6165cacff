"""The torch twin of `detection.head`."""

import torch
from torch import nn
from torch.nn.functional import binary_cross_entropy_with_logits

from rimshot.detection.head import HUMOR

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


def stage_loss(outputs: torch.Tensor, targets: torch.Tensor) -> torch.Tensor:
    """Return a stage's loss on joke and danger and, if it gives ratings, on those that are not NaN."""
    misses = (outputs[:, HUMOR:] - targets[:, HUMOR : outputs.shape[1]]).nan_to_num()
    verdicts = 2 * binary_cross_entropy_with_logits(outputs[:, :HUMOR], targets[:, :HUMOR])
    return verdicts + _RATING_WEIGHT * misses.square().sum(1).mean()
