"""Reading and writing Parquet through DuckDB."""

import datetime
import json
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from rimshot.errors import RimshotError
from rimshot.files.source import Source
from rimshot.tables.table import ABSENT, Row, Table, text_of

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_NATIVE = re.compile(r"U?(TINYINT|SMALLINT|INTEGER|BIGINT)|DOUBLE|BOOLEAN|VARCHAR")
_NESTED = re.compile(r"(STRUCT|MAP)\(.*|.*\]", re.DOTALL)
_INFERRED = {
    frozenset([bool]): "BOOLEAN",
    frozenset([int]): "BIGINT",
    frozenset([float]): "DOUBLE",
    frozenset([int, float]): "DOUBLE",
    frozenset([datetime.date]): "DATE",
    frozenset([datetime.datetime]): "TIMESTAMP",
    frozenset([datetime.date, datetime.datetime]): "TIMESTAMP",
}


@contextmanager
def _database(failure: str) -> Iterator["DuckDBPyConnection"]:
    import duckdb

    config: dict[str, str | bool | int | float | list[str]] = {
        "autoinstall_known_extensions": False,
        "autoload_known_extensions": False,
        "threads": 1,
        "temp_directory": "",
    }
    try:
        with duckdb.connect(config=config) as database:
            database.execute("SET enable_progress_bar = false")
            yield database
    except duckdb.Error as error:
        raise RimshotError(failure.replace("{cause}", str(error).splitlines()[0])) from None


def _literal(path: Path) -> str:
    """Return a path that DuckDB takes for neither a pattern nor an address."""
    return re.sub(r"([*?\[])", r"[\1]", os.fspath(path.resolve()))


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def read_parquet(source: Source) -> Table:
    """Types that Python would round or reshape travel as their exact text, and are cast back on writing."""
    failure = f"{source.name} is not readable Parquet ({{cause}}). Export it again."
    scan, arguments = "FROM read_parquet(?, hive_partitioning = false)", [_literal(source.path)]
    with _database(failure) as database:
        types = {row[0]: row[1] for row in database.execute(f"DESCRIBE {scan}", arguments).fetchall()}
        [(count,)] = database.execute(f"SELECT count(*) {scan}", arguments).fetchall()
    nested = [at for at, kind in enumerate(types.values()) if _NESTED.fullmatch(kind)]
    casts = ["JSON" if _NESTED.fullmatch(k) else k if _NATIVE.fullmatch(k) else "VARCHAR" for k in types.values()]
    selection = ", ".join(f"{_quoted(name)}::{cast}" for name, cast in zip(types, casts, strict=True))

    def rows() -> Iterator[Row]:
        with _database(failure) as database:
            database.execute(f"SELECT {selection} {scan}", arguments)
            while chunk := database.fetchmany(2048):
                for row in map(list, chunk):
                    for at in nested:
                        row[at] = row[at] and json.loads(row[at])
                    yield row

    return Table(source.name, list(types), rows, count, types)


def write_parquet(path: Path, columns: list[str], rows: Iterable[Row], declared: dict[str, str]) -> None:
    """Spool the rows beside `path`, since a column's type is known only after its last cell."""
    spool = path.with_name("rows.spool")
    seen: list[set[type]] = [set() for _ in columns]
    longest = 0
    with spool.open("w", encoding="utf-8", errors="replace") as file:
        for row in rows:
            cells: dict[str, str] = {}
            for at, cell in enumerate(row):
                if cell is not None and cell is not ABSENT:
                    seen[at].add(str if isinstance(cell, int) and abs(cell) >= 2**63 else type(cell))
                    cells[f"c{at}"] = repr(cell) if isinstance(cell, float) else text_of(cell)
            longest = max(longest, file.write(json.dumps(cells, ensure_ascii=False) + "\n"))
    selection = []
    for at, name in enumerate(columns):
        kind = declared.get(name) or _INFERRED.get(frozenset(seen[at]), "VARCHAR")
        selection.append(f"c{at}{'::JSON' if _NESTED.fullmatch(kind) else ''}::{kind} AS {_quoted(name)}")
    with _database(f"Could not write {path.name} ({{cause}}).") as database:
        database.execute(
            f"COPY (SELECT {', '.join(selection)} FROM read_json($spool, format = 'newline_delimited', "
            "columns = $columns, maximum_object_size = $size, hive_partitioning = false)) "
            "TO $target (FORMAT parquet, ROW_GROUP_SIZE 50000)",
            {
                "spool": _literal(spool),
                "columns": {f"c{at}": "VARCHAR" for at in range(len(columns))},
                "size": max(4 * longest, 2**22),
                "target": os.fspath(path),
            },
        )
