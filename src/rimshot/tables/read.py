"""Opening any supported file as a `Table`."""

import logging
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass

from rimshot.errors import RimshotError
from rimshot.files.formats import DOCUMENTS, Format, format_of
from rimshot.files.names import format_in_name
from rimshot.files.source import Source, open_source
from rimshot.tables.delimited import has_header, looks_delimited, read_delimited
from rimshot.tables.html_tables import read_html_table
from rimshot.tables.json_records import read_json
from rimshot.tables.table import Column, MissingColumn, Table, text_of, without_error
from rimshot.tables.texts import Gather, read_lines, read_paragraphs
from rimshot.tables.workbooks import read_workbook

MOST_ROWS_IN_MEMORY = 500_000

ReadCues = Callable[[Source], Table]
"""Makes a table of subtitles or an annotation, which a package above this one reads."""

_FORMAT_OF_NAME: dict[str, Format] = {
    "csv": "delimited",
    "tsv": "delimited",
    "jsonl": "json",
    "parquet": "parquet",
    "xlsx": "xlsx",
    "txt": "text",
}
# Markdown is not among them, since it may be just a table.
_SURE_FORMATS = {"parquet", "xlsx", "json", "delimited", *DOCUMENTS} - {"markdown"}
# A table with columns of numbers can look like these.
_ROWS_OF_TIMES = ("spans", "elan export")

_log = logging.getLogger(__name__)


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
    path: str | os.PathLike[str] | Source,
    wanted: Sequence[Column],
    layout: Layout,
    gather: Gather | None = None,
    read_cues: ReadCues | None = None,
) -> Iterator[Table]:
    """Check the whole of a file, log what in it is not read, and yield it.

    Args:
        path: The file, which may be open already. `-` is standard input.
        wanted: The columns that the caller reads. The first finds the header.
        layout: What the user says about the file.
        gather: Joins the lines of a file with no columns into texts.
        read_cues: Reads subtitles and annotations, which are refused without it.
    """
    with nullcontext(path) if isinstance(path, Source) else open_source(path, layout.encoding) as source:
        if not source.path.stat().st_size:
            raise RimshotError(f"{source.name} is empty. Check the step that made it.")
        table = _read(source, wanted, layout, gather, read_cues)
        for note in table.notes:
            _log.warning("%s", note)
        yield table


def read_cells(
    path: str | os.PathLike[str], wanted: Sequence[Column], layout: Layout, gather: Gather | None = None
) -> list[list[str]]:
    """Return the text of the `wanted` columns in every row of data. The parameters are those of `open_table`."""
    with open_table(path, wanted, layout, gather) as table:
        if table.row_count > MOST_ROWS_IN_MEMORY:
            raise RimshotError(f"{table.name} has {table.row_count:,} rows. Sample at most {MOST_ROWS_IN_MEMORY:,}.")
        places = [column.locate(table.name, table.columns) for column in wanted]
        return [["" if at is None else text_of(without_error(row[at])) for at in places] for row in table.rows()]


def _read(
    source: Source, wanted: Sequence[Column], layout: Layout, gather: Gather | None, read_cues: ReadCues | None
) -> Table:
    format = _FORMAT_OF_NAME[layout.format] if layout.format else _format_as_table(source, wanted)
    match format:
        case "parquet":
            from rimshot.tables.parquet import read_parquet

            return read_parquet(source)
        case "xlsx":
            return read_workbook(source, wanted, layout.sheet)
        case "json":
            return read_json(source, wanted)
        case "delimited":
            return read_delimited(source, wanted)
        case "text":
            return read_lines(source, wanted[0], gather)
    if format in DOCUMENTS:
        table = read_html_table(source, wanted, layout.sheet) if format == "html" else None
        return table or read_paragraphs(source, format, wanted[0], gather)
    if read_cues is None:
        raise MissingColumn(
            f"{source.name} holds subtitles or timed labels, and has no {wanted[0].role} column. Give a table."
        )
    return read_cues(source)


def _format_as_table(source: Source, wanted: Sequence[Column]) -> Format:
    """Return a file's format, given that it is meant as a table or a list of texts."""
    format = format_of(source)
    if format in _SURE_FORMATS:
        return format
    named = format_in_name(source.name)
    if named is not None and named != "txt":
        return _FORMAT_OF_NAME[named]
    if format in _ROWS_OF_TIMES and has_header(source, wanted):
        return "delimited"
    if format not in ("text", "markdown"):
        return format
    if wanted[0].chosen is not None or looks_delimited(source, wanted):
        return "delimited"
    with source.text() as file:
        if file.read(5) == "<?xml":
            raise RimshotError(f"{source.name} is XML, which is not read as a table. Save it as xlsx or CSV.")
    return format
