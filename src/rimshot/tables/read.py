"""Opening any supported file as a `Table`."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from rimshot.errors import RimshotError
from rimshot.files.names import format_in_name
from rimshot.files.source import Source, open_source
from rimshot.tables.delimited import Gather, looks_delimited, read_delimited, read_lines
from rimshot.tables.json_records import read_json
from rimshot.tables.parquet import read_parquet
from rimshot.tables.table import Column, Table, text_of
from rimshot.tables.xlsx import read_xlsx

MOST_ROWS_IN_MEMORY = 500_000

_SIGNATURES = {b"PAR1": "parquet", b"PK\x03\x04": "xlsx", b"\xd0\xcf\x11\xe0": "xlsx"}


@dataclass(frozen=True, slots=True)
class Layout:
    """What the user says about a table. Whatever is None is worked out from the file."""

    format: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    text_column: str | None = None
    about_column: str | None = None
    label_column: str | None = None
    speaker_column: str | None = None


@contextmanager
def open_table(
    path: str | os.PathLike[str], wanted: Sequence[Column], layout: Layout, gather: Gather | None = None
) -> Iterator[Table]:
    """Check the whole of a file (`-` is standard input) and yield it. The first wanted column finds the header."""
    with open_source(path, layout.encoding) as source:
        try:
            table = _read(source, wanted, layout, gather)
        except UnicodeError:
            raise source.undecodable() from None
        yield table


def read_cells(path: str | os.PathLike[str], wanted: Sequence[Column], layout: Layout) -> list[list[str]]:
    """Return the text of the wanted columns in every row, for a caller that needs them all at once."""
    with open_table(path, wanted, layout) as table:
        if table.row_count > MOST_ROWS_IN_MEMORY:
            raise RimshotError(f"{table.name} has {table.row_count:,} rows. Sample at most {MOST_ROWS_IN_MEMORY:,}.")
        places = [column.locate(table.name, table.columns) for column in wanted]
        return [["" if at is None else text_of(row[at]) for at in places] for row in table.rows()]


def _opening(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(4)


def _read(source: Source, wanted: Sequence[Column], layout: Layout, gather: Gather | None) -> Table:
    if not (opening := _opening(source.path)):
        raise RimshotError(f"{source.name} is empty. Check the step that made it.")
    match layout.format or _SIGNATURES.get(opening) or _text_format(source, wanted):
        case "parquet":
            return read_parquet(source)
        case "xlsx":
            return read_xlsx(source, wanted, layout.sheet)
        case "jsonl":
            return read_json(source)
        case "txt":
            return read_lines(source, wanted[0], gather)
        case _:
            return read_delimited(source, wanted)


def _text_format(source: Source, wanted: Sequence[Column]) -> str:
    named = format_in_name(source.name)
    if named not in (None, "txt"):
        return str(named)
    with source.text() as file:
        if re.match(r'\s*(\[\s*)?\{\s*"', file.read(4096)):
            return "jsonl"
    if wanted[0].chosen is not None:
        return "csv"
    return "csv" if looks_delimited(source, wanted) else "txt"
