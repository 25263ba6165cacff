"""The words that the first stage and the two modules know, and batches of texts indexed by them."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rimshot.language.foreign import english_evidence

RESERVED = ["<padding>", "<unknown>", "<code>"]
UNKNOWN, CODE = range(1, len(RESERVED))
_SHORTEST_STEM = 4
_LONGEST_STEM = 16


class Vocabulary:
    """Numbers words, commonest first. An unknown word takes the number of its longest known beginning."""

    def __init__(self, words: Sequence[str]) -> None:
        self.words = words
        self._numbers = dict(zip(words, range(len(words)), strict=True))

    def number(self, word: str) -> int:
        number = self._numbers.get(word)
        if number is not None:
            return number
        if not word.replace("'", "").isalpha():
            return CODE
        for length in range(min(len(word) - 1, _LONGEST_STEM), _SHORTEST_STEM - 1, -1):
            if number := self._numbers.get(word[:length]):
                return number
        return UNKNOWN

    def evidence(self, word: str, number: int) -> float:
        """Return what a word with this number adds to the case that its text is English."""
        return english_evidence(word, is_known=word in self._numbers, has_known_stem=number > CODE)


class WordBatch:
    """Texts, each with a word at least, as places in the list of their distinct words.

    Work on a word is then done once a batch, and no text's result depends on the others.
    """

    def __init__(self, texts: Sequence[Sequence[str]], vocabulary: Vocabulary) -> None:
        words = list(chain.from_iterable(texts))
        self.distinct = list(dict.fromkeys(words))
        place_of = dict(zip(self.distinct, range(len(self.distinct)), strict=True))
        self.numbers = np.fromiter(map(vocabulary.number, self.distinct), np.intp, len(self.distinct))
        self.places = np.fromiter(map(place_of.__getitem__, words), np.intp, len(words))
        self.lengths = np.fromiter(map(len, texts), np.intp, len(texts))
        self._starts = self.lengths.cumsum() - self.lengths

    def total(self, per_word: NDArray[Any]) -> NDArray[np.float64]:
        """Sum a value that each running word has over each text."""
        rows = np.repeat(np.arange(len(self.lengths)), self.lengths)
        return np.bincount(rows, per_word, len(self.lengths)).astype(np.float64)

    def by_length(self) -> Iterator[tuple[NDArray[np.intp], NDArray[np.intp]]]:
        """Yield the rows of each length, with their places as a (rows, length) array."""
        for length in sorted(set(self.lengths.tolist())):
            rows = np.flatnonzero(self.lengths == length)
            yield rows, self.places[self._starts[rows, None] + np.arange(length)]
