"""A function's results as columns beside a table's rows."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import tee
from operator import attrgetter
from pathlib import Path
from typing import Any, get_type_hints

from rimshot.tables.read import Layout, ReadCues, open_table
from rimshot.tables.table import Column, Row, Table, without_error
from rimshot.tables.write import output_format, write_table

Judge = Callable[[Iterable[Row]], Iterator[Any]]
"""From the wanted cells of each row to its result, a dataclass with an `error` field."""


def result_columns(result_type: type) -> dict[str, Any]:
    """Return the fields of a result, with their annotations."""
    return get_type_hints(result_type)


def cell_picker(table: Table, columns: Sequence[Column], given: Sequence[str | None] = ()) -> Callable[[Row], Row]:
    """Return a function from a row to its wanted cells. `given` holds values for the later columns, for every row."""
    values = [None, *given, *[None] * len(columns)]
    sources = [
        (column.locate(table.name, table.columns) if value is None else None, value)
        for column, value in zip(columns, values, strict=False)
    ]
    return lambda row: [value if at is None else without_error(row[at]) for at, value in sources]


def judged_rows(table: Table, cells: Callable[[Row], Row], judge: Judge) -> Iterator[tuple[Row, Any]]:
    rows, again = tee(table.rows())
    return zip(rows, judge(map(cells, again)), strict=True)


def counted(
    pairs: Iterable[tuple[Row, Any]], outcome: Callable[[Any], str], counts: Counter[str | None]
) -> Iterator[tuple[Row, Any]]:
    for row, result in pairs:
        counts[None if result.error else outcome(result)] += 1
        yield row, result


def score_table(
    source: str | os.PathLike[str],
    output: str | os.PathLike[str],
    columns: Sequence[Column],
    result_type: type,
    judge: Judge,
    layout: Layout,
    outcome: Callable[[Any], str] = lambda result: "judged",
    read_cues: ReadCues | None = None,
) -> Counter[str | None]:
    """Write a file's rows with their results. Return the count of each outcome, with None for errors.

    Args:
        source: The file to read.
        output: The file to write, in the format that its name says.
        columns: The columns whose cells `judge` gets.
        result_type: The dataclass of a result.
        judge: Makes the results.
        layout: What the user says about `source`.
        outcome: Names a result's kind, for the count.
        read_cues: Reads subtitles and annotations, which are refused without it.
    """
    format = output_format(Path(output), os.fspath(source))
    types = result_columns(result_type)
    values = attrgetter(*types)
    counts: Counter[str | None] = Counter()
    with open_table(source, columns, layout, read_cues=read_cues) as table:
        pairs = counted(judged_rows(table, cell_picker(table, columns), judge), outcome, counts)
        write_table(Path(output), format, table, types, ([*row, *values(result)] for row, result in pairs))
    return counts
