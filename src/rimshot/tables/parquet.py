"""Reading Parquet, and writing a table as a new Parquet file."""

import datetime
import uuid
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Any

import arro3.io
from arro3.core import Array, DataType, Field, RecordBatch, Schema

from rimshot.errors import RimshotError
from rimshot.files.source import Source
from rimshot.tables.json_lines import json_line
from rimshot.tables.origins import ParquetFile
from rimshot.tables.parquet_footer import read_footer
from rimshot.tables.schema import TypeSystem
from rimshot.tables.table import ABSENT, Row, Table, text_of
from rimshot.tables.totals import MOST_CLOSING_ROWS, find_totals, without_totals

_BATCH_ROWS = 2048
_GROUP_ROWS = 50_000
# Fields of the footer's FileMetaData, SchemaElement and LogicalType.
_SCHEMA = 2
_NAME = 4
_LOGICAL_TYPE = 10
_UUID = 14

_ARROW = TypeSystem[DataType](
    {float: DataType.float64(), bool: DataType.bool(), int: DataType.int64(), str: DataType.string()},
    lambda item: DataType.list(Field("item", item)),
    lambda fields: DataType.struct([Field(name, kind) for name, kind in fields.items()]),
)
_INFERRED = {
    frozenset([bool]): DataType.bool(),
    frozenset([int]): DataType.int64(),
    frozenset([float]): DataType.float64(),
    frozenset([int, float]): DataType.float64(),
    frozenset([datetime.date]): DataType.date32(),
    frozenset([datetime.datetime]): DataType.timestamp("us"),
    frozenset([datetime.date, datetime.datetime]): DataType.timestamp("us"),
}
_KINDS = (bool, int, float, datetime.datetime, datetime.date)  # a subclass before its base


@contextmanager
def _reading(source: Source) -> Iterator[None]:
    try:
        yield
    except (KeyboardInterrupt, SystemExit, GeneratorExit):
        raise
    except BaseException as error:  # arro3 raises a bare Exception, or a panic, which is not even that
        cause = str(error).partition("\n")[0]
        raise RimshotError(f"{source.name} is not readable Parquet ({cause}). Export it again.") from None


def read_parquet(source: Source) -> Table:
    """Values that Python would round, such as times in nanoseconds, come as their exact text."""
    count = 0
    closing: deque[RecordBatch] = deque(maxlen=2)
    with _reading(source), source.path.open("rb") as file:
        elements = read_footer(file)[0][_SCHEMA]
        reader = arro3.io.read_parquet(source.path, batch_size=_BATCH_ROWS)
        columns = reader.schema.names
        for batch in reader:
            count += batch.num_rows
            closing.append(batch)
        uuids = {element[_NAME].decode() for element in elements if _UUID in element.get(_LOGICAL_TYPE, ())}
        last_rows = [row for batch in closing for row in _rows(batch, uuids)][-MOST_CLOSING_ROWS:]

    def rows() -> Iterator[Row]:
        with _reading(source):
            for batch in arro3.io.read_parquet(source.path, batch_size=_BATCH_ROWS):
                yield from _rows(batch, uuids)

    table = Table(source.name, columns, rows, count, ParquetFile(source.path))
    return without_totals(table, find_totals(enumerate(last_rows, count - len(last_rows))))


def _rows(batch: RecordBatch, uuids: set[str]) -> Iterator[Row]:
    columns = [_cells(array, name in uuids) for name, array in zip(batch.column_names, batch.columns, strict=True)]
    return map(list, zip(*columns, strict=True))


def _cells(array: Array, is_uuid: bool) -> list[Any]:
    kind = array.type
    if DataType.is_temporal(kind) or DataType.is_decimal(kind) or DataType.is_float32(kind):
        texts = _texts(array)
        if DataType.is_timestamp(kind):
            return [None if text is None else text.replace("T", " ") for text in texts]
        if DataType.is_float32(kind):  # widened directly, 0.1 would become 0.10000000149
            return [None if text is None else float(text) for text in texts]
        return texts
    cells = array.to_pylist()
    if DataType.is_map(kind):
        return [None if pairs is None else {text_of(key): value for key, value in pairs} for pairs in cells]
    if isinstance(next((cell for cell in cells if cell is not None), None), bytes):
        return [None if cell is None else _binary_text(cell, is_uuid) for cell in cells]
    return cells


def _texts(array: Array) -> list[str | None]:
    try:
        return list(array.cast(DataType.string()).to_pylist())
    except Exception:  # arro3 raises nothing narrower
        if len(array) > 1:
            return [text for at in range(len(array)) for text in _texts(array.slice(at, 1))]
        # Databases store an open end as the farthest date, which no calendar can name.
        [ticks] = array.cast(DataType.int64()).to_pylist()
        return ["infinity" if ticks > 0 else "-infinity"]


def _binary_text(cell: bytes, is_uuid: bool) -> str:
    return str(uuid.UUID(bytes=cell)) if is_uuid and len(cell) == 16 else cell.decode(errors="backslashreplace")


def result_fields(results: Mapping[str, Any]) -> list[Field]:
    return [Field(name, _ARROW.type_of(hint)) for name, hint in results.items()]


def write_parquet(path: Path, table: Table, names: list[str], results: Mapping[str, Any], rows: Iterable[Row]) -> None:
    """Write `rows`, each with the table's cells, under `names`, and then `results`, which maps names to annotations."""
    seen: list[set[type]] = [set() for _ in names]
    for row in chain(table.rows(), table.totals.values()):
        for kinds, cell in zip(seen, row, strict=True):
            if cell is not None and cell is not ABSENT:
                kinds.add(_kind(cell))
    types = [_INFERRED.get(frozenset(kinds), DataType.string()) for kinds in seen]
    as_text = {at for at, kind in enumerate(types) if DataType.is_string(kind)}
    typed_rows = (
        [text_of(cell) if at in as_text and cell not in (None, ABSENT) else cell for at, cell in enumerate(row)]
        for row in rows
    )
    fields = [Field(name, kind) for name, kind in zip(names, types, strict=True)]
    write_fields(path, [*fields, *result_fields(results)], typed_rows, _GROUP_ROWS)


def write_fields(path: Path, fields: list[Field], rows: Iterable[Row], group_rows: int) -> None:
    """Write typed rows in groups of `group_rows`. They go through JSON, from which Arrow builds nested values."""
    names = [field.name for field in fields]
    spool = path.with_name("rows.spool")
    with spool.open("w", encoding="utf-8", errors="replace") as file:
        file.writelines(json_line(names, row) for row in rows)
    reader = arro3.io.read_json(spool, Schema(fields), batch_size=_BATCH_ROWS)
    try:
        arro3.io.write_parquet(reader, path, compression="snappy", max_row_group_size=group_rows)
    except Exception as error:  # arro3 raises nothing narrower
        raise RimshotError(f"Could not write {path.name} ({error}).") from None


def _kind(cell: object) -> type:
    if isinstance(cell, int) and abs(cell) >= 2**63:
        return str
    return next((kind for kind in _KINDS if isinstance(cell, kind)), str)
