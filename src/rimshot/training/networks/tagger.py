"""An adapter with a linear layer on every token. `Encoder.tagged` runs the result."""

from collections.abc import Mapping, Sequence

import torch
from torch import nn

from rimshot.models.folder import Weights
from rimshot.models.tokens import Tokens
from rimshot.training.networks.adapter import AdaptedEncoder, mean_over
from rimshot.training.networks.weights import load_weights, weights_of

_LABEL_SMOOTHING = 0.02


class Tagger(nn.Module):
    """`start` holds the `adapter` and `head` of an earlier training."""

    def __init__(self, base: str, outputs: int, seed: int, start: Mapping[str, Weights] | None = None) -> None:
        super().__init__()
        torch.manual_seed(seed)
        self.encoder = AdaptedEncoder(base, start=start["adapter"] if start else None)
        self.head = nn.Linear(self.encoder.width, outputs)
        if start is not None:
            load_weights(self.head, "head", start["head"])

    def forward(self, batch: Sequence[Tokens]) -> tuple[torch.Tensor, torch.Tensor]:
        """Return each token's outputs, and their mean over each text."""
        states, is_text, _ = self.encoder(batch)
        outputs = self.head(states.cpu())
        return outputs, mean_over(outputs, is_text.cpu())

    def parts(self) -> dict[str, Weights]:
        return {"adapter": self.encoder.stored(), "head": weights_of(self.head, "head")}


def smoothed_log_loss(logits: torch.Tensor, labels: Sequence[bool]) -> torch.Tensor:
    targets = torch.where(torch.tensor(labels), 1 - _LABEL_SMOOTHING, _LABEL_SMOOTHING)
    return nn.functional.binary_cross_entropy_with_logits(logits, targets)
