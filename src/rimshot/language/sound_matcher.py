"""Finding the words that a string of sounds may be heard as: the search, with n-grams to choose among its matches."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, product

import numpy as np
from numpy.typing import NDArray

from rimshot.language.english import English
from rimshot.language.letter_costs import letter_costs, letter_symbols
from rimshot.language.ngrams import START
from rimshot.language.search import Costs, Lexicon, Matches, edit_table

LONGEST_SOUND = 32

_LANGUAGE_WEIGHT = 0.55
_VARIANT_COST = 0.7
_PRIOR_WEIGHT = 0.45
_BEAM_PER_SOUND = 110
_MATCHES_FROM_A_PLACE = 200
_PATHS_THROUGH_A_PLACE = 12


@dataclass(frozen=True, slots=True)
class Phrase:
    """Word numbers that the first `end` sounds may be heard as, and the log probability of those words."""

    words: tuple[int, ...]
    end: int
    cost: float
    log_probability: float

    @property
    def rank(self) -> float:
        """Lower is better."""
        return self.cost - _LANGUAGE_WEIGHT * self.log_probability


@dataclass(frozen=True, slots=True)
class _Extensions:
    """Phrases that end at one place, words that could follow them, and each word's log probability after each."""

    phrases: list[Phrase]
    words: Matches
    log_probabilities: NDArray[np.float64]

    def ranks(self) -> NDArray[np.float64]:
        """Return the rank of each phrase with each word, row by row."""
        before = np.array([[phrase.rank] for phrase in self.phrases])
        ranks: NDArray[np.float64] = before + self.words.cost - _LANGUAGE_WEIGHT * self.log_probabilities
        return ranks.ravel()


class SoundMatcher:
    """Compares words by their phones under `costs` or, given none, by their letters, as Taylor & Mazlack did."""

    def __init__(self, english: English, costs: Costs | None) -> None:
        self.english = english
        self.costs = costs or letter_costs()
        self.by_letters = costs is None

    def variants(self, word: str) -> list[str]:
        """Return the ways of saying a word, the usual one first."""
        return [letter_symbols(word)] if self.by_letters else self.english.pronouncer.casual_variants(word)

    def say(self, words: Sequence[str]) -> str:
        """Return the usual way of saying words in a row."""
        return "".join(self.variants(word)[0] for word in words)

    def pronunciations(self, words: Sequence[str], most: int = 12) -> list[str]:
        """Return ways of saying words in a row, the usual one first."""
        combinations = product(*map(self.variants, words))
        return ["".join(sounds) for sounds in islice(combinations, most)]

    def cost(self, meant: str, said: str) -> float:
        return float(edit_table(meant, said, self.costs)[-1, -1])

    def similarity(self, cost: float, said: str) -> float:
        """Return 1 for the same sounds, falling toward 0 as the cost outgrows their length."""
        return math.exp(-cost / (self.costs.reward * max(len(said), 1)))

    def lexicon(self, words: Sequence[str], priors: NDArray[np.floating]) -> tuple[Lexicon, NDArray[np.intp]]:
        """Return a lexicon of every way to say the words, and each entry's place among them."""
        variants = [self.variants(word) for word in words]
        places = np.repeat(np.arange(len(words)), [len(sounds) for sounds in variants])
        return Lexicon([sound for sounds in variants for sound in sounds], priors[places]), places

    def words_in(self, phrase: Phrase) -> tuple[str, ...]:
        return tuple(self.english.words[number] for number in phrase.words)

    def phrases(
        self,
        said: str,
        *,
        before: Sequence[int] = (),
        ends: Sequence[int] = (),
        most: int = 40,
        run_on: bool = False,
        allowed: NDArray[np.bool_] | None = None,
    ) -> list[Phrase]:
        """Return up to `most` ways to hear all of `said`, and as many for its first sounds up to each of `ends`.

        `before` holds the sentence's earlier words, and `allowed` tells which words may be used.
        """
        if not 0 < len(said) <= LONGEST_SOUND:
            return []
        matches = self._matching_words(said, run_on, allowed)
        context = (START, START, *before)
        # A beam search from left to right, over the places between sounds.
        arriving: list[list[_Extensions]] = [[] for _ in range(len(said) + 1)]
        found = []
        for place in range(len(said) + 1):
            if place == 0:
                paths = [Phrase((), 0, 0.0, 0.0)]
            elif place in ends or place == len(said):
                complete = _best_phrases(arriving[place], place, most)
                found += complete
                paths = complete[:_PATHS_THROUGH_A_PLACE]
            else:
                paths = _best_phrases(arriving[place], place, _PATHS_THROUGH_A_PLACE)
            leaving = matches[np.flatnonzero(matches.start == place)[:_MATCHES_FROM_A_PLACE]]
            if paths and len(leaving.entry):
                last_two = np.array([(*context, *path.words)[-2:] for path in paths])
                logs = self.english.ngrams.log_probability(last_two[:, :1], last_two[:, 1:], leaving.entry)
                for end in set(leaving.end.tolist()):
                    ends_there = leaving.end == end
                    arriving[end].append(_Extensions(paths, leaving[ends_there], logs[:, ends_there]))
        return sorted(found, key=lambda phrase: phrase.rank)

    def _matching_words(self, said: str, run_on: bool, allowed: NDArray[np.bool_] | None) -> Matches:
        """Return the word numbers that sound like any stretch of `said`, best first."""
        lexicon, numbers, variant_costs = self._vocabulary
        beam = _BEAM_PER_SOUND * len(said)
        found = lexicon.search(said, self.costs, starts=range(len(said)), run_on=run_on, beam=beam)
        matches = Matches(numbers[found.entry], found.start, found.end, found.cost + variant_costs[found.entry])
        if allowed is not None:
            matches = matches[allowed[matches.entry]]
        rewards = self.costs.reward * (matches.end - matches.start)
        return matches[np.argsort(matches.cost - rewards - _PRIOR_WEIGHT * self.english.log_frequency[matches.entry])]

    @cached_property
    def _vocabulary(self) -> tuple[Lexicon, NDArray[np.intp], NDArray[np.float32]]:
        """The lexicon of numbered words, with each entry's number and what it costs to say the word that way."""
        numbers = np.fromiter(self.english.numbers.values(), np.intp)
        priors = -_PRIOR_WEIGHT * self.english.log_frequency[numbers]
        lexicon, places = self.lexicon(list(self.english.numbers), priors)
        is_variant = np.diff(places, prepend=-1) == 0
        return lexicon, numbers[places], np.where(is_variant, _VARIANT_COST, 0).astype(np.float32)


def _best_phrases(arrivals: list[_Extensions], end: int, most: int) -> list[Phrase]:
    """Return the best different phrases among all the extensions that arrive at `end`."""
    if not arrivals:
        return []
    ranks = [extensions.ranks() for extensions in arrivals]
    offsets = np.cumsum([0, *map(len, ranks)])
    order = np.argsort(np.concatenate(ranks), kind="stable")[: 3 * most]
    groups = np.searchsorted(offsets, order, "right") - 1
    best: dict[tuple[int, ...], Phrase] = {}
    for group, at in zip(groups.tolist(), (order - offsets[groups]).tolist(), strict=True):
        extensions = arrivals[group]
        row, column = divmod(at, len(extensions.words.entry))
        path = extensions.phrases[row]
        words = (*path.words, extensions.words.entry.item(column))
        if words not in best:
            cost = path.cost + extensions.words.cost.item(column)
            best[words] = Phrase(words, end, cost, path.log_probability + extensions.log_probabilities.item(at))
            if len(best) == most:
                break
    return list(best.values())
