"""Reading a user's knock-knock jokes, to measure the checker on."""

import os
import re
from collections import Counter
from dataclasses import dataclass, replace

from rimshot.commands import JOKE
from rimshot.errors import RimshotError
from rimshot.inputs import fault_in
from rimshot.language.words import spoken_words
from rimshot.tables.booleans import SPELLINGS, yes_or_no
from rimshot.tables.read import Layout, read_cells
from rimshot.tables.table import Column
from rimshot.wordplay.knock.form import parse_joke, split_jokes

_LABEL_NAMES = ("label", "is_joke", "humor", "is_humor", "humorous")
_READING_NAMES = ("reading", "readings", "intended", "intended reading", "intended readings", "target", "targets")
# The last alternative parts the items of a list that was saved as text.
_BETWEEN_READINGS = re.compile(r"""[;|\n]|["'],\s*["']""")
# A joke that breaks the five-line form still has this much, and a heading such as "Knock-knock jokes" has not.
_KNOCK_AND_WHO = re.compile(r"nock.{0,80}\bwho", re.IGNORECASE | re.DOTALL)


@dataclass(frozen=True, slots=True)
class LabelledJoke:
    """A joke's whole text, and its third and fifth lines, which are empty if it breaks the form.

    `readings` are what the name is meant to be heard as, and `type` is the paper's. Either is None if unknown.
    """

    text: str
    name: str
    punchline: str
    readings: tuple[str, ...] | None = None
    type: int | None = None


@dataclass(frozen=True, slots=True)
class UserJokes:
    """The contents of a user's file. `left_out` counts the other texts by what is wrong with them."""

    jokes: list[LabelledJoke]
    non_jokes: list[str]
    left_out: Counter[str]


def read_user_jokes(path: str | os.PathLike[str], layout: Layout, reading_column: str | None = None) -> UserJokes:
    """Read a text file of jokes, or a table of texts that may have labels and intended readings."""
    rows = _read_rows(path, layout, reading_column)
    has_labels = any(label.strip() for _, label, _ in rows)
    found = UserJokes([], [], Counter())
    for number, (text, label, readings) in enumerate(rows, 1):
        is_joke = yes_or_no(label) if has_labels else True
        if is_joke is None and label.strip():
            raise RimshotError(
                f"{path}, row {number}, has the label {label[:40]!r}. Use {SPELLINGS}; leave it empty to skip the row."
            )
        if is_joke is None:
            found.left_out["without a label"] += 1
        elif fault_in(text):
            found.left_out["empty or too long"] += 1
        elif not has_labels and not _KNOCK_AND_WHO.search(text):
            found.left_out['without "Knock, knock" and "Who\'s there?"'] += 1
        elif is_joke:
            found.jokes.append(_joke(text, readings))
        else:
            found.non_jokes.append(text)
    if not found.jokes and not found.non_jokes:
        raise RimshotError(
            f'{path} has no knock-knock joke. Give each one whole, from "Knock, knock" to its last line.'
        )
    return found


def _read_rows(path: str | os.PathLike[str], layout: Layout, reading_column: str | None) -> list[list[str]]:
    columns = [
        replace(JOKE, chosen=layout.text_column),
        Column("label", _LABEL_NAMES, layout.label_column, required=False),
        Column("reading", _READING_NAMES, reading_column, required=False),
    ]
    return read_cells(path, columns, layout, split_jokes)


def _joke(text: str, readings_cell: str) -> LabelledJoke:
    form = parse_joke(text)
    readings = [reading.strip("[]\"' ") for reading in _BETWEEN_READINGS.split(readings_cell)]
    worded = tuple(reading for reading in readings if spoken_words(reading))
    name = (form.name or "").capitalize()  # so that "OLIVE" and "olive" are one name
    return LabelledJoke(text, name, form.punchline or "", worded or None)
