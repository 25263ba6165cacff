"""Which edits Rimshot will make: none that is unfit in itself, and none that demeans someone."""

from functools import cache

from rimshot.headlines.slots import Slot
from rimshot.language.english import english
from rimshot.language.lists import lines_of
from rimshot.language.taste import Taste
from rimshot.language.topics import is_kind_of
from rimshot.language.words import spoken_words

_PEOPLE = {"person", "people", "organization", "unit", "gathering", "personnel"}
_LONGEST_PHRASE = 4


@cache
def _listed(name: str) -> frozenset[str]:
    return frozenset(lines_of(f"{name}.txt"))


def _is_listed(word: str, name: str) -> bool:
    return not _listed(name).isdisjoint((word, word.removesuffix("'s"), word.removesuffix("s"), english().lemma(word)))


def is_tasteless(word: str) -> bool:
    return _is_listed(word, "tasteless") or Taste().objection([word]) is not None


def touches_a_group(slot: Slot) -> bool:
    """Tell whether a slot names people by what they are, or is the noun of such a word: "Muslim voters"."""
    words = spoken_words(slot.headline[: slot.start])[-1:] + spoken_words(slot.text)
    return any(word.removesuffix("'s") in _listed("groups") for word in words)


class Manners:
    """What may go into one slot."""

    def __init__(self, slot: Slot, *, is_name: bool) -> None:
        self._taste = Taste()
        before, after = spoken_words(slot.headline[: slot.start]), spoken_words(slot.headline[slot.end :])
        own = spoken_words(slot.text)
        named = {word.removesuffix("'s") for word in (*before, *own, *after)}
        self._names_a_group = not named.isdisjoint(_listed("groups")) or not named.isdisjoint(_listed("countries"))
        self._is_someone = is_name or any(is_kind_of(word, _PEOPLE, english()) for word in own)
        # What was unfit already is the user's own. Only a phrase that the new word completes counts.
        self._before, self._after = (
            ["" if self._taste.objection([word]) else word for word in side]
            for side in (before[-_LONGEST_PHRASE:], after[:_LONGEST_PHRASE])
        )
        self._had_phrase = self._taste.objection([*self._before, "", *self._after]) is not None

    def allow(self, words: list[str]) -> bool:
        for word in words:
            if is_tasteless(word) or word in _listed("groups"):
                return False
            if (self._names_a_group or self._is_someone) and _is_listed(word, "demeaning"):
                return False
        return self._had_phrase or not self._taste.objection([*self._before, *words, *self._after])
