"""Labelled turns from the rows of a table."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields

from rimshot.errors import RimshotError
from rimshot.speech.results import Prosody
from rimshot.tables.booleans import SPELLINGS, yes_or_no
from rimshot.tables.read import MOST_ROWS_IN_MEMORY
from rimshot.tables.table import Column, Table, text_of, without_error
from rimshot.turns.turn import PAPER_NAMES, LabelledTurn, TimedTurn

COLUMN_NAMES = {
    "label": ("humorous", "humor", "humour", "is humorous", "funny", "is funny", "laugh", "laughed", "label", "class"),
    "text": ("text", "transcript", "utterance", "dialogue", "dialog", "line"),
    "speaker": ("speaker", "character", "participant"),
    "recording": ("file", "recording", "episode"),
    "id": ("recording id",),
    "gender": ("gender", "sex"),
    "start": ("start", "start time"),
    "end": ("end", "end time"),
    "version": ("format version",),
    **{item.name: (item.name, PAPER_NAMES.get(item.name, item.name)) for item in fields(Prosody)},
}
_MISSING = ("", "na", "n/a", "nan", "null", "none", "?", "-", "--undefined--", "#n/a")
_TABLE_VERSION = 1
_LARGEST = 1e15


def table_turns(table: Table, wanted: Sequence[Column]) -> list[TimedTurn]:
    if table.row_count > MOST_ROWS_IN_MEMORY:
        raise RimshotError(f"{table.name} has {table.row_count:,} rows. Sample at most {MOST_ROWS_IN_MEMORY:,}.")
    located = {column.role: column.locate(table.name, table.columns) for column in wanted}
    places = {role: at for role, at in located.items() if at is not None}
    turns = []
    for number, row in enumerate(table.rows(), 1):
        cells = {role: text_of(without_error(row[at])).strip() for role, at in places.items()}
        where = f"{table.name}, row {number},"
        if cells.get("version") and _number(cells["version"]) != _TABLE_VERSION:
            raise RimshotError(f"{where} is in format {cells['version']!r}, not {_TABLE_VERSION}. Update Rimshot.")
        is_humorous = yes_or_no(cells["label"])
        if is_humorous is None:
            raise RimshotError(f"{where} has the label {cells['label'][:40]!r}. Use {SPELLINGS}.")
        turn = LabelledTurn(
            cells.get("recording") or cells.get("id") or table.name,
            cells.get("speaker") or None,
            cells.get("text", ""),
            is_humorous,
            dict(measures_in(cells, where)),
            cells.get("gender") or None,
        )
        # A table's own ids, such as 1 and 2, mean nothing in another table.
        recording_id = cells["id"] if cells.get("id", "").startswith("sha256:") else None
        turns.append(TimedTurn(turn, _number(cells.get("start", "")), _number(cells.get("end", "")), recording_id))
    return turns


def _number(cell: str) -> float | None:
    try:
        number = float(cell.replace(",", "."))
    except ValueError:
        return None
    return number if abs(number) < _LARGEST else None


def measures_in(cells: Mapping[str, str], where: str) -> Iterable[tuple[str, float]]:
    for name in Prosody.__slots__:
        cell = cells.get(name, "")
        if cell.lower() in _MISSING:
            continue
        number = _number(cell)
        if number is None:
            raise RimshotError(f"{where} has {cell[:40]!r} for {name}. Give a number, or leave the cell empty.")
        yield name, number
