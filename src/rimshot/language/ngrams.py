"""Bigram and trigram counts, and the probabilities that they give, backing off to stems."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rimshot.models.folder import Weights

Numbers = NDArray[np.int64]
START, UNKNOWN, STOP, QUESTION, NAME, POSSESSIVE_NAME = range(6)
RESERVED = ["<start>", "<unknown>", ".", "?", "<name>", "<name>'s"]

# The weight of the shorter context, for each different word that was seen after the longer.
_SPREAD = 2.0
_STEM_SHARE = 0.4
# Added to a word's count as a context, so that a rare one is trusted less.
_PRIOR_COUNT = 5


class _Counts:
    """Counts under sorted keys."""

    def __init__(self, keys: Numbers, counts: NDArray[Any]) -> None:
        # A last key above all others gives every search somewhere to land.
        self.keys = np.append(keys, np.iinfo(np.int64).max)
        self.counts = np.append(counts, 0).astype(np.float64)

    def place(self, keys: Numbers) -> Numbers:
        places = np.searchsorted(self.keys, keys)
        return np.where(self.keys[places] == keys, places, len(self.keys) - 1)

    def __getitem__(self, keys: Numbers) -> NDArray[np.float64]:
        return self.counts[self.place(keys)]


def _unpacked_counts(counts: Weights, order: str) -> _Counts:
    """Keys are stored as steps from the one before."""
    return _Counts(counts[f"{order}.steps"].cumsum(dtype=np.int64), counts[f"{order}.counts"])


class NGrams:
    """A trigram language model over word numbers.

    `frequency` is each word's probability out of context, and `stems` the number of each word's stem. A bigram's
    key is `first * size + second`, and a trigram's is `place of its first two * size + third`.
    """

    def __init__(self, counts: Weights, frequency: NDArray[np.float64], stems: Numbers) -> None:
        self._size = len(frequency)
        self._frequency = frequency
        self._stems = stems
        self._bigrams = _unpacked_counts(counts, "bigram")
        self._trigrams = _unpacked_counts(counts, "trigram")

        first_words = self._bigrams.keys[:-1] // self._size
        self._word_totals = np.bincount(first_words, self._bigrams.counts[:-1], self._size)
        self._word_spread = _SPREAD * np.bincount(first_words, minlength=self._size) + _PRIOR_COUNT

        first_pairs = self._trigrams.keys[:-1] // self._size
        kept = np.bincount(first_pairs, self._trigrams.counts[:-1], len(self._bigrams.keys))
        self._pair_left_out = self._bigrams.counts - kept  # trigrams that were seen once are not stored
        self._pair_spread = _SPREAD * np.bincount(first_pairs, minlength=len(kept)) + 1

        self._stem_totals = np.bincount(stems, self._word_totals, self._size)
        self._share_of_stem = frequency / np.bincount(stems, frequency)[stems]

    @cached_property
    def _stem_bigrams(self) -> _Counts:
        first, second = np.divmod(self._bigrams.keys[:-1], self._size)
        keys, places = np.unique(self._stems[first] * self._size + self._stems[second], return_inverse=True)
        return _Counts(keys, np.bincount(places, self._bigrams.counts[:-1]))

    def log_probability(self, earlier: Numbers, last: Numbers, word: Numbers) -> NDArray[np.float64]:
        """Return log P(word | earlier, last), broadcasting the three."""
        stem = self._stems[last]
        by_stem = self._stem_bigrams[stem * self._size + self._stems[word]] / (self._stem_totals[stem] + _PRIOR_COUNT)
        fallback = _STEM_SHARE * by_stem * self._share_of_stem[word] + (1 - _STEM_SHARE) * self._frequency[word]
        spread = self._word_spread[last]
        by_last = (self._bigrams[last * self._size + word] + spread * fallback) / (self._word_totals[last] + spread)
        pair = self._bigrams.place(earlier * self._size + last)
        spread = self._pair_spread[pair]
        seen = self._trigrams[pair * self._size + word] + (spread + self._pair_left_out[pair]) * by_last
        logs: NDArray[np.float64] = np.log(seen / (self._bigrams.counts[pair] + spread))
        return logs

    def has(self, words: Sequence[int]) -> bool:
        """Tell whether two or three words were counted in a row."""
        pair = self._bigrams.place(np.array([words[0] * self._size + words[1]]))
        counts = self._bigrams.counts[pair] if len(words) == 2 else self._trigrams[pair * self._size + words[2]]
        return bool(counts[0])
