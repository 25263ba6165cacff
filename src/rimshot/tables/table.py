"""A table as every reader gives it, and the columns that commands look for in it."""

import json
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field, is_dataclass, replace
from typing import Any

from rimshot.errors import Fix, RimshotError
from rimshot.tables.origins import Origin

Row = list[Any]
# A table copied from a chat comes between lines of these.
FENCE = "```"
# Workbooks, HTML and JSON documents are parsed whole. Every other format streams.
WHOLE_FILE_BYTES = 500_000_000

_SPREADSHEET_ERRORS = frozenset(
    ["#N/A", "#NAME?", "#VALUE!", "#REF!", "#DIV/0!", "#NUM!", "#NULL!", "#SPILL!", "#CALC!", "#ERROR!"]
)


class MissingColumn(RimshotError):
    """A file has no header, or its header lacks a column that is needed."""


class _Absent:
    def __str__(self) -> str:
        return ""


class Uncalculated(str):
    """A formula that was saved without its value. It is written out, but is neither a text nor a label."""


ABSENT = _Absent()
"""The cell for a key that a JSON record lacks, which is not the same as null."""


@dataclass(frozen=True, slots=True)
class Table:
    """`rows()` streams the `row_count` rows of data, each as long as `columns`.

    `origin` is what a writer needs to give the file back as it was. `totals` holds the rows that sum up others or
    repeat the header, by their place among all rows: they are written, but are no data. `notes` say what in the file
    was not read. `title_rows` counts the rows above the header.
    """

    name: str
    columns: list[str]
    rows: Callable[[], Iterator[Row]]
    row_count: int
    origin: Origin | None = None
    totals: Mapping[int, Row] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    title_rows: int = 0


def _fold(name: object) -> str:
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", str(name)).casefold()) or str(name)


@dataclass(frozen=True, slots=True)
class Column:
    """A column that a command reads: the one `chosen` by the user, or else one with an obvious name.

    Several obvious names are an error, unless the earlier of `names` is `preferred`. `keyword` is how a Python
    caller chooses it, where that is not `ROLE_column`.
    """

    role: str
    names: tuple[str, ...]
    chosen: str | None = None
    required: bool = True
    preferred: bool = False
    keyword: str | None = None

    def choosing(self, name: str) -> Fix:
        """Return the option that chooses this column by a name."""
        otherwise = f"Give the file one column named {self.names[0] if self.chosen is None else self.chosen}."
        return Fix(f"{self.role}_column", name, self.keyword, otherwise)

    def matches(self, header: Sequence[object]) -> list[int]:
        if self.chosen is not None and self.chosen in header:
            return [at for at, name in enumerate(header) if name == self.chosen]
        wanted = set(map(_fold, self.names if self.chosen is None else [self.chosen]))
        return [at for at, name in enumerate(header) if _fold(name) in wanted]

    def locate(self, source: str, header: Sequence[str]) -> int | None:
        """Return the column's place, or None if it is optional and not there."""
        places = self.matches(header)
        if len(places) > 1 and self.preferred and self.chosen is None:
            alone = (replace(self, names=(name,), preferred=False) for name in self.names)
            return next(one for one in alone if one.matches(header)).locate(source, header)
        if len(places) > 1:
            names = [header[at] for at in places]
            cause = f"{source} has more than one {self.role} column ({', '.join(names)})."
            if len(set(names)) == 1:
                raise RimshotError(cause, "Rename all but one.")
            raise RimshotError(cause, "Choose one with {}.", self.choosing(names[0]))
        if not places and (self.required or self.chosen is not None):
            missing = f"{self.role} column" if self.chosen is None else f"column named {self.chosen}"
            found = ", ".join(name[:40] for name in header[:20]) or "none"
            raise MissingColumn(
                f"{source} has no {missing} (found: {found}).", "Name one with {}.", self.choosing("NAME")
            )
        return places[0] if places else None


def text_column(chosen: str | None = None) -> Column:
    return Column("text", ("text", "question", "questions", "question text", "headline"), chosen)


def about_column(chosen: str | None = None) -> Column:
    names = ("about", "title", "product", "product description", "product title", "product name")
    return Column("about", names, chosen, required=False)


def text_of(cell: object) -> str:
    """Return a cell as text. What Python, pandas and JSON use for a missing value is empty.

    >>> [text_of(cell) for cell in (None, float("nan"), 7, ["a"])]
    ['', '', '7', '["a"]']
    """
    if isinstance(cell, str):
        return cell
    if isinstance(cell, tuple):  # a result's list, whose records get a line each since they may hold a semicolon
        separator = "\n" if cell and is_dataclass(cell[0]) else "; "
        return separator.join(map(text_of, cell))
    if cell is None:
        return ""
    if isinstance(cell, list | dict) or _is_bare_record(cell):
        return json.dumps(cell, ensure_ascii=False, default=_as_json)
    return "" if str(cell) in ("nan", "<NA>", "NaT") else str(cell)


def _is_bare_record(cell: object) -> bool:
    """Tell a dataclass that has no `__str__` to say how it reads."""
    return hasattr(cell, "__dataclass_fields__") and type(cell).__str__ is object.__str__


def _as_json(value: Any) -> object:
    return asdict(value) if _is_bare_record(value) else str(value)


def without_error(cell: object) -> object:
    """Return a cell, or None for a formula that has no value, such as one that failed with `#N/A`."""
    if isinstance(cell, str) and (cell in _SPREADSHEET_ERRORS or type(cell) is Uncalculated):
        return None
    return cell


def filled(row: Iterable[object]) -> int:
    """Count the cells that hold more than white space."""
    return sum(1 for cell in row if text_of(cell).strip())


def count_of(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"
