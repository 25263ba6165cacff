"""Reading a table from a workbook: xlsx, xls, xlsb or ods."""

import datetime
import warnings
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Any, BinaryIO

from rimshot.errors import RimshotError
from rimshot.files.source import Source
from rimshot.tables.grid import HEADER_SEARCH_ROWS, choose_grid, listed_grid_table
from rimshot.tables.number_formats import FormattedNumber, formatted
from rimshot.tables.origins import SheetPlace
from rimshot.tables.table import WHOLE_FILE_BYTES, Column, Row, Table, Uncalculated, count_of, text_of
from rimshot.tables.text_style import encoding_for_excel
from rimshot.tables.xlsx import EXACT_INTEGERS

Line = tuple[int, dict[int, object]]
"""A line's number, and its filled cells by their columns' numbers. Empty cells cost nothing."""

# openpyxl has no error of its own for a damaged file.
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, LookupError, OSError, SyntaxError, TypeError, ValueError)


def read_workbook(source: Source, wanted: Sequence[Column], sheet: str | None) -> Table:
    """Read `sheet`, or else the one sheet that has the first wanted column."""
    with _sheets(source) as sheets:
        names = [name for name in sheets if sheet is None or name.casefold() == sheet.casefold()]
        if not names:
            raise RimshotError(f"{source.name} has no sheet named {sheet} (found: {', '.join(sheets)}).")
        openings = {name: list(islice(sheets[name](), HEADER_SEARCH_ROWS)) for name in names}
        name, header_at = choose_grid(source.name, {name: _grid(openings[name]) for name in names}, wanted, "sheet")
        lines = list(sheets[name]())
        others = [other for other in sheets if other != name and any(sheets[other]())]
        formulas = _uncalculated(source, name)
    header_line = lines[header_at][0]
    formulas = {place: formula for place, formula in formulas.items() if place[0] > header_line}
    table = _table(source, name, _with_formulas(lines, formulas), header_at)
    notes = [f"Read the sheet {name}. Sheets not scored: {', '.join(others)}."] if others else []
    if formulas:
        notes.append(
            f"Found {count_of(len(formulas), 'formula')} with no saved value, which can be neither text nor label. "
            "To calculate them, open the workbook in a spreadsheet and save it."
        )
    return replace(table, notes=(*notes, *table.notes))


def _table(source: Source, sheet: str, lines: Sequence[Line], header_at: int) -> Table:
    table = listed_grid_table(source.name, _grid(lines), header_at)
    header_line, header = lines[header_at]
    data_lines = [number for at, (number, _) in enumerate(lines[header_at + 1 :]) if at not in table.totals]
    encoding = encoding_for_excel(_shown(cell) for _, cells in lines[header_at:] for cell in cells.values())
    return replace(table, origin=SheetPlace(source.path, sheet, header_line, max(header), data_lines, encoding))


def _uncalculated(source: Source, sheet: str) -> dict[tuple[int, int], str]:
    from rimshot.tables.xlsx_parts import is_xlsx, uncalculated_formulas

    return uncalculated_formulas(source.path, sheet) if is_xlsx(source.path) else {}


def _with_formulas(lines: list[Line], formulas: dict[tuple[int, int], str]) -> list[Line]:
    cells_by_line = dict(lines)
    for (line, column), formula in formulas.items():
        cells_by_line.setdefault(line, {})[column] = Uncalculated(formula)
    return sorted(cells_by_line.items())


def _shown(cell: object) -> str:
    return cell.shown if isinstance(cell, FormattedNumber) else text_of(cell)


def _grid(lines: Sequence[Line]) -> list[Row]:
    columns = sorted({column for _, cells in lines for column in cells})
    return [[cells.get(column) for column in columns] for _, cells in lines]


@contextmanager
def _sheets(source: Source) -> Iterator[dict[str, Callable[[], Iterator[Line]]]]:
    """Yield a reader of the filled lines for each sheet's name."""
    from python_calamine import CalamineError, CalamineWorkbook

    with source.path.open("rb") as file, warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="openpyxl")  # about parts that it would drop on saving
        try:
            _check_size(source)
            if worksheets := _xlsx_worksheets(file):
                yield {sheet.title: partial(_xlsx_lines, sheet) for sheet in worksheets}
            else:
                file.seek(0)
                with CalamineWorkbook.from_filelike(file) as book:
                    yield {name: partial(_other_lines, book, name) for name in book.sheet_names}
        except (CalamineError, *_DAMAGE) as error:
            raise RimshotError(
                f"{source.name} is not a readable workbook ({error}). "
                "Unpack it if it is an archive, or save it again as xlsx without a password."
            ) from None


def _check_size(source: Source) -> None:
    size = source.path.stat().st_size
    if zipfile.is_zipfile(source.path):
        with zipfile.ZipFile(source.path) as archive:
            size = sum(member.file_size for member in archive.infolist())
    if size > WHOLE_FILE_BYTES:
        raise RimshotError(f"{source.name} is too large to read as a workbook. Save it as CSV.")


def _xlsx_worksheets(file: BinaryIO) -> list[Any]:
    """Return the sheets of an ordinary xlsx file. Only openpyxl gives number formats, and it reads no other kind."""
    import openpyxl

    try:
        return list(openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False).worksheets)
    except _DAMAGE:
        return []


def _xlsx_lines(sheet: Any) -> Iterator[Line]:
    sheet.reset_dimensions()  # or every row is padded to the farthest cell
    for number, row in enumerate(sheet.iter_rows(), 1):
        if row:
            yield from _line(number, ((cell.column, _xlsx_value(cell)) for cell in row if cell.value is not None))


def _xlsx_value(cell: Any) -> object:
    value = cell.value
    if isinstance(value, str):
        return _unescaped(value) if "_x" in value else value
    if isinstance(value, datetime.datetime):
        is_day = value.time() == datetime.time() and "h" not in cell.number_format.lower()
        return value.date() if is_day else value
    if type(value) in (int, float):
        return formatted(_whole(value), cell.number_format)
    return value


def _unescaped(text: str) -> str:
    """Turn `_x000D_` and the like back into the characters that XML cannot hold."""
    from openpyxl.utils.escape import unescape

    return str(unescape(text))


def _other_lines(book: Any, name: str) -> Iterator[Line]:
    from python_calamine import CellError

    sheet = book.get_sheet_by_name(name, load_merged_cells=False)
    for number, row in enumerate(sheet.to_python(skip_empty_area=False, preserve_errors=True), 1):
        values = (cell.value if isinstance(cell, CellError) else _whole(cell) for cell in row)
        yield from _line(number, enumerate(values, 1))


def _whole(value: Any) -> Any:
    is_whole = isinstance(value, float) and value.is_integer() and abs(value) < EXACT_INTEGERS
    return int(value) if is_whole else value


def _line(number: int, cells: Iterable[tuple[int, object]]) -> Iterator[Line]:
    """Yield a line, unless it is empty."""
    kept = {column: value for column, value in cells if value != ""}
    if any(text_of(value).strip() for value in kept.values()):
        yield number, kept
