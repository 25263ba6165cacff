"""A function's results as columns beside a table's rows."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import tee
from operator import attrgetter
from pathlib import Path
from typing import Any

from rimshot.tables.read import Layout, open_table
from rimshot.tables.schema import TypeSystem
from rimshot.tables.table import Column, Row, Table
from rimshot.tables.write import output_format, write_table

Judge = Callable[[Iterable[Row]], Iterator[Any]]
"""From the wanted cells of each row to its result, a dataclass with an `error` field."""

_SQL = TypeSystem[str](
    {float: "DOUBLE", bool: "BOOLEAN", int: "BIGINT", str: "VARCHAR"},
    lambda item: f"{item}[]",
    lambda fields: f"STRUCT({', '.join(f'{name} {kind}' for name, kind in fields.items())})",
)


def result_columns(result_type: type) -> dict[str, str]:
    """Return the fields of a result, with their SQL types."""
    return _SQL.columns(result_type)


def cell_picker(table: Table, columns: Sequence[Column], given: Sequence[str | None] = ()) -> Callable[[Row], Row]:
    """Return a function from a row to its wanted cells. `given` holds values for the later columns, for every row."""
    values = [None, *given, *[None] * len(columns)]
    sources = [
        (column.locate(table.name, table.columns) if value is None else None, value)
        for column, value in zip(columns, values, strict=False)
    ]
    return lambda row: [value if at is None else row[at] for at, value in sources]


def judged_rows(table: Table, cells: Callable[[Row], Row], judge: Judge) -> Iterator[tuple[Row, Any]]:
    rows, again = tee(table.rows())
    return zip(rows, judge(map(cells, again)), strict=True)


def counted(
    pairs: Iterable[tuple[Row, Any]], outcome: Callable[[Any], str], counts: Counter[str | None]
) -> Iterator[tuple[Row, Any]]:
    for pair in pairs:
        counts[None if pair[1].error else outcome(pair[1])] += 1
        yield pair


def score_table(
    source: str | os.PathLike[str],
    output: str | os.PathLike[str],
    columns: Sequence[Column],
    result_type: type,
    judge: Judge,
    layout: Layout,
    outcome: Callable[[Any], str] = lambda result: "judged",
) -> Counter[str | None]:
    """Write a file's rows with their results. Return the count of each outcome, with None for errors."""
    types, counts = result_columns(result_type), Counter[str | None]()
    format, values = output_format(Path(output), os.fspath(source)), attrgetter(*types)
    with open_table(source, columns, layout) as table:
        pairs = counted(judged_rows(table, cell_picker(table, columns), judge), outcome, counts)
        write_table(Path(output), format, table, types, ([*row, *values(result)] for row, result in pairs))
    return counts
