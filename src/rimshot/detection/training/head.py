"""The torch twin of `detection.head`."""

import torch
from torch import nn


class Head(nn.Module):
    """Maps a representation and two scores to logits: by default, those of joke and of danger."""

    def __init__(self, width: int, hidden: int = 128, outputs: int = 2) -> None:
        super().__init__()
        self.hidden = nn.Linear(width + 2, hidden)
        self.output = nn.Linear(hidden + 2, outputs)

    def forward(self, representation: torch.Tensor, scores: torch.Tensor) -> torch.Tensor:
        hidden = self.hidden(torch.cat([representation, scores], 1)).relu()
        logits: torch.Tensor = self.output(torch.cat([hidden, scores], 1))
        return logits
