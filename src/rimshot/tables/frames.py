"""Results as a Polars frame. pandas needs no help: `pd.DataFrame(results)`."""

from collections.abc import Iterable
from dataclasses import asdict, is_dataclass
from typing import TYPE_CHECKING, Any

from rimshot.tables.schema import TypeSystem

if TYPE_CHECKING:
    import polars


def to_polars(results: Iterable[Any]) -> "polars.DataFrame":
    """Return a row for each result. Types come from the fields, where `pl.DataFrame` guesses from the first rows.

    Args:
        results: Results of one kind, such as those that `detect` gives for a column.
    """
    import polars as pl

    rows = list(results)
    if not rows:
        return pl.DataFrame()
    kinds = {*map(type, rows)}
    if len(kinds) > 1 or not is_dataclass(rows[0]):
        found = " and ".join(sorted(kind.__name__ for kind in kinds))
        raise TypeError(f"results must be Rimshot results of one kind, not {found}")
    types = TypeSystem[Any]({float: pl.Float64, bool: pl.Boolean, int: pl.Int64, str: pl.String}, pl.List, pl.Struct)
    return pl.from_dicts([*map(asdict, rows)], types.columns(type(rows[0])))
