"""Finding the header and the data in rows of cells, as CSV, a sheet or an HTML table has them."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NoReturn

from rimshot.errors import Fix, RimshotError
from rimshot.tables.table import FENCE, Column, MissingColumn, Row, Table, filled, text_of
from rimshot.tables.totals import find_totals, without_totals

HEADER_SEARCH_ROWS = 50

_NAME = re.compile(r"[\w#%()./:-]+(?: [\w#%()./:-]+){0,3}")
_NUMBER = re.compile(r"[+-]?\d[\d.,:/ -]*")


def find_header(rows: Sequence[Row], wanted: Sequence[Column]) -> int | None:
    """Return the place of the row that names the first wanted column, below any titles and notes.

    A row of data may hold such a name too, so a header must be wider than the rows above it unless it names a second
    wanted column. A title may be such a name as well, so a header has no wider header below it.
    """
    widest = 0
    lone = None
    for at, row in enumerate(rows):
        width = filled(row)
        if wanted[0].matches(row) and not is_title(rows, at):
            if width > 1 and (width > widest or any(other.matches(row) for other in wanted[1:])):
                return at
            follows_titles = at > 0 and (not filled(rows[at - 1]) or lone == at - 1)
            if width == 1 and (widest == 0 or (widest == 1 and follows_titles and lone in (None, 0))):
                lone = at
        if not _is_comment(row):
            widest = max(widest, _span(row))
    return lone


def is_title(rows: Sequence[Row], at: int) -> bool:
    """Tell whether a row stands above a wider table that has a header of its own."""
    below = [row for row in rows[at + 1 :] if filled(row)]
    start = widest_row(below)
    if start is None or filled(below[start]) <= filled(rows[at]):
        return False
    header, *body = below[start:]
    if not body or any(map(_is_number, header)):
        return False
    if 2 * sum(1 for row in body if filled(row) > filled(rows[at])) <= len(body) - 1:
        return False
    is_prose = any(text_of(cell).startswith(" ") for cell in header)  # a sentence, split at its commas
    if filled(rows[at]) == 1 and not is_prose and not _is_over_row_names(rows[at], header):
        return True
    # In these cases the wider row could well be data, so it must look like names above numbers.
    return are_names(header) and any(map(_is_number, body[0]))


def widest_row(rows: Sequence[Row]) -> int | None:
    """Return the place of the first row that is as wide as most rows of the table, if there is any row."""
    spans = [_span(row) for row in rows]
    wide = sorted(span for span in spans if span > 1)
    usual = wide[len(wide) // 2] if wide else 1
    return next((at for at, span in enumerate(spans) if span >= usual), None)


def are_names(row: Row) -> bool:
    """Tell whether each filled cell is a few words, as a column's name is."""
    names = [text_of(cell).strip(' "') for cell in row]
    return all(_NAME.fullmatch(name) for name in names if name)


def _is_comment(row: Row) -> bool:
    return bool(row) and text_of(row[0]).startswith("# ")


def _is_number(cell: object) -> bool:
    return _NUMBER.fullmatch(text_of(cell).strip()) is not None


def _is_over_row_names(row: Row, below: Row) -> bool:
    return not filled(row[:1]) and filled(below) == 2


def _span(row: Row) -> int:
    """Count a row's cells, allowing that a header's first may be blank, over a column of row numbers."""
    count = filled(row)
    return count + 1 if count > 1 and not filled(row[:1]) else count


def refuse_headerless(source: str, column: Column, openings: Iterable[Sequence[Row]]) -> NoReturn:
    """Say what was found, when no way of reading a file's opening rows gave a header."""
    headers = [rows[at] for rows in openings if (at := widest_row(rows)) is not None]
    likeliest = max(headers, key=lambda row: (_span(row) > 1 and are_names(row), _span(row)), default=[])
    column.locate(source, [text_of(cell) for cell in likeliest if text_of(cell).strip()])
    raise MissingColumn(f"{source} has rows above its header that look like data. Remove them.")


def choose_grid(
    source: str, openings: Mapping[str, Sequence[Row]], wanted: Sequence[Column], noun: str
) -> tuple[str, int]:
    """Return the name of the one sheet or table with the first wanted column, and the place of its header."""
    headers = {name: at for name, rows in openings.items() if (at := find_header(rows, wanted)) is not None}
    if len(headers) > 1:
        raise RimshotError(
            f"{source} has a {wanted[0].role} column on several {noun}s ({', '.join(headers)}).",
            "Choose one with {}.",
            Fix("sheet", "NAME", otherwise=f"Save the one {noun} as a file of its own."),
        )
    if not headers:
        refuse_headerless(source, wanted[0], openings.values())
    return headers.popitem()


def listed_grid_table(name: str, rows: Sequence[Row], header_at: int) -> Table:
    """Return `grid_table` of rows that are all in memory, titles and header included."""
    body = rows[header_at + 1 :]
    table = grid_table(name, rows[header_at], lambda: enumerate(body, header_at + 2))
    return replace(table, title_rows=sum(1 for row in rows[:header_at] if filled(row)))


def grid_table(name: str, header: Row, body: Callable[[], Iterator[tuple[int, Row]]]) -> Table:
    """Check a grid's numbered rows and return it without its empty rows and empty unnamed columns."""
    names = [text_of(cell) for cell in header]
    width = len(names)
    unused = {at for at, column in enumerate(names) if not column.strip()}
    repeated_headers: dict[int, Row] = {}
    count = 0

    def checked() -> Iterator[tuple[int, Row]]:
        nonlocal count
        for line, row in body():
            if not _is_occupied(row, width):
                continue
            if len(row) > width and filled(row[width:]):
                raise RimshotError(
                    f"{name}, line {line}, has {len(row)} cells but the header has {width}. "
                    "Put quotes around cells that hold the separator."
                )
            if unused:
                unused.difference_update([at for at in unused if filled(row[at : at + 1])])
            if row[-1] == header[-1] and _repeats(row, header):
                repeated_headers[count] = row
            yield count, row
            count += 1

    totals = find_totals(checked())
    kept = [at for at in range(width) if at not in unused]

    def trimmed(row: Row) -> Row:
        if len(row) == width and not unused:
            return row
        return [row[at] if at < len(row) else "" for at in kept]

    def rows() -> Iterator[Row]:
        return (trimmed(row) for _, row in body() if _is_occupied(row, width))

    table = Table(name, [names[at] for at in kept], rows, count)
    return without_totals(
        table,
        {at: trimmed(row) for at, row in totals.items()},
        {at: trimmed(row) for at, row in repeated_headers.items()},
    )


def _is_occupied(row: Row, width: int) -> bool:
    if len(row) > 1:
        return bool(text_of(row[0]).strip() or filled(row))
    if row == [""]:  # a quoted empty cell, which is how a table of one column spells an empty text
        return width == 1
    return row != [FENCE] and filled(row) > 0


def _repeats(row: Row, header: Row) -> bool:
    """Tell the header of a later file, where several were joined. Its byte-order mark comes along."""
    return len(row) > 1 and row[1:] == header[1:] and text_of(row[0]).strip('\ufeff"') == text_of(header[0])
