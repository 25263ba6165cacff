"""The words of a headline that could be replaced, and how the models read an edit."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from rimshot.headlines.edits import Edit

KINDS = ("harmless", "death", "violence", "abuse", "disaster")
LONGEST_HEADLINE = 300

_LETTERS = r"(?:[^\W\d_][\u0300-\u036f\u00ad]*+)++"
# Abbreviations stay whole, and a possessive stays outside.
_WORD = re.compile(rf"(?<![\w'’.&])(?:(?:[^\W\d_]\.){{2,}}|{_LETTERS}(?:&{_LETTERS}|['’](?![sS]\b){_LETTERS})*+(?!\w))")
# Addresses, tags, markup and merge fields, which a program will read.
_NO_WORDS = re.compile(r"\S*(?:://|@|\w\.[a-z]{2,}\b)\S*|#[\w-]+|\{[^{}]*\}|%\w+%|\$\w+|<[^<>]*>|&\w+;")
_OPENING_QUOTE = re.compile(r"(?<!\w)['’]")
_GRAMMAR = frozenset(
    """
    about after against all am amid an and any are as at be been before being but by can could did do does for from
    had has have he her here him his how if in into is it its may me might more most must my no not of off on or our
    out over she should so than that the their them there these they this those to too under up us was we were what
    when where which while who why will with would you your anyone anybody anything everyone everybody everything
    herself himself itself myself nobody ourselves somebody someone something themselves yourself
    """.split()  # noqa: SIM905
)


@dataclass(frozen=True, slots=True)
class Slot:
    """A stretch of a headline, by its characters."""

    headline: str
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.headline[self.start : self.end]

    @property
    def before(self) -> str:
        return self.headline[: self.start]

    @property
    def after(self) -> str:
        return self.headline[self.end :]

    def overlaps(self, other: "Slot") -> bool:
        return self.start < other.end and other.start < self.end

    def filled(self, replacement: str, grade: float = 0.0) -> Edit:
        return Edit(self.before, self.text, self.after, replacement, grade)


def slots_of(headline: str) -> list[Slot]:
    """Return each word of a headline.

    >>> [slot.text for slot in slots_of("U.S. won't back AT&T's 5G 'mega-deal' at #Davos-24 {name} att.com/deal")]
    ['U.S.', "won't", 'back', 'AT&T', 'mega', 'deal', 'at']
    """
    masked = _NO_WORDS.sub(lambda found: " " * len(found[0]), _OPENING_QUOTE.sub('"', headline))
    return [Slot(headline, *word.span()) for word in _WORD.finditer(masked)]


def is_replaceable(word: str) -> bool:
    """Tell whether a lower-case word is more than a letter, a contraction or a grammar word."""
    return len(word) > 1 and "'" not in word.replace("’", "'") and word not in _GRAMMAR


def shared_ends(old: Sequence[str], new: Sequence[str]) -> tuple[int, int]:
    """Return how many words two versions share at their start, and how many more at their end."""
    first = _shared_start(old, new)
    return first, _shared_start(old[first:][::-1], new[first:][::-1])


def _shared_start(old: Sequence[str], new: Sequence[str]) -> int:
    shorter = min(len(old), len(new))
    return next((at for at in range(shorter) if old[at] != new[at]), shorter)


def slot_of(edit: Edit) -> Slot:
    return Slot(edit.original, len(edit.before), len(edit.before) + len(edit.replaced))


def blanked(slot: Slot, mask: str) -> tuple[str, str]:
    """Return what the proposer reads: the headline with a blank, and what stood there."""
    before = slot.before.replace(mask, " ")
    after = slot.after.replace(mask, " ")
    return f"{before}{mask}{after}", slot.text


def marked(edit: Edit) -> tuple[str, str]:
    """Return what the rater reads: the edited headline with the new words marked, and the old ones beside them."""
    return f"{edit.before}[{edit.replacement}]{edit.after}", f"{edit.replaced} to {edit.replacement}"
