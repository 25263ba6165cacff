"""Joining a table's rows to a function's results."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import tee
from typing import Any, Protocol

from rimshot.runner.row_function import RowFunction
from rimshot.tables.schema import values_getter
from rimshot.tables.table import Column, Row, Table, without_error


class Observer(Protocol):
    """What an interface is told of a run."""

    def start(self, table: Table, missing: Sequence[Column]) -> None:
        """The table is open. `missing` are optional columns that it may hold under other names."""

    def add(self, cells: Row, result: Any) -> None:
        """The next row, of which `cells` were read, has its result."""


def scored_rows(function: RowFunction, table: Table, fixed: Mapping[str, str], observer: Observer) -> Iterator[Row]:
    """Find the columns at once, and return the rows, each followed by its result's values.

    `fixed` holds values for every row, by role, in place of those columns.
    """
    places = {
        column: column.locate(table.name, table.columns) for column in function.columns if column.role not in fixed
    }
    sources = [(places.get(column), fixed.get(column.role)) for column in function.columns]
    has_other_columns = len(table.columns) > 1
    observer.start(table, [column for column, at in places.items() if at is None and has_other_columns])

    def with_cells() -> Iterator[tuple[Row, Row]]:
        for row in table.rows():
            yield row, [value if at is None else without_error(row[at]) for at, value in sources]

    def scored() -> Iterator[Row]:
        pairs, ahead = tee(with_cells())
        results = function.results(cells for _, cells in ahead)
        values = values_getter(function.result_type)
        for (row, cells), result in zip(pairs, results, strict=True):
            observer.add(cells, result)
            yield [*row, *values(result)]

    return scored()
