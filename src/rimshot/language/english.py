"""The tables of a `language` model, each unpacked when it is first needed."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from rimshot.language.lists import first_names
from rimshot.language.ngrams import NAME, POSSESSIVE_NAME, QUESTION, RESERVED, STOP, UNKNOWN, NGrams
from rimshot.language.pronouncer import Pronouncer
from rimshot.language.sentence_model import SentenceModel
from rimshot.models.folder import Model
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
    """A loaded `language` model: words with their sounds, senses and meanings, and how likely a sentence is.

    Get it with `models.load(English, "language")`. `words` are numbered commonest first, after `ngrams.RESERVED`.
    """

    def __init__(self, model: Model) -> None:
        self.name = str(model.card["name"])
        self._parts = model.parts
        vocabulary = model.parts["vocabulary"]
        self.words = unpack_words(vocabulary["words"])
        self.numbers = {word: number for number, word in enumerate(self.words) if number >= len(RESERVED)}
        self.log_frequency = vocabulary["log_frequency"].astype(np.float64)
        self.is_proper = vocabulary["is_proper"]
        self.pronouncer = Pronouncer(model.parts["dictionary"], model.parts["speller"])
        self._lemmas = dict(zip(unpack_words(vocabulary["inflected"]), unpack_words(vocabulary["lemmas"]), strict=True))
        self._first_names = {name.lower() for name in first_names()}

    def number(self, word: str) -> int:
        if word in self.numbers:
            return self.numbers[word]
        if word in self._first_names:
            return NAME
        return POSSESSIVE_NAME if word.removesuffix("'s") in self._first_names else UNKNOWN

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

    def is_proper_word(self, word: str) -> bool:
        """Tell whether a lower-case word is written with a capital: "I", or a proper noun."""
        return bool(self.is_proper[self.numbers.get(word, 0)])

    def is_noun(self, word: str) -> bool:
        return any(sense.part_of_speech == "n" for sense in self.senses(word))

    def repeats(self, words: Iterable[str], original: Iterable[str]) -> bool:
        """Tell whether `words` hold the `original` ones in a row, in any inflection."""
        wanted = " ".join(map(self.lemma, original))
        lemmas = " ".join(map(self.lemma, words))
        return f" {wanted} " in f" {lemmas} "

    def written(self, words: Iterable[str]) -> str:
        """Join words, with a capital on "I" and on proper nouns."""
        return " ".join(word.capitalize() if self.is_proper_word(word) else word for word in words)

    def senses(self, word: str) -> list[Sense]:
        """Return the senses of a word, and of the lemma that it is a form of."""
        forms = dict.fromkeys([word, self.lemma(word)])
        entries = [self._senses[form] for form in forms if form in self._senses]
        return [_read_sense(sense) for entry in entries for sense in entry.split(";")]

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
        state = model.read(before)
        if not ends:
            return model.scores(state, continuations) - unknown
        scores = model.scores(state, [[*words, mark] for words in continuations for mark in (STOP, QUESTION)])
        with_either_mark: NDArray[np.float32] = np.logaddexp(scores[::2], scores[1::2])
        return with_either_mark - unknown

    @cached_property
    def stems(self) -> NDArray[np.int64]:
        """The number of each numbered word's lemma, or its own if the lemma has none."""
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


def _read_sense(entry: str) -> Sense:
    """An entry is `part of speech:synonyms:broader terms`, with commas between terms."""
    part_of_speech, synonyms, broader = entry.split(":")
    return Sense(part_of_speech, _terms(synonyms), _terms(broader))


def _terms(listed: str) -> tuple[str, ...]:
    return tuple(term for term in listed.split(",") if term)
