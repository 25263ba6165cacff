"""Training an adapter to give one number for a pair of segments. `Encoder.scored` runs the result."""

from collections.abc import Callable, Sequence
from random import Random

import numpy as np
import torch
from numpy.typing import ArrayLike, NDArray
from torch import nn

from rimshot.models.folder import Weights
from rimshot.models.tokens import Tokens
from rimshot.training.networks.adapter import RANK, AdaptedEncoder, answers, mean_over
from rimshot.training.trainer import (
    DEVICE,
    batches_by_length,
    checkpoint_path,
    digest_of,
    load_weights,
    optimise,
    weights_of,
)


class Scorer(nn.Module):
    """A linear layer on the mean state of each segment. `start` holds an earlier `adapter` and `head`."""

    def __init__(self, base: str, seed: int, *, rank: int = RANK, start: dict[str, Weights] | None = None) -> None:
        super().__init__()
        torch.manual_seed(seed)
        self.encoder, self._seed = AdaptedEncoder(base, rank=rank, start=start["adapter"] if start else None), seed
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

    def fit(
        self,
        name: str,
        rows: Sequence[Tokens],
        targets: ArrayLike,
        loss: Callable[[torch.Tensor, torch.Tensor], torch.Tensor],
        *,
        epochs: int,
        batch_size: int,
        learning_rate: float,
    ) -> "Scorer":
        random, lengths = Random(self._seed), [len(tokens.ids) for tokens in rows]
        wanted = np.asarray(targets, np.float32)

        def loss_of(batch: list[int]) -> torch.Tensor:
            return loss(self([rows[at] for at in batch]), torch.tensor(wanted[batch], device=DEVICE))

        batches = [batch for _ in range(epochs) for batch in batches_by_length(lengths, batch_size, random)]
        identity = self._identity(), rows, digest_of({"targets": wanted}), epochs, batch_size, learning_rate
        optimise(self, batches, loss_of, learning_rate=learning_rate, checkpoint=checkpoint_path(name, *identity))
        return self

    def scores(self, rows: Sequence[Tokens]) -> NDArray[np.float32]:
        return answers(self, rows, self._identity())

    def parts(self) -> dict[str, Weights]:
        return {"adapter": self.encoder.stored(), "head": weights_of(self.head, "head")}

    def _identity(self) -> tuple[str, str]:
        return self.encoder.name, digest_of(self.encoder.adapter() | weights_of(self.head, "head"))
