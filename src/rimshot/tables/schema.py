"""A result's fields as typed columns, in the types of whatever will hold them."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, fields, is_dataclass
from operator import attrgetter
from types import NoneType, UnionType
from typing import Any, Generic, Literal, TypeVar, Union, get_args, get_origin, get_type_hints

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
        hint = _without_none(hint)
        if get_origin(hint) in (tuple, list):
            return self.list_of(self.type_of(get_args(hint)[0]))
        if _is_record(hint):
            return self.record_of(self.columns(hint))
        if get_origin(hint) is Literal:
            hint = type(get_args(hint)[0])
        return self.scalars[next((kind for kind in (hint, *get_args(hint)) if kind in self.scalars), str)]


def _without_none(hint: Any) -> Any:
    """Return `X` for `X | None`, and any other annotation as it is."""
    if get_origin(hint) not in (Union, UnionType):
        return hint
    kinds = [kind for kind in get_args(hint) if kind is not NoneType]
    return kinds[0] if len(kinds) == 1 else hint


def _is_record(hint: Any) -> bool:
    return isinstance(hint, type) and is_dataclass(hint)


def values_getter(result_type: type) -> Callable[[Any], tuple[Any, ...]]:
    """Return a function that gives a result's values, in the order of its fields."""
    names = [field.name for field in fields(result_type)]
    get = attrgetter(*names)
    return get if len(names) > 1 else lambda result: (get(result),)


def builder(result_type: type) -> Callable[[tuple[Any, ...]], Any]:
    """Return the inverse of `dataclasses.astuple`, for values whose lists have all become tuples."""
    converters = [_converter(hint) for hint in get_type_hints(result_type).values()]
    nested = [(at, convert) for at, convert in enumerate(converters) if convert is not None]

    def build(values: tuple[Any, ...]) -> Any:
        cells = list(values)
        for at, convert in nested:
            cells[at] = convert(cells[at])
        return result_type(*cells)

    return build


def _converter(hint: Any) -> Callable[[Any], Any] | None:
    """Return what rebuilds a field from plain tuples, or None if it needs no rebuilding."""
    hint = _without_none(hint)
    if _is_record(hint):
        build = builder(hint)
        return lambda values: None if values is None else build(values)
    container = get_origin(hint)
    if container not in (tuple, list):
        return None
    convert_item = _converter(get_args(hint)[0])
    if convert_item is not None:
        return lambda items: None if items is None else container(map(convert_item, items))
    if container is list:
        return lambda items: None if items is None else list(items)
    return None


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
