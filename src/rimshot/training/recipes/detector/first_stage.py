"""Distilling the first stage, a small convolutional network over words, from soft labels."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn

from rimshot.detection.modules import Modules
from rimshot.detection.vocabulary import UNKNOWN
from rimshot.models.folder import Weights
from rimshot.models.packing import PADDING, pack_table, table_rows
from rimshot.training.networks.weights import load_weights, weights_of
from rimshot.training.networks.word_table import WordTable, padded
from rimshot.training.recipes.detector.examples import Example, words_in
from rimshot.training.recipes.detector.head import Head, HeadRow, head_rows, stage_loss
from rimshot.training.trainer import Schedule, fit

_CUE_WIDTH = 64
_CUE_SCALE = 8
_FILTERS = 96
_WORD_DROPOUT = 0.08


class FirstStage(nn.Module):
    """The torch twin of `first_stage_logits`. `start` is a trained first stage, or `untrained_first_stage`."""

    def __init__(self, start: Weights, outputs: int = 2) -> None:
        super().__init__()
        self.cue = WordTable(table_rows(start, "cue"), _CUE_WIDTH, free=True)
        self.window = nn.Conv1d(_CUE_WIDTH, _FILTERS, 3, padding=1)
        self.head = Head(2 * _FILTERS, hidden=64, outputs=outputs)
        if "window.bias" in start:
            load_weights(self.window, "window", start)
            load_weights(self.head, "head", start)

    def forward(self, numbers: torch.Tensor) -> torch.Tensor:
        """Return what the head reads: the maximum and the mean of each filter over a text's words."""
        is_word = (numbers != PADDING)[:, None]
        cues = nn.functional.dropout(self.cue(numbers), 0.2, self.training)
        features = self.window(cues.transpose(1, 2)).relu() * is_word
        return torch.cat([features.amax(2), features.sum(2) / is_word.sum(2)], 1)

    def weights(self) -> Weights:
        return pack_table("cue", self.cue.table()) | weights_of(self.window, "window") | weights_of(self.head, "head")


def untrained_first_stage(vectors: NDArray[np.float32]) -> Weights:
    return pack_table("cue", _CUE_SCALE * vectors)


def distil_first_stage(
    start: Weights, modules: Modules, examples: Sequence[Example], schedule: Schedule, seed: int
) -> Weights:
    """Return a first stage fitted to the examples' soft labels."""
    torch.manual_seed(seed)
    network = FirstStage(start, outputs=2 if modules.reads_titles else 4)
    texts, _ = words_in(examples)
    numbers = [[modules.vocabulary.number(word) for word in words] for words in texts]
    rows = list(zip(numbers, head_rows(modules, examples), strict=True))
    fit("first_stage", network, _loss, [rows], schedule, seed=seed, length=lambda row: len(row[0]))
    return network.weights()


def _loss(network: FirstStage, batch: list[tuple[list[int], HeadRow]]) -> torch.Tensor:
    numbers, rows = zip(*batch, strict=True)
    words = padded(numbers)
    words[(torch.rand(words.shape) < _WORD_DROPOUT) & (words != PADDING)] = UNKNOWN
    return stage_loss(network.head, network(words), rows)
