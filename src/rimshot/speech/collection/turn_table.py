"""A collection's `turns.csv`. People edit it, so a run changes only the rows of the recordings that it heard."""

import csv
import logging
from collections.abc import Iterable, Mapping
from itertools import takewhile
from pathlib import Path

from rimshot.errors import RimshotError
from rimshot.files.digests import digest
from rimshot.files.source import open_source
from rimshot.reports.manifest import checksum_of
from rimshot.speech.collection.entries import Entry, RowState
from rimshot.speech.exports import TURN_COLUMNS, TURN_TABLE_VERSION, turn_rows
from rimshot.tables.booleans import yes_or_no
from rimshot.tables.read import Layout, open_table
from rimshot.tables.table import Column, MissingColumn, Row, Table, text_of
from rimshot.tables.text_style import output_style, write_delimited

TURN_TABLE = "turns.csv"

_MARKS = [Column("format_version", ("format_version",)), Column("file", ("file",))]

_log = logging.getLogger(__name__)


class TurnTable:
    """The table in memory. `checksum` is the file's when it was read, or None if there was none."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.checksum = checksum_of(path)
        self._table = Table(path.name, [], list[Row]().__iter__, 0)
        self._rows: list[Row] = []
        self._titles: list[Row] = []
        if path.exists():
            self._read()
        # The header stays as the user spelled it, and `_columns` has Rimshot's names for it.
        known = {at: name for name in TURN_COLUMNS for at in Column(name, (name,)).matches(self._table.columns)[:1]}
        added = [name for name in TURN_COLUMNS if name not in known.values()]
        self._header = [*self._table.columns, *added]
        self._columns = [known.get(at, name) for at, name in enumerate(self._header)]
        blanks = [None] * len(added)
        self._rows = [[*row, *blanks] for row in self._rows]
        # Each by the number of rows of data above it.
        self._totals: dict[int, list[Row]] = {}
        for earlier, (at, row) in enumerate(sorted(self._table.totals.items())):
            self._totals.setdefault(at - earlier, []).append([*row, *blanks])
        self._file_at = self._columns.index("file")
        self._by_file: dict[str, list[Row]] = {}
        for row in self._rows:
            self._by_file.setdefault(_plain(row[self._file_at]), []).append(row)
        self._new: dict[str, list[Row]] = {}

    def _read(self) -> None:
        try:
            with open_table(self.path, _MARKS, Layout()) as self._table:
                version_at, file_at = (column.locate(self._table.name, self._table.columns) for column in _MARKS)
                self._rows = list(self._table.rows())
        except MissingColumn:
            raise RimshotError(
                f"{self.path} is not Rimshot's, or has lost its format_version or file column, and would be replaced. "
                "Move it, or write elsewhere."
            ) from None
        for row in self._rows:
            version = _comparable(row[version_at or 0])
            # A row without a file is the user's own, such as a remark or a sum.
            if _plain(row[file_at or 0]) and version not in ("", _comparable(TURN_TABLE_VERSION)):
                raise RimshotError(f"{self.path} is in format {version}, not {TURN_TABLE_VERSION}. Update Rimshot.")
        if self._table.title_rows:
            self._titles = self._rows_above_header()

    def _rows_above_header(self) -> list[Row]:
        style = output_style(self._table, "csv")
        with open_source(self.path, None) as source, source.text() as file:
            rows = list(takewhile(lambda row: not _MARKS[0].matches(row), csv.reader(file, delimiter=style.separator)))
        return rows[1:] if style.is_announced else rows

    @property
    def files(self) -> list[str]:
        return list(self._by_file)

    def has_rows(self, file: str) -> bool:
        return _plain(file) in self._by_file

    def records(self, file: str) -> list[dict[str, str]]:
        rows = self._by_file.get(_plain(file), [])
        return [dict(zip(self._columns, map(text_of, row), strict=True)) for row in rows]

    def state_of(self, file: str) -> RowState:
        return RowState(file, _digest_of(self.records(file)))

    def would_lose_edits(self, entry: Entry) -> bool:
        """Tell whether an entry has new rows, and the ones that they would replace are not as Rimshot wrote them."""
        due = rows_due(entry)
        file = (entry.row_state or due).file
        return due != entry.row_state and self.has_rows(file) and self.state_of(file) not in (entry.row_state, due)

    def put(self, entry: Entry) -> None:
        """Set an entry's rows in the place of its earlier ones, or else at the end."""
        rows = [[record.get(name) for name in self._columns] for record in _records_of(entry)]
        # A run that was killed may have written them already, under the new name.
        self._new[_plain(entry.listening.file)] = []
        self._new[_plain(entry.row_state.file if entry.row_state else entry.listening.file)] = rows

    def write(self, path: Path) -> None:
        """Write the table as it was saved, with new rows above any closing totals."""
        rows = [*self._titles, self._header]
        waiting = dict(self._new)
        for at, row in enumerate(self._rows):
            file = _plain(row[self._file_at])
            rows += self._totals.get(at, [])
            rows += waiting.pop(file, []) if file in self._new else [row]
        for added in waiting.values():
            rows += added
        rows += self._totals.get(len(self._rows), [])
        style = output_style(self._table, "csv")
        with path.open("w", encoding=style.encoding, errors="backslashreplace", newline="") as output:
            write_delimited(output, style, rows)
        if self._totals:
            _log.warning("The totals in %s are as you left them, and do not count this run's rows.", self.path)


def rows_due(entry: Entry) -> RowState:
    """Return the state of an entry's rows once they are up to date."""
    return RowState(entry.listening.file, _digest_of(_records_of(entry)))


def _records_of(entry: Entry) -> list[dict[str, object]]:
    return [dict(zip(TURN_COLUMNS, row, strict=True)) for row in turn_rows(entry.listening, entry.recording.id)]


def _digest_of(records: Iterable[Mapping[str, object]]) -> str:
    """Digest what rows say, so that sorting them or saving them from a spreadsheet is no edit."""
    rows = []
    for record in records:
        cells = {name: _comparable(cell) for name, cell in record.items()}
        cells["humorous"] = str(yes_or_no(cells["humorous"]))
        rows.append(sorted((name, cell) for name, cell in cells.items() if cell))
    return digest(sorted(rows), [])


def _comparable(cell: object) -> str:
    """
    >>> [_comparable(cell) for cell in (2.0, "2", "1,50", None, "'-So? ")]
    ['2', '2', '1.5', '', '-So?']
    """
    text = _plain(cell)
    try:
        return f"{float(text.replace(',', '.')) + 0:.12g}"
    except ValueError:
        return text


def _plain(cell: object) -> str:
    """Return a cell as it is both before and after it has been written, which may escape it and guard it."""
    return text_of(cell).encode(errors="backslashreplace").decode().lstrip("'").strip()
