"""The torch twin of `headlines.reader`: which word to replace, with what, and whether the news is tragic."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors import safe_open
from torch import nn

from rimshot.headlines.slots import KINDS, Slot, blanked, slots_of
from rimshot.models.base import base_folder
from rimshot.models.folder import Weights
from rimshot.models.packing import pack_table, pack_words
from rimshot.models.tokens import Tokens
from rimshot.training.networks.adapter import RANK, AdaptedEncoder, answers, mean_over
from rimshot.training.networks.word_table import word_vectors
from rimshot.training.trainer import DEVICE, batches_by_length, checkpoint_path, digest_of, optimise, weights_of

LONGEST_TOKENS = 96
PROPOSALS = 96

_WORD_WIDTH = 128


@dataclass(frozen=True, slots=True)
class Readings:
    """For each headline, the chance that each of its slots is chosen, and that of each kind. Zeros mean unknown."""

    headlines: list[str]
    slots: list[NDArray[np.float32]]
    kinds: NDArray[np.float32]


@dataclass(frozen=True, slots=True)
class Fillings:
    """For each slot, the numbers of some replacements and their chances, each shaped (slots, `PROPOSALS`)."""

    slots: list[Slot]
    words: NDArray[np.int64]
    chances: NDArray[np.float32]


class TrainedReader(nn.Module):
    """`counts` says how often people used each replacement."""

    def __init__(self, base: str, counts: dict[str, int], seed: int, rank: int = RANK) -> None:
        super().__init__()
        vectors = torch.tensor(word_vectors(list(counts)))
        torch.manual_seed(seed)
        self.encoder, self.words, self._seed = AdaptedEncoder(base, rank=rank), list(counts), seed
        self.tagger = nn.Linear(self.encoder.width, 1 + len(KINDS))
        self.query = nn.Linear(self.encoder.width, _WORD_WIDTH)
        self.projection = nn.Parameter(torch.eye(vectors.shape[1], _WORD_WIDTH))
        self.offsets = nn.Parameter(torch.zeros(len(counts), _WORD_WIDTH))
        self.bias = nn.Parameter(torch.tensor(list(counts.values())).log())
        self.vectors = nn.Buffer(vectors, persistent=False)
        self.to(DEVICE)

    def table(self) -> torch.Tensor:
        return self.vectors @ self.projection + self.offsets

    def replacement_logits(self, states: torch.Tensor) -> torch.Tensor:
        logits: torch.Tensor = self.query(states) @ self.table().T + self.bias
        return logits

    def read(self, batch: list[Tokens]) -> tuple[torch.Tensor, torch.Tensor]:
        """Return the log chance that each token starts the chosen word, and that of each kind."""
        states, is_text, _ = self.encoder(batch)
        outputs = self.tagger(states)
        return outputs[..., 0].masked_fill(~is_text, -1e4).log_softmax(1), mean_over(
            outputs[..., 1:], is_text
        ).log_softmax(1)

    def fill(self, batch: list[Tokens]) -> torch.Tensor:
        """Return the log chance of each replacement in each row's blank."""
        blanks = [tokens.ids.index(self.encoder.tokenize.mask_id) for tokens in batch]
        return self.replacement_logits(self.encoder(batch)[0][range(len(batch)), blanks]).log_softmax(1)

    def fit(
        self, name: str, readings: Readings, fillings: Fillings, *, epochs: int, batch_size: int, learning_rate: float
    ) -> "TrainedReader":
        headlines, firsts = self._headline_tokens(readings.headlines)
        blanks, random = self._blank_tokens(fillings.slots), Random(self._seed)
        chosen = np.zeros((len(headlines), LONGEST_TOKENS), np.float32)
        for row, (places, chances) in enumerate(zip(firsts, readings.slots, strict=True)):
            chosen[row, places] = chances

        def loss_of(batch: tuple[bool, list[int]]) -> torch.Tensor:
            is_filling, rows = batch

            def of_rows(array: NDArray[np.generic]) -> torch.Tensor:
                return torch.tensor(array[rows], device=DEVICE)

            if is_filling:
                logs = self.fill([blanks[row] for row in rows]).gather(1, of_rows(fillings.words))
                return -(logs * of_rows(fillings.chances)).sum(1).mean()
            slots, kinds = self.read([headlines[row] for row in rows])
            hits = (slots * of_rows(chosen)[:, : slots.shape[1]]).sum(1) + (kinds * of_rows(readings.kinds)).sum(1)
            return -2 * hits.mean()

        batches = []
        for _ in range(epochs):
            epoch = [
                (is_filling, rows)
                for is_filling, tokens in ((False, headlines), (True, blanks))
                for rows in batches_by_length([len(row.ids) for row in tokens], batch_size, random)
            ]
            batches += random.sample(epoch, len(epoch))
        targets = digest_of({"slots": chosen, "kinds": readings.kinds, "chances": fillings.chances})
        identity = self.encoder.name, self.words, headlines, blanks, targets, epochs, learning_rate, self._seed
        optimise(self, batches, loss_of, learning_rate=learning_rate, checkpoint=checkpoint_path(name, *identity))
        return self

    def readings(self, headlines: list[str]) -> Readings:
        def answer(batch: list[Tokens]) -> torch.Tensor:
            slots, kinds = self.read(batch)
            return torch.cat([nn.functional.pad(slots.exp(), (0, LONGEST_TOKENS - slots.shape[1])), kinds.exp()], 1)

        tokens, firsts = self._headline_tokens(headlines)
        found = answers(answer, tokens, "read", digest_of(self.encoder.adapter()))
        slots = [row[places] / (row[places].sum() + 1e-9) for row, places in zip(found, firsts, strict=True)]
        return Readings(headlines, slots, found[:, LONGEST_TOKENS:])

    def fillings(self, slots: list[Slot]) -> Fillings:
        def answer(batch: list[Tokens]) -> torch.Tensor:
            logs, words = self.fill(batch).topk(PROPOSALS)
            return torch.stack([words.float(), logs.softmax(1)], 1)

        found = answers(answer, self._blank_tokens(slots), "fill", digest_of(self.encoder.adapter()))
        return Fillings(slots, found[:, 0].astype(np.int64), found[:, 1])

    def parts(self) -> dict[str, Weights]:
        words = {"words": pack_words(self.words), "bias": self.bias.detach().cpu().numpy()}
        return {
            "reader_adapter": self.encoder.stored(),
            "reader_head": weights_of(self.tagger, "head") | weights_of(self.query, "query"),
            "replacements": words | pack_table("table", self.table().detach().cpu().numpy()),
        }

    def _headline_tokens(self, headlines: Sequence[str]) -> tuple[list[Tokens], list[list[int]]]:
        encode = self.encoder.tokenize.by_character
        encoded = [encode(headline, [slot.start for slot in slots_of(headline)]) for headline in headlines]
        return [tokens for tokens, _ in encoded], [firsts for _, firsts in encoded]

    def _blank_tokens(self, slots: Sequence[Slot]) -> list[Tokens]:
        return self.encoder.tokenize.many([blanked(slot, self.encoder.tokenize.mask) for slot in slots])


class TeacherReader(TrainedReader):
    """Adds the base model's own guess at a blank, which knows grammar and set phrases from the start."""

    def __init__(self, base: str, counts: dict[str, int], seed: int) -> None:
        super().__init__(base, counts, seed)
        width, pieces = self.encoder.width, [self.encoder.tokenize.ids(f" {word}") for word in counts]
        self.cloze = nn.Sequential(nn.Linear(width, width), nn.GELU(), nn.LayerNorm(width)).requires_grad_(False)
        with safe_open(base_folder(base) / "model.safetensors", "pt") as file:
            for layer, name in ((self.cloze[0], "dense"), (self.cloze[2], "layer_norm")):
                layer.load_state_dict({part: file.get_tensor(f"lm_head.{name}.{part}") for part in ("weight", "bias")})
        embeddings = self.encoder.base.embeddings.word_embeddings.weight
        self.pieces = nn.Buffer(torch.stack([embeddings[ids].mean(0) for ids in pieces]), persistent=False)
        nn.init.zeros_(self.query.weight)
        # With few examples of each word, an offset of its own would only memorise them.
        self.offsets.requires_grad_(False)
        self.to(DEVICE)

    def replacement_logits(self, states: torch.Tensor) -> torch.Tensor:
        guesses: torch.Tensor = self.cloze(states) @ self.pieces.T
        return super().replacement_logits(states) + 0.7 * guesses
