"""A table as every reader gives it, and the search for its header and columns."""

import json
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NoReturn

from rimshot.errors import RimshotError

Row = list[Any]
HEADER_SEARCH_ROWS = 50
# A table copied from a chat comes between lines of these.
FENCE = "```"
# Workbooks and JSON arrays are parsed whole. Every other format streams.
WHOLE_FILE_BYTES = 500_000_000


class MissingColumn(RimshotError):
    """A file has no header, or its header lacks a column that is needed."""


class _Absent:
    def __str__(self) -> str:
        return ""


ABSENT = _Absent()
"""The cell for a key that a JSON record lacks, which is not the same as null."""


@dataclass(frozen=True, slots=True)
class Table:
    """`rows()` streams the rows, each as long as `columns`. `sql_types` holds types that a source declared."""

    name: str
    columns: list[str]
    rows: Callable[[], Iterator[Row]]
    row_count: int
    sql_types: dict[str, str] = field(default_factory=dict)


def _fold(name: object) -> str:
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", str(name)).casefold()) or str(name)


@dataclass(frozen=True, slots=True)
class Column:
    """A column that a command reads: the one `chosen` by the user, or else one with an obvious name.

    Several obvious names are an error, unless the earlier of `names` is `preferred`.
    """

    role: str
    names: tuple[str, ...]
    chosen: str | None = None
    required: bool = True
    preferred: bool = False

    def matches(self, header: Sequence[object]) -> list[int]:
        if self.chosen is not None and self.chosen in header:
            return [at for at, name in enumerate(header) if name == self.chosen]
        wanted = set(map(_fold, self.names if self.chosen is None else [self.chosen]))
        return [at for at, name in enumerate(header) if _fold(name) in wanted]

    def locate(self, source: str, header: Sequence[str]) -> int | None:
        """Return the column's place, or None if it is optional and not there."""
        places, option = self.matches(header), f"--{self.role}-column"
        if len(places) > 1 and self.preferred and self.chosen is None:
            alone = (Column(self.role, (name,)) for name in self.names)
            return next(one for one in alone if one.matches(header)).locate(source, header)
        if len(places) > 1:
            names = [header[at] for at in places]
            fix = f"Choose one with {option} {names[0]}" if len(set(names)) > 1 else "Rename all but one"
            raise RimshotError(f"{source} has more than one {self.role} column ({', '.join(names)}). {fix}.")
        if not places and (self.required or self.chosen is not None):
            missing = f"{self.role} column" if self.chosen is None else f"column named {self.chosen}"
            found = ", ".join(name[:40] for name in header[:20]) or "none"
            raise MissingColumn(f"{source} has no {missing} (found: {found}). Name one with {option} NAME.")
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
    if isinstance(cell, list | dict):
        return json.dumps(cell, ensure_ascii=False, default=str)
    return "" if cell is None or str(cell) in ("nan", "<NA>", "NaT") else str(cell)


def filled(row: Iterable[object]) -> int:
    return sum(bool(text_of(cell).strip()) for cell in row)


def find_header(rows: Sequence[Row], wanted: Sequence[Column]) -> int | None:
    """Return the place of the row that names the first wanted column, below any titles and notes.

    A row of data may hold such a name too, so a header must be wider than the rows above it
    unless it names a second wanted column.
    """
    widest, lone = 0, None
    for at, row in enumerate(rows):
        width = filled(row)
        if wanted[0].matches(row) and (width > widest or any(other.matches(row) for other in wanted[1:])):
            if width > 1:
                return at
            lone = at
        elif lone is None and width == widest == 1 and wanted[0].matches(row) and not filled(rows[at - 1]):
            lone = at
        widest = max(widest, _span(row))
    return lone


def _span(row: Row) -> int:
    """Count a row's cells, allowing that a header's first may be blank, over a column of row numbers."""
    return filled(row) + (filled(row) > 1 and not filled(row[:1]))


def refuse_headerless(source: str, column: Column, openings: Iterable[Sequence[Row]]) -> NoReturn:
    """Say what was found, when no way of reading a file's opening rows gave a header."""
    likeliest = max((row for rows in openings for row in rows[:HEADER_SEARCH_ROWS]), key=_span, default=[])
    column.locate(source, [text_of(cell) for cell in likeliest if text_of(cell).strip()])
    raise MissingColumn(f"{source} has rows above its header that look like data. Remove them.")


def grid_table(name: str, header: Row, body: Callable[[], Iterator[tuple[int, Row]]]) -> Table:
    """Check a grid's numbered rows and return it without its empty rows and empty unnamed columns."""
    names = [text_of(cell) for cell in header]
    width = len(names)
    unused = {at for at, column in enumerate(names) if not column.strip()}

    def occupied() -> Iterator[tuple[int, Row]]:
        # A lone quoted empty cell is how a one-column table spells an empty text.
        return (
            (line, row)
            for line, row in body()
            if row and row != [FENCE] and (text_of(row[0]).strip() or filled(row) or (width == 1 and row == [""]))
        )

    count = 0
    for line, row in occupied():
        count += 1
        if len(row) > width and filled(row[width:]):
            raise RimshotError(
                f"{name}, line {line}, has {len(row)} cells but the header has {width}. "
                "Put quotes around cells that hold the separator."
            )
        if unused:
            unused -= {at for at in unused if filled(row[at : at + 1])}
    kept = [at for at in range(width) if at not in unused]

    def rows() -> Iterator[Row]:
        for _, row in occupied():
            yield (row if len(row) == width and not unused else [row[at] if at < len(row) else "" for at in kept])

    return Table(name, [names[at] for at in kept], rows, count)
