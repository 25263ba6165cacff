"""A row as a line of valid JSON."""

import json
import math
from collections.abc import Iterable, Sequence
from dataclasses import asdict, is_dataclass
from typing import Any

from rimshot.tables.table import ABSENT


def json_line(columns: Iterable[str], row: Sequence[object]) -> str:
    """Return an object with a key for each cell that is not `ABSENT`.

    JSON has no NaN, so that is null, and an infinity is a string.

    >>> print(json_line("ab", [float("nan"), [float("-inf")]]), end="")
    {"a": null, "b": ["-Infinity"]}
    """
    record = {name: cell for name, cell in zip(columns, row, strict=True) if cell is not ABSENT}
    try:
        return _encode(record) + "\n"
    except ValueError:  # rare, so other rows are spared the walk through their cells
        return _encode(_finite(record)) + "\n"


def _plain(value: Any) -> object:
    return asdict(value) if is_dataclass(type(value)) else str(value)


_encode = json.JSONEncoder(ensure_ascii=False, allow_nan=False, default=_plain).encode


def _finite(value: Any) -> object:
    if isinstance(value, float) and not math.isfinite(value):
        return None if math.isnan(value) else json.dumps(value)
    if isinstance(value, dict):
        return {key: _finite(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [*map(_finite, value)]
    return _finite(asdict(value)) if is_dataclass(type(value)) else value
