"""The torch twin of the `rewrite` model's reader: which word to replace, with what, and whether the news is tragic."""

from collections.abc import Sequence
from dataclasses import dataclass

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
from rimshot.training.networks.adapter import RANK, AdaptedEncoder, cached_outputs, mean_over
from rimshot.training.networks.weights import weights_of
from rimshot.training.trainer import DEVICE

Chances = NDArray[np.float32]

LONGEST_HEADLINE_BYTES = 192

# No token is shorter than a byte, and two more mark the ends.
_MOST_TOKENS = LONGEST_HEADLINE_BYTES + 2
_PROPOSALS = 96
_WORD_WIDTH = 128
_HEADLINE_WEIGHT = 2
_WEIGHT_OF_THE_BASES_GUESS = 0.7


@dataclass(frozen=True, slots=True)
class HeadlineLabel:
    """The chance that each slot of a headline is chosen, and that of each of `KINDS`. Zeros mean unknown."""

    headline: str
    slots: Chances
    kinds: Chances


@dataclass(frozen=True, slots=True)
class BlankLabel:
    """The numbers of some replacements for a slot, and their chances."""

    slot: Slot
    words: NDArray[np.int64]
    chances: Chances


@dataclass(frozen=True, slots=True)
class _Target:
    """What should be likely: some of the network's outputs, with their chances, and for a headline its kinds."""

    places: NDArray[np.int64]
    chances: Chances
    kinds: Chances | None = None


ReaderRow = tuple[Tokens, _Target]


class Reader(nn.Module):
    """`counts` says how often people used each replacement, and `vectors` has a row for each."""

    def __init__(
        self, base: str, counts: dict[str, int], vectors: NDArray[np.float32], seed: int, rank: int = RANK
    ) -> None:
        super().__init__()
        torch.manual_seed(seed)
        self.encoder = AdaptedEncoder(base, rank=rank)
        self.words = list(counts)
        self.tagger = nn.Linear(self.encoder.width, 1 + len(KINDS))
        self.query = nn.Linear(self.encoder.width, _WORD_WIDTH)
        self.projection = nn.Parameter(torch.eye(vectors.shape[1], _WORD_WIDTH))
        self.offsets = nn.Parameter(torch.zeros(len(counts), _WORD_WIDTH))
        self.bias = nn.Parameter(torch.tensor(list(counts.values())).log())
        self.vectors = nn.Buffer(torch.tensor(vectors))
        self.to(DEVICE)

    def table(self) -> torch.Tensor:
        return self.vectors @ self.projection + self.offsets

    def replacement_logits(self, states: torch.Tensor) -> torch.Tensor:
        logits: torch.Tensor = self.query(states) @ self.table().T + self.bias
        return logits

    def read(self, batch: Sequence[Tokens]) -> tuple[torch.Tensor, torch.Tensor]:
        """Return the log chance that each token starts the chosen word, and that of each kind."""
        states, is_text, _ = self.encoder(batch)
        outputs = self.tagger(states)
        starts = outputs[..., 0].masked_fill(~is_text, -1e4)
        kinds = mean_over(outputs[..., 1:], is_text)
        return starts.log_softmax(1), kinds.log_softmax(1)

    def fill(self, batch: Sequence[Tokens]) -> torch.Tensor:
        """Return the log chance of each replacement in each row's blank."""
        states, _, _ = self.encoder(batch)
        blanks = [tokens.ids.index(self.encoder.tokenize.mask_id) for tokens in batch]
        return self.replacement_logits(states[range(len(batch)), blanks]).log_softmax(1)

    def rows(self, headlines: Sequence[HeadlineLabel], blanks: Sequence[BlankLabel]) -> list[ReaderRow]:
        """Return both kinds of label as `reader_loss` takes them."""
        rows = []
        for label in headlines:
            tokens, firsts = self._headline_tokens(label.headline)
            rows.append((tokens, _Target(np.array(firsts), label.slots, label.kinds)))
        for blank, tokens in zip(blanks, self._blank_tokens([blank.slot for blank in blanks]), strict=True):
            rows.append((tokens, _Target(blank.words, blank.chances)))
        return rows

    def label_headlines(self, headlines: Sequence[str]) -> list[HeadlineLabel]:
        encoded = [self._headline_tokens(headline) for headline in headlines]
        outputs = cached_outputs(self, _chances_of_tokens_and_kinds, [tokens for tokens, _ in encoded])
        labels = []
        for headline, (_, firsts), row in zip(headlines, encoded, outputs, strict=True):
            labels.append(HeadlineLabel(headline, row[firsts] / (row[firsts].sum() + 1e-9), row[_MOST_TOKENS:]))
        return labels

    def label_blanks(self, slots: Sequence[Slot]) -> list[BlankLabel]:
        outputs = cached_outputs(self, _likeliest_replacements, self._blank_tokens(slots))
        pairs = zip(slots, outputs, strict=True)
        return [BlankLabel(slot, words.astype(np.int64), chances) for slot, (words, chances) in pairs]

    def parts(self) -> dict[str, Weights]:
        words = {"words": pack_words(self.words), "bias": self.bias.detach().cpu().numpy()}
        return {
            "reader_adapter": self.encoder.stored(),
            "reader_head": weights_of(self.tagger, "head") | weights_of(self.query, "query"),
            "replacements": words | pack_table("table", self.table().detach().cpu().numpy()),
        }

    def _headline_tokens(self, headline: str) -> tuple[Tokens, list[int]]:
        return self.encoder.tokenize.by_character(headline, [slot.start for slot in slots_of(headline)])

    def _blank_tokens(self, slots: Sequence[Slot]) -> list[Tokens]:
        return self.encoder.tokenize.many([blanked(slot, self.encoder.tokenize.mask) for slot in slots])


class TeacherReader(Reader):
    """Adds a RoBERTa base's own guess at a blank, which knows grammar and set phrases from the start."""

    def __init__(self, base: str, counts: dict[str, int], vectors: NDArray[np.float32], seed: int) -> None:
        super().__init__(base, counts, vectors, seed)
        width = self.encoder.width
        self.cloze = nn.Sequential(nn.Linear(width, width), nn.GELU(), nn.LayerNorm(width)).requires_grad_(False)
        with safe_open(base_folder(base) / "model.safetensors", "pt") as file:
            for layer, name in ((self.cloze[0], "dense"), (self.cloze[2], "layer_norm")):
                layer.load_state_dict({part: file.get_tensor(f"lm_head.{name}.{part}") for part in ("weight", "bias")})
        embeddings = self.encoder.base.embeddings.word_embeddings.weight
        pieces = [self.encoder.tokenize.ids(f" {word}") for word in counts]
        self.pieces = nn.Buffer(torch.stack([embeddings[ids].mean(0) for ids in pieces]))
        nn.init.zeros_(self.query.weight)
        # With few examples of each word, an offset of its own would only memorise them.
        self.offsets.requires_grad_(False)
        self.to(DEVICE)

    def replacement_logits(self, states: torch.Tensor) -> torch.Tensor:
        guesses: torch.Tensor = self.cloze(states) @ self.pieces.T
        return super().replacement_logits(states) + _WEIGHT_OF_THE_BASES_GUESS * guesses


def reader_loss(reader: Reader, batch: list[ReaderRow]) -> torch.Tensor:
    """Cross-entropy with soft labels, over a batch that may hold both headlines and blanks."""
    headlines = [(tokens, target) for tokens, target in batch if target.kinds is not None]
    blanks = [(tokens, target) for tokens, target in batch if target.kinds is None]
    total = torch.zeros((), device=DEVICE)
    if headlines:
        tokens, targets = zip(*headlines, strict=True)
        starts, kinds = reader.read(tokens)
        wanted_kinds = torch.tensor(np.stack([target.kinds for target in targets]), device=DEVICE)
        total = total + _HEADLINE_WEIGHT * (_cross_entropy(starts, targets) - (kinds * wanted_kinds).sum())
    if blanks:
        tokens, targets = zip(*blanks, strict=True)
        total = total + _cross_entropy(reader.fill(tokens), targets)
    return total / len(batch)


def _cross_entropy(log_chances: torch.Tensor, targets: Sequence[_Target]) -> torch.Tensor:
    """Return the sum over the rows."""
    rows = np.repeat(np.arange(len(targets)), [len(target.places) for target in targets])
    places = np.concatenate([target.places for target in targets])
    chances = torch.tensor(np.concatenate([target.chances for target in targets]), device=DEVICE)
    return -(log_chances[rows, places] * chances).sum()


def _chances_of_tokens_and_kinds(reader: Reader, batch: list[Tokens]) -> torch.Tensor:
    starts, kinds = reader.read(batch)
    return torch.cat([nn.functional.pad(starts.exp(), (0, _MOST_TOKENS - starts.shape[1])), kinds.exp()], 1)


def _likeliest_replacements(reader: Reader, batch: list[Tokens]) -> torch.Tensor:
    """Return the words' numbers and their chances, shaped (rows, 2, proposals)."""
    log_chances, words = reader.fill(batch).topk(min(_PROPOSALS, len(reader.words)))
    return torch.stack([words.float(), log_chances.softmax(1)], 1)
