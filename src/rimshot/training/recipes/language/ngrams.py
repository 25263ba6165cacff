"""Counting the bigrams and trigrams that `language.ngrams` reads."""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from rimshot.language.ngrams import START
from rimshot.models.folder import Weights


def count_ngrams(sentences: Sequence[Sequence[int]], size: int) -> Weights:
    """Count sentences of word numbers below `size`. Trigrams seen once are left out.

    Keys are stored as steps from the one before, which compress well.
    """
    words = np.fromiter(chain.from_iterable([START, *sentence] for sentence in sentences), np.int64)
    inside = words[1:] != START
    pairs = words[:-1] * size + words[1:]
    bigrams, bigram_counts = np.unique(pairs[inside], return_counts=True)
    triples = (np.searchsorted(bigrams, pairs[:-1]) * size + words[2:])[inside[:-1] & inside[1:]]
    trigrams, trigram_counts = np.unique(triples, return_counts=True)
    repeated = trigram_counts > 1
    return {
        "bigram.steps": np.diff(bigrams, prepend=0).astype(np.uint32),
        "bigram.counts": bigram_counts.astype(np.uint32),
        "trigram.steps": np.diff(trigrams[repeated], prepend=0).astype(np.uint32),
        "trigram.counts": trigram_counts[repeated].astype(np.uint32),
    }
