"""`train seq2seq`: translate plain headlines into funny ones, word by word."""

import os
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

import torch
from torch import nn

from rimshot.errors import RimshotError
from rimshot.headlines.seq2seq.network import END, HEADS, LAYERS, LONGEST, RESERVED, START, UNKNOWN, WIDTH, tokens_of
from rimshot.models.folder import Model
from rimshot.models.packing import PADDING, pack_words
from rimshot.training.cards import Provenance
from rimshot.training.datasets import headlines as corpus
from rimshot.training.datasets.files import data_folder
from rimshot.training.networks.word_table import padded
from rimshot.training.trainer import DEVICE, Schedule, fit

Split = Literal["official", "paper"]
Pairs = list[tuple[str, str]]

_BATCH = 96
_LEARNING_RATE = 1e-3
# Words that a pair shares are sometimes hidden on both sides, to teach the copying of unknown ones.
_HIDDEN_SHARE = 0.04


class TranslatorNetwork(nn.Module):
    """The torch twin of `Translator`."""

    def __init__(self, vocabulary_size: int) -> None:
        super().__init__()
        self.words = nn.Embedding(vocabulary_size, WIDTH)
        self.places = nn.Embedding(LONGEST, WIDTH)
        nn.init.normal_(self.words.weight, std=WIDTH**-0.5)
        with warnings.catch_warnings(action="ignore"):  # of a fast path that the layer norm's place rules out
            self.transformer = nn.Transformer(
                WIDTH, HEADS, LAYERS, LAYERS, 2 * WIDTH, batch_first=True, norm_first=True
            )

    def forward(self, source: torch.Tensor, target: torch.Tensor) -> torch.Tensor:
        inputs = (self.words(side) * WIDTH**0.5 + self.places.weight[: side.shape[1]] for side in (source, target))
        states: torch.Tensor = self.transformer(
            *inputs,
            tgt_mask=nn.Transformer.generate_square_subsequent_mask(target.shape[1], target.device),
            tgt_is_causal=True,
            src_key_padding_mask=source == PADDING,
            memory_key_padding_mask=source == PADDING,
        )
        return states @ self.words.weight.T


def split_pairs(data: Path, split: str) -> tuple[Pairs, Pairs]:
    """Return the pairs to train on, and those to test on."""
    if split not in ("official", "paper"):
        raise RimshotError(f"The split is official or paper, not {split}.")
    if split == "paper":
        return corpus.paper_pairs(data)
    train, test = ([(e.original, e.edited) for e in corpus.humicroedit(data, part)] for part in ("train", "test"))
    return train, test


def train(
    *, data: str | os.PathLike[str] | None = None, split: Split = "official", epochs: int = 60, seed: int = 0
) -> Model:
    return fit_pairs(split_pairs(data_folder(data), split)[0], split=split, epochs=epochs, seed=seed)


def fit_pairs(pairs: Sequence[tuple[str, str]], *, split: str, epochs: int, seed: int) -> Model:
    if epochs < 1:
        raise RimshotError(f"Train for one epoch at least, not {epochs}.")
    sides = [[tokens_of(headline)[: LONGEST - 2] for headline in pair] for pair in pairs]
    words = [*RESERVED, *dict.fromkeys(token for pair in sides for side in pair for token in side)]
    numbers = {word: number for number, word in enumerate(words)}
    rows = []
    for plain, funny in sides:
        rows.append(([numbers[token] for token in plain], [START, *(numbers[token] for token in funny), END]))
    torch.manual_seed(seed)
    network = TranslatorNetwork(len(words)).to(DEVICE)
    schedule = Schedule(epochs, _BATCH, _LEARNING_RATE)
    fit("seq2seq", network, _loss, [rows], schedule, seed=seed, length=lambda row: len(row[0]))

    weights = {name: weight.cpu().numpy() for name, weight in network.state_dict().items()}
    recipe = {"command": "rimshot train seq2seq", "split": split, "epochs": epochs}
    card = Provenance("seq2seq", corpus.EDIT_SOURCES, recipe, seed).card(weights)
    return Model(card, {"network": weights, "vocabulary": {"words": pack_words(words)}})


def _loss(network: TranslatorNetwork, batch: list[tuple[list[int], list[int]]]) -> torch.Tensor:
    source = padded([plain for plain, _ in batch]).to(DEVICE)
    target = padded([funny for _, funny in batch]).to(DEVICE)
    is_hidden = (torch.rand(source.shape, device=DEVICE) < _HIDDEN_SHARE) & (source != PADDING)
    is_copy = (target[:, :, None] == source.where(is_hidden, -1)[:, None]).any(2)
    source = source.masked_fill(is_hidden, UNKNOWN)
    target = target.masked_fill(is_copy, UNKNOWN)
    logits = network(source, target[:, :-1]).flatten(0, 1)
    return nn.functional.cross_entropy(logits, target[:, 1:].flatten(), ignore_index=PADDING)
