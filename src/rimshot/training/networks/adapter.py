"""A frozen base model with a trainable low-rank adapter (LoRA) on every linear layer."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from random import Random

import numpy as np
import torch
import transformers
from numpy.typing import NDArray
from torch import nn

from rimshot.files.digests import sha256_of
from rimshot.models.base import base_folder
from rimshot.models.folder import Weights
from rimshot.models.packing import pack_table, unpacked
from rimshot.models.tokens import PairTokenizer, Tokens
from rimshot.training.checkpoints import Arrays, cached_arrays, checkpoint_path, key_of_work
from rimshot.training.trainer import DEVICE, PRECISION, Net, batches_by_length, trainable

RANK = 16
# A student of a large teacher has more to learn than 16 ranks hold.
STUDENT_RANK = 48
LARGE_TEACHER = "FacebookAI/roberta-large"

_ROWS_PER_CHECKPOINT = 4096 if DEVICE == "cpu" else 65_536
_ROWS_AT_ONCE = 32 if DEVICE == "cpu" else 512


class _LowRank(nn.Module):
    def __init__(self, frozen: nn.Linear, rank: int) -> None:
        super().__init__()
        self.frozen = frozen.to(PRECISION)
        self.down = nn.Parameter(torch.randn(rank, frozen.in_features) * frozen.in_features**-0.5)
        self.up = nn.Parameter(torch.zeros(frozen.out_features, rank))

    def forward(self, states: torch.Tensor) -> torch.Tensor:
        flat = states.flatten(0, -2).to(PRECISION)
        low = flat @ self.down.to(PRECISION).T
        frozen: torch.Tensor = self.frozen(flat)
        return frozen.addmm_(low, self.up.to(PRECISION).T).view(*states.shape[:-1], -1)


class AdaptedEncoder(nn.Module):
    """The torch twin of `Encoder`. Untrained, it is the base model. `start` is a stored adapter to go on from."""

    def __init__(self, base: str | Path, *, rank: int = RANK, start: Weights | None = None) -> None:
        super().__init__()
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        folder = base_folder(base)
        self._checksums = [sha256_of(folder / file) for file in ("config.json", "tokenizer.json")]
        self.tokenize = PairTokenizer(folder)
        # Drawing dropout masks costs a CPU as much as a layer does.
        self.base = transformers.AutoModel.from_pretrained(
            folder, add_pooling_layer=False, hidden_dropout_prob=0.0, attention_probs_dropout_prob=0.0
        ).requires_grad_(False)
        adapter = unpacked(start or {})
        for name, layer in list(self.base.named_modules()):
            if isinstance(layer, nn.Linear):
                layer_rank = len(adapter[f"{name}.down"]) if adapter else rank
                self.base.set_submodule(name, _LowRank(layer, layer_rank))
        if adapter:
            for name, weight in trainable(self.base).items():
                weight.data.copy_(torch.tensor(adapter[name]))
        self.base.to(DEVICE)
        self.width: int = self.base.config.hidden_size

    def extra_repr(self) -> str:
        """Put the base's files that hold no weights into the keys of checkpoints."""
        return " ".join(self._checksums)

    def forward(self, batch: Sequence[Tokens]) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
        """Return token states (rows, tokens, width), and which tokens are in each segment, all on `DEVICE`."""
        config = self.base.config
        ids = np.full((len(batch), max(len(tokens.ids) for tokens in batch)), config.pad_token_id)
        for row, tokens in enumerate(batch):
            ids[row, : len(tokens.ids)] = tokens.ids
        positions = torch.arange(ids.shape[1], device=DEVICE)
        is_token = positions < torch.tensor([[len(tokens.ids)] for tokens in batch], device=DEVICE)
        is_text = positions < torch.tensor([[tokens.text_length] for tokens in batch], device=DEVICE)
        segments = (~is_text).long().clamp(max=config.type_vocab_size - 1)
        output = self.base(input_ids=torch.tensor(ids, device=DEVICE), attention_mask=is_token, token_type_ids=segments)
        return output.last_hidden_state.float(), is_text, is_token & ~is_text

    def pooled(self, batch: Sequence[Tokens]) -> torch.Tensor:
        """Return the mean state of each row's first segment, on the CPU."""
        states, is_text, _ = self(batch)
        return mean_over(states, is_text).cpu()

    def encode(self, pairs: Sequence[tuple[str, str]]) -> NDArray[np.float32]:
        """Return `pooled` for many texts with their contexts."""
        return cached_outputs(self, AdaptedEncoder.pooled, self.tokenize.many(pairs))

    def stored(self) -> Weights:
        """Return `<layer>.down` and `<layer>.up`, whose product adds to the base's `<layer>.weight`.

        They are kept as bytes, which are finer than the graph that they merge into.
        """
        adapter: Weights = {}
        for name, weight in trainable(self.base).items():
            adapter |= pack_table(name, weight.detach().cpu().numpy())
        return adapter


def token_count(row: tuple[Tokens, object]) -> int:
    """Return the length of a training row that pairs tokens with a target."""
    return len(row[0].ids)


def mean_over(states: torch.Tensor, chosen: torch.Tensor) -> torch.Tensor:
    """Return the mean of each row's `chosen` states, or zeros if it has none."""
    return (states * chosen[..., None]).sum(1) / chosen.sum(1, keepdim=True).clamp(min=1)


def cached_outputs(
    network: Net, output: Callable[[Net, list[Tokens]], torch.Tensor], rows: Sequence[Tokens]
) -> NDArray[np.float32]:
    """Return a network's `output` for each row. Finished chunks survive an interruption."""

    @torch.inference_mode()
    def compute(chunk: Sequence[Tokens]) -> Arrays:
        batches = batches_by_length([len(tokens.ids) for tokens in chunk], _ROWS_AT_ONCE, Random(0))
        outputs = torch.cat([output(network, [chunk[row] for row in batch]) for batch in batches])
        return {"outputs": outputs.cpu().numpy()[np.argsort(np.concatenate(batches))]}

    network_key = key_of_work(network, output)
    parts = []
    for start in range(0, len(rows), _ROWS_PER_CHECKPOINT):
        chunk = rows[start : start + _ROWS_PER_CHECKPOINT]
        path = checkpoint_path("outputs", network_key, chunk)
        parts.append(cached_arrays(path, partial(compute, chunk))["outputs"])
    return np.concatenate(parts)
