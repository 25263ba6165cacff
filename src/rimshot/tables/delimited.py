"""Reading CSV, TSV and their kin."""

import csv
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice

from rimshot.errors import RimshotError
from rimshot.files.source import Source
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
_NO_SEPARATOR = "\x1f"
_LONGEST_CELL = 100_000_000
_STYLE_SAMPLE_ROWS = 1000
_INCH_MARK = r'"(?<=\d")'
_MARKDOWN_RULE = re.compile(r"[ :]*-{3,}[ :]*|")


@dataclass(frozen=True, slots=True)
class _Dialect:
    separator: str
    spaced: bool = False
    quoted: bool = True

    def records(self, source: Source, *, strict: bool = True) -> Iterator[tuple[int, Row]]:
        """Yield each record with the number of its first line."""
        csv.field_size_limit(_LONGEST_CELL)
        with source.text() as file:
            reader = csv.reader(
                file,
                delimiter=self.separator,
                skipinitialspace=self.spaced,
                quoting=csv.QUOTE_MINIMAL if self.quoted else csv.QUOTE_NONE,
                strict=strict,
            )
            line = 1
            try:
                for row in reader:
                    yield line, row
                    line = reader.line_num + 1
            except csv.Error:
                raise RimshotError(
                    f"{source.name}, line {line}, has a quote that is not closed or not doubled. "
                    'Inside a quoted cell, write " as "".'
                ) from None

    def opening(self, source: Source, count: int = HEADER_SEARCH_ROWS) -> list[Row]:
        return [row for _, row in islice(self.records(source, strict=False), count)]


def read_delimited(source: Source, wanted: Sequence[Column]) -> Table:
    """Read with the separator that reveals a header naming the first wanted column."""
    openings = {separator: _Dialect(separator).opening(source) for separator in _NO_SEPARATOR + _SEPARATORS}
    headers = _headers(openings, wanted)
    if not headers:
        refuse_headerless(source.name, wanted[0], openings.values())
    separator = max(headers, key=lambda separator: len(openings[separator][headers[separator]]))
    at = headers[separator]
    names = [name for name in openings[separator][at][1:] if name]
    dialect = _Dialect(separator, spaced=bool(names) and all(name.startswith(" ") for name in names))
    unquoted = replace(dialect, quoted=False)
    if separator != _NO_SEPARATOR and _has_stray_quotes(source, dialect, len(openings[separator][at])):
        with suppress(RimshotError):  # then other cells need their quotes
            return _table(source, unquoted, at)
    try:
        return _table(source, dialect, at)
    except RimshotError:
        if separator not in ("\t", _NO_SEPARATOR):
            raise
        # Many programs write these without quoting, so that a quote is just a character.
        return _table(source, unquoted, at)


def _headers(openings: dict[str, list[Row]], wanted: Sequence[Column]) -> dict[str, int]:
    """Return the header's place under each separator that shows one. One separator is enough to show up a title."""
    headers = {}
    for separator, rows in openings.items():
        at = find_header(rows, wanted)
        if at is not None and (filled(rows[at]) > 1 or not any(is_title(other, at) for other in openings.values())):
            headers[separator] = at
    return headers


def _table(source: Source, dialect: _Dialect, header_at: int) -> Table:
    opening = dialect.opening(source, _STYLE_SAMPLE_ROWS)
    titles = [row for row in opening[:header_at] if filled(row) and not row[0].startswith((FENCE, "sep="))]
    header, *sample = opening[header_at:]
    has_rule = dialect.separator == "|" and bool(sample) and all(map(_MARKDOWN_RULE.fullmatch, sample[0]))
    skipped = header_at + 2 if has_rule else header_at + 1

    is_guarded = _holds(source, GUARD_MARK)

    def body() -> Iterator[tuple[int, Row]]:
        records = islice(dialect.records(source), skipped, None)
        return ((line, [*map(unguarded, row)]) for line, row in records) if is_guarded else records

    separator = "," if dialect.separator == _NO_SEPARATOR else dialect.separator
    table = grid_table(source.name, [*map(unguarded, header)], body)
    return replace(table, origin=style_of(source, separator, sample), title_rows=len(titles))


def _holds(source: Source, pattern: str) -> bool:
    """Search a whole file for a pattern within one line, which is much quicker than looking at each cell."""
    with source.text() as file:
        return any(re.search(pattern, "".join(lines)) for lines in iter(lambda: file.readlines(2**20), []))


def _has_stray_quotes(source: Source, dialect: _Dialect, width: int) -> bool:
    """Tell whether any quoted cell is really several cells or rows of a file that was written without quoting."""
    separator = dialect.separator
    if not _holds(source, '"' if separator == "\t" else _INCH_MARK):
        return False
    for _, row in dialect.records(source, strict=False):
        text = "".join(row)
        if separator in text and (separator == "\t" or "\n" in text or "\r" in text):
            joined = next(cell for cell in row if separator in cell)
            if _are_whole_rows(re.split(r"[\r\n]+", separator.join(row)), joined, separator, width):
                return True
    return False


def _are_whole_rows(lines: list[str], cell: str, separator: str, width: int) -> bool:
    are_full = all(line.count(separator) + 1 == width for line in lines)
    ends_in_inches = cell[-1].isdigit()
    if cell[0].isspace():
        return False
    if separator != "\t":
        # Real texts hold commas and line breaks, so more is asked: no comma as in prose, and inches at the end.
        return are_full and len(lines) > 1 and f"{separator} " not in cell and ends_in_inches
    if any(line.startswith("\t") for line in lines[1:]):  # an indented text, unless the first cells are empty
        return are_full and width > 2
    are_trimmed = all(1 < line.count("\t") + 1 <= width and not line.endswith("\t") for line in lines)
    return are_full or (len(lines) > 1 and are_trimmed and ends_in_inches)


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
        yield [row for row in _Dialect(separator).opening(source) if filled(row)]


def _is_grid(rows: list[Row]) -> bool:
    """Tell whether a row of names, perhaps under titles, stands above rows as wide."""
    start = widest_row(rows)
    if start is None:
        return False
    header, *body = rows[start:]
    if len(header) == 1 or len(body) <= start // 2 or any(len(row) != len(header) for row in body):
        return False
    return are_names(header) and not header[1].startswith(" ") and not header[1][:1].isdigit()
