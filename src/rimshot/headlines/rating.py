"""`rate`: how funny people would find an edit of a headline."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import overload

from rimshot.headlines.edits import SLOT, Edit, untokenised
from rimshot.headlines.networks import Networks
from rimshot.headlines.slots import LONGEST_HEADLINE, shared_ends
from rimshot.inputs import fault_in, paired
from rimshot.models.encoder import on_all_cores
from rimshot.models.folder import load_model
from rimshot.tables.table import text_of

_BATCH = 1024
_WORD = re.compile(r"\w+(?:['’](?!s\b)\w+)*|[\U0001f300-\U0001faff]")


@dataclass(frozen=True, slots=True)
class Rating:
    """`funniness` runs from 0 (not funny) to 3, and people's edits average 0.9. An unchanged headline gets 0."""

    funniness: float | None
    replaced: str | None
    replacement: str | None
    error: str | None = None


def _is_only_the_new_words(edited: str, unchanged: str) -> bool:
    """That is how Humicroedit gives an edit."""
    return len(edited.split()) == 1 or (len(edited.split()) <= 3 and set(edited.split()).isdisjoint(unchanged.split()))


def edit_between(original: str, edited: str) -> Edit | None:
    """Return the stretch from the first changed word to the last, or None if only case or punctuation differs.

    >>> edit_between("Mayor hires a lawyer, aides say", "MAYOR HIRES AN OTTER, AIDES SAY")
    Edit(before='Mayor hires a ', replaced='lawyer', after=', aides say', replacement='OTTER', grade=0.0)
    """
    original, edited = untokenised(original), untokenised(edited)
    if len(parts := SLOT.split(original)) == 3 and _is_only_the_new_words(edited, parts[0] + parts[2]):
        return None if edited.lower() == parts[1].lower() else Edit(parts[0], parts[1], parts[2], edited)
    original = SLOT.sub(r"\1", original)
    old, new = (list(_WORD.finditer(text)) for text in (original, edited))
    old_keys, new_keys = (
        [{"an": "a"}.get(w[0].lower(), w[0].lower().replace("’", "'")) for w in words] for words in (old, new)
    )
    if old_keys == new_keys:
        return None
    first, last = shared_ends(old_keys, new_keys)

    def changed(words: list[re.Match[str]], text: str) -> tuple[int, int]:
        start = words[first].start() if first < len(words) else len(text)
        return start, words[-1 - last].end() if first + last < len(words) else start

    (start, end), (new_start, new_end) = changed(old, original), changed(new, edited)
    return Edit(original[:start], original[start:end], original[end:], edited[new_start:new_end])


def ratings_of(
    pairs: Iterable[Sequence[object]], *, model: str | os.PathLike[str] | None = None, jobs: int | None = None
) -> Iterator[Rating]:
    """Grade (edited, original) pairs in order, holding only a batch of them at a time."""
    rating, remaining = partial(_rating, load_model(Networks, "rewrite", model)), iter(pairs)
    while batch := list(islice(remaining, _BATCH)):
        yield rating(batch[0])  # loads the encoder before threads want it
        yield from on_all_cores(rating, batch[1:], jobs)


def _rating(networks: Networks, pair: Sequence[object]) -> Rating:
    edited, original = map(text_of, pair)
    for name, text in (("original", original), ("edited", edited)):
        if fault := fault_in(text, LONGEST_HEADLINE):
            return Rating(None, None, None, f"{name} {fault}")
    if (edit := edit_between(original, edited)) is None:
        return Rating(0.0, "", "")
    return Rating(networks.grade(edit), edit.replaced, edit.replacement)


@overload
def rate(original: str, edited: str, *, model: str | os.PathLike[str] | None = None) -> Rating: ...  # type: ignore[overload-overlap]


@overload
def rate(
    original: str | Iterable[str | None], edited: Iterable[str | None], *, model: str | os.PathLike[str] | None = None
) -> list[Rating]: ...


def rate(
    original: str | Iterable[str | None],
    edited: str | Iterable[str | None],
    *,
    model: str | os.PathLike[str] | None = None,
) -> Rating | list[Rating]:
    """Grade an edit, or each of several. `original` is one headline for all edits, or one for each.

    >>> dull, silly = rate("Mayor hires a lawyer", ["Mayor hires a consultant", "Mayor hires a hamster"])
    >>> dull.funniness < silly.funniness
    True
    """
    ratings = list(ratings_of(paired(edited, original, ("edits", "originals")), model=model))
    return ratings[0] if isinstance(edited, str) else ratings
