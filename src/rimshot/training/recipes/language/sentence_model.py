"""Training the LSTM of `language.sentence_model`."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn

from rimshot.language.ngrams import START
from rimshot.models.folder import Weights
from rimshot.models.packing import pack_table
from rimshot.training.networks.word_table import padded
from rimshot.training.trainer import PRECISION, Schedule, fit

_EMBEDDING = 160
_HIDDEN = 448
_WORDS_WITH_OFFSETS = 4000
# The softmax is over the commonest words and a sample of the rest.
_FIXED_NEGATIVES = 700
_SAMPLED_NEGATIVES = 600


class _SentenceNetwork(nn.Module):
    def __init__(self, vectors: NDArray[np.float32], frequency: NDArray[np.float64]) -> None:
        super().__init__()
        self.vectors = nn.Buffer(torch.tensor(vectors))
        self.prior = nn.Buffer(torch.tensor(frequency).log().float())
        self.projection = nn.Parameter(torch.eye(vectors.shape[1], _EMBEDDING) * 3)
        self.offsets = nn.Parameter(torch.zeros(min(_WORDS_WITH_OFFSETS, len(vectors)), _EMBEDDING))
        self.bias = nn.Parameter(torch.zeros(len(vectors)))
        self.lstm = nn.LSTM(_EMBEDDING, _HIDDEN, batch_first=True)
        self.output = nn.Linear(_HIDDEN, _EMBEDDING)

    def embed(self, words: torch.Tensor) -> torch.Tensor:
        has_offset = words < len(self.offsets)
        offsets = nn.functional.embedding(words.where(has_offset, 0), self.offsets)
        return self.vectors[words] @ self.projection + offsets.where(has_offset[..., None], 0)

    def loss(self, batch: list[Sequence[int]]) -> torch.Tensor:
        """Sampled softmax, with a penalty that holds its normaliser near one."""
        fixed = min(_FIXED_NEGATIVES, len(self.vectors) // 2)
        chance = (self.prior[fixed:] / 2).softmax(0)
        sampled = torch.multinomial(chance, _SAMPLED_NEGATIVES, replacement=True)
        negatives = torch.cat([torch.arange(fixed), sampled + fixed])
        log_weights = torch.cat([torch.zeros(fixed), -(chance[sampled] * _SAMPLED_NEGATIVES).log()])

        sentences = padded([[START, *sentence] for sentence in batch])
        embedded = self.embed(sentences)
        is_word = sentences[:, 1:] != START  # which is also the padding
        words = sentences[:, 1:][is_word]
        with torch.autocast("cpu", torch.bfloat16, enabled=torch.bfloat16 == PRECISION):
            states, _ = self.lstm(embedded[:, :-1])
            queries = self.output(states[is_word])
            negative_scores = (queries @ self.embed(negatives).T).float()
        bias = self.prior + self.bias
        scores = (queries * embedded[:, 1:][is_word]).sum(1) + bias[words]
        negative_scores = negative_scores + bias[negatives] + log_weights
        negative_scores = negative_scores.masked_fill(negatives == words[:, None], -1e4)
        normaliser = torch.logaddexp(scores, negative_scores.logsumexp(1))
        loss: torch.Tensor = (normaliser - scores + 0.2 * normaliser**2).mean()
        return loss


def train_sentence_model(
    sentences: Sequence[Sequence[int]],
    vectors: NDArray[np.float32],
    frequency: NDArray[np.float64],
    schedule: Schedule,
    seed: int,
) -> Weights:
    """Train on sentences of word numbers, each ending in a stop or a question mark."""
    torch.manual_seed(seed)
    network = _SentenceNetwork(vectors, frequency)
    fit("sentence_model", network, _SentenceNetwork.loss, [sentences], schedule, seed=seed, length=len)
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
