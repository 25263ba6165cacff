"""Training the first stage to answer as the encoder's classifier does."""

from collections.abc import Sequence
from random import Random

import torch
from torch import nn

from rimshot.detection.modules import Modules
from rimshot.detection.vocabulary import UNKNOWN
from rimshot.models.folder import Weights
from rimshot.models.packing import PADDING, pack_table, table_rows
from rimshot.training.networks.word_table import WordTable, padded
from rimshot.training.recipes.detector.examples import Example, targets_of
from rimshot.training.recipes.detector.head import Head, stage_loss
from rimshot.training.recipes.detector.pretrain import module_scores, words_in
from rimshot.training.trainer import batches_by_length, checkpoint_path, digest_of, load_weights, optimise, weights_of

_CUE_WIDTH = 64
_FILTERS = 96
_BATCH = 128
_HIDDEN_WORDS = 0.08


class FirstStage(nn.Module):
    """The torch twin of `first_stage_logits`. `start` is a trained first stage, or just a `cue` table."""

    def __init__(self, start: Weights, outputs: int = 2) -> None:
        super().__init__()
        self.cue = WordTable(table_rows(start, "cue"), _CUE_WIDTH, free=True)
        self.window = nn.Conv1d(_CUE_WIDTH, _FILTERS, 3, padding=1)
        self.head = Head(2 * _FILTERS, hidden=64, outputs=outputs)
        if "window.bias" in start:
            load_weights(self.window, "window", start)
            load_weights(self.head, "head", start)

    def forward(self, numbers: torch.Tensor, scores: torch.Tensor) -> torch.Tensor:
        is_word = (numbers != PADDING)[:, None]
        cues = nn.functional.dropout(self.cue(numbers), 0.2, self.training)
        features = self.window(cues.transpose(1, 2)).relu() * is_word
        logits: torch.Tensor = self.head(torch.cat([features.amax(2), features.sum(2) / is_word.sum(2)], 1), scores)
        return logits

    def weights(self) -> Weights:
        return pack_table("cue", self.cue.table()) | weights_of(self.window, "window") | weights_of(self.head, "head")


def distil(
    start: Weights,
    modules: Modules,
    examples: Sequence[Example],
    *,
    epochs: int,
    learning_rate: float,
    seed: int,
) -> Weights:
    """Return a first stage fitted to the examples' soft labels."""
    torch.manual_seed(seed)
    model, random = FirstStage(start, 2 if modules.reads_titles else 4), Random(seed)
    numbers = [[*map(modules.vocabulary.number, words)] for words in words_in(examples)[0]]
    scores, targets = module_scores(modules, examples), torch.tensor(targets_of(examples))
    lengths = [len(row) for row in numbers]
    batches = [rows for _ in range(epochs) for rows in batches_by_length(lengths, _BATCH, random)]

    def loss_of(rows: list[int]) -> torch.Tensor:
        words = padded([numbers[row] for row in rows])
        words[(torch.rand(words.shape) < _HIDDEN_WORDS) & (words != PADDING)] = UNKNOWN
        return stage_loss(model(words, torch.tensor(scores[rows])), targets[rows])

    identity = digest_of(start | {"scores": scores}), examples, epochs, learning_rate, seed
    optimise(
        model,
        batches,
        loss_of,
        learning_rate=learning_rate,
        checkpoint=checkpoint_path("first_stage", *identity),
    )
    return model.weights()
