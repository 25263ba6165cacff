"""Reading what ELAN exports as tab-delimited text or CSV.

The user ticks which columns it has. In order they are: tier, participant, begin, end, duration and annotation, with
each time in up to four notations. With a column for each tier, a header names them instead.
"""

import csv
import re
from collections.abc import Sequence
from dataclasses import dataclass

from rimshot.clock import seconds_of
from rimshot.dialogue.events import Span
from rimshot.dialogue.recording_names import listed_name
from rimshot.dialogue.tiers import Tier
from rimshot.dialogue.time_units import MILLISECONDS, SECONDS, in_seconds, units_per_second
from rimshot.errors import RimshotError
from rimshot.files.timed_lines import TIME_HEADING, export_delimiter, is_remark

_NOTATIONS = {
    "frames": re.compile(r"\d+:\d+:\d+[:;]\d+"),
    "whole": re.compile(r"\d+"),
    "seconds": re.compile(r"\d+(?:[.,]\d*)?(?:[eE][-+]?\d+)?"),
    "clock": re.compile(r"(?:\d+:)?\d+:\d+(?:[.,]\d+)?"),
}
_QUOTED = re.compile(r'"(?:[^"]|"")*"')
_FILE_HEADINGS = ("File", "File Path")
_ROUNDING = 0.0025
_ONLY_TIER = "default"

Rows = Sequence[Sequence[str]]


@dataclass(frozen=True, slots=True)
class _Times:
    """The rows' spans, read from the columns `first` to `stop`.

    `is_confirmed` if a duration column agrees, and `is_whole` if the times are whole numbers, not yet seconds.
    """

    spans: list[Span]
    first: int
    stop: int
    is_confirmed: bool
    is_whole: bool


def exported_recordings(text: str) -> set[str]:
    """Return the files that an export of several names."""
    rows = _rows(text)
    column = _file_column(rows)
    return set() if column is None else {row[column] for row in rows} - {*_FILE_HEADINGS}


def elan_export_tiers(text: str, source: str, recording: str | None, duration: float | None) -> list[Tier]:
    rows = _rows(text)
    column = _file_column(rows)
    if any(TIME_HEADING.fullmatch(cell) for cell in rows[0]):
        return _tiers_in_columns(rows[0], _rows_of(recording, rows[1:], column, source), source)
    rows = _rows_of(recording, rows, column, source)
    times = _times(rows, source)
    # ELAN writes seconds with a point, but a file that was typed in its likeness may not.
    unit = units_per_second(times.spans, source, duration) if times.is_whole else SECONDS
    tiers: dict[tuple[str, str], Tier] = {}
    for row, span in zip(rows, in_seconds(times.spans, unit), strict=True):
        name = row[0] if times.first else _ONLY_TIER
        speaker = row[1] if times.first == 2 else ""
        label = row[times.stop] if times.stop < len(row) else ""
        tiers.setdefault((name, speaker), Tier(name, [], speaker or None)).labels.append((span, label))
    return list(tiers.values())


def _rows(text: str) -> Rows:
    """An editor may have trimmed the tabs before empty cells."""
    lines = [line for line in text.split("\n") if not is_remark(line)]
    delimiter = export_delimiter(lines[0]) or "\t"
    if delimiter == "\t":
        cells = [[_unquoted(cell) for cell in line.split("\t")] for line in lines]
    else:
        cells = list(csv.reader(lines, delimiter=delimiter))
    width = max(map(len, cells))
    return [[cell.strip() for cell in row] + [""] * (width - len(row)) for row in cells]


def _unquoted(cell: str) -> str:
    """Between tabs ELAN quotes nothing, so a stray quote is text. A spreadsheet quotes whole cells."""
    return cell[1:-1].replace('""', '"') if _QUOTED.fullmatch(cell) else cell


def _file_column(rows: Rows) -> int | None:
    """An export of several files ends each row with its file's name and path."""
    if all(row[-1].lower().endswith(".eaf") for row in rows) or rows[0][-1] in _FILE_HEADINGS:
        return len(rows[0]) - 1
    return None


def _rows_of(recording: str | None, rows: Rows, file_column: int | None, source: str) -> Rows:
    if file_column is None:
        return rows
    name = listed_name((row[file_column] for row in rows), recording, source)
    return [row for row in rows if row[file_column] == name]


def _tiers_in_columns(header: Sequence[str], rows: Rows, source: str) -> list[Tier]:
    if not rows:
        return []
    time_columns = [at for at, heading in enumerate(header) if TIME_HEADING.fullmatch(heading)]
    times = _times([[row[at] for at in time_columns] for row in rows], source)
    is_in_milliseconds = " - msec" in header[time_columns[times.first]]
    spans = in_seconds(times.spans, MILLISECONDS if is_in_milliseconds else SECONDS)
    return [
        Tier(heading, [(span, row[at]) for span, row in zip(spans, rows, strict=True) if row[at]])
        for at, heading in enumerate(header)
        if heading and at not in time_columns and heading not in _FILE_HEADINGS
    ]


def _times(rows: Rows, source: str) -> _Times:
    """Find the columns of times. A participant or an annotation may be a number too."""
    notations = [_notation(column) for column in zip(*rows, strict=True)]
    readings = [times for first in (2, 1, 0) if (times := _times_from(first, rows, notations))]
    if readings:
        return max(readings, key=lambda times: (times.is_confirmed, times.stop < len(notations)))
    if "frames" in notations:
        raise RimshotError(f"{source} has its times in video frames. Export it again with times in ss.msec.")
    odd = min(rows, key=lambda row: sum(_notation([cell]) is not None for cell in row))
    raise RimshotError(f"{source} has a line without a begin and an end time ({' '.join(odd).strip()[:60]}). Mend it.")


def _notation(column: Sequence[str]) -> str | None:
    return next((name for name, pattern in _NOTATIONS.items() if all(map(pattern.fullmatch, column))), None)


def _times_from(first: int, rows: Rows, notations: Sequence[str | None]) -> _Times | None:
    """Read times from column `first` on, if that can be done."""
    if any(notation not in (None, "whole") for notation in notations[:first]):
        return None
    run: list[str] = []
    for notation in notations[first:]:
        if notation is None:
            break
        run.append(notation)
    # Begin, end and duration each take as many columns as there are notations.
    width = next((width for width in (4, 3, 2) if _repeats(run, width)), 1)
    if len(run) < 2 * width:
        return None
    used = {run[0], run[width]}
    if "frames" in used or (len(used) > 1 and used != {"whole", "seconds"}):
        return None
    has_third = len(run) >= 3 * width and run[2 * width] != "frames"
    columns = range(first, first + width * (3 if has_third else 2), width)
    values = [[seconds_of(row[at]) for at in columns] for row in rows]
    is_confirmed = has_third and all(abs(end - begin - length) < _ROUNDING for begin, end, length in values)
    backwards = [row for row in values if row[1] < row[0]]
    has_no_ends = not is_confirmed and 2 * len(backwards) >= len(values)
    spans = [Span(row[0], row[0] + row[1] if has_no_ends else row[1]) for row in values]
    return _Times(spans, first, first + width * (3 if is_confirmed else 2), is_confirmed, used == {"whole"})


def _repeats(run: Sequence[str], width: int) -> bool:
    return len(set(run[:width])) == width and run[:width] == run[width : 2 * width]
