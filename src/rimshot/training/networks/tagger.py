"""Training an adapter with a linear layer on every token. `Encoder.tagged` runs the result."""

from collections.abc import Callable, Sequence
from random import Random
from typing import TypeVar

import torch
from torch import nn

from rimshot.models.base import MINILM
from rimshot.models.folder import Weights
from rimshot.models.tokens import Tokens
from rimshot.training.networks.adapter import AdaptedEncoder, mean_over
from rimshot.training.trainer import batches_by_length, checkpoint_path, digest_of, load_weights, optimise, weights_of

Target = TypeVar("Target")
Loss = Callable[[torch.Tensor, torch.Tensor, list[Target]], torch.Tensor]

_BATCH = 48


class Tagger(nn.Module):
    """`start` holds the `adapter` and `head` of an earlier training."""

    def __init__(self, outputs: int, seed: int, start: dict[str, Weights] | None = None) -> None:
        super().__init__()
        torch.manual_seed(seed)
        self.encoder, self._seed = AdaptedEncoder(MINILM, start=start["adapter"] if start else None), seed
        self.head = nn.Linear(self.encoder.width, outputs)
        if start is not None:
            load_weights(self.head, "head", start["head"])

    def fit(
        self, name: str, rows: Sequence[tuple[Tokens, Target]], loss: Loss[Target], *, epochs: int, learning_rate: float
    ) -> dict[str, Weights]:
        """Return the trained `adapter` and `head`.

        `loss` gets a batch's token outputs, their mean over each text, and the rows' targets.
        """
        random, lengths = Random(self._seed), [len(tokens.ids) for tokens, _ in rows]

        def loss_of(batch: list[int]) -> torch.Tensor:
            states, is_text, _ = self.encoder([rows[at][0] for at in batch])
            outputs = self.head(states.cpu())
            return loss(outputs, mean_over(outputs, is_text.cpu()), [rows[at][1] for at in batch])

        batches = [batch for _ in range(epochs) for batch in batches_by_length(lengths, _BATCH, random)]
        checkpoint = checkpoint_path(name, digest_of(self.encoder.adapter()), rows, epochs, learning_rate, self._seed)
        optimise(self, batches, loss_of, learning_rate=learning_rate, checkpoint=checkpoint)
        return {"adapter": self.encoder.stored(), "head": weights_of(self.head, "head")}
