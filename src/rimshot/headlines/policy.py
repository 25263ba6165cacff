"""Which edits Rimshot will make: none that is unfit in itself, and none that demeans someone."""

import re
from functools import cache, lru_cache

from rimshot.headlines.slots import Slot
from rimshot.language.english import English
from rimshot.language.lists import lines_of
from rimshot.language.topics import is_kind_of
from rimshot.language.word_filter import WordFilter, is_obscene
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


def _is_listed(word: str, name: str, english: English) -> bool:
    forms = (word, word.removesuffix("'s"), word.removesuffix("s"), english.lemma(word))
    return not _listed(name).isdisjoint(forms)


@lru_cache(maxsize=20_000)
def _is_among(word: str, kinds: frozenset[str], english: English) -> bool:
    return english.lemma(word) in kinds or word in kinds or is_kind_of(word, kinds, english)


@lru_cache(maxsize=64)  # each slot of a headline asks
def _sensitive_words(headline: str, english: English) -> frozenset[str]:
    """Return the words that name people by what they are, or are sexual or slurs."""
    words = _without_possessives(_NO_GROUP.sub(" ", headline))
    return frozenset(word for word in words if word in _listed("groups") or is_obscene(word, english))


def _without_possessives(text: str) -> list[str]:
    return [word.removesuffix("'s") for word in spoken_words(text)]


def touches_a_group(slot: Slot, english: English) -> bool:
    """Tell whether a slot names people by what they are, or stands beside such a word: "Muslim swing voters"."""
    before = _without_possessives(slot.before)
    after = _without_possessives(slot.after)
    nearby = [*before[-2:], *_without_possessives(slot.text), *after[:1]]
    return not _sensitive_words(slot.headline, english).isdisjoint(nearby)


class EditPolicy:
    """Tells which words may go into one slot, whose form is `tag`."""

    def __init__(self, slot: Slot, tag: str, english: English, *, is_name: bool) -> None:
        self._english = english
        self._filter = WordFilter(english)
        self._is_noun = tag.startswith("NN")
        # Beside a group or sex, nearly any verb, adjective or creature can turn into a slight.
        self._is_sensitive = bool(_sensitive_words(slot.headline, english))
        self._is_people = self._is_noun and any(_is_among(word, _PEOPLE, english) for word in spoken_words(slot.text))
        names_a_country = any(_is_listed(word, "countries", english) for word in spoken_words(slot.headline))
        self._may_demean = is_name or self._is_people or self._is_sensitive or names_a_country
        # What was unfit already is the user's choice. Only a phrase that the new word completes counts.
        self._before = self._with_unfit_blanked(spoken_words(slot.before)[-_LONGEST_PHRASE:])
        self._after = self._with_unfit_blanked(spoken_words(slot.after)[:_LONGEST_PHRASE])
        self._had_unfit_phrase = self._filter.objection([*self._before, "", *self._after]) is not None

    def allows(self, words: list[str]) -> bool:
        if not all(map(self._allows_word, words)):
            return False
        return self._had_unfit_phrase or not self._filter.objection([*self._before, *words, *self._after])

    def _allows_word(self, word: str) -> bool:
        english = self._english
        if self._is_sensitive and not (self._is_noun and _is_listed(word, "harmless", english)):
            return False
        if _is_listed(word, "tasteless", english) or word in _listed("groups") or self._filter.objection([word]):
            return False
        if self._may_demean and _is_listed(word, "demeaning", english):
            return False
        return not (self._is_people and _is_among(word, _CREATURES, english))

    def _with_unfit_blanked(self, words: list[str]) -> list[str]:
        return ["" if self._filter.objection([word]) else word for word in words]
