"""Finding the words that a user names, to keep or to replace, in a headline."""

import re
from collections.abc import Sequence

from rimshot.headlines.slots import Slot

_PLURAL = "(?:e?s)?"


def slots_to_keep(phrase: str, headline: str) -> list[Slot]:
    """Return where a phrase stands, also in the plural. If it stands nowhere whole, it is a list of words."""
    if whole := _occurrences(phrase, headline, _PLURAL):
        return whole
    words = re.findall(r"\w+(?:['’]\w+)*", phrase)
    return [slot for word in words for slot in _occurrences(word, headline, _PLURAL)]


def slots_to_replace(phrase: str, words: Sequence[Slot]) -> list[Slot]:
    """Return where a phrase is some of a headline's whole `words`. An abbreviation takes its last stop along."""
    if not words:
        return []
    starts = {word.start for word in words}
    full_ends = {word.start + len(word.text.removesuffix(".")): word.end for word in words}
    return [
        Slot(slot.headline, slot.start, full_ends[slot.end])
        for slot in _occurrences(phrase, words[0].headline)
        if slot.start in starts and slot.end in full_ends
    ]


def _occurrences(phrase: str, headline: str, ending: str = "") -> list[Slot]:
    """Return where a phrase stands, whatever its case, without any possessive or punctuation at its ends."""
    words = re.sub(r"^\W+|(?:['’]s)?\W*$", "", phrase).split()
    if not words:
        return []
    pattern = r"\s+".join(re.sub("['’]", "['’]", re.escape(word)) for word in words)
    matches = re.finditer(rf"(?<!\w){pattern}{ending}(?!\w)", headline, re.IGNORECASE)
    return [Slot(headline, *match.span()) for match in matches]
