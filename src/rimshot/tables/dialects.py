"""The ways in which programs separate and quote cells, and telling a quote that is only a character."""

import csv
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Literal

from rimshot.errors import RimshotError
from rimshot.files.source import Source
from rimshot.tables.table import Row

# Stands for the separator of a table with one column, whose commas are text.
NO_SEPARATOR = "\x1f"

Quoting = Literal["doubled", "backslash", "none"]
"""How a quote inside a cell is written: as Excel does, as Spark does, or as it is."""

_LONGEST_CELL = 100_000_000
_INCH_MARK = r'"(?<=\d")(?!")'
_QUOTE_OR_ESCAPE = re.compile(r'\\[\\"]|"')
_UNESCAPED = {'\\"': '""', "\\\\": "\\"}


@dataclass(frozen=True, slots=True)
class Dialect:
    """`is_spaced` is true where a space follows each separator."""

    separator: str
    is_spaced: bool = False
    quoting: Quoting = "doubled"

    def records(self, source: Source, *, strict: bool = True) -> Iterator[tuple[int, Row]]:
        """Yield each record with the number of its first line."""
        csv.field_size_limit(_LONGEST_CELL)
        with source.text() as file:
            reader = csv.reader(
                _with_doubled_quotes(file) if self.quoting == "backslash" else file,
                delimiter=self.separator,
                skipinitialspace=self.is_spaced,
                quoting=csv.QUOTE_NONE if self.quoting == "none" else csv.QUOTE_MINIMAL,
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

    def opening(self, source: Source, count: int) -> list[Row]:
        return [row for _, row in islice(self.records(source, strict=False), count)]


def _with_doubled_quotes(lines: Iterable[str]) -> Iterator[str]:
    """A backslash escapes only inside quotes. The `csv` module would drop those of `C:\\tmp` too."""
    is_inside = False

    def rewritten(found: re.Match[str]) -> str:
        nonlocal is_inside
        if found[0] == '"':
            is_inside = not is_inside
        return _UNESCAPED.get(found[0], found[0]) if is_inside else found[0]

    return (_QUOTE_OR_ESCAPE.sub(rewritten, line) for line in lines)


def likely_quotings(source: Source, dialect: Dialect, width: int) -> Iterator[Quoting]:
    """Yield the quotings to try on a file with `width` columns, likeliest first. Each is looked for only if needed."""
    if _has_stray_quotes(source, dialect, width):
        yield "none"
    yield "doubled"
    if holds(source, r'\\"'):
        yield "backslash"
    if dialect.separator in ("\t", NO_SEPARATOR):  # many programs write these without quoting
        yield "none"


def holds(source: Source, pattern: str) -> bool:
    """Search a whole file for a pattern within one line, which is much quicker than looking at each cell."""
    with source.text() as file:
        return any(re.search(pattern, "".join(lines)) for lines in iter(lambda: file.readlines(2**20), []))


def _has_stray_quotes(source: Source, dialect: Dialect, width: int) -> bool:
    """Tell whether any quoted cell is really several cells or rows of a file that was written without quoting."""
    separator = dialect.separator
    if not holds(source, '"' if separator == "\t" else _INCH_MARK):
        return False
    if separator == NO_SEPARATOR:
        return _joins_lines_at_inches(source, dialect)
    for _, row in dialect.records(source, strict=False):
        text = "".join(row)
        if separator in text and (separator == "\t" or "\n" in text or "\r" in text):
            joined = next(cell for cell in row if separator in cell)
            if _are_whole_rows(re.split(r"[\r\n]+", separator.join(row)), joined, separator, width):
                return True
    return False


def _joins_lines_at_inches(source: Source, dialect: Dialect) -> bool:
    """One column has no separators to count. So its quotes are stray only if nothing shows a writer that quotes."""
    cells = (cell for _, row in dialect.records(source, strict=False) for cell in row)
    endings = {cell[-1] for cell in cells if "\n" in cell or "\r" in cell}
    if not endings or not all(map(str.isdigit, endings)):
        return False
    has_quoted_line = holds(source, r'(?m)""|^"[^"\r\n]*,[^"\r\n]*"\r?$')
    # A spreadsheet ends rows with CR LF, and lines within a cell with LF.
    has_two_line_ends = holds(source, r"\r\n") and holds(source, r"(?<!\r)\n")
    return not has_quoted_line and not has_two_line_ends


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
