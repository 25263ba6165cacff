"""The Arrow schema in a Parquet footer, which keeps what Parquet has no type for, such as durations and zones.

It is an Arrow IPC message: a length, and a FlatBuffer in which tables refer to each other by offsets.
"""

import io
import struct

import arro3.io
from arro3.core import Field, RecordBatchReader, Schema

_CONTINUATION = b"\xff\xff\xff\xff"
# Slots, from Arrow's Message.fbs and Schema.fbs.
_MESSAGE_HEADER = 2
_SCHEMA_FIELDS = 1


def with_fields(message: bytes, fields: list[Field]) -> bytes:
    """Return a schema's message with `fields` added."""
    old_schema = arro3.io.read_ipc_stream(io.BytesIO(message)).schema
    old_fields = [old_schema.field(at) for at in range(len(old_schema))]
    schema = Schema([*old_fields, *fields], metadata=old_schema.metadata)
    stream = io.BytesIO()
    arro3.io.write_ipc_stream(RecordBatchReader.from_batches(schema, []), stream, compression=None)
    new = _flatbuffer(stream.getvalue())
    old = _flatbuffer(message)
    # arro3 forgets that categories are ordered. So the old buffer follows the new one, which points to its fields.
    for new_entry, old_entry in zip(_field_entries(new), _field_entries(old), strict=False):
        struct.pack_into("<I", new, new_entry, len(new) + _follow(old, old_entry) - new_entry)
    return _CONTINUATION + struct.pack("<I", len(new) + len(old)) + new + old


def _flatbuffer(message: bytes) -> bytearray:
    content = message.removeprefix(_CONTINUATION)
    [length] = struct.unpack_from("<I", content)
    return bytearray(content[4 : 4 + length] + bytes(-length % 8))


def _field_entries(buffer: bytearray) -> range:
    """Return where the offset of each of the schema's fields lies."""
    schema = _member(buffer, _follow(buffer, 0), _MESSAGE_HEADER)
    vector = _member(buffer, schema, _SCHEMA_FIELDS)
    [count] = struct.unpack_from("<I", buffer, vector)
    return range(vector + 4, vector + 4 + 4 * count, 4)


def _member(buffer: bytearray, table: int, slot: int) -> int:
    [to_slots] = struct.unpack_from("<i", buffer, table)
    [place] = struct.unpack_from("<H", buffer, table - to_slots + 4 + 2 * slot)
    return _follow(buffer, table + place)


def _follow(buffer: bytearray, at: int) -> int:
    return at + int.from_bytes(buffer[at : at + 4], "little")
