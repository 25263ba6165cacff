"""Writing an input table with results beside it."""

import gzip
import io
import logging
import os
from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any, TextIO

from rimshot.errors import RimshotError
from rimshot.files.names import format_in_name
from rimshot.system import staged
from rimshot.tables.json_lines import json_line
from rimshot.tables.origins import ParquetFile, SheetPlace
from rimshot.tables.schema import names_beside
from rimshot.tables.table import Row, Table, count_of
from rimshot.tables.text_style import output_style, write_delimited
from rimshot.tables.totals import with_totals
from rimshot.tables.xlsx import check_fits_sheet, write_xlsx

_log = logging.getLogger(__name__)


def output_format(path: Path, *inputs: str) -> str:
    """Return the format that `path` names, refusing before any work is done what could not be written."""
    format = format_in_name(path.name)
    if format in (None, "txt") or (format in ("xlsx", "parquet") and _is_gzipped(path)):
        raise RimshotError(
            f"{path} does not name an output format. End it in .csv, .tsv or .jsonl (each may add .gz), "
            ".parquet or .xlsx."
        )
    if not path.parent.is_dir():
        raise RimshotError(f"The folder {path.parent} does not exist. Create it, or write elsewhere.")
    if path.exists() and not path.is_file():
        raise RimshotError(f"{path} is not an ordinary file. Choose another name for the output.")
    if path.exists() and any(_is_same_file(path, name) for name in inputs):
        raise RimshotError(f"{path} is the input. Choose another name for the output.")
    return str(format)


def _is_same_file(path: Path, input_path: str) -> bool:
    if input_path == "-":
        return os.path.samestat(path.stat(), os.fstat(0))
    return Path(input_path).exists() and path.samefile(input_path)


def _is_gzipped(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


def write_table(path: Path, format: str, table: Table, result_types: Mapping[str, Any], rows: Iterable[Row]) -> None:
    """Write a table with its results, whole or not at all.

    Args:
        path: The file to write.
        format: What `output_format` returned for it.
        table: The input. Its origin decides how the file is saved.
        result_types: The results' names, with their annotations.
        rows: Each input row, followed by its results. A result that is a list is a tuple.
    """
    results = dict(zip(names_beside(table.columns, result_types), result_types.values(), strict=True))
    columns = [*table.columns, *results]
    all_rows = with_totals(table, rows, len(results)) if table.totals else rows
    with staged(path) as draft:
        if sheet := _sheet_to_copy(table, format):
            from rimshot.tables.xlsx_copy import copy_workbook

            copy_workbook(draft, sheet, list(results), _results_only(table, rows))
        elif format == "xlsx":
            check_fits_sheet(path, table)
            write_xlsx(draft, columns, all_rows)
        elif format == "parquet" and isinstance(table.origin, ParquetFile):
            from rimshot.tables.parquet_copy import copy_parquet

            copy_parquet(draft, table.origin, results, _results_only(table, all_rows))
        elif format == "parquet":
            from rimshot.tables.parquet import write_parquet

            write_parquet(draft, table, _distinct(table.columns), results, all_rows)
        elif format == "jsonl":
            with _text_file(draft, "utf-8") as file:
                file.writelines(map(partial(json_line, _distinct(columns)), all_rows))
        else:
            style = output_style(table, format)
            with _text_file(draft, style.encoding) as file:
                write_delimited(file, style, chain([columns], all_rows))
    for note in losses(table, format):
        _log.warning("%s", note)


def losses(table: Table, format: str) -> list[str]:
    """Say what an output in `format` lacks of the table's file."""
    if sheet := _sheet_to_copy(table, format):
        from rimshot.tables.xlsx_copy import has_macros

        return ["The output lacks the workbook's macros, which .xlsx cannot hold."] if has_macros(sheet) else []
    notes = []
    if isinstance(table.origin, SheetPlace) and format == "xlsx":
        notes.append(
            "The output holds only the table's values. To keep other sheets, formulas and formats, "
            "save the input as .xlsx first."
        )
    if table.title_rows:
        notes.append(f"The output lacks the {count_of(table.title_rows, 'row')} above the header.")
    return notes


def _sheet_to_copy(table: Table, format: str) -> SheetPlace | None:
    if format != "xlsx" or not isinstance(table.origin, SheetPlace):
        return None
    from rimshot.tables.xlsx_parts import is_xlsx

    return table.origin if is_xlsx(table.origin.path) else None


def _text_file(path: Path, encoding: str) -> TextIO:
    # With no time stamp, the same run writes the same bytes.
    raw = gzip.GzipFile(path, "wb", mtime=0) if _is_gzipped(path) else path.open("wb")
    return io.TextIOWrapper(raw, encoding, "backslashreplace", newline="")


def _results_only(table: Table, rows: Iterable[Row]) -> Iterator[Row]:
    return (row[len(table.columns) :] for row in rows)


def _distinct(columns: list[str]) -> list[str]:
    """Return names that can be keys: a blank or repeated one gets its column's number."""
    names: list[str] = []
    for number, name in enumerate(columns, 1):
        while not name or name in names:
            name = f"{name or 'column'}_{number}"
        names.append(name)
    return names
