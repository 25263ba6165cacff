"""Taking texts from a Python caller: one string, or any column of them."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, TypeVar

from rimshot.errors import RimshotError
from rimshot.tables.table import text_of

Result = TypeVar("Result")

LONGEST_TEXT = 20_000


def column_of(values: object, name: str) -> list[object]:
    if isinstance(values, str):
        return [values]
    # Iterating over these gives bytes, keys or column names, which would be judged without complaint.
    if isinstance(values, bytes | Mapping) or hasattr(type(values), "columns") or not isinstance(values, Iterable):
        raise TypeError(f"{name} must be a string or a column of strings, not {type(values).__name__}")
    cells = [_unwrapped(cell) for cell in values]
    for cell in cells:
        if not isinstance(cell, str) and isinstance(cell, Iterable):
            raise TypeError(f"{name} must hold strings, not {type(cell).__name__}. Give one column.")
    return cells


def _unwrapped(cell: Any) -> object:
    """Return the value in a row of one cell, as of `frame[["text"]].values` or a query, or in an Arrow scalar."""
    if isinstance(cell, str):
        return cell
    if getattr(cell, "shape", None) == (1,) or (isinstance(cell, list | tuple) and len(cell) == 1):
        [value] = cell
        return value
    return cell.as_py() if hasattr(cell, "as_py") else cell


def each_text(judge: Callable[[str], Result], text: object) -> Result | list[Result]:
    """Return one result for a string, and a list for a column."""
    return judge(text) if isinstance(text, str) else [judge(text_of(cell)) for cell in column_of(text, "text")]


def paired(values: object, others: object, names: tuple[str, str]) -> list[tuple[object, object]]:
    """Pair a string or column with one value for all of it, or a column as long. `names` are their plurals."""
    name, other_name = (plural.removesuffix("s") for plural in names)
    cells = column_of(values, name)
    if isinstance(others, str) or not isinstance(others, Iterable):
        return [(cell, others) for cell in cells]
    partners = column_of(others, other_name)
    if len(partners) != len(cells):
        counts = f"{len(cells)} {names[0]} and {len(partners)} {names[1]}"
        raise RimshotError(f"Got {counts}. Give one {other_name}, or one for each.")
    return list(zip(cells, partners, strict=True))


def in_batches(rows: Iterable[Iterable[object]], most_rows: int, most_characters: int) -> Iterator[list[Sequence[str]]]:
    """Yield rows as texts, in batches that end at `most_rows` or once their first column passes `most_characters`."""
    batch: list[Sequence[str]] = []
    characters = 0
    for row in rows:
        texts = [*map(text_of, row)]
        batch.append(texts)
        characters += len(texts[0])
        if len(batch) == most_rows or characters > most_characters:
            yield batch
            batch = []
            characters = 0
    if batch:
        yield batch


def fault_in(text: str, longest: int = LONGEST_TEXT) -> str | None:
    """Return why a text cannot be judged, if it cannot."""
    if len(text) > longest:
        return f"text is too long: {len(text):,} characters, and the limit is {longest:,}"
    return None if text.strip() else "text is empty"
