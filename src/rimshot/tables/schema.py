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
        return {name: self.type_of(hint) for name, hint in get_type_hints(result_type).items()}

    def type_of(self, hint: Any) -> Type:
        """Return the type for a field's annotation."""
        if get_origin(hint) is tuple:
            return self.list_of(self.type_of(get_args(hint)[0]))
        if record := _record_in(hint):
            return self.record_of(self.columns(record))
        return self.scalars[next((kind for kind in (hint, *get_args(hint)) if kind in self.scalars), str)]


def _record_in(hint: Any) -> type | None:
    return next((kind for kind in (hint, *get_args(hint)) if isinstance(kind, type) and is_dataclass(kind)), None)


def builder(result_type: type) -> Callable[[tuple[Any, ...]], Any]:
    """Return the inverse of `dataclasses.astuple`."""
    nested = []
    for at, hint in enumerate(get_type_hints(result_type).values()):
        if record := _record_in(hint):
            nested.append((at, get_origin(hint) is tuple, builder(record)))

    def build(values: tuple[Any, ...]) -> Any:
        cells = list(values)
        for at, is_many, inner in nested:
            if is_many:
                cells[at] = tuple(map(inner, cells[at]))
            elif cells[at] is not None:
                cells[at] = inner(cells[at])
        return result_type(*cells)

    return build


def names_beside(columns: Iterable[str], results: Iterable[str]) -> list[str]:
    """Return the names that results get beside a table's columns.

    >>> names_beside(["id", "Score"], ["verdict", "score"])
    ['verdict', 'rimshot_score']
    """
    taken = {name.strip().casefold() for name in columns}
    names = []
    for name in results:
        while name in taken:
            name = f"rimshot_{name}"
        names.append(name)
    return names
