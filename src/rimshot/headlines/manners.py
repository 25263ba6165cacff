"""Which edits Rimshot will make: none that is unfit in itself, and none that demeans someone."""

import re
from functools import cache, lru_cache

from rimshot.headlines.slots import Slot
from rimshot.language.english import english
from rimshot.language.lists import lines_of
from rimshot.language.taste import Taste, is_obscene
from rimshot.language.topics import is_kind_of
from rimshot.language.words import spoken_words

_PEOPLE = frozenset(["person", "people", "organization", "unit", "gathering", "personnel", "model", "worker"])
_CREATURES = frozenset(["animal", "vertebrate", "mammal", "bird", "fish", "reptile", "insect", "monster"])
_NO_GROUP = re.compile(
    r"\b(?:white house|black (?:friday|hole|sea|box|coffee|tea)|french (?:fries|toast|press)|big brother)",
    re.IGNORECASE,
)
_LONGEST_PHRASE = 4


@cache
def _listed(name: str) -> frozenset[str]:
    return frozenset(lines_of(f"{name}.txt"))


def _is_listed(word: str, name: str) -> bool:
    return not _listed(name).isdisjoint((word, word.removesuffix("'s"), word.removesuffix("s"), english().lemma(word)))


@lru_cache(maxsize=20_000)
def _is_among(word: str, kinds: frozenset[str]) -> bool:
    return english().lemma(word) in kinds or word in kinds or is_kind_of(word, set(kinds), english())


@lru_cache(maxsize=64)  # each slot of a headline asks
def _groups_in(headline: str) -> frozenset[str]:
    """Return the words that name people by what they are, or are sexual or slurs."""
    words = _stems(_NO_GROUP.sub(" ", headline))
    return frozenset(word for word in words if word in _listed("groups") or is_obscene(word))


def _stems(text: str) -> list[str]:
    return [word.removesuffix("'s") for word in spoken_words(text)]


def touches_a_group(slot: Slot) -> bool:
    """Tell whether a slot names people by what they are, or stands beside such a word: "Muslim swing voters"."""
    before, after = _stems(slot.headline[: slot.start]), _stems(slot.headline[slot.end :])
    return not _groups_in(slot.headline).isdisjoint([*before[-2:], *_stems(slot.text), *after[:1]])


class Manners:
    """What may go into one slot, whose form is `tag`."""

    def __init__(self, slot: Slot, tag: str, *, is_name: bool) -> None:
        self._taste, self._is_noun = Taste(), tag.startswith("NN")
        before, after = spoken_words(slot.headline[: slot.start]), spoken_words(slot.headline[slot.end :])
        names_a_country = any(_is_listed(word, "countries") for word in spoken_words(slot.headline))
        # Beside a group or sex, nearly any verb, adjective or creature can turn into a slight.
        self._is_delicate = bool(_groups_in(slot.headline))
        self._is_people = self._is_noun and any(_is_among(word, _PEOPLE) for word in spoken_words(slot.text))
        self._may_demean = is_name or self._is_people or self._is_delicate or names_a_country
        # What was unfit already is the user's own. Only a phrase that the new word completes counts.
        self._before, self._after = (
            ["" if self._taste.objection([word]) else word for word in side]
            for side in (before[-_LONGEST_PHRASE:], after[:_LONGEST_PHRASE])
        )
        self._had_phrase = self._taste.objection([*self._before, "", *self._after]) is not None

    def allow(self, words: list[str]) -> bool:
        for word in words:
            if self._is_delicate and not (self._is_noun and _is_listed(word, "harmless")):
                return False
            if _is_listed(word, "tasteless") or word in _listed("groups") or self._taste.objection([word]):
                return False
            if self._may_demean and _is_listed(word, "demeaning"):
                return False
            if self._is_people and _is_among(word, _CREATURES):
                return False
        return self._had_phrase or not self._taste.objection([*self._before, *words, *self._after])
