"""A table's whole way: read it, judge the rows that an earlier run did not, and write them with their results."""

import logging
import os
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, fields
from itertools import tee
from operator import attrgetter
from pathlib import Path
from typing import Any, Protocol, get_type_hints

from rimshot.files.digests import digest
from rimshot.files.source import Source
from rimshot.runner.journal import Journal
from rimshot.runner.resuming import resumed
from rimshot.runner.row_function import RowFunction
from rimshot.system import sole_writer
from rimshot.tables.read import Layout, open_table
from rimshot.tables.table import Column, Row, Table, without_error
from rimshot.tables.write import output_format, write_table

_log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class TableFile:
    """`-` is standard input."""

    path: str | os.PathLike[str]
    layout: Layout

    @property
    def can_be_read_again(self) -> bool:
        """A pipe's content is gone once read."""
        return self.path != "-" and Path(self.path).is_file()


class Observer(Protocol):
    """What an interface is told of a run."""

    def start(self, table: Table, missing: Sequence[Column]) -> None:
        """The table is open. `missing` are optional columns that it may hold under other names."""

    def add(self, cells: Row, result: Any) -> None:
        """The next row, of which `cells` were read, has its result."""


def run_table(
    function: RowFunction,
    rows: TableFile | Table,
    observer: Observer,
    *,
    output: Path | None = None,
    fixed: Mapping[str, str] | None = None,
) -> None:
    """Run a function over a table. From a file to a file, the same call continues an interrupted one.

    Args:
        function: What to run.
        rows: The table, or its file.
        observer: Is told of the table and of each result.
        output: The file to write, whole or not at all, in the format that its name says.
        fixed: Values for every row, by role, in place of those columns.
    """
    fixed = fixed or {}
    inputs = [os.fspath(rows.path)] if isinstance(rows, TableFile) else []
    format = output_format(output, *inputs) if output else ""
    with ExitStack() as stack:
        journal = None
        if output:
            stack.enter_context(sole_writer(output))
        if output and isinstance(rows, TableFile) and rows.can_be_read_again:
            settings = (function.result_type.__name__, function.settings, function.columns, rows.layout, fixed)
            key = digest(settings, [*function.model_folders, rows.path])
            journal = stack.enter_context(Journal(output, function.result_type, key))
        if isinstance(rows, TableFile):
            table = stack.enter_context(open_table(rows.path, function.columns, rows.layout, function.gather, _cues))
        else:
            table = rows
        scored = _scored_rows(function, table, fixed, journal, observer)
        if output:
            write_table(output, format, table, get_type_hints(function.result_type), scored)
        else:
            deque(scored, maxlen=0)


def _scored_rows(
    function: RowFunction, table: Table, fixed: Mapping[str, str], journal: Journal | None, observer: Observer
) -> Iterator[Row]:
    """Find the columns at once, and return the rows, each followed by its result's values."""
    places = {
        column: column.locate(table.name, table.columns) for column in function.columns if column.role not in fixed
    }
    sources = [(places.get(column), fixed.get(column.role)) for column in function.columns]
    has_other_columns = len(table.columns) > 1
    observer.start(table, [column for column, at in places.items() if at is None and has_other_columns])
    if journal and journal.count:
        _log.warning("Resuming: %s of %s rows are already done.", f"{journal.count:,}", f"{table.row_count:,}")

    def with_cells() -> Iterator[tuple[Row, Row]]:
        for row in table.rows():
            yield row, [value if at is None else without_error(row[at]) for at, value in sources]

    def scored() -> Iterator[Row]:
        pairs, ahead = tee(with_cells())
        wanted = (cells for _, cells in ahead)
        results = resumed(function, journal, wanted) if journal else function.results(wanted)
        values = attrgetter(*(field.name for field in fields(function.result_type)))
        for (row, cells), result in zip(pairs, results, strict=True):
            observer.add(cells, result)
            yield [*row, *values(result)]

    return scored()


def _cues(source: Source) -> Table:
    from rimshot.dialogue.cue_table import cue_table  # few runs need its readers

    return cue_table(source)
