"""Pretraining the two modules on labels that come free, as the paper does."""

from collections import Counter
from collections.abc import Iterable, Sequence
from random import Random

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy, softplus

from rimshot.detection.modules import TITLE_WORDS, Modules
from rimshot.detection.vocabulary import RESERVED, Vocabulary
from rimshot.language.words import words_of
from rimshot.models.folder import Weights
from rimshot.models.packing import pack_table, pack_words, table_rows, unpack_words
from rimshot.training.datasets.samples import Sample
from rimshot.training.networks.word_table import WordTable, padded
from rimshot.training.recipes.detector.examples import Example
from rimshot.training.recipes.detector.head import Head
from rimshot.training.trainer import batches_by_length, checkpoint_path, digest_of, load_weights, optimise, weights_of

_WORDS = 24_000
_DOMAIN_WEIGHT = 3
_TOPIC_WIDTH = 160
_LONGEST = 40
_BATCH = 64
_EPOCHS = 3


def count_vocabulary(domain_texts: Iterable[str], general_texts: Iterable[str]) -> Vocabulary:
    """Return the commonest words, favouring those of the domain."""
    counts: Counter[str] = Counter()
    for weight, texts in ((_DOMAIN_WEIGHT, domain_texts), (1, general_texts)):
        for text in texts:
            counts.update(words_of(text) * weight)
    words = (word for word, count in counts.items() if word.isascii() and (word.isalpha() or count > 9))
    return Vocabulary(RESERVED + sorted(words, key=lambda word: (-counts[word], word))[:_WORDS])


def untrained_modules(vocabulary: Vocabulary, vectors: NDArray[np.float32]) -> Weights:
    """Return a start for pretraining, in which rarer words count for more of a topic."""
    rank = np.arange(len(vectors), dtype=np.float32)[:, None]
    topic = vectors * (rank + 5) / (rank + 300)
    return {"vocabulary": pack_words(vocabulary.words), **pack_table("topic", topic), **pack_table("tone", vectors)}


def pretrain_incongruity(start: Weights, catalogue: Sequence[Sample], seed: int) -> Weights:
    """Teach the module to tell a question's own title from the other titles in its batch."""
    torch.manual_seed(seed)
    vocabulary, random = Vocabulary(unpack_words(start["vocabulary"])), Random(seed)
    pairs = [(words_of(q.text)[:_LONGEST], words_of(q.about)[:TITLE_WORDS]) for q in catalogue]
    pairs = [(text, title) for text, title in pairs if text and title]
    table = WordTable(table_rows(start, "topic"), _TOPIC_WIDTH, gated=True)
    head = Head(3, hidden=16, outputs=1)
    if "incongruity.output.bias" in start:
        load_weights(head, "incongruity", start)
    else:
        head.output.weight.data[0, -2:] = torch.tensor([-2.0, -1.0])  # likeness starts by counting against

    def loss_of(rows: list[int]) -> torch.Tensor:
        texts, titles = zip(*(pairs[row] for row in rows), strict=True)
        spelling = Vocabulary(["", *{word for words in texts + titles for word in words}])
        text_vectors, title_vectors = (
            table(padded([[*map(vocabulary.number, words)] for words in side])) for side in (texts, titles)
        )
        text_words, title_words = (
            padded([[*map(spelling.number, words)] for words in side]) for side in (texts, titles)
        )
        in_title = torch.zeros(len(spelling.words), len(rows)).scatter_(0, title_words.T, 1.0)[text_words]
        logits = _incongruity_of_all_pairs(head, text_vectors, title_vectors, in_title)
        own = torch.eye(len(rows), dtype=torch.bool)
        ranking = cross_entropy(-logits, torch.arange(len(rows)))
        return ranking + 2 * (softplus(logits[own]).mean() + softplus(-logits[~own]).mean())

    batches = [rows for rows in _batches([text for text, _ in pairs], random) if len(rows) > 1]
    checkpoint = checkpoint_path("incongruity", digest_of(start), pairs, seed)
    optimise(nn.ModuleList([table, head]), batches, loss_of, learning_rate=5e-3, checkpoint=checkpoint)
    return start | pack_table("topic", table.table()) | weights_of(head, "incongruity")


def _incongruity_of_all_pairs(
    head: Head, text_vectors: torch.Tensor, title_vectors: torch.Tensor, in_title: torch.Tensor
) -> torch.Tensor:
    """The twin of `Modules._incongruity`, shaped (texts, titles). `in_title` is (texts, words, titles)."""
    text_topic, title_topic = text_vectors.sum(1), title_vectors.sum(1)
    text_size, title_size = text_topic.norm(dim=1)[:, None], title_topic.norm(dim=1)[None]
    cosine = text_topic @ title_topic.T / (text_size * title_size + 1e-6)
    weight = text_vectors.norm(dim=2, keepdim=True)
    sizes = torch.stack(torch.broadcast_tensors(weight.sum(1), text_size, title_size), 2).log1p()
    likeness = torch.stack([4 * cosine, (weight * in_title).sum(1).log1p()], 2)
    logits: torch.Tensor = head(sizes.flatten(0, 1), likeness.flatten(0, 1)).view(cosine.shape)
    return logits


def pretrain_subjectivity(start: Weights, sentences: Sequence[Sample], seed: int) -> Weights:
    """Teach the module to tell sentences of kind `review` from those of kind `description`."""
    torch.manual_seed(seed)
    vocabulary = Vocabulary(unpack_words(start["vocabulary"]))
    sentences = [sentence for sentence in sentences if words_of(sentence.text)]
    numbers = [[*map(vocabulary.number, words_of(sentence.text)[:_LONGEST])] for sentence in sentences]
    is_review = torch.tensor([sentence.kind == "review" for sentence in sentences]).float()
    # Each source and kind weighs the same, or the largest source's subject would pass for a tone.
    groups = np.unique([f"{s.department} {s.kind}" for s in sentences], return_inverse=True, return_counts=True)
    weight = torch.tensor(len(sentences) / len(groups[2]) / groups[2][groups[1]]).float()
    table = WordTable(table_rows(start, "tone"), 1, free=True)
    bias = nn.Parameter(torch.tensor(start.get("tone.bias", np.zeros(1, np.float32))))

    def loss_of(rows: list[int]) -> torch.Tensor:
        lengths = torch.tensor([len(numbers[row]) for row in rows])
        logits = table(padded([numbers[row] for row in rows])).sum((1, 2)) / lengths.sqrt() + bias
        return binary_cross_entropy_with_logits(logits, is_review[rows], weight[rows])

    checkpoint = checkpoint_path("subjectivity", digest_of(start), numbers, is_review.tolist(), seed)
    model = nn.ModuleList([table, nn.ParameterList([bias])])
    optimise(model, _batches(numbers, Random(seed)), loss_of, learning_rate=3e-2, checkpoint=checkpoint)
    return start | pack_table("tone", table.table()) | {"tone.bias": bias.detach().numpy()}


def _batches(texts: Sequence[Sequence[object]], random: Random) -> list[list[int]]:
    lengths = [len(text) for text in texts]
    return [rows for _ in range(_EPOCHS) for rows in batches_by_length(lengths, _BATCH, random)]


def words_in(examples: Sequence[Example]) -> tuple[list[list[str]], list[list[str]]]:
    return [example.text.split() or [""] for example in examples], [e.about.split() for e in examples]


def module_scores(modules: Modules | None, examples: Sequence[Example]) -> NDArray[np.float32]:
    """Return the frozen modules' scores as the classifiers take them, or zeros for a system without."""
    if modules is None or not modules.reads_titles:
        return np.zeros((len(examples), 2), np.float32)
    chunks = (examples[start : start + 4096] for start in range(0, len(examples), 4096))
    return np.concatenate([modules.read(*words_in(chunk)).scores() for chunk in chunks], dtype=np.float32)
