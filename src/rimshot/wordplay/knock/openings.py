"""Sound-alikes of a name that a sentence could start with."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from rimshot.language.english import English
from rimshot.language.phones import syllable_count
from rimshot.language.search import edit_table
from rimshot.language.sound_matcher import SoundMatcher
from rimshot.wordplay.blends import letters_around
from rimshot.wordplay.knock.readings import name_pronunciations

_CONSIDERED = 90
# A longer name is harder to match, and the better joke for it.
_REWARD_PER_SOUND = 1.15
_COST_PER_SPARE_SOUND = 0.7
_RELATED = 0.35
_LANGUAGE_WEIGHT = 0.42
_RUN_ON_PENALTY = 1.2
_LEAST_SIMILARITY = 0.5
_LEAST_QUALITY = -5.4


@dataclass(frozen=True, slots=True)
class Opening:
    """Words that the name may be heard as. `tail` spells the end of the last one, if the name stops short of it."""

    words: tuple[str, ...]
    tail: str
    quality: float


def openings_for(name: Sequence[str], matcher: SoundMatcher, allowed: NDArray[np.bool_]) -> list[Opening]:
    """Return the good ones, best first: close in sound, and a natural way to begin."""
    found = []
    for said in name_pronunciations(name, name, matcher):
        found += _openings(name, said, matcher, allowed)
    best: dict[tuple[str, ...], Opening] = {}
    for opening in sorted(found, key=lambda opening: -opening.quality):
        best.setdefault(opening.words, opening)
    return list(best.values())


def _openings(name: Sequence[str], said: str, matcher: SoundMatcher, allowed: NDArray[np.bool_]) -> list[Opening]:
    english = matcher.english
    heard = []
    for phrase in matcher.phrases(said, most=2 * _CONSIDERED, run_on=True, allowed=allowed):
        words = matcher.words_in(phrase)
        if not english.repeats(words, name) and len(set(words)) == len(words):
            heard.append((words, phrase.cost))
    heard = heard[:_CONSIDERED]
    if not heard:
        return []
    fluencies = english.fluency([], [english.numbered(words) for words, _ in heard], ends=False)
    openings = []
    for (words, whole_cost), fluency in zip(heard, fluencies.tolist(), strict=True):
        tail, cost = _tail(words, said, whole_cost, matcher)
        quality = _REWARD_PER_SOUND * len(said) - cost + _LANGUAGE_WEIGHT * fluency
        if tail:
            quality -= _RUN_ON_PENALTY
        if (
            matcher.similarity(cost, said) >= _LEAST_SIMILARITY
            and quality >= _LEAST_QUALITY
            and len(tail) != 1
            and not _is_same_word(name, words, english)
        ):
            openings.append(Opening(words, tail, quality))
    return openings


def _tail(words: tuple[str, ...], said: str, cost: float, matcher: SoundMatcher) -> tuple[str, float]:
    """Return the letters that run on past the name, and the cost of the rest. Only a syllable can run on."""
    last = matcher.say(words[-1:])
    meant = matcher.say(words[:-1]) + last
    # The cost of the match with none of the last sounds to spare, with one, and so on.
    costs = edit_table(meant, said, matcher.costs)[::-1, -1]
    spare = min(range(len(last)), key=lambda spare: costs[spare] + _COST_PER_SPARE_SOUND * spare)
    if not spare:
        return "", cost
    run_on_cost = _COST_PER_SPARE_SOUND * spare
    if not syllable_count(last[-spare:]) or not syllable_count(last[:-spare]):
        return "", cost + float(costs[0] - costs[spare]) - run_on_cost
    _, tail = letters_around(words[-1], 0, len(last) - spare, last, matcher.english.pronouncer)
    return tail, cost - run_on_cost


def _is_same_word(name: Sequence[str], words: Sequence[str], english: English) -> bool:
    """A word of the name's own family ("farm", "farmer") or its own parts ("pan", "cake") is no wordplay."""
    letters = "".join(name)
    if not english.is_word(letters):
        return False
    rest = letters.removeprefix(words[0].removesuffix("'s"))
    is_compound = len(words[0]) > 3 and 3 < len(rest) < len(letters) and english.is_word(rest)
    is_spelt_alike = any(
        word[:3] == letters[:3] or word.startswith(letters) or (len(word) > 3 and word in letters) for word in words
    )
    closeness = float((english.meanings(name) @ english.meanings(words).T).max())
    return is_compound or (is_spelt_alike and closeness > _RELATED)
