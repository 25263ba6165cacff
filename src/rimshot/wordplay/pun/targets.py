"""The other word that a heterographic pun sounds like."""

from collections.abc import Sequence
from difflib import SequenceMatcher

import numpy as np
from numpy.typing import NDArray

from rimshot.language.english import Sense
from rimshot.language.ngrams import START, STOP
from rimshot.language.search import Matches
from rimshot.language.sound_matcher import LONGEST_SOUND, SoundMatcher

Floats = NDArray[np.float64]

_CANDIDATES = 70
# The log frequency of a word that is too rare to have been counted.
_RARE = -16.0
_LEFT_OVER_COST = 1.3


def _defining_words(senses: Sequence[Sense]) -> list[str]:
    return [word for sense in senses[:4] for term in sense.synonyms + sense.broader for word in term.lower().split()]


class TargetFinder:
    """Lists the words that a pun word may stand for, with the features that a `pun` model ranks them by."""

    def __init__(self, matcher: SoundMatcher) -> None:
        english = matcher.english
        self._matcher = matcher
        self._english = english
        self._words = english.all_words()
        self._log_frequency = np.full(len(self._words), _RARE)
        self._log_frequency[: len(english.numbers)] = english.log_frequency[list(english.numbers.values())]
        self._lexicon, self._places = matcher.lexicon(self._words, -0.15 * self._log_frequency)

    def candidates(self, words: Sequence[str], at: int) -> tuple[list[str], Floats]:
        """Return words that `words[at]`, or a part of it, sounds like, each with features: first, the cost."""
        targets = []
        tables = []
        for pronunciation in self._matcher.pronunciations([words[at]], 2):
            said = pronunciation[:LONGEST_SOUND]
            if not said:
                continue
            others, matches, left_over = self._search(words[at], said)
            if others:
                targets += others
                tables.append(self._features(words, at, len(said), others, matches, left_over))
        return targets, np.concatenate(tables) if tables else np.zeros((0, 0))

    def _search(self, word: str, said: str) -> tuple[list[str], Matches, Floats]:
        """Return the closest other words, their matches, and how many of the word's sounds follow each match."""
        lemma = self._english.lemma(word)
        matches = self._lexicon.search(said, self._matcher.costs, starts=range(min(4, len(said))), beam=900)
        places = self._places[matches.entry]
        # An ending of the pun word need not be matched.
        stem_length = len(self._matcher.say([lemma]))
        left_over = np.minimum(len(said) - matches.end, np.abs(stem_length - matches.end) + 0.3)
        ranks = matches.cost + _LEFT_OVER_COST * (matches.start + left_over) - 0.2 * self._log_frequency[places]
        best_rows: dict[str, int] = {}
        for row in np.argsort(ranks, kind="stable")[: 6 * _CANDIDATES].tolist():
            other = self._words[places[row]]
            if self._english.lemma(other) != lemma and len(best_rows) < _CANDIDATES:
                best_rows.setdefault(other, row)
        rows = np.fromiter(best_rows.values(), np.intp)
        return list(best_rows), matches[rows], left_over[rows]

    def _features(
        self, words: Sequence[str], at: int, sounds: int, others: list[str], matches: Matches, left_over: Floats
    ) -> Floats:
        """Return a row for each of `others`. A card's `target` weights are in the order of these columns."""
        english = self._english
        word = words[at]
        is_lemma = english.lemma(word) == word
        context = [other for other in words if other != word and english.is_content_word(other)]
        context_lemmas = {english.lemma(other) for other in context}
        context_vectors = english.meanings(context)
        subject = context_vectors.sum(0)
        vectors = english.meanings(others)
        senses = [english.senses(other) for other in others]
        definitions = [english.meanings(_defining_words(listed)) for listed in senses]
        # Two columns of zeros stand in for a context of fewer than two words.
        related = np.sort(np.pad(vectors @ context_vectors.T, ((0, 0), (2, 0))), axis=1)
        features = {
            "cost": matches.cost,
            "same sounds": matches.cost == 0,
            "sounds before": np.log1p(matches.start),
            "sounds after": np.log1p(left_over),
            "matches the whole word": (matches.start == 0) & (left_over < 1),
            "share matched": (matches.end - matches.start) / sounds,
            "frequency": self._log_frequency[self._places[matches.entry]].clip(max=-8),
            "content word": [english.is_content_word(other) for other in others],
            "closest in the context": related[:, -1].clip(max=0.7),
            "second closest": related[:, -2],
            "in the context": [english.lemma(other) in context_lemmas for other in others],
            "close to the pun word": (vectors @ english.meanings([word])[0]).clip(0.3),
            "fits the place": self._fit(words, at, others),
            "inside the pun word": [english.lemma(other) in word for other in others],
            "spelling": [SequenceMatcher(None, other, word).ratio() for other in others],
            "common": [other in english.numbers for other in others],
            "close to the subject": vectors @ subject / (np.linalg.norm(subject) + 1e-9),
            "cost per sound": matches.cost / sounds,
            "root of the cost": np.sqrt(matches.cost),
            "senses": np.log1p([len(listed) for listed in senses]),
            "same first letter": [other[0] == word[0] for other in others],
            "inflected alike": [(english.lemma(other) == other) == is_lemma for other in others],
            "defined like the context": [(terms @ context_vectors.T).max(initial=0) for terms in definitions],
        }
        return np.array(list(features.values()), float).T

    def _fit(self, words: Sequence[str], at: int, others: list[str]) -> Floats:
        """Return how much likelier each word is in the pun's place than anywhere, or 0 for an uncounted word."""
        english = self._english
        numbers = english.numbered(others)
        # The pun's place, with two words on each side.
        window = [START, START, *english.numbered(words), STOP][at : at + 5]
        lines = np.tile(window, (len(others), 1))
        lines[:, 2] = numbers
        logs = english.ngrams.log_probability(lines[:, :-2], lines[:, 1:-1], lines[:, 2:]).sum(1)
        fit = logs - english.log_frequency[numbers]
        is_counted = [other in english.numbers for other in others]
        return np.where(is_counted, (fit - np.median(fit)).clip(-2, 12), 0)
