"""Writing a table as a new Excel workbook."""

import datetime
import math
from collections.abc import Iterable
from itertools import chain
from pathlib import Path
from typing import Any

from rimshot.errors import RimshotError
from rimshot.tables.table import Row, Table, text_of

_MOST_ROWS = 1_048_575
MOST_COLUMNS = 16_384
_LONGEST_CELL = 32_767
EXACT_INTEGERS = 10**15
_TIME_FORMATS = {
    datetime.datetime: "yyyy-mm-dd hh:mm:ss",
    datetime.date: "yyyy-mm-dd",
    datetime.time: "hh:mm:ss",
    datetime.timedelta: "[h]:mm:ss",
}


def check_fits_sheet(path: Path, table: Table) -> None:
    if table.row_count > _MOST_ROWS or len(table.columns) > MOST_COLUMNS:
        raise RimshotError(
            f"{path} cannot hold this table: a sheet takes {_MOST_ROWS:,} rows and {MOST_COLUMNS:,} columns. "
            "Write .csv or .parquet."
        )


def write_xlsx(path: Path, columns: list[str], rows: Iterable[Row]) -> None:
    """Write typed cells. Text is always a string cell, never a formula or a link."""
    import xlsxwriter

    options = {"constant_memory": True, "tmpdir": str(path.parent), "use_zip64": True}
    book = xlsxwriter.Workbook(path, options)
    sheet = book.add_worksheet()
    book.set_properties({"created": datetime.datetime(2000, 1, 1)})  # so that the same run writes the same bytes
    sheet.freeze_panes(1, 0)
    sheet.set_column(0, len(columns) - 1, 18)
    formats = {kind: book.add_format({"num_format": pattern}) for kind, pattern in _TIME_FORMATS.items()}
    for line, row in enumerate(chain([columns], rows)):
        for place, cell in enumerate(row):
            if isinstance(cell, bool):
                sheet.write_boolean(line, place, cell)
            elif is_exact_number(cell):
                sheet.write_number(line, place, cell)
            elif type(cell) in formats:
                sheet.write_datetime(line, place, cell, formats[type(cell)])
            elif text := cell_text(cell, line):
                _write_text(sheet, line, place, text)
    try:
        book.close()
    except xlsxwriter.exceptions.FileCreateError as error:
        raise error.args[0] from None


def cell_text(cell: object, row_number: int) -> str:
    """Return a cell's text, refusing one that a sheet would cut."""
    text = text_of(cell)
    if len(text) > _LONGEST_CELL:
        raise RimshotError(
            f"Row {row_number} has a cell of {len(text):,} characters and xlsx holds {_LONGEST_CELL:,}. "
            "Write .csv, .jsonl or .parquet."
        )
    return text.encode(errors="backslashreplace").decode()


def _write_text(sheet: Any, line: int, place: int, text: str) -> None:
    if text.startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter would copy this shape into the file as markup. Two runs of rich text are escaped.
        sheet.write_rich_string(line, place, text[:1], text[1:2], text[2:])
    else:
        sheet.write_string(line, place, text)


def is_exact_number(cell: object) -> bool:
    if isinstance(cell, int):
        return abs(cell) < EXACT_INTEGERS
    return isinstance(cell, float) and math.isfinite(cell)
