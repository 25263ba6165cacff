"""Writing an input table with results beside it."""

import csv
import gzip
import io
import json
import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict, is_dataclass
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

from rimshot.errors import RimshotError
from rimshot.files.names import format_in_name
from rimshot.system import staged
from rimshot.tables.parquet import write_parquet
from rimshot.tables.schema import names_beside
from rimshot.tables.table import ABSENT, Row, Table, text_of
from rimshot.tables.xlsx import check_fits_sheet, write_xlsx

_FORMULA_STARTS = frozenset("=+-@\t\r\n ")
_FORMULA = re.compile(r"\s*[=+\-@].|[\t\r]", re.DOTALL)
_NUMBER = re.compile(r"\s*[+-]?[$€£]?[\d.,]+([eE][+-]?\d+)?%?\s*")


def _as_json(value: Any) -> object:
    return asdict(value) if is_dataclass(type(value)) else str(value)


_encode_json = json.JSONEncoder(ensure_ascii=False, default=_as_json).encode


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


def write_table(path: Path, format: str, table: Table, result_types: dict[str, str], rows: Iterable[Row]) -> None:
    """Write `rows`, each an input row and then its results, whole or not at all.

    `result_types` gives the results' names with their SQL types. A result that is a list is a tuple.
    """
    results = names_beside(table.columns, result_types)
    columns = [*table.columns, *results]
    with staged(path) as draft:
        if format == "parquet":
            types = table.sql_types | dict(zip(results, result_types.values(), strict=True))
            write_parquet(draft, _distinct(columns), _tuples_as(lambda items: [*map(_as_json, items)], rows), types)
        elif format == "xlsx":
            check_fits_sheet(path, table)
            write_xlsx(draft, columns, _tuples_as(_in_one_cell, rows))
        else:
            # With no time stamp, the same run writes the same bytes.
            raw = gzip.GzipFile(draft, "wb", mtime=0) if _is_gzipped(path) else draft.open("wb")
            with io.TextIOWrapper(raw, "utf-8", "backslashreplace", newline="") as file:
                if format == "jsonl":
                    file.writelines(map(partial(json_line, _distinct(columns)), rows))
                else:
                    writer = csv.writer(file, delimiter="\t" if format == "tsv" else ",")
                    writer.writerows(map(_csv_cells, chain([columns], rows)))


def json_line(columns: Iterable[str], row: Sequence[object]) -> str:
    return _encode_json({name: cell for name, cell in zip(columns, row, strict=True) if cell is not ABSENT}) + "\n"


def _distinct(columns: list[str]) -> list[str]:
    """Return names that can be keys: a blank or repeated one gets its column's number."""
    names: list[str] = []
    for number, name in enumerate(columns, 1):
        while not name or name in names:
            name = f"{name or 'column'}_{number}"
        names.append(name)
    return names


def _in_one_cell(items: tuple[object, ...]) -> str:
    """Records, such as rewrites, get a line each: their texts may hold a semicolon."""
    return ("\n" if items and is_dataclass(items[0]) else "; ").join(map(str, items))


def _tuples_as(convert: Callable[[tuple[object, ...]], object], rows: Iterable[Row]) -> Iterator[Row]:
    return ([convert(cell) if type(cell) is tuple else cell for cell in row] for row in rows)


def _csv_cells(row: Row) -> Row:
    return [
        cell
        if cell is None or type(cell) is float or (type(cell) is str and cell[:1] not in _FORMULA_STARTS)
        else _csv_text(cell)
        for cell in row
    ]


def _csv_text(cell: object) -> str:
    """Return a cell's text, behind an apostrophe where a spreadsheet would run it.

    >>> [_csv_text(cell) for cell in ("=1+1", "-5.5", "- is it red?", "-")]
    ["'=1+1", '-5.5', "'- is it red?", '-']
    """
    text = _in_one_cell(cell) if isinstance(cell, tuple) else text_of(cell)
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text
