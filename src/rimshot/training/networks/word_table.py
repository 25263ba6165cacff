"""Trainable tables of word vectors that start from the base encoder's."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn
from torch.nn.utils.rnn import pad_sequence

from rimshot.models.packing import PADDING
from rimshot.training.networks.adapter import AdaptedEncoder


def word_vectors(words: Sequence[str], base: str) -> NDArray[np.float32]:
    """Return the base encoder's unit vector for each word alone, on its principal axes, the largest first."""
    vectors = AdaptedEncoder(base, rank=0).encode([(word, "") for word in words])
    vectors -= vectors.mean(0)
    axes = np.linalg.eigh(vectors.T.astype(np.float64) @ vectors).eigenvectors[:, ::-1]
    rotated: NDArray[np.float32] = (vectors @ axes / np.linalg.norm(vectors, axis=1, keepdims=True)).astype("f4")
    return rotated


def padded(rows: Sequence[Sequence[int]]) -> torch.Tensor:
    return pad_sequence([torch.tensor(row, dtype=torch.long) for row in rows], True, PADDING)


class WordTable(nn.Module):
    """A learned projection of fixed word vectors. It starts as their first `width` dimensions.

    With `free`, each word also has an offset of its own. With `gated`, a small network learns from a word's
    vector how much the word should count, which carries over to words that training never saw.
    """

    def __init__(self, vectors: NDArray[np.float32], width: int, *, free: bool = False, gated: bool = False) -> None:
        super().__init__()
        self.vectors = nn.Buffer(torch.tensor(vectors))
        self.projection = nn.Parameter(torch.zeros(vectors.shape[1], width))
        self.offsets = nn.Parameter(torch.zeros(len(vectors), width)) if free else None
        self.gate = None
        if gated:
            last = nn.Linear(32, 1, bias=False)
            nn.init.zeros_(last.weight)
            self.gate = nn.Sequential(nn.Linear(vectors.shape[1] + 1, 32), nn.ReLU(), last)

    def forward(self, numbers: torch.Tensor) -> torch.Tensor:
        distinct, places = numbers.unique(return_inverse=True)
        vectors = self.vectors[distinct]
        # Scaled down so that the projection moves slowly under the one learning rate.
        rows = vectors[:, : self.projection.shape[1]] + 0.1 * vectors @ self.projection
        if self.offsets is not None:
            rows = rows + nn.functional.embedding(distinct, self.offsets)
        if self.gate is not None:
            size = vectors.norm(dim=1, keepdim=True) + 1e-6
            rows = rows * 2 * self.gate(torch.cat([8 * vectors / size, size], 1)).sigmoid()
        return nn.functional.embedding(places, rows.masked_fill((distinct == PADDING)[:, None], 0))

    def table(self) -> NDArray[np.float32]:
        table: NDArray[np.float32] = self(torch.arange(len(self.vectors))).detach().numpy()
        return table
