"""Sound-alikes of a name that a sentence could start with."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from rimshot.language.ear import Ear
from rimshot.language.phones import syllable_count
from rimshot.language.search import edit_table
from rimshot.wordplay.blends import letters_around
from rimshot.wordplay.knock.hearings import ways_to_say

_CONSIDERED = 90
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


def openings_for(name: Sequence[str], ear: Ear, allowed: NDArray[np.bool_]) -> list[Opening]:
    """Return the good ones, best first: close in sound, and a natural way to begin."""
    found = (opening for said in ways_to_say(name, name, ear) for opening in _openings(name, said, ear, allowed))
    best: dict[tuple[str, ...], Opening] = {}
    for opening in sorted(found, key=lambda opening: -opening.quality):
        best.setdefault(opening.words, opening)
    return list(best.values())


def _openings(name: Sequence[str], said: str, ear: Ear, allowed: NDArray[np.bool_]) -> list[Opening]:
    english = ear.english
    heard = [
        (words, phrase.cost)
        for phrase in ear.phrases(said, most=2 * _CONSIDERED, run_on=True, allowed=allowed)
        if not english.repeats(words := tuple(english.words[number] for number in phrase.words), name)
        and len(set(words)) == len(words)
    ][:_CONSIDERED]
    if not heard:
        return []
    fluency = english.fluency([], [english.numbered(words) for words, _ in heard], ends=False)
    openings = []
    for (words, cost), fluent in zip(heard, fluency.tolist(), strict=True):
        tail, cost = _tail(words, said, cost, ear)
        # A longer name is a harder thing to match, and the better joke for it.
        quality = 1.15 * len(said) - cost + _LANGUAGE_WEIGHT * fluent - _RUN_ON_PENALTY * bool(tail)
        if (
            ear.similarity(cost, said) >= _LEAST_SIMILARITY
            and quality >= _LEAST_QUALITY
            and len(tail) != 1
            and not _is_same(name, words, ear)
        ):
            openings.append(Opening(words, tail, quality))
    return openings


def _tail(words: tuple[str, ...], said: str, cost: float, ear: Ear) -> tuple[str, float]:
    """Return the letters that run on past the name, and the cost of the rest. Only a syllable can run on."""
    last = ear.say(words[-1:])
    meant = ear.say(words[:-1]) + last
    costs = edit_table(meant, said, ear.costs)[:, -1]
    spare = min(range(len(last)), key=lambda spare: costs[len(meant) - spare] + 0.7 * spare)
    if not spare:
        return "", cost
    if not syllable_count(last[-spare:]) or not syllable_count(last[:-spare]):
        return "", cost + float(costs[-1] - costs[len(meant) - spare]) - 0.7 * spare
    return letters_around(words[-1], 0, len(last) - spare, last, ear.english.pronouncer)[1], cost - 0.7 * spare


def _is_same(name: Sequence[str], words: Sequence[str], ear: Ear) -> bool:
    """A word of the name's own family ("farm", "farmer") or its own parts ("pan", "cake") is no wordplay."""
    english, letters = ear.english, "".join(name)
    related = float((english.meanings(name) @ english.meanings(words).T).max())
    is_family = any(
        word[:3] == letters[:3] or word.startswith(letters) or (len(word) > 3 and word in letters) for word in words
    )
    rest = letters.removeprefix(words[0].removesuffix("'s"))
    is_compound = len(words[0]) > 3 and 3 < len(rest) < len(letters) and english.is_word(rest)
    return english.is_word(letters) and (is_compound or (is_family and related > 0.35))
