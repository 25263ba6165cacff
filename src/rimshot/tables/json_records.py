"""Reading JSON Lines, and JSON documents in the shapes that programs give to tables."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

from rimshot.errors import Fix, RimshotError
from rimshot.files.source import Source
from rimshot.tables.grid import HEADER_SEARCH_ROWS, are_names, find_header, listed_grid_table
from rimshot.tables.table import ABSENT, FENCE, WHOLE_FILE_BYTES, Column, MissingColumn, Row, Table
from rimshot.tables.totals import find_totals, without_totals

Record = dict[str, Any]

_BETWEEN_VALUES = re.compile(rf"(?:\s+|{FENCE}\w*)*")


def read_json(source: Source, wanted: Sequence[Column]) -> Table:
    """JSON Lines of objects are streamed. Anything else is parsed whole."""
    if _has_an_object_a_line(source):
        return _from_records(source.name, lambda: _line_records(source))
    values = _values(source)
    if len(values) == 1 and isinstance(values[0], dict):
        return _from_object(source.name, values[0], wanted)
    is_one_array = len(values) == 1 and isinstance(values[0], list)
    return _from_list(source.name, values[0] if is_one_array else values, wanted)


def _lines(source: Source) -> Iterator[tuple[int, str]]:
    with source.text() as file:
        yield from ((line, text) for line, text in enumerate(file, 1) if text.strip() and not text.startswith(FENCE))


def _has_an_object_a_line(source: Source) -> bool:
    with source.text() as file:
        if file.read(4096).lstrip().startswith("["):  # its one line may be very long
            return False
    opening = [text.strip() for _, text in islice(_lines(source), 2)]
    return len(opening) == 2 and opening[0].startswith("{") and opening[0].endswith("}") and opening[1][0] not in ",]}"


def _line_records(source: Source) -> Iterator[Record]:
    for line, text in _lines(source):
        try:
            record = json.loads(text.rstrip())
        except (ValueError, RecursionError) as error:
            raise _invalid(source, error, line) from None
        if not isinstance(record, dict):
            raise RimshotError(f'{source.name}, line {line}, holds a value that is no object. Write {{"text": "…"}}.')
        yield record


def _values(source: Source) -> list[Any]:
    """Return a file's values. There is more than one where a tool such as jq printed them one after another."""
    if source.path.stat().st_size > WHOLE_FILE_BYTES:
        raise RimshotError(f"{source.name} is too large for one JSON document. Save it as JSON Lines.")
    with source.text() as file:
        text = file.read()
    decoder = json.JSONDecoder()
    values = []
    at = _past_spaces(text, 0)
    while at < len(text):
        try:
            value, end = decoder.raw_decode(text, at)
        except (ValueError, RecursionError) as error:
            raise _invalid(source, error, getattr(error, "lineno", 1)) from None
        values.append(value)
        at = _past_spaces(text, end)
    return values


def _past_spaces(text: str, at: int) -> int:
    spaces = _BETWEEN_VALUES.match(text, at)
    return spaces.end() if spaces else at


def _invalid(source: Source, error: Exception, line: int) -> RimshotError:
    return RimshotError(
        f"{source.name}, line {line}, is not valid JSON ({getattr(error, 'msg', 'too large')}).",
        "Export it again, or add {} if it holds one text a line.",
        Fix("format", "txt", otherwise="Export it again."),
    )


def _from_records(name: str, records: Callable[[], Iterable[Record]]) -> Table:
    """The columns are every key of any record, in order of appearance."""
    keys: Record = {}
    count = 0

    def surveyed() -> Iterator[tuple[int, Row]]:
        nonlocal count
        for record in records():
            keys.update(record)
            yield count, [*record.values()]
            count += 1

    def rows() -> Iterator[Row]:
        return ([record.get(key, ABSENT) for key in keys] for record in records())

    places = find_totals(surveyed())
    totals = {at: row for at, row in enumerate(rows()) if at in places} if places else {}
    return without_totals(Table(name, list(keys), rows, count), totals)


def _from_rows(name: str, columns: list[str], rows: list[Row]) -> Table:
    if any(len(row) != len(columns) for row in rows):
        raise RimshotError(f"{name} has rows of different lengths. Give each a value for every column.")
    return without_totals(Table(name, columns, rows.__iter__, len(rows)), find_totals(enumerate(rows)))


def _from_list(name: str, items: list[Any], wanted: Sequence[Column]) -> Table:
    if _all_are(items, dict):
        return _from_records(name, items.__iter__)
    if _all_are(items, list):
        return _from_arrays(name, items, wanted)
    if any(isinstance(item, dict | list) for item in items):
        raise RimshotError(f'{name} mixes objects, arrays or plain values. Write each item as {{"text": "…"}}.')
    return _from_rows(name, [wanted[0].chosen or wanted[0].role], [[item] for item in items])


def _from_arrays(name: str, rows: list[Row], wanted: Sequence[Column]) -> Table:
    """Without a header the columns are numbered from 0, as in pandas, and the only one with strings is the text."""
    header_at = find_header(rows[:HEADER_SEARCH_ROWS], wanted)
    if header_at is not None:
        return listed_grid_table(name, rows, header_at)
    columns = [str(at) for at in range(len(rows[0]))]
    with_strings = {at for row in rows for at, cell in enumerate(row[: len(columns)]) if isinstance(cell, str)}
    if wanted[0].chosen is None and len(with_strings) == 1:
        columns[with_strings.pop()] = wanted[0].role
    elif wanted[0].chosen is None and not are_names(rows[0]):
        raise MissingColumn(
            f"{name} has no header.",
            "Name the column by its number, from 0: {} is the second.",
            wanted[0].choosing("1"),
        )
    elif wanted[0].chosen not in columns:
        wanted[0].locate(name, [*map(str, rows[0])])
    return _from_rows(name, columns, rows)


def _from_object(name: str, document: Record, wanted: Sequence[Column]) -> Table:
    """Tell pandas' orients, columns as lists, a wrapper around the rows, and a single record apart."""
    values = list(document.values())
    named = [values[at] for at in wanted[0].matches(list(document))]
    if named and not isinstance(named[0], dict | list):
        return _from_records(name, lambda: [document])
    if document.keys() <= {"columns", "name", "index", "data"} and isinstance(document.get("data"), list):
        if isinstance(document.get("columns"), list) and _all_are(document["data"], list):
            table = _from_rows(name, [*map(str, document["columns"])], document["data"])
            return _indexed(table, document.get("index"))
        if "index" in document:
            return _indexed(_from_list(name, document["data"], wanted), document["index"])
    if _all_are(values, dict) and (_is_keyed_table(document, wanted) or not any(_lists_in(document, object))):
        return _from_nested(name, document, wanted)
    if _all_are(values, list) and len({*map(len, values)}) == 1 and named and not _all_are(named[0], dict):
        return _from_rows(name, list(document), [*map(list, zip(*values, strict=True))])
    if document and all(key.isdigit() for key in document):
        return _indexed(_from_list(name, values, wanted), list(document))
    return _unwrapped(name, document, wanted)


def _is_keyed_table(document: dict[str, Record], wanted: Sequence[Column]) -> bool:
    """Tell whether the wanted column is an outer or inner key, and not a key that wraps the records."""
    first = next(iter(document.values()))
    cells = [first[key] for key in first if wanted[0].matches([key])]
    cells += [cell for key, column in document.items() if wanted[0].matches([key]) for cell in column.values()]
    return any(isinstance(cell, str) for cell in cells)


def _from_nested(name: str, document: dict[str, Record], wanted: Sequence[Column]) -> Table:
    """Read objects in an object: columns by row name, which is pandas' default, or rows by column name."""
    inner_keys = list(dict.fromkeys(key for inner in document.values() for key in inner))
    is_by_column = bool(wanted[0].matches(list(document))) or (
        not wanted[0].matches(inner_keys) and not all(key.isdigit() for key in document)
    )
    if is_by_column:
        rows = [[column.get(key, ABSENT) for column in document.values()] for key in inner_keys]
        return _indexed(_from_rows(name, list(document), rows), inner_keys)
    return _indexed(_from_records(name, document.values), list(document))


def _indexed(table: Table, index: object) -> Table:
    """Put the rows' names first, as a column, unless they only count from 0."""
    if not isinstance(index, list) or len(index) != table.row_count + len(table.totals):
        return table
    if all(str(label) == str(at) for at, label in enumerate(index)):
        return table
    labels = [label for at, label in enumerate(index) if at not in table.totals]
    return replace(
        table,
        columns=["index", *table.columns],
        rows=lambda: ([label, *row] for label, row in zip(labels, table.rows(), strict=True)),
        totals={at: [index[at], *row] for at, row in table.totals.items()},
    )


def _unwrapped(name: str, document: Record, wanted: Sequence[Column]) -> Table:
    """Read the one list of rows in a wrapper, such as an API's answer."""
    lists = dict(_lists_in(document, dict)) or dict(_lists_in(document, list))
    fitting = [key for key, items in lists.items() if wanted[0].matches(list(items[0]))]
    if not lists and len(dict(_lists_in(document, object))) == 1:
        lists = dict(_lists_in(document, str))
    candidates = fitting or list(lists)
    if len(fitting) > 1:
        raise RimshotError(f"{name} holds several lists of rows ({', '.join(fitting)}). Save the one to read alone.")
    if not candidates:
        return _from_records(name, lambda: [document])
    key = max(candidates, key=lambda key: len(lists[key]))
    table = _from_list(name, lists[key], wanted)
    others = [other for other in document if other != key.partition(".")[0] and other != "schema"]
    if not others:
        return table
    note = f"Read the list under {key!r}, and left out {', '.join(map(repr, others[:20]))}."
    return replace(table, notes=(*table.notes, note))


def _lists_in(document: Record, kind: type, depth: int = 3) -> Iterator[tuple[str, list[Any]]]:
    """Yield the dotted key of each list of `kind` in an object or the objects in it."""
    for key, value in document.items():
        if isinstance(value, list) and _all_are(value, kind):
            yield key, value
        elif isinstance(value, dict) and depth:
            yield from ((f"{key}.{inner}", items) for inner, items in _lists_in(value, kind, depth - 1))


def _all_are(items: Sequence[Any], kind: type) -> bool:
    return bool(items) and all(isinstance(item, kind) for item in items)
