"""Reading JSON Lines, or one JSON array of objects."""

import json
from collections.abc import Iterator
from typing import Any

from rimshot.errors import RimshotError
from rimshot.files.source import Source
from rimshot.tables.table import ABSENT, FENCE, WHOLE_FILE_BYTES, Row, Table


def read_json(source: Source) -> Table:
    """The columns are every key of any record, in order of appearance."""
    keys: dict[str, Any] = {}
    count = 0
    for record in _records(source):
        keys.update(record)
        count += 1

    def rows() -> Iterator[Row]:
        return ([record.get(key, ABSENT) for key in keys] for record in _records(source))

    return Table(source.name, list(keys), rows, count)


def _records(source: Source) -> Iterator[dict[str, Any]]:
    with source.text() as file:
        is_array = file.read(4096).lstrip().startswith("[")
        file.seek(0)
        if is_array and source.path.stat().st_size > WHOLE_FILE_BYTES:
            raise RimshotError(f"{source.name} is too large for one JSON array. Save it as JSON Lines.")
        for line, text in enumerate([file.read()] if is_array else file, 1):
            if not text.strip() or text.startswith(FENCE):
                continue
            try:
                value = json.loads(text.rstrip())
            except (ValueError, RecursionError) as error:
                line += getattr(error, "lineno", 1) - 1
                raise RimshotError(
                    f"{source.name}, line {line}, is not valid JSON ({getattr(error, 'msg', 'too large')}). "
                    "Put one whole object on each line."
                ) from None
            for record in value if is_array else [value]:
                if not isinstance(record, dict):
                    raise RimshotError(
                        f'{source.name}, line {line}, holds a value that is no object. Write {{"text": "…"}}.'
                    )
                yield record
