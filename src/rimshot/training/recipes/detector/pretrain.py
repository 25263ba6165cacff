"""Pretraining the two modules on labels that come free, as the paper does."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import partial

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy, softplus

from rimshot.detection.modules import TITLE_WORDS
from rimshot.detection.vocabulary import RESERVED, Vocabulary
from rimshot.language.words import words_of
from rimshot.models.folder import Weights
from rimshot.models.packing import pack_table, pack_words, table_rows, unpack_words
from rimshot.training.datasets.samples import LabelledText
from rimshot.training.networks.weights import load_weights, weights_of
from rimshot.training.networks.word_table import WordTable, padded, word_vectors
from rimshot.training.recipes.detector.head import Head
from rimshot.training.trainer import Schedule, fit

_VOCABULARY_SIZE = 24_000
_DOMAIN_WEIGHT = 3
# Phrases whose vectors the reserved words start from: padding, an unknown word and a code.
_RESERVED_AS = ("", "something", "model number")
_TOPIC_WIDTH = 160
_LONGEST = 40
_INCONGRUITY = Schedule(epochs=3, batch_size=64, learning_rate=5e-3)
_SUBJECTIVITY = Schedule(epochs=3, batch_size=64, learning_rate=3e-2)


def count_vocabulary(domain_texts: Iterable[str], general_texts: Iterable[str]) -> Vocabulary:
    """Return the commonest words, favouring those of the domain."""
    counts: Counter[str] = Counter()
    for weight, texts in ((_DOMAIN_WEIGHT, domain_texts), (1, general_texts)):
        for text in texts:
            counts.update(words_of(text) * weight)
    words = [word for word, count in counts.items() if word.isascii() and (word.isalpha() or count > 9)]
    words.sort(key=lambda word: (-counts[word], word))
    return Vocabulary(RESERVED + words[:_VOCABULARY_SIZE])


def vocabulary_vectors(vocabulary: Vocabulary, base: str) -> NDArray[np.float32]:
    return word_vectors([*_RESERVED_AS, *vocabulary.words[len(RESERVED) :]], base)


def untrained_modules(vocabulary: Vocabulary, vectors: NDArray[np.float32]) -> Weights:
    """Return a start for pretraining, in which rarer words count for more of a topic."""
    rank = np.arange(len(vectors), dtype=np.float32)[:, None]
    topic = vectors * (rank + 5) / (rank + 300)
    return {"vocabulary": pack_words(vocabulary.words), **pack_table("topic", topic), **pack_table("tone", vectors)}


class _Incongruity(nn.Module):
    """The torch twin of `Modules._incongruity`, for every text of a batch with every title."""

    def __init__(self, start: Weights) -> None:
        super().__init__()
        self.table = WordTable(table_rows(start, "topic"), _TOPIC_WIDTH, gated=True)
        self.head = Head(3, hidden=16, outputs=1)
        if "incongruity.output.bias" in start:
            load_weights(self.head, "incongruity", start)
        else:
            self.head.output.weight.data[0, -2:] = torch.tensor([-2.0, -1.0])  # likeness starts by counting against

    def forward(self, texts: torch.Tensor, titles: torch.Tensor, in_title: torch.Tensor) -> torch.Tensor:
        """Return logits shaped (texts, titles). `in_title` is (texts, words, titles)."""
        text_vectors = self.table(texts)
        text_topic = text_vectors.sum(1)
        title_topic = self.table(titles).sum(1)
        text_size = text_topic.norm(dim=1)[:, None]
        title_size = title_topic.norm(dim=1)[None]
        cosine = text_topic @ title_topic.T / (text_size * title_size + 1e-6)
        weight = text_vectors.norm(dim=2, keepdim=True)
        sizes = torch.stack(torch.broadcast_tensors(weight.sum(1), text_size, title_size), 2).log1p()
        likeness = torch.stack([4 * cosine, (weight * in_title).sum(1).log1p()], 2)
        logits: torch.Tensor = self.head(sizes.flatten(0, 1), likeness.flatten(0, 1)).view(cosine.shape)
        return logits


def pretrain_incongruity(start: Weights, questions: Sequence[LabelledText], seed: int) -> Weights:
    """Teach the module to tell a question's own title from the other titles in its batch."""
    torch.manual_seed(seed)
    network = _Incongruity(start)
    pairs = [(words_of(q.text)[:_LONGEST], words_of(q.about)[:TITLE_WORDS]) for q in questions]
    rows = [(text, title) for text, title in pairs if text and title]
    loss = partial(_incongruity_loss, _vocabulary_of(start))
    fit("incongruity", network, loss, [rows], _INCONGRUITY, seed=seed, length=lambda row: len(row[0]))
    return start | pack_table("topic", network.table.table()) | weights_of(network.head, "incongruity")


def _incongruity_loss(
    vocabulary: Vocabulary, network: _Incongruity, batch: list[tuple[list[str], list[str]]]
) -> torch.Tensor:
    texts, titles = zip(*batch, strict=True)
    # Words are matched by their spelling, so that unknown ones match too.
    spellings = Vocabulary(["", *dict.fromkeys(word for words in texts + titles for word in words)])
    titles_with_word = torch.zeros(len(spellings.words), len(batch)).scatter_(0, _numbered(titles, spellings).T, 1.0)
    in_title = titles_with_word[_numbered(texts, spellings)]
    logits = network(_numbered(texts, vocabulary), _numbered(titles, vocabulary), in_title)

    is_own_title = torch.eye(len(batch), dtype=torch.bool)
    loss = cross_entropy(-logits, torch.arange(len(batch))) + 2 * softplus(logits[is_own_title]).mean()
    if len(batch) > 1:
        loss = loss + 2 * softplus(-logits[~is_own_title]).mean()
    return loss


class _Subjectivity(nn.Module):
    """A weight for each word, as `Modules.read` sums them."""

    def __init__(self, start: Weights) -> None:
        super().__init__()
        self.table = WordTable(table_rows(start, "tone"), 1, free=True)
        self.bias = nn.Parameter(torch.tensor(start.get("tone.bias", np.zeros(1, np.float32))))

    def forward(self, sentences: Sequence[list[int]]) -> torch.Tensor:
        lengths = torch.tensor([len(numbers) for numbers in sentences])
        logits: torch.Tensor = self.table(padded(sentences)).sum((1, 2)) / lengths.sqrt() + self.bias
        return logits


def pretrain_subjectivity(start: Weights, sentences: Sequence[LabelledText], seed: int) -> Weights:
    """Teach the module to tell sentences of kind `review` from those of kind `description`."""
    torch.manual_seed(seed)
    network = _Subjectivity(start)
    vocabulary = _vocabulary_of(start)
    sentences = [sentence for sentence in sentences if words_of(sentence.text)]
    # Each source and kind weighs the same, or the largest source's subject would pass for a tone.
    sizes = Counter((sentence.department, sentence.kind) for sentence in sentences)
    rows = []
    for sentence in sentences:
        numbers = [vocabulary.number(word) for word in words_of(sentence.text)[:_LONGEST]]
        weight = len(sentences) / len(sizes) / sizes[sentence.department, sentence.kind]
        rows.append((numbers, sentence.kind == "review", weight))
    fit("subjectivity", network, _subjectivity_loss, [rows], _SUBJECTIVITY, seed=seed, length=lambda row: len(row[0]))
    return start | pack_table("tone", network.table.table()) | {"tone.bias": network.bias.detach().numpy()}


def _subjectivity_loss(network: _Subjectivity, batch: list[tuple[list[int], bool, float]]) -> torch.Tensor:
    sentences, is_review, weights = zip(*batch, strict=True)
    return binary_cross_entropy_with_logits(network(sentences), torch.tensor(is_review).float(), torch.tensor(weights))


def _vocabulary_of(modules: Weights) -> Vocabulary:
    return Vocabulary(unpack_words(modules["vocabulary"]))


def _numbered(texts: Sequence[Sequence[str]], vocabulary: Vocabulary) -> torch.Tensor:
    return padded([[vocabulary.number(word) for word in words] for words in texts])
