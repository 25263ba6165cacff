"""Reading CSV, TSV and their kin, and files with one text a line."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from rimshot.errors import RimshotError
from rimshot.files.source import Source
from rimshot.tables.table import (
    HEADER_SEARCH_ROWS,
    Column,
    Row,
    Table,
    filled,
    find_header,
    grid_table,
    refuse_headerless,
)

Gather = Callable[[Iterable[str]], Iterator[str]]

_SEPARATORS = ",;\t|"
_NO_SEPARATOR = "\x1f"
_LONGEST_CELL = 100_000_000


@dataclass(frozen=True, slots=True)
class _Dialect:
    separator: str
    spaced: bool = False
    quoted: bool = True

    def records(self, source: Source, *, skip: int = 0, strict: bool = True) -> Iterator[tuple[int, Row]]:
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
                for row in islice(reader, skip, None):
                    yield line, row
                    line = reader.line_num + 1
            except csv.Error:
                raise RimshotError(
                    f"{source.name}, line {max(line, skip + 1)}, has a quote that is not closed or not doubled. "
                    'Inside a quoted cell, write " as "".'
                ) from None

    def opening(self, source: Source) -> list[Row]:
        return [row for _, row in islice(self.records(source, strict=False), HEADER_SEARCH_ROWS)]


def read_delimited(source: Source, wanted: Sequence[Column]) -> Table:
    """Read with the separator that reveals a header naming the first wanted column."""
    openings = {separator: _Dialect(separator).opening(source) for separator in _NO_SEPARATOR + _SEPARATORS}
    headers = {separator: at for separator, rows in openings.items() if (at := find_header(rows, wanted)) is not None}
    if not headers:
        refuse_headerless(source.name, wanted[0], openings.values())
    separator = max(headers, key=lambda separator: len(openings[separator][headers[separator]]))
    at = headers[separator]
    names = [name for name in openings[separator][at][1:] if name]
    dialect = _Dialect(separator, spaced=bool(names) and all(name.startswith(" ") for name in names))
    try:
        return _table(source, dialect, at)
    except RimshotError:
        if separator not in ("\t", _NO_SEPARATOR):
            raise
        # Many programs write these without quoting, so that a quote is just a character.
        return _table(source, replace(dialect, quoted=False), at)


def _table(source: Source, dialect: _Dialect, header_at: int) -> Table:
    header = dialect.opening(source)[header_at]
    return grid_table(source.name, header, lambda: dialect.records(source, skip=header_at + 1))


def looks_delimited(source: Source, wanted: Sequence[Column]) -> bool:
    """Tell a table from a list of texts, where the file's name does not."""
    for separator in _SEPARATORS:
        rows = [row for row in _Dialect(separator).opening(source) if filled(row)]
        at = find_header(rows, wanted)
        header = rows[at or 0] if rows else []
        if all(re.fullmatch(r"([\w#()./-]+( [\w#()./-]+){0,3})?", name.strip(' "')) for name in header):
            is_grid = len(rows) > 1 and len(header) > 1 and all(len(row) == len(header) for row in rows)
            if at is not None or (is_grid and not header[1].startswith(" ")):
                return True
    return False


def read_lines(source: Source, column: Column, gather: Gather | None) -> Table:
    """Read one text a line, skipping blank lines, or the texts that `gather` makes of the lines."""

    def rows() -> Iterator[Row]:
        with source.text() as file:
            lines = (line.rstrip("\r\n") for line in file if line.strip())
            yield from ([text] for text in (gather(lines) if gather else lines))

    return Table(source.name, [column.chosen or column.role], rows, sum(1 for _ in rows()))
