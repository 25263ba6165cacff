"""Reading CSV, TSV and their kin."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from rimshot.errors import RimshotError
from rimshot.files.source import Source
from rimshot.tables.dialects import NO_SEPARATOR, Dialect, Quoting, holds, likely_quotings
from rimshot.tables.grid import (
    HEADER_SEARCH_ROWS,
    are_names,
    find_header,
    grid_table,
    is_title,
    refuse_headerless,
    widest_row,
)
from rimshot.tables.guard import GUARD_MARK, unguarded
from rimshot.tables.table import FENCE, Column, Row, Table, filled
from rimshot.tables.text_style import style_of

_SEPARATORS = ",;\t|"
_STYLE_SAMPLE_ROWS = 1000
# Markdown and the shells of databases draw this under the header.
_RULE = re.compile(r"[ :+|,;\t-]*---[ :+|,;\t-]*")


def read_delimited(source: Source, wanted: Sequence[Column]) -> Table:
    """Read with the separator that reveals a header naming the first wanted column."""
    openings = {separator: _opening(source, separator) for separator in NO_SEPARATOR + _SEPARATORS}
    headers = _headers(openings, wanted)
    if not headers:
        refuse_headerless(source.name, wanted[0], openings.values())
    separator = max(headers, key=lambda separator: len(openings[separator][headers[separator]]))
    header_at = headers[separator]
    header = openings[separator][header_at]
    later_names = [name for name in header[1:] if name]
    dialect = Dialect(separator, is_spaced=bool(later_names) and all(name.startswith(" ") for name in later_names))
    errors: dict[Quoting, RimshotError] = {}
    for quoting in likely_quotings(source, dialect, len(header)):
        try:
            return _table(source, replace(dialect, quoting=quoting), header_at)
        except RimshotError as error:
            errors[quoting] = error
    raise errors["doubled"]


def _opening(source: Source, separator: str) -> list[Row]:
    return Dialect(separator).opening(source, HEADER_SEARCH_ROWS)


def _headers(openings: dict[str, list[Row]], wanted: Sequence[Column]) -> dict[str, int]:
    """Return the header's place under each separator that shows one. One separator is enough to show up a title."""
    headers = {}
    for separator, rows in openings.items():
        at = find_header(rows, wanted)
        if at is not None and (filled(rows[at]) > 1 or not any(is_title(other, at) for other in openings.values())):
            headers[separator] = at
    return headers


def _table(source: Source, dialect: Dialect, header_at: int) -> Table:
    opening = dialect.opening(source, _STYLE_SAMPLE_ROWS)
    titles = [row for row in opening[:header_at] if filled(row) and not row[0].startswith((FENCE, "sep="))]
    header, *sample = opening[header_at:]
    is_drawn = len(header) > 1 and bool(sample) and _RULE.fullmatch("".join(sample[0])) is not None
    is_guarded = holds(source, GUARD_MARK)

    def cleaned(row: Row) -> Row:
        cells = map(str.strip, row) if is_drawn else row  # a drawn table pads its cells to line them up
        return [*map(unguarded, cells)]

    def body() -> Iterator[tuple[int, Row]]:
        records = islice(dialect.records(source), header_at + 2 if is_drawn else header_at + 1, None)
        return ((line, cleaned(row)) for line, row in records) if is_drawn or is_guarded else records

    table = grid_table(source.name, cleaned(header), body)
    separator = "," if is_drawn or dialect.separator == NO_SEPARATOR else dialect.separator
    return replace(table, origin=style_of(source, separator, sample), title_rows=len(titles))


def has_header(source: Source, wanted: Sequence[Column]) -> bool:
    """Tell whether a row of names has the first wanted column. A sentence that begins "Question, …" does not count."""
    for rows in _filled_openings(source):
        at = find_header(rows, wanted)
        if at is not None and (are_names(rows[at]) or any(other.matches(rows[at]) for other in wanted[1:])):
            return True
    return False


def looks_delimited(source: Source, wanted: Sequence[Column]) -> bool:
    """Tell a table from a list of texts, where the file's name does not."""
    return has_header(source, wanted) or any(map(_is_grid, _filled_openings(source)))


def _filled_openings(source: Source) -> Iterator[list[Row]]:
    for separator in _SEPARATORS:
        yield [row for row in _opening(source, separator) if filled(row)]


def _is_grid(rows: list[Row]) -> bool:
    """Tell whether a row of names, perhaps under titles, stands above rows as wide."""
    start = widest_row(rows)
    if start is None:
        return False
    header, *body = rows[start:]
    if len(header) == 1 or len(body) <= start // 2 or any(len(row) != len(header) for row in body):
        return False
    return are_names(header) and not header[1].startswith(" ") and not header[1][:1].isdigit()
