"""Writing a copy of a Parquet file with columns added.

No library reads and writes every type unchanged. So the file's own columns are copied as bytes, the new ones follow
them, and the footer is given the new columns.
"""

import base64
import shutil
from collections.abc import Iterable, Mapping
from itertools import islice
from pathlib import Path
from typing import Any, BinaryIO

from arro3.core import Field

from rimshot.tables.arrow_schema import with_fields
from rimshot.tables.origins import ParquetFile
from rimshot.tables.parquet import result_fields, write_fields
from rimshot.tables.parquet_footer import Struct, read_footer, write_footer
from rimshot.tables.table import Row

# Field numbers, from parquet.thrift.
_FILE_SCHEMA = 2
_FILE_GROUPS = 4
_FILE_METADATA = 5
_FILE_COLUMN_ORDERS = 7
_SCHEMA_CHILDREN = 5
_GROUP_CHUNKS = 1
_GROUP_BYTES = 2
_GROUP_ROWS = 3
_CHUNK_OFFSET = 2
_CHUNK_DETAILS = 3
_CHUNK_PAGE_INDEXES = (4, 5, 6, 7)
_DETAILS_OFFSETS = (9, 10, 11)
_KEY = 1
_VALUE = 2

_ARROW_SCHEMA = b"ARROW:schema"
# Their readers would believe these, and not show the new columns.
_OTHER_SCHEMAS = (b"org.apache.spark.sql.parquet.row.metadata", b"parquet.avro.schema", b"avro.schema")


def copy_parquet(path: Path, original: ParquetFile, results: Mapping[str, Any], rows: Iterable[Row]) -> None:
    """Write `original` to `path` with a column for each of `results`. `rows` holds only the results' cells."""
    shutil.copyfile(original.path, path)
    part = path.with_name("results.part")
    fields = result_fields(results)
    remaining = iter(rows)
    with path.open("r+b") as file:
        footer, start = read_footer(file)
        file.seek(start)
        file.truncate()
        groups = footer[_FILE_GROUPS]
        groups[:] = [group for group in groups if group[_GROUP_ROWS]]
        for group in groups:
            write_fields(part, fields, islice(remaining, group[_GROUP_ROWS]), group[_GROUP_ROWS])
            _append_chunks(file, group, part)
        write_fields(part, fields, remaining, 1)  # no row is left, so this gives just the schema
        with part.open("rb") as empty:
            _add_columns(footer, read_footer(empty)[0], fields)
        write_footer(file, footer)


def _append_chunks(file: BinaryIO, group: Struct, part: Path) -> None:
    """Append the bytes of `part`, which has one row group, and list its columns in `group`."""
    shift = file.tell()
    with part.open("rb") as content:
        footer, end = read_footer(content)
        content.seek(0)
        file.write(content.read(end))
    [added] = footer[_FILE_GROUPS]
    for chunk in added[_GROUP_CHUNKS]:
        chunk[_CHUNK_OFFSET] = 0  # deprecated
        for field in _DETAILS_OFFSETS:
            if field in chunk[_CHUNK_DETAILS]:
                chunk[_CHUNK_DETAILS][field] += shift
    group[_GROUP_CHUNKS].extend(added[_GROUP_CHUNKS])
    group[_GROUP_BYTES] += added[_GROUP_BYTES]
    # The new page indexes hold offsets from before the move, and some readers want one for all columns or none.
    for chunk in group[_GROUP_CHUNKS]:
        for field in _CHUNK_PAGE_INDEXES:
            chunk.pop(field, None)


def _add_columns(footer: Struct, added: Struct, fields: list[Field]) -> None:
    footer[_FILE_SCHEMA][0][_SCHEMA_CHILDREN] += len(fields)
    footer[_FILE_SCHEMA].extend(added[_FILE_SCHEMA][1:])
    if _FILE_COLUMN_ORDERS in footer:
        footer[_FILE_COLUMN_ORDERS].extend(added[_FILE_COLUMN_ORDERS])
    metadata = footer.get(_FILE_METADATA, [])
    metadata[:] = [entry for entry in metadata if entry[_KEY] not in _OTHER_SCHEMAS]
    for entry in metadata:
        if entry[_KEY] == _ARROW_SCHEMA:
            entry[_VALUE] = base64.b64encode(with_fields(base64.b64decode(entry[_VALUE]), fields))
