"""How a user's text file was saved, and writing CSV and TSV in that way."""

import codecs
import csv
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TextIO

from rimshot.files.names import ending_of
from rimshot.files.source import Source
from rimshot.tables.guard import RISKY_STARTS, guarded
from rimshot.tables.number_formats import FormattedNumber
from rimshot.tables.origins import SheetPlace, TextStyle
from rimshot.tables.table import Row, Table, text_of

_OPENING_CHARACTERS = 65_536
_WITH_COMMA = re.compile(r"-?\d[\d. ]*,\d+\W*")
_WITH_SHORT_FRACTION = re.compile(r"-?\d[\d.]*,\d\d?\W*")  # 4,500 may be thousands
_WITH_POINT = re.compile(r"-?(?:0\.\d+|\d+\.(?:\d{1,2}|\d{4,}))\W*")  # 1.234 may be thousands


def style_of(source: Source, separator: str = ",", sample: Sequence[Row] = ()) -> TextStyle:
    """Return the style of a text file, given its separator and some of its rows."""
    with source.text() as file:
        opening = file.read(_OPENING_CHARACTERS)
    found = re.search(r"\r\n?|\n", re.sub(r'"[^"]*"', "", opening))
    line_end = found[0] if found else "\r\n"
    encoding = _encoding_for(source, separator)
    # A spreadsheet separates with semicolons because its language has decimal commas.
    is_from_spreadsheet = separator == ";" and (encoding != "utf-8" or line_end == "\r\n")
    has_decimal_comma = _has_decimal_comma([cell for row in sample for cell in row], separator, is_from_spreadsheet)
    if separator == "\t" and ending_of(source.name) != "csv":
        separator = ","
    is_announced = opening.lstrip('"').startswith("sep=")
    return TextStyle(separator, line_end, encoding, has_decimal_comma, is_announced)


def _has_decimal_comma(cells: list[str], separator: str, is_from_spreadsheet: bool) -> bool:
    if separator == "\t":
        return any(map(_WITH_SHORT_FRACTION.fullmatch, cells))
    if separator == ";" and any(map(_WITH_COMMA.fullmatch, cells)):
        return True
    return is_from_spreadsheet and not any(map(_WITH_POINT.fullmatch, cells))


def _encoding_for(source: Source, separator: str) -> str:
    """Keep Unicode as it is. A code page may lack a result's letters, so it becomes UTF-8 with the mark for Excel."""
    if source.encoding.startswith("utf-16") and separator == "\t":
        return "utf-16"
    with source.path.open("rb") as file:
        has_mark = file.read(3) == codecs.BOM_UTF8
    return "utf-8" if source.encoding in ("utf-8", "utf-8-sig", "ascii") and not has_mark else "utf-8-sig"


def encoding_for_excel(texts: Iterable[str]) -> str:
    """Return UTF-8, with the byte-order mark if Excel would garble these texts without it."""
    return "utf-8" if all(map(str.isascii, texts)) else "utf-8-sig"


def output_style(table: Table, format: str) -> TextStyle:
    """Return the style in which a table is written as `format`, csv or tsv."""
    style = table.origin if isinstance(table.origin, TextStyle) else TextStyle()
    if isinstance(table.origin, SheetPlace):
        style = replace(style, encoding=table.origin.encoding)
    if format == "tsv":
        return replace(style, separator="\t", is_announced=False)
    if style.separator == ",":
        style = replace(style, has_decimal_comma=False)
    if style.encoding == "utf-16" and style.separator != "\t":  # Excel splits UTF-16 only at tabs
        style = replace(style, encoding="utf-8-sig")
    return style


class _LineEnds:
    """Gives `csv.writer`'s lines another end. Told of that end itself, it would leave a lone CR or LF unquoted."""

    def __init__(self, file: TextIO, line_end: str) -> None:
        self._file = file
        self._line_end = line_end

    def write(self, line: str) -> None:
        self._file.write(line.removesuffix("\r\n") + self._line_end)


def write_delimited(file: TextIO, style: TextStyle, rows: Iterable[Row]) -> None:
    """Write `rows`, the header first, with a guard on each cell that a spreadsheet would run."""
    if style.is_announced:
        file.write(f"sep={style.separator}{style.line_end}")
    writer = csv.writer(_LineEnds(file, style.line_end), delimiter=style.separator)
    plain_types = {type(None), int, bool} if style.has_decimal_comma else {type(None), int, bool, float}
    for row in rows:
        writer.writerow(
            [
                cell
                if type(cell) in plain_types or (type(cell) is str and cell[:1] not in RISKY_STARTS)
                else _cell_text(cell, style)
                for cell in row
            ]
        )


def _cell_text(cell: object, style: TextStyle) -> str:
    if cell == ():  # most results have such lists, so this is worth a short cut
        return ""
    if isinstance(cell, FormattedNumber):
        return guarded(cell.shown)
    if isinstance(cell, float) and style.has_decimal_comma:
        return text_of(cell).replace(".", ",")
    return guarded(text_of(cell))
