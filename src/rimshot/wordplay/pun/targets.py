"""The other word that a heterographic pun sounds like."""

from collections.abc import Sequence
from difflib import SequenceMatcher

import numpy as np
from numpy.typing import NDArray

from rimshot.language.ear import LONGEST_SOUND, Ear
from rimshot.language.english import Sense
from rimshot.language.ngrams import START, STOP

_CANDIDATES = 70
_RARE = -16.0
_LEFT_OVER_COST = 1.3


def _defining_words(senses: Sequence[Sense]) -> list[str]:
    return [word for sense in senses[:4] for term in sense.synonyms + sense.broader for word in term.lower().split()]


class TargetFinder:
    def __init__(self, ear: Ear) -> None:
        english = ear.english
        self._ear, self._words = ear, english.all_words()
        self._log_frequency = np.full(len(self._words), _RARE)
        self._log_frequency[: len(english.numbers)] = english.log_frequency[list(english.numbers.values())]
        self._lexicon, self._places = ear.lexicon(self._words, -0.15 * self._log_frequency)

    def candidates(self, words: Sequence[str], at: int) -> tuple[list[str], NDArray[np.float64]]:
        """Return words that `words[at]`, or a part of it, sounds like, each with features: first, the cost."""
        found = [self._candidates(words, at, said[:LONGEST_SOUND]) for said in self._ear.ways([words[at]], 2) if said]
        tables = [table for others, table in found if others]
        return [other for others, _ in found for other in others], np.concatenate(tables or [np.zeros((0, 0))])

    def _candidates(self, words: Sequence[str], at: int, said: str) -> tuple[list[str], NDArray[np.float64]]:
        ear, english, word = self._ear, self._ear.english, words[at]
        stem = len(ear.say([english.lemma(word)]))
        matches = self._lexicon.search(said, ear.costs, starts=range(min(4, len(said))), beam=900)
        places = self._places[matches.entry]
        # An ending of the pun word is no part of the likeness.
        after = np.minimum(len(said) - matches.end, np.abs(stem - matches.end) + 0.3)
        ranks = matches.cost + _LEFT_OVER_COST * (matches.start + after) - 0.2 * self._log_frequency[places]
        best: dict[str, int] = {}
        for row in np.argsort(ranks, kind="stable")[: 6 * _CANDIDATES].tolist():
            if english.lemma(other := self._words[places[row]]) != english.lemma(word) and len(best) < _CANDIDATES:
                best.setdefault(other, row)
        others, rows = list(best), list(best.values())
        if not others:
            return [], np.zeros((0, 0))
        context = [other for other in words if other != word and english.is_content_word(other)]
        vectors = english.meanings(others)
        around, senses = english.meanings(context), [english.senses(other) for other in others]
        related = np.sort(np.pad(vectors @ around.T, ((0, 0), (2, 0))), axis=1)
        lemmas = {*map(english.lemma, context)}
        features = [
            matches.cost[rows],
            matches.cost[rows] == 0,
            np.log1p(matches.start[rows]),
            np.log1p(after[rows]),
            (matches.start[rows] == 0) & (after[rows] < 1),
            (matches.end - matches.start)[rows] / len(said),
            self._log_frequency[places[rows]].clip(max=-8),
            [english.is_content_word(other) for other in others],
            related[:, -1].clip(max=0.7),
            related[:, -2],
            [english.lemma(other) in lemmas for other in others],
            (vectors @ english.meanings([word])[0]).clip(0.3),
            self._fit(words, at, others),
            [english.lemma(other) in word for other in others],
            [SequenceMatcher(None, other, word).ratio() for other in others],
            [other in english.numbers for other in others],
            vectors @ around.sum(0) / (np.linalg.norm(around.sum(0)) + 1e-9),
            matches.cost[rows] / len(said),
            np.sqrt(matches.cost[rows]),
            np.log1p([len(its) for its in senses]),
            [other[0] == word[0] for other in others],
            [(english.lemma(other) == other) == (english.lemma(word) == word) for other in others],
            [(english.meanings(_defining_words(its)) @ around.T).max(initial=0) for its in senses],
        ]
        return others, np.array(features, float).T

    def _fit(self, words: Sequence[str], at: int, others: list[str]) -> NDArray[np.float64]:
        """Return how much likelier each word is in the pun's place than anywhere."""
        english = self._ear.english
        line = np.tile([START, START, *english.numbered(words), STOP][at : at + 5], (len(others), 1))
        line[:, 2] = numbers = english.numbered(others)
        logs = english.ngrams.log_probability(line[:, :-2], line[:, 1:-1], line[:, 2:]).sum(1)
        fit = logs - english.log_frequency[numbers]
        clipped: NDArray[np.float64] = (fit - np.median(fit)).clip(-2, 12) * [
            other in english.numbers for other in others
        ]
        return clipped
