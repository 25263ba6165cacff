"""Taking texts from a Python caller: one string, or any column of them."""

from collections.abc import Callable, Iterable, Mapping
from typing import TypeVar

from rimshot.tables.table import text_of

Result = TypeVar("Result")

LONGEST_TEXT = 20_000


def column_of(values: object, name: str) -> list[object]:
    if isinstance(values, str):
        return [values]
    # Iterating over these gives bytes, keys or column names, which would be judged without complaint.
    if isinstance(values, bytes | Mapping) or hasattr(type(values), "columns") or not isinstance(values, Iterable):
        raise TypeError(f"{name} must be a string or a column of strings, not {type(values).__name__}")
    cells = list(values)
    if wrong := [cell for cell in cells if isinstance(cell, bytes | tuple | list | dict)]:
        raise TypeError(f"{name} must hold strings, not {type(wrong[0]).__name__}")
    return cells


def each_text(judge: Callable[[str], Result], text: object) -> Result | list[Result]:
    """Return one result for a string, and a list for a column."""
    return judge(text) if isinstance(text, str) else [judge(text_of(cell)) for cell in column_of(text, "text")]


def fault_in(text: str) -> str | None:
    """Return why a text cannot be judged, if it cannot."""
    if len(text) > LONGEST_TEXT:
        return f"text is too long: {len(text):,} characters, and the limit is {LONGEST_TEXT:,}"
    return None if text.strip() else "text is empty"
