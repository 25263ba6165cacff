"""Training the LSTM of `language.sentence_model`."""

from collections.abc import Sequence
from random import Random

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn

from rimshot.language.ngrams import START
from rimshot.models.folder import Weights
from rimshot.models.packing import pack_table
from rimshot.training.networks.adapter import PRECISION
from rimshot.training.networks.word_table import padded
from rimshot.training.trainer import batches_by_length, checkpoint_path, digest_of, optimise

_EMBEDDING = 160
_HIDDEN = 448
_WORDS_WITH_OFFSETS = 4000
_ALWAYS_RIVALS = 700
_SAMPLED_RIVALS = 600
_BATCH = 128
_EPOCHS = 4


class _Network(nn.Module):
    def __init__(self, vectors: NDArray[np.float32], frequency: NDArray[np.float64]) -> None:
        super().__init__()
        self.vectors, self.prior = torch.tensor(vectors), torch.tensor(frequency).log().float()
        self.projection = nn.Parameter(torch.eye(vectors.shape[1], _EMBEDDING) * 3)
        self.offsets = nn.Parameter(torch.zeros(min(_WORDS_WITH_OFFSETS, len(vectors)), _EMBEDDING))
        self.bias = nn.Parameter(torch.zeros(len(vectors)))
        self.lstm = nn.LSTM(_EMBEDDING, _HIDDEN, batch_first=True)
        self.output = nn.Linear(_HIDDEN, _EMBEDDING)

    def embed(self, words: torch.Tensor) -> torch.Tensor:
        has_offset = words < len(self.offsets)
        offsets = nn.functional.embedding(words * has_offset, self.offsets) * has_offset[..., None]
        return self.vectors[words] @ self.projection + offsets

    def loss(self, sentences: torch.Tensor) -> torch.Tensor:
        """Sampled softmax, with a penalty that holds its normaliser near one."""
        always = min(_ALWAYS_RIVALS, len(self.vectors) // 2)
        chance = (self.prior[always:] / 2).softmax(0)
        sampled = torch.multinomial(chance, _SAMPLED_RIVALS, replacement=True)
        rivals = torch.cat([torch.arange(always), sampled + always])
        stands_for = torch.cat([torch.zeros(always), -(chance[sampled] * _SAMPLED_RIVALS).log()])
        embedded, targets = self.embed(sentences), sentences[:, 1:]
        with torch.autocast("cpu", torch.bfloat16, enabled=torch.bfloat16 == PRECISION):
            queries = self.output(self.lstm(embedded[:, :-1])[0][targets != START])
            rival_scores = (queries @ self.embed(rivals).T).float()
        words, bias = targets[targets != START], self.prior + self.bias
        scores = (queries * embedded[:, 1:][targets != START]).sum(1) + bias[words]
        rival_scores = (rival_scores + bias[rivals] + stands_for).masked_fill(rivals == words[:, None], -1e4)
        normaliser = torch.logaddexp(scores, rival_scores.logsumexp(1))
        loss: torch.Tensor = (normaliser - scores + 0.2 * normaliser**2).mean()
        return loss


def train_sentence_model(
    sentences: Sequence[Sequence[int]], vectors: NDArray[np.float32], frequency: NDArray[np.float64], seed: int
) -> Weights:
    """Train on sentences of word numbers, each ending in a stop or a question mark."""
    torch.manual_seed(seed)
    network, random = _Network(vectors, frequency), Random(seed)
    lengths = [len(sentence) for sentence in sentences]
    optimise(
        network,
        [rows for _ in range(_EPOCHS) for rows in batches_by_length(lengths, _BATCH, random)],
        lambda rows: network.loss(padded([[START, *sentences[row]] for row in rows])),
        learning_rate=4e-3,
        weight_decay=0.03,
        checkpoint=checkpoint_path("sentence_model", digest_of({"vectors": vectors}), sentences, seed),
    )
    trained = {name: weight.detach().numpy() for name, weight in network.named_parameters()}
    return {
        "projection": trained["projection"],
        **pack_table("offsets", trained["offsets"]),
        **pack_table("gates", np.concatenate([trained["lstm.weight_ih_l0"], trained["lstm.weight_hh_l0"]], axis=1)),
        "gates.bias": trained["lstm.bias_ih_l0"] + trained["lstm.bias_hh_l0"],
        **pack_table("output", trained["output.weight"]),
        "output.bias": trained["output.bias"],
        "words.bias": (network.prior.numpy() + trained["bias"]).astype(np.float16),
    }
