"""A frozen base model with a trainable low-rank adapter (LoRA) on every linear layer."""

from collections.abc import Sequence
from functools import partial
from random import Random

import numpy as np
import torch
import transformers
from numpy.typing import NDArray
from torch import nn
from torch.nn.utils.rnn import pad_sequence

from rimshot.models.base import base_folder
from rimshot.models.optimise import (
    Arrays,
    batches_by_length,
    checkpoint_path,
    digest_of,
    remembered,
    trainable,
)
from rimshot.models.tokens import PairTokenizer, Tokens

RANK = 16
_CHUNK = 4096
# Three times as fast where the processor has it, and slower where it is emulated.
PRECISION = torch.bfloat16 if torch.cpu.get_capabilities().get("avx512_bf16") else torch.float32


class _LowRank(nn.Module):
    def __init__(self, frozen: nn.Linear) -> None:
        super().__init__()
        self.frozen = frozen.to(PRECISION)
        self.down = nn.Parameter(torch.randn(RANK, frozen.in_features) * frozen.in_features**-0.5)
        self.up = nn.Parameter(torch.zeros(frozen.out_features, RANK))

    def forward(self, states: torch.Tensor) -> torch.Tensor:
        flat = states.flatten(0, -2).to(PRECISION)
        low = flat @ self.down.to(PRECISION).T
        return torch.addmm(self.frozen(flat), low, self.up.to(PRECISION).T).view(*states.shape[:-1], -1)


class AdaptedEncoder(nn.Module):
    """The torch twin of `Encoder`. Untrained, it is the base model."""

    def __init__(self, base: str) -> None:
        super().__init__()
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        folder = base_folder(base)
        self.name = base
        self.tokenize = PairTokenizer(folder)
        # Drawing dropout masks costs a CPU as much as a layer does.
        self.base = transformers.AutoModel.from_pretrained(
            folder, add_pooling_layer=False, hidden_dropout_prob=0.0, attention_probs_dropout_prob=0.0
        ).requires_grad_(False)
        for name, layer in list(self.base.named_modules()):
            if isinstance(layer, nn.Linear):
                self.base.set_submodule(name, _LowRank(layer))
        self.width: int = self.base.config.hidden_size

    def forward(self, batch: Sequence[Tokens]) -> tuple[torch.Tensor, torch.Tensor]:
        """Return token states (rows, tokens, width), and which tokens belong to the first segment."""
        config = self.base.config
        ids = pad_sequence([torch.tensor(tokens.ids) for tokens in batch], True, config.pad_token_id)
        place = torch.arange(ids.shape[1])
        is_token = place < torch.tensor([[len(tokens.ids)] for tokens in batch])
        is_text = place < torch.tensor([[tokens.text_length] for tokens in batch])
        segments = (~is_text).long().clamp(max=config.type_vocab_size - 1)
        states = self.base(input_ids=ids, attention_mask=is_token, token_type_ids=segments).last_hidden_state
        return states.float(), is_text

    def pooled(self, batch: Sequence[Tokens]) -> torch.Tensor:
        """Return the mean state of each row's first segment."""
        states: torch.Tensor
        states, is_text = self(batch)
        pooled: torch.Tensor = (states * is_text[..., None]).sum(1) / is_text.sum(1, keepdim=True)
        return pooled

    def encode(self, pairs: Sequence[tuple[str, str]]) -> NDArray[np.float32]:
        """Return `pooled` for many texts with their contexts. Finished chunks survive an interruption."""
        adapter = self.adapter()
        is_trained = any(weight.any() for name, weight in adapter.items() if name.endswith(".up"))
        identity = self.name, is_trained and digest_of(adapter)
        chunks = [list(pairs[start : start + _CHUNK]) for start in range(0, len(pairs), _CHUNK)]
        return np.concatenate(
            [
                remembered(checkpoint_path("encodings", identity, chunk), partial(self._encode, chunk))["pooled"]
                for chunk in chunks
            ]
        )

    @torch.inference_mode()
    def _encode(self, pairs: list[tuple[str, str]]) -> Arrays:
        tokens = [self.tokenize(*pair) for pair in pairs]
        pooled = np.empty((len(pairs), self.width), np.float32)
        for rows in batches_by_length([len(row.ids) for row in tokens], 32, Random(0)):
            pooled[rows] = self.pooled([tokens[row] for row in rows]).numpy()
        return {"pooled": pooled}

    def adapter(self) -> Arrays:
        """Return `<layer>.down` and `<layer>.up`, whose product adds to the base's `<layer>.weight`."""
        return {name: weight.detach().numpy() for name, weight in trainable(self.base).items()}

    def load_adapter(self, adapter: Arrays) -> None:
        for name, weight in trainable(self.base).items():
            weight.data.copy_(torch.tensor(adapter[name]))
