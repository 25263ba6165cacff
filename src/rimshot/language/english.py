"""The shipped language tables, each unpacked when it is first needed."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
from numpy.typing import NDArray

from rimshot.language.lists import first_names
from rimshot.language.ngrams import NAME, NAMES, QUESTION, RESERVED, STOP, UNKNOWN, NGrams
from rimshot.language.pronouncer import Pronouncer
from rimshot.language.sentence_model import SentenceModel
from rimshot.models.folder import SHIPPED, Model, read_model
from rimshot.models.packing import table_rows, unpack_words

# The unknown word stands for many, so any one of them is this much less likely.
UNKNOWN_PENALTY = 7.0
# The commonest words are nearly all grammar, and say nothing of a subject.
_FUNCTION_WORDS = 110


@dataclass(frozen=True, slots=True)
class Sense:
    """One WordNet sense of a word: `n`, `v`, `a` or `r`, other words for it, and words for what it is a kind of."""

    part_of_speech: str
    synonyms: tuple[str, ...]
    broader: tuple[str, ...]


class English:
    """`words` are numbered commonest first, after those of `ngrams.RESERVED`."""

    def __init__(self, model: Model) -> None:
        self._parts, vocabulary = model.parts, model.parts["vocabulary"]
        self.words = unpack_words(vocabulary["words"])
        self.numbers = {word: number for number, word in enumerate(self.words) if number >= len(RESERVED)}
        self.log_frequency = vocabulary["log_frequency"].astype(np.float64)
        self.is_proper = vocabulary["is_proper"]
        self.pronouncer = Pronouncer(model.parts["dictionary"], model.parts["speller"])
        self._lemmas = dict(zip(unpack_words(vocabulary["inflected"]), unpack_words(vocabulary["lemmas"]), strict=True))
        self._people = {name.lower() for name in first_names()}

    def number(self, word: str) -> int:
        if word in self.numbers:
            return self.numbers[word]
        return NAME if word in self._people else NAMES if word.removesuffix("'s") in self._people else UNKNOWN

    def numbered(self, words: Iterable[str]) -> list[int]:
        return [*map(self.number, words)]

    def lemma(self, word: str) -> str:
        word = word.removesuffix("'s")
        return self._lemmas.get(word, word)

    def is_word(self, word: str) -> bool:
        """Tell whether a word is English, as opposed to a mere name or a made-up spelling."""
        return word in self.numbers or word in self._lemmas or word in self._senses or word.isdigit()

    def is_content_word(self, word: str) -> bool:
        return self.numbers.get(word, len(self.words)) > _FUNCTION_WORDS and "'" not in word.removesuffix("'s")

    def repeats(self, words: Iterable[str], original: Iterable[str]) -> bool:
        """Tell whether words hold the original ones, in any inflection, and so are no other way to hear them."""
        return f" {' '.join(map(self.lemma, original))} " in f" {' '.join(map(self.lemma, words))} "

    def written(self, words: Iterable[str]) -> str:
        """Join words, with a capital on "I" and on proper nouns."""
        return " ".join(w.capitalize() if self.is_proper[self.numbers.get(w, 0)] else w for w in words)

    def senses(self, word: str) -> list[Sense]:
        """Return the senses of a word, and of the lemma that it is a form of."""
        entries = [self._senses[form] for form in dict.fromkeys([word, self.lemma(word)]) if form in self._senses]
        fields = (sense.split(":") for entry in entries for sense in entry.split(";"))
        return [Sense(tag, *(tuple(filter(None, terms.split(","))) for terms in rest)) for tag, *rest in fields]

    def all_words(self) -> list[str]:
        """Return the numbered words, then the rarer ones that WordNet and the dictionary share."""
        return list(dict.fromkeys([*self.numbers, *self._senses, *self._lemmas]))

    def meanings(self, words: Iterable[str]) -> NDArray[np.float32]:
        """Return a unit vector for each word, or zeros for one that has none."""
        return self.unit_vectors[[self.numbers.get(word) or self.numbers.get(self.lemma(word), 0) for word in words]]

    def fluency(
        self, before: Sequence[int], continuations: Sequence[Sequence[int]], *, ends: bool
    ) -> NDArray[np.float32]:
        """Return the log probability of each continuation of a sentence, and if it `ends`, of its ending there."""
        model = self.sentence_model
        unknown = UNKNOWN_PENALTY * np.array([words.count(UNKNOWN) for words in continuations], np.float32)
        if ends:
            continuations = [[*words, mark] for words in continuations for mark in (STOP, QUESTION)]
        scores = model.scores(model.read(before), continuations)
        return (np.logaddexp(scores[::2], scores[1::2]) if ends else scores) - unknown

    @cached_property
    def stems(self) -> NDArray[np.int64]:
        return np.array([self.numbers.get(self._lemmas.get(word, word), at) for at, word in enumerate(self.words)])

    @cached_property
    def ngrams(self) -> NGrams:
        return NGrams(self._parts["ngrams"], np.exp(self.log_frequency), self.stems)

    @cached_property
    def sentence_model(self) -> SentenceModel:
        return SentenceModel(self._parts["sentence_model"], table_rows(self._parts["vectors"], "vectors"))

    @cached_property
    def unit_vectors(self) -> NDArray[np.float32]:
        vectors = table_rows(self._parts["vectors"], "vectors")
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        vectors[: len(RESERVED)] = 0
        return vectors

    @cached_property
    def _senses(self) -> dict[str, str]:
        table = self._parts["senses"]
        return dict(zip(unpack_words(table["lemmas"]), unpack_words(table["senses"]), strict=True))


@cache
def english() -> English:
    return English(read_model(SHIPPED / "language", "language"))
