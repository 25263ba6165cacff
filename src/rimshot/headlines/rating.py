"""`rate`: how funny people would find an edit of a headline."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, overload

from rimshot.commands import COMMANDS
from rimshot.headlines.edits import SLOT, Edit, untokenised
from rimshot.headlines.model import EditGrader
from rimshot.headlines.slots import LONGEST_HEADLINE, shared_ends
from rimshot.inputs import fault_in, paired
from rimshot.models.encoder import on_all_cores
from rimshot.models.in_use import ModelChoice, Models
from rimshot.tables.table import text_of

_WORD = re.compile(r"\w+(?:['’](?!s\b)\w+)*|[\U0001f300-\U0001faff]")


@dataclass(frozen=True, slots=True)
class Rating:
    """How funny an edit of a headline is.

    Attributes:
        funniness: From 0 (not funny) to 3. People's edits average 0.9, and an unchanged headline gets 0.
        replaced: The words that the edit took out.
        replacement: The words that it put in.
        error: Why it could not be graded. The results are then None.
    """

    funniness: float | None
    replaced: str | None
    replacement: str | None
    error: str | None = None


def _is_only_the_new_words(edited: str, unchanged: str) -> bool:
    """Tell whether an edit is given as in Humicroedit: not as a headline, but as what fills its slot."""
    words = edited.split()
    return len(words) == 1 or (len(words) <= 3 and set(words).isdisjoint(unchanged.split()))


def _comparable(word: re.Match[str]) -> str:
    """A change of case, of apostrophe, or between "a" and "an" is no edit."""
    lowered = word[0].lower().replace("’", "'")
    return "a" if lowered == "an" else lowered


def _changed_span(text: str, words: list[re.Match[str]], same_first: int, same_last: int) -> tuple[int, int]:
    """Return the characters between a text's unchanged first and last words."""
    start = words[same_first].start() if same_first < len(words) else len(text)
    changed = words[same_first : len(words) - same_last]
    return start, changed[-1].end() if changed else start


def edit_between(original: str, edited: str) -> Edit | None:
    """Return the stretch from the first changed word to the last, or None if only case or punctuation differs.

    >>> edit_between("Mayor hires a lawyer, aides say", "MAYOR HIRES AN OTTER, AIDES SAY")
    Edit(before='Mayor hires a ', replaced='lawyer', after=', aides say', replacement='OTTER', grade=0.0)
    """
    original = untokenised(original)
    edited = untokenised(edited)
    parts = SLOT.split(original)
    if len(parts) == 3:
        before, replaced, after = parts
        if _is_only_the_new_words(edited, before + after):
            return None if edited.lower() == replaced.lower() else Edit(before, replaced, after, edited)
    original = SLOT.sub(r"\1", original)
    old = list(_WORD.finditer(original))
    new = list(_WORD.finditer(edited))
    old_keys = [_comparable(word) for word in old]
    new_keys = [_comparable(word) for word in new]
    if old_keys == new_keys:
        return None
    same_first, same_last = shared_ends(old_keys, new_keys)
    start, end = _changed_span(original, old, same_first, same_last)
    new_start, new_end = _changed_span(edited, new, same_first, same_last)
    return Edit(original[:start], original[start:end], original[end:], edited[new_start:new_end])


def _rating(grader: EditGrader, pair: Sequence[object]) -> Rating:
    edited, original = map(text_of, pair)
    for name, text in (("original", original), ("edited", edited)):
        if fault := fault_in(text, LONGEST_HEADLINE):
            return Rating(None, None, None, f"{name} {fault}")
    edit = edit_between(original, edited)
    if edit is None:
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
