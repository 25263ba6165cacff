"""Hearing a string of sounds as other words: the search, with n-grams to choose among its matches."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rimshot.language.costs import letter_costs, letter_symbols
from rimshot.language.english import English
from rimshot.language.ngrams import START
from rimshot.language.search import Costs, Lexicon, Matches, edit_table

LONGEST_SOUND = 32

_LANGUAGE_WEIGHT = 0.55
_VARIANT_COST = 0.7
_PRIOR_WEIGHT = 0.45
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
        return self.cost - _LANGUAGE_WEIGHT * self.log_probability


class Ear:
    """Hears by phones under `costs`, or by letters, as Taylor & Mazlack did, if there are none."""

    def __init__(self, english: English, costs: Costs | None) -> None:
        self.english, self.costs = english, costs or letter_costs()
        self.by_letters = costs is None

    def sounds(self, word: str) -> list[str]:
        """Return the ways of saying a word, the usual one first."""
        return [letter_symbols(word)] if self.by_letters else self.english.pronouncer.casual_variants(word)

    def say(self, words: Sequence[str]) -> str:
        return "".join(self.sounds(word)[0] for word in words)

    def ways(self, words: Sequence[str], most: int = 12) -> list[str]:
        """Return ways of saying words in a row, the usual one first."""
        return ["".join(sounds) for sounds in islice(product(*map(self.sounds, words)), most)]

    def cost(self, meant: str, said: str) -> float:
        return float(edit_table(meant, said, self.costs)[-1, -1])

    def similarity(self, cost: float, said: str) -> float:
        """Return 1 for the same sounds, falling toward 0 as the cost outgrows their length."""
        return math.exp(-cost / (self.costs.reward * max(len(said), 1)))

    def lexicon(self, words: Sequence[str], priors: NDArray[np.floating]) -> tuple[Lexicon, NDArray[np.intp]]:
        """Return a lexicon of every way to say the words, and each entry's place among them."""
        variants = [self.sounds(word) for word in words]
        places = np.repeat(np.arange(len(words)), [len(sounds) for sounds in variants])
        return Lexicon([sound for sounds in variants for sound in sounds], priors[places]), places

    @cached_property
    def _vocabulary(self) -> tuple[Lexicon, NDArray[np.intp], NDArray[np.float32]]:
        """The lexicon of numbered words, with each entry's number and what it costs to say the word that way."""
        numbers = np.fromiter(self.english.numbers.values(), np.intp)
        lexicon, places = self.lexicon(list(self.english.numbers), -_PRIOR_WEIGHT * self.english.log_frequency[numbers])
        is_variant = np.diff(places, prepend=-1) == 0
        return lexicon, numbers[places], is_variant * np.float32(_VARIANT_COST)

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
        lexicon, numbers, variant_costs = self._vocabulary
        matches = lexicon.search(said, self.costs, starts=range(len(said)), run_on=run_on, beam=110 * len(said))
        matches = Matches(
            numbers[matches.entry], matches.start, matches.end, matches.cost + variant_costs[matches.entry]
        )
        if allowed is not None:
            matches = matches[allowed[matches.entry]]
        worth = self.costs.reward * (matches.end - matches.start)
        matches = matches[np.argsort(matches.cost - worth - _PRIOR_WEIGHT * self.english.log_frequency[matches.entry])]

        context = (START, START, *before)
        arriving: list[list[tuple[list[Phrase], Matches, NDArray[Any]]]] = [[] for _ in range(len(said) + 1)]
        paths, found = [Phrase((), 0, 0.0, 0.0)], []
        for place in range(len(said) + 1):
            if place:
                is_end = place in (*ends, len(said))
                paths = _best(arriving[place], place, most if is_end else _PATHS_THROUGH_A_PLACE)
                found += paths if is_end else []
                paths = paths[:_PATHS_THROUGH_A_PLACE]
            leaving = matches[np.flatnonzero(matches.start == place)[:_MATCHES_FROM_A_PLACE]]
            if paths and len(leaving.entry):
                earlier, last = np.array([(*context, *path.words)[-2:] for path in paths]).T[:, :, None]
                logs = self.english.ngrams.log_probability(earlier, last, leaving.entry)
                for end in set(leaving.end.tolist()):
                    arriving[end].append((paths, leaving[leaving.end == end], logs[:, leaving.end == end]))
        return sorted(found, key=lambda phrase: phrase.rank)


def _best(arrivals: list[tuple[list[Phrase], Matches, NDArray[Any]]], end: int, most: int) -> list[Phrase]:
    """Return the best different phrases among paths that are each extended by one of some matches."""
    if not arrivals:
        return []
    ranks = [
        (np.array([[path.rank] for path in paths]) + matches.cost - _LANGUAGE_WEIGHT * logs).ravel()
        for paths, matches, logs in arrivals
    ]
    offsets = np.cumsum([0, *map(len, ranks)])
    order = np.argsort(np.concatenate(ranks), kind="stable")[: 3 * most]
    groups = np.searchsorted(offsets, order, "right") - 1
    best: dict[tuple[int, ...], Phrase] = {}
    for group, at in zip(groups.tolist(), (order - offsets[groups]).tolist(), strict=True):
        paths, matches, logs = arrivals[group]
        row, column = divmod(at, logs.shape[1])
        path = paths[row]
        if (words := (*path.words, matches.entry.item(column))) not in best:
            best[words] = Phrase(
                words, end, path.cost + matches.cost.item(column), path.log_probability + logs.item(at)
            )
            if len(best) == most:
                break
    return list(best.values())
