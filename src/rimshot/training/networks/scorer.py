"""An adapter that gives one number for a pair of segments. `Encoder.scored` runs the result."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn

from rimshot.models.folder import Weights
from rimshot.models.tokens import Tokens
from rimshot.training.networks.adapter import RANK, AdaptedEncoder, cached_outputs, mean_over
from rimshot.training.networks.weights import load_weights, weights_of
from rimshot.training.trainer import DEVICE

ScoredRow = tuple[Tokens, float]


class Scorer(nn.Module):
    """A linear layer on the mean state of each segment. `start` holds an earlier `adapter` and `head`."""

    def __init__(
        self, base: str | Path, seed: int, *, rank: int = RANK, start: Mapping[str, Weights] | None = None
    ) -> None:
        super().__init__()
        torch.manual_seed(seed)
        self.encoder = AdaptedEncoder(base, rank=rank, start=start["adapter"] if start else None)
        self.head = nn.Linear(2 * self.encoder.width, 1, device=DEVICE)
        nn.init.zeros_(self.head.weight)
        nn.init.zeros_(self.head.bias)
        if start is not None:
            load_weights(self.head, "head", start["head"])

    def forward(self, batch: list[Tokens]) -> torch.Tensor:
        states, *segments = self.encoder(batch)
        means = torch.cat([mean_over(states, segment) for segment in segments], 1)
        scores: torch.Tensor = self.head(means)[:, 0]
        return scores

    def scores(self, rows: Sequence[Tokens]) -> NDArray[np.float32]:
        return cached_outputs(self, Scorer.forward, rows)

    def parts(self) -> dict[str, Weights]:
        return {"adapter": self.encoder.stored(), "head": weights_of(self.head, "head")}


def squared_error(scorer: Scorer, batch: list[ScoredRow]) -> torch.Tensor:
    return nn.functional.mse_loss(*_scores_and_targets(scorer, batch))


def log_loss(scorer: Scorer, batch: list[ScoredRow]) -> torch.Tensor:
    """The scores are logits, and the targets probabilities."""
    return nn.functional.binary_cross_entropy_with_logits(*_scores_and_targets(scorer, batch))


def _scores_and_targets(scorer: Scorer, batch: list[ScoredRow]) -> tuple[torch.Tensor, torch.Tensor]:
    tokens, targets = zip(*batch, strict=True)
    return scorer(tokens), torch.tensor(targets, device=DEVICE)
