"""A result's fields as typed columns, in the types of whatever will hold them."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, is_dataclass
from typing import Any, Generic, TypeVar, get_args, get_origin, get_type_hints

Type = TypeVar("Type")


@dataclass(frozen=True)
class TypeSystem(Generic[Type]):
    """A library's types for `float`, `bool`, `int` and `str`, and its ways to make a list and a record."""

    scalars: Mapping[type, Type]
    list_of: Callable[[Type], Type]
    record_of: Callable[[dict[str, Type]], Type]

    def columns(self, result_type: type) -> dict[str, Type]:
        return {name: self._type_of(hint) for name, hint in get_type_hints(result_type).items()}

    def _type_of(self, hint: Any) -> Type:
        if get_origin(hint) is tuple:
            return self.list_of(self._type_of(get_args(hint)[0]))
        if record := _record_in(hint):
            return self.record_of(self.columns(record))
        return self.scalars[next((kind for kind in (hint, *get_args(hint)) if kind in self.scalars), str)]


def _record_in(hint: Any) -> type | None:
    return next((kind for kind in (hint, *get_args(hint)) if isinstance(kind, type) and is_dataclass(kind)), None)


def builder(result_type: type) -> Callable[[tuple[Any, ...]], Any]:
    """Return the inverse of `dataclasses.astuple`."""
    hints = enumerate(get_type_hints(result_type).values())
    nested = [(at, get_origin(hint) is tuple, builder(record)) for at, hint in hints if (record := _record_in(hint))]

    def build(values: tuple[Any, ...]) -> Any:
        cells = list(values)
        for at, is_many, inner in nested:
            cells[at] = tuple(map(inner, cells[at])) if is_many else cells[at] and inner(cells[at])
        return result_type(*cells)

    return build


def names_beside(columns: Iterable[str], results: Iterable[str]) -> list[str]:
    """Return the names that results get beside a table's columns.

    >>> names_beside(["id", "Score"], ["verdict", "score"])
    ['verdict', 'rimshot_score']
    """
    taken, names = {name.strip().casefold() for name in columns}, []
    for name in results:
        while name in taken:
            name = f"rimshot_{name}"
        names.append(name)
    return names
