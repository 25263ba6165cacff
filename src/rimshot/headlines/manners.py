"""Which edits Rimshot will make: none that is unfit in itself, and none that demeans someone."""

import re
from functools import cache

from rimshot.headlines.slots import Slot
from rimshot.language.english import english
from rimshot.language.lists import lines_of
from rimshot.language.taste import Taste, is_obscene
from rimshot.language.topics import is_kind_of
from rimshot.language.words import spoken_words

_PEOPLE = {"person", "people", "organization", "unit", "gathering", "personnel"}
_NO_GROUP = re.compile(r"\b(?:white house|black (?:friday|hole|sea|box)|big brother)", re.IGNORECASE)
_LONGEST_PHRASE = 4


@cache
def _listed(name: str) -> frozenset[str]:
    return frozenset(lines_of(f"{name}.txt"))


def _is_listed(word: str, name: str) -> bool:
    return not _listed(name).isdisjoint((word, word.removesuffix("'s"), word.removesuffix("s"), english().lemma(word)))


def _groups_in(headline: str) -> set[str]:
    words = spoken_words(_NO_GROUP.sub(" ", headline))
    return {word for word in words if not _listed("groups").isdisjoint((word, word.removesuffix("'s")))}


def touches_a_group(slot: Slot) -> bool:
    """Tell whether a slot names people by what they are, or stands beside such a word: "Muslim swing voters"."""
    before, after = spoken_words(slot.headline[: slot.start]), spoken_words(slot.headline[slot.end :])
    return not _groups_in(slot.headline).isdisjoint([*before[-2:], *spoken_words(slot.text), *after[:1]])


class Manners:
    """What may go into one slot, whose form is `tag`."""

    def __init__(self, slot: Slot, tag: str, *, is_name: bool) -> None:
        self._taste, self._is_noun = Taste(), tag.startswith("NN")
        before, after = spoken_words(slot.headline[: slot.start]), spoken_words(slot.headline[slot.end :])
        words = spoken_words(slot.headline)
        # Beside a group or sex, nearly any verb, adjective or creature can turn into a slight.
        self._is_delicate = bool(_groups_in(slot.headline)) or any(map(is_obscene, words))
        is_someone = is_name or any(is_kind_of(word, _PEOPLE, english()) for word in spoken_words(slot.text))
        self._may_demean = self._is_delicate or is_someone or any(_is_listed(word, "countries") for word in words)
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
        return self._had_phrase or not self._taste.objection([*self._before, *words, *self._after])
