"""Opening an annotation in any supported format."""

import csv
import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from rimshot.clock import seconds_of
from rimshot.dialogue.elan import elan_tiers
from rimshot.dialogue.elan_export import elan_export_tiers, exported_recordings
from rimshot.dialogue.events import Annotation, Span, spans_in
from rimshot.dialogue.label_files import read_esps, read_rttm, read_spans, rttm_recordings
from rimshot.dialogue.labels import add_label
from rimshot.dialogue.recording_names import listed_name
from rimshot.dialogue.subtitles import read_subtitles
from rimshot.dialogue.textgrid import textgrid_tiers
from rimshot.dialogue.tiers import annotation_of, event_kind
from rimshot.dialogue.time_units import MILLISECONDS, SECONDS, in_seconds, units_per_second
from rimshot.errors import RimshotError, offering
from rimshot.files.formats import DOCUMENTS, format_of
from rimshot.files.names import names_a_table
from rimshot.files.source import Source, open_source
from rimshot.tables.read import Layout, open_table, read_cells
from rimshot.tables.table import Column, MissingColumn, Row, text_of, without_error

ENDINGS = (
    ".textgrid",
    ".eaf",
    ".lab",
    ".srt",
    ".vtt",
    ".rttm",
    ".txt",
    ".csv",
    ".tsv",
    ".jsonl",
    ".json",
    ".xlsx",
    ".parquet",
)

# What the parsers raise when a part is missing or is not what it should be.
_DAMAGE = (ValueError, LookupError, TypeError, ArithmeticError, SyntaxError, RecursionError, csv.Error)

_STARTS = ("start", "start time", "begin", "begin time", "onset", "tmin")
_ENDS = ("end", "end time", "stop", "offset", "tmax")
_DURATIONS = ("duration",)
_UNITS = {SECONDS: ("s", "sec", "seconds"), MILLISECONDS: ("ms", "msec", "milliseconds")}


def _with_units(names: Sequence[str], *units: int) -> tuple[str, ...]:
    return tuple(f"{name} {word}" for name in names for unit in units for word in _UNITS[unit])


_TIME_NAMES = (*_STARTS, *_ENDS, *_DURATIONS)
_FILE_COLUMN = Column("file", ("file", "recording"), preferred=True)
_COLUMNS = [
    Column("start", (*_STARTS, *_with_units(_STARTS, *_UNITS))),
    Column("end", (*_ENDS, *_with_units(_ENDS, *_UNITS)), required=False),
    Column("duration", (*_DURATIONS, *_with_units(_DURATIONS, *_UNITS)), required=False, preferred=True),
    Column("text", ("text", "transcript", "words", "utterance", "line"), required=False, preferred=True),
    Column("label", ("label", "kind", "type", "annotation"), required=False, preferred=True),
    Column("tier", ("tier", "tier name"), required=False),
    Column("speaker", ("speaker", "character", "participant"), required=False, preferred=True),
    replace(_FILE_COLUMN, required=False),
]


@offering("encoding")
def read_annotation(
    path: Path,
    *,
    tiers: Sequence[str] = (),
    recording: str | None = None,
    duration: float | None = None,
    encoding: str | None = None,
) -> Annotation:
    """Read the file at `path` by what it holds, whatever its ending.

    `tiers` names the tiers that hold the turns, if they are not obvious. `recording` is the audio's path or name,
    for a file that covers or links several, and `duration` is its length in seconds, which tells the unit of times
    that are whole numbers. `encoding` is that of the text, or None to work it out.
    """
    try:
        with open_source(path, encoding) as source:
            annotation = _read(source, path, tiers, recording, duration)
    except _DAMAGE as error:
        raise RimshotError(f"{path} is a damaged annotation ({error}). Save it again from its editor.") from error
    for span in spans_in(annotation):
        if not (math.isfinite(span.end) and 0 <= span.start <= span.end):
            raise RimshotError(f"{path} has a label from {span.start:g} to {span.end:g} s. Mend its times.")
    return annotation


@offering("encoding")
def recordings_named_in(path: Path, encoding: str | None) -> set[str]:
    """Return the recordings that a table, an RTTM file or an ELAN export names. Other formats name none."""
    try:
        with open_source(path, encoding) as source:
            format = format_of(source, is_annotation=True)
            if format == "rttm":
                return rttm_recordings(source.read_text())
            if format == "elan export":
                return exported_recordings(source.read_text())
        if not names_a_table(path.name):
            return set()
        return {file.strip() for [file] in read_cells(path, [_FILE_COLUMN], Layout(encoding=encoding))}
    except (MissingColumn, *_DAMAGE):
        return set()


def _read(
    source: Source, path: Path, tiers: Sequence[str], recording: str | None, duration: float | None
) -> Annotation:
    name = source.name
    match format_of(source, is_annotation=True):
        case "textgrid":
            return annotation_of(textgrid_tiers(source.read_text()), tiers, name)
        case "elan":
            return annotation_of(elan_tiers(source.read_text(), name, recording), tiers, name)
        case "elan export":
            return annotation_of(elan_export_tiers(source.read_text(), name, recording, duration), tiers, name)
        case "subtitles":
            return read_subtitles(source.read_text(), name)
        case "rttm":
            return read_rttm(source.read_text(), name, recording)
        case "esps":
            return read_esps(source.read_text(), name)
        case "spans":
            return read_spans(source.read_text(), name, duration)
        case "laugh spans":  # a laughter detector's output (Omine et al. 2024)
            laughs = json.loads(source.read_text()).values()
            return Annotation(laughs=[Span(float(laugh["start_sec"]), float(laugh["end_sec"])) for laugh in laughs])
        case format if format in DOCUMENTS:
            raise _unknown(path)
        case _:
            return _read_table(path, recording, duration, source.chosen_encoding)


def _unknown(path: Path) -> RimshotError:
    return RimshotError(
        f"{path} is no annotation that Rimshot reads. Use TextGrid, ELAN, .lab, Audacity labels, SRT, WebVTT, "
        "RTTM, or a table with start and end columns."
    )


def _read_table(path: Path, recording: str | None, duration: float | None, encoding: str | None) -> Annotation:
    try:
        with open_table(path, _COLUMNS, Layout(encoding=encoding)) as table:
            places = {column.role: column.locate(table.name, table.columns) for column in _COLUMNS}
            cells = [{role: _cell(row, at) for role, at in places.items()} for row in table.rows()]
    except MissingColumn:
        raise _unknown(path) from None
    rows = {number: row for number, row in enumerate(cells, 1) if any(row.values())}
    if rows and not any(row["end"] or row["duration"] for row in rows.values()):
        raise _unknown(path)
    file = listed_name((row["file"] for row in rows.values()), recording, str(path))
    rows = {number: row for number, row in rows.items() if row["file"] == file}
    units = {role: _unit_in(table.columns[at]) for role, at in places.items() if at is not None}
    spans = [_span_of(row, units, f"{path}, row {number},") for number, row in rows.items()]
    is_whole = all((row["start"] + (row["end"] or row["duration"])).isdigit() for row in rows.values())
    if is_whole and not (units["start"] or units.get("end")):
        spans = in_seconds(spans, units_per_second(spans, str(path), duration))
    annotation = Annotation()
    for span, row in zip(spans, rows.values(), strict=True):
        words = row["text"] or row["label"]
        kind = event_kind(row["tier"]) or (None if words else "speech")
        add_label(annotation, span, words, row["speaker"] or None, kind)
    return annotation


def _cell(row: Row, at: int | None) -> str:
    return "" if at is None else text_of(without_error(row[at])).strip()


def _unit_in(heading: str) -> int | None:
    return next((unit for unit in _UNITS if Column("time", _with_units(_TIME_NAMES, unit)).matches([heading])), None)


def _span_of(row: dict[str, str], units: Mapping[str, int | None], where: str) -> Span:
    """A column that names no unit is in that of the start, or else of the end."""

    def time(role: str) -> float:
        return seconds_of(row[role]) / (units.get(role) or units["start"] or units.get("end") or SECONDS)

    try:
        return Span(time("start"), time("end") if row["end"] else time("start") + time("duration"))
    except ValueError:
        times = f"{row['start']!r} and {row['end'] or row['duration']!r}"
        raise RimshotError(f"{where} has the times {times}. Give seconds.") from None
