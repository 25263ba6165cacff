"""A table's whole way: read it, judge the rows that an earlier run did not, and write them with their results.

The readers, writers and journal are imported only for a file, which keeps the answer to one text quick.
"""

import logging
import os
from collections import deque
from collections.abc import Mapping
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, get_type_hints

from rimshot.runner.row_function import RowFunction
from rimshot.runner.rows import Observer, scored_rows
from rimshot.system import sole_writer
from rimshot.tables.table import Table

if TYPE_CHECKING:
    from rimshot.files.source import Source
    from rimshot.runner.journal import Journal
    from rimshot.tables.read import Layout

_log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class TableFile:
    """`-` is standard input. `opened` is the file, where the caller has opened it: a pipe opens only once."""

    path: str | os.PathLike[str]
    layout: "Layout"
    opened: "Source | None" = None

    @property
    def can_be_read_again(self) -> bool:
        """A pipe's content is gone once read."""
        return self.path != "-" and Path(self.path).is_file()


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
    if output is not None:
        _run_to_file(function, rows, observer, output, fixed)
        return
    with _opened(rows, function) as table:
        deque(scored_rows(function, table, fixed, observer), maxlen=0)


def _run_to_file(
    function: RowFunction, rows: TableFile | Table, observer: Observer, output: Path, fixed: Mapping[str, str]
) -> None:
    from rimshot.runner.resuming import resumed
    from rimshot.tables.write import output_format, write_table

    inputs = [os.fspath(rows.path)] if isinstance(rows, TableFile) else []
    format = output_format(output, *inputs)
    with sole_writer(output), _journal(function, rows, output, fixed) as journal, _opened(rows, function) as table:
        if journal:
            function = replace(function, results=partial(resumed, function, journal))
        if journal and journal.count:
            _log.warning("Resuming: %s of %s rows are already done.", f"{journal.count:,}", f"{table.row_count:,}")
        scored = scored_rows(function, table, fixed, observer)
        write_table(output, format, table, get_type_hints(function.result_type), scored)


def _journal(
    function: RowFunction, rows: TableFile | Table, output: Path, fixed: Mapping[str, str]
) -> AbstractContextManager["Journal | None"]:
    from rimshot.files.digests import digest
    from rimshot.runner.journal import Journal

    if not (isinstance(rows, TableFile) and rows.can_be_read_again):
        return nullcontext()
    settings = (function.result_type.__name__, function.settings, function.columns, rows.layout, fixed)
    return Journal(output, function.result_type, digest(settings, [*function.model_folders, rows.path]))


def _opened(rows: TableFile | Table, function: RowFunction) -> AbstractContextManager[Table]:
    if isinstance(rows, Table):
        return nullcontext(rows)
    from rimshot.tables.read import open_table

    return open_table(rows.opened or rows.path, function.columns, rows.layout, function.gather, _cues)


def _cues(source: "Source") -> Table:
    from rimshot.dialogue.cue_table import cue_table

    return cue_table(source)
