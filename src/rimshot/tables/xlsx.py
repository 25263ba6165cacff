"""Reading and writing Excel workbooks."""

import datetime
import math
import zipfile
from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

from rimshot.errors import RimshotError
from rimshot.files.source import Source
from rimshot.tables.table import (
    HEADER_SEARCH_ROWS,
    WHOLE_FILE_BYTES,
    Column,
    Row,
    Table,
    find_header,
    grid_table,
    refuse_headerless,
    text_of,
)

_MOST_ROWS = 1_048_575
_MOST_COLUMNS = 16_384
_LONGEST_CELL = 32_767
_EXACT_INTEGERS = 10**15
_TIME_FORMATS = {
    datetime.datetime: "yyyy-mm-dd hh:mm:ss",
    datetime.date: "yyyy-mm-dd",
    datetime.time: "hh:mm:ss",
    datetime.timedelta: "[h]:mm:ss",
}


def read_xlsx(source: Source, wanted: Sequence[Column], sheet: str | None) -> Table:
    """Read `sheet`, or else the one sheet that has the first wanted column."""
    grids = _grids(source, sheet)
    headers = {
        name: at for name, grid in grids.items() if (at := find_header(grid[:HEADER_SEARCH_ROWS], wanted)) is not None
    }
    if len(headers) > 1:
        raise RimshotError(
            f"{source.name} has a {wanted[0].role} column on several sheets ({', '.join(headers)}). "
            "Choose one with --sheet NAME."
        )
    if not headers:
        refuse_headerless(source.name, wanted[0], grids.values())
    [(name, at)] = headers.items()
    body = [[_read_cell(cell) for cell in row] for row in grids[name][at + 1 :]]
    return grid_table(source.name, [*map(_read_cell, grids[name][at])], lambda: enumerate(body, at + 2))


def _grids(source: Source, sheet: str | None) -> dict[str, list[Row]]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with zipfile.ZipFile(source.path) as archive:
            if sum(member.file_size for member in archive.infolist()) > WHOLE_FILE_BYTES:
                raise RimshotError(f"{source.name} is too large to read as a workbook. Save it as CSV.")
        with source.path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            names = [name for name in book.sheet_names if sheet is None or name.casefold() == sheet.casefold()]
            if not names:
                found = ", ".join(book.sheet_names)
                raise RimshotError(f"{source.name} has no sheet named {sheet} (found: {found}).")
            return {name: book.get_sheet_by_name(name, load_merged_cells=False).to_python() for name in names}
    except (CalamineError, zipfile.BadZipFile) as error:
        raise RimshotError(
            f"{source.name} is not a readable workbook ({error}). Save it again as xlsx, without a password."
        ) from None


def _read_cell(cell: object) -> object:
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < _EXACT_INTEGERS:
        return int(cell)
    return None if cell == "" else cell


def check_fits_sheet(path: Path, table: Table) -> None:
    if table.row_count > _MOST_ROWS or len(table.columns) > _MOST_COLUMNS:
        raise RimshotError(
            f"{path} cannot hold this table: a sheet takes {_MOST_ROWS:,} rows and {_MOST_COLUMNS:,} columns. "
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
            elif _is_exact_number(cell):
                sheet.write_number(line, place, cell)
            elif type(cell) in formats:
                sheet.write_datetime(line, place, cell, formats[type(cell)])
            elif text := text_of(cell):
                if len(text) > _LONGEST_CELL:
                    raise RimshotError(
                        f"Row {line} has a cell of {len(text):,} characters and xlsx holds {_LONGEST_CELL:,}. "
                        "Write .csv, .jsonl or .parquet."
                    )
                _write_text(sheet, line, place, text.encode(errors="backslashreplace").decode())
    try:
        book.close()
    except xlsxwriter.exceptions.FileCreateError as error:
        raise error.args[0] from None


def _write_text(sheet: Any, line: int, place: int, text: str) -> None:
    if text.startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter would copy this shape into the file as markup. Two runs of rich text are escaped.
        sheet.write_rich_string(line, place, text[:1], text[1:2], text[2:])
    else:
        sheet.write_string(line, place, text)


def _is_exact_number(cell: object) -> bool:
    if isinstance(cell, int):
        return abs(cell) < _EXACT_INTEGERS
    return isinstance(cell, float) and math.isfinite(cell)
