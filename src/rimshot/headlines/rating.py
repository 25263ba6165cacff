"""`rate`: how funny people would find an edit of a headline."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, overload

from rimshot.commands import COMMANDS
from rimshot.headlines.edits import SLOT, Edit, untokenised
from rimshot.headlines.networks import EditGrader
from rimshot.headlines.slots import LONGEST_HEADLINE, shared_ends
from rimshot.inputs import fault_in, paired
from rimshot.models.encoder import on_all_cores
from rimshot.models.in_use import ModelChoice, Models
from rimshot.tables.table import text_of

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


def _rating(grader: EditGrader, pair: Sequence[object]) -> Rating:
    edited, original = map(text_of, pair)
    for name, text in (("original", original), ("edited", edited)):
        if fault := fault_in(text, LONGEST_HEADLINE):
            return Rating(None, None, None, f"{name} {fault}")
    if (edit := edit_between(original, edited)) is None:
        return Rating(0.0, "", "")
    return Rating(grader.grade(edit), edit.replaced, edit.replacement)


@overload
def rate(original: str, edited: str, **options: Any) -> Rating: ...


@overload
def rate(original: str | Iterable[str | None], edited: Iterable[str | None], **options: Any) -> list[Rating]: ...


def rate(  # type: ignore[misc]
    original: str | Iterable[str | None],
    edited: str | Iterable[str | None],
    *,
    model: ModelChoice = None,
    jobs: int | None = None,
) -> Rating | list[Rating]:
    """Grade an edit of a headline, or each of several, as people would.

    Args:
        original: The plain headline: one for all edits, or one for each.
        edited: An edit of it, or a column of them.
        model: A `rewrite` folder made by `train`, in place of the shipped one.
        jobs: The most cores to use. None takes all that are allowed.

    >>> dull, silly = rate("Mayor hires a lawyer", ["Mayor hires a consultant", "Mayor hires a hamster"])
    >>> dull.funniness < silly.funniness
    True
    """
    grader = Models.of(model, COMMANDS["rate"].models).load(EditGrader, "rewrite")
    pairs = paired(edited, original, ("edits", "originals"))
    ratings = [_rating(grader, pair) for pair in pairs[:1]]  # loads the encoder before threads want it
    ratings += on_all_cores(partial(_rating, grader), pairs[1:], jobs)
    return ratings[0] if isinstance(edited, str) else ratings
