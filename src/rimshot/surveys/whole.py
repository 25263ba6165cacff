"""Reading a table's wanted columns together with all its others."""

import os
from collections.abc import Sequence
from dataclasses import dataclass

from rimshot.errors import RimshotError
from rimshot.tables.read import MOST_ROWS_IN_MEMORY, Layout, open_table
from rimshot.tables.table import ABSENT, Column, Row, text_of, without_error


@dataclass(frozen=True, slots=True)
class WholeTable:
    """`wanted` has each row's trimmed text in the wanted columns, and `others` its remaining cells as they were."""

    wanted: list[list[str]]
    other_names: list[str]
    others: list[Row]


def read_whole(
    path: str | os.PathLike[str], wanted: Sequence[Column], layout: Layout, taken: int | None = None
) -> WholeTable:
    """Read a table. The others are the columns apart from the first `taken` wanted ones, or from all of those."""
    with open_table(path, wanted, layout) as table:
        if table.row_count > MOST_ROWS_IN_MEMORY:
            raise RimshotError(f"{table.name} has {table.row_count:,} rows. Sample at most {MOST_ROWS_IN_MEMORY:,}.")
        places = [column.locate(table.name, table.columns) for column in wanted]
        others = [at for at in range(len(table.columns)) if at not in places[:taken]]
        whole = WholeTable([], [table.columns[at] for at in others], [])
        for row in table.rows():
            whole.wanted.append(["" if at is None else text_of(without_error(row[at])).strip() for at in places])
            whole.others.append([None if row[at] is ABSENT else row[at] for at in others])
    return whole
