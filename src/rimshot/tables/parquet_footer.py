"""The footer of a Parquet file, which lists its columns and where their bytes lie.

It is a struct in Thrift's compact protocol. It is kept as numbered fields, so that those unknown here stay as they are.
"""

import os
from typing import Any, BinaryIO

_MAGIC = b"PAR1"

_TRUE, _FALSE, _BYTE, _I16, _I32, _I64, _DOUBLE, _BINARY, _LIST, _SET, _MAP, _STRUCT = range(1, 13)
_LONG_LIST = 15


class Struct(dict[int, Any]):
    """Values by their fields' numbers in parquet.thrift. `types` has the Thrift type of each."""

    def __init__(self) -> None:
        self.types: dict[int, int] = {}


class _List(list[Any]):
    item_type: int


def read_footer(file: BinaryIO) -> tuple[Struct, int]:
    """Return a file's footer, and the offset at which it starts."""
    file.seek(-len(_MAGIC), os.SEEK_END)
    if file.read() != _MAGIC:
        raise ValueError("its end is missing")
    end = file.seek(-8, os.SEEK_END)
    start = file.seek(end - int.from_bytes(file.read(4), "little"))
    return _read(file, _STRUCT), start


def write_footer(file: BinaryIO, footer: Struct) -> None:
    encoded = _encoded(footer, _STRUCT)
    file.write(encoded + len(encoded).to_bytes(4, "little") + _MAGIC)


def _read_varint(file: BinaryIO) -> int:
    number = 0
    shift = 0
    while True:
        byte = file.read(1)[0]
        number |= (byte & 0x7F) << shift
        if byte < 0x80:
            return number
        shift += 7


def _read(file: BinaryIO, kind: int) -> Any:
    if kind in (_I16, _I32, _I64):
        zigzag = _read_varint(file)
        return (zigzag >> 1) ^ -(zigzag & 1)
    if kind == _BINARY:
        return file.read(_read_varint(file))
    if kind in (_LIST, _SET):
        items = _List()
        size, items.item_type = divmod(file.read(1)[0], 16)
        count = _read_varint(file) if size == _LONG_LIST else size
        items.extend(_read(file, items.item_type) for _ in range(count))
        return items
    if kind == _STRUCT:
        return _read_struct(file)
    return file.read(8) if kind == _DOUBLE else bytes([file.read(1)[0]])  # the footer has no maps


def _read_struct(file: BinaryIO) -> Struct:
    struct = Struct()
    field = 0
    while head := file.read(1)[0]:
        step, kind = divmod(head, 16)
        field = field + step if step else _read(file, _I16)
        struct.types[field] = kind
        struct[field] = None if kind in (_TRUE, _FALSE) else _read(file, kind)  # such a field's type is its value
    return struct


def _varint(number: int) -> bytes:
    encoded = bytearray()
    while number >= 0x80:
        encoded.append(number & 0x7F | 0x80)
        number >>= 7
    encoded.append(number)
    return bytes(encoded)


def _encoded(value: Any, kind: int) -> bytes:
    if kind in (_I16, _I32, _I64):
        return _varint((value << 1) ^ (value >> 63))
    if kind == _BINARY:
        return _varint(len(value)) + bytes(value)
    if kind in (_LIST, _SET):
        head = bytes([min(len(value), _LONG_LIST) * 16 + value.item_type])
        count = _varint(len(value)) if len(value) >= _LONG_LIST else b""
        return head + count + b"".join(_encoded(item, value.item_type) for item in value)
    if kind == _STRUCT:
        return _encoded_struct(value)
    return bytes(value or b"")


def _encoded_struct(struct: Struct) -> bytes:
    pieces = []
    previous = 0
    for field, value in struct.items():
        kind = struct.types[field]
        step = field - previous
        pieces.append(bytes([step * 16 + kind]) if 0 < step < 16 else bytes([kind]) + _encoded(field, _I16))
        pieces.append(_encoded(value, kind))
        previous = field
    return b"".join(pieces) + b"\0"
