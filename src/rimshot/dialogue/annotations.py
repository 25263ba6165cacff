"""Opening an annotation in any supported format."""

import csv
import json
import math
from collections.abc import Sequence
from pathlib import Path

from rimshot.clock import seconds_of
from rimshot.dialogue.elan import elan_tiers
from rimshot.dialogue.elan_export import elan_export_tiers
from rimshot.dialogue.events import Annotation, Span, Utterance
from rimshot.dialogue.label_files import in_seconds, read_esps, read_rttm, read_spans
from rimshot.dialogue.labels import add_label
from rimshot.dialogue.recording_names import own_name
from rimshot.dialogue.subtitles import read_subtitles
from rimshot.dialogue.textgrid import textgrid_tiers
from rimshot.dialogue.tiers import annotation_of, event_kind
from rimshot.errors import RimshotError
from rimshot.files.formats import DOCUMENTS, format_of
from rimshot.files.source import Source, open_source
from rimshot.tables.read import Layout, read_cells
from rimshot.tables.table import Column, MissingColumn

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

_COLUMNS = [
    Column("start", ("start", "start time", "start sec", "start ms", "begin", "begin time", "onset", "tmin")),
    Column("end", ("end", "end time", "end sec", "end ms", "stop", "offset", "tmax"), required=False),
    Column("duration", ("duration", "duration sec", "duration ms"), required=False, preferred=True),
    Column("text", ("text", "transcript", "words", "utterance", "line"), required=False, preferred=True),
    Column("label", ("label", "kind", "type", "annotation"), required=False, preferred=True),
    Column("tier", ("tier", "tier name"), required=False),
    Column("speaker", ("speaker", "character", "participant"), required=False, preferred=True),
    Column("file", ("file", "recording"), required=False, preferred=True),
]


def read_annotation(
    path: Path, *, tiers: Sequence[str] = (), recording: str | None = None, encoding: str | None = None
) -> Annotation:
    """Read the file at `path` by what it holds, whatever its ending.

    `tiers` names the tiers that hold the turns, if they are not obvious. `recording` is the audio's path or name,
    for a file that covers or links several. `encoding` is that of the text, or None to work it out.
    """
    try:
        with open_source(path, encoding) as source:
            annotation = _read(source, path, tiers, recording)
    except _DAMAGE as error:
        raise RimshotError(f"{path} is a damaged annotation ({error}). Save it again from its editor.") from error
    for span in spans_in(annotation):
        if not (math.isfinite(span.end) and 0 <= span.start <= span.end):
            raise RimshotError(f"{path} has a label from {span.start:g} to {span.end:g} s. Mend its times.")
    return annotation


def spans_in(annotation: Annotation) -> list[Span | Utterance]:
    return [*annotation.utterances, *(annotation.laughs or ()), *(annotation.applause or ()), *annotation.sounds]


def _read(source: Source, path: Path, tiers: Sequence[str], recording: str | None) -> Annotation:
    name = source.name
    match format_of(source, is_annotation=True):
        case "textgrid":
            return annotation_of(textgrid_tiers(source.read_text()), tiers, name)
        case "elan":
            return annotation_of(elan_tiers(source.read_text(), name, recording), tiers, name)
        case "elan export":
            return annotation_of(elan_export_tiers(source.read_text(), name, recording), tiers, name)
        case "subtitles":
            return read_subtitles(source.read_text(), name)
        case "rttm":
            return read_rttm(source.read_text(), name, recording)
        case "esps":
            return read_esps(source.read_text(), name)
        case "spans":
            return read_spans(source.read_text(), name)
        case "laugh spans":  # a laughter detector's output (Omine et al. 2024)
            laughs = json.loads(source.read_text()).values()
            return Annotation(laughs=[Span(float(laugh["start_sec"]), float(laugh["end_sec"])) for laugh in laughs])
        case format if format in DOCUMENTS:
            raise _unknown(path)
        case _:
            return _read_table(path, recording, source.chosen_encoding)


def _unknown(path: Path) -> RimshotError:
    return RimshotError(
        f"{path} is no annotation that Rimshot reads. Use TextGrid, ELAN, .lab, Audacity labels, SRT, WebVTT, "
        "RTTM, or a table with start and end columns."
    )


def _read_table(path: Path, recording: str | None, encoding: str | None) -> Annotation:
    try:
        cells = read_cells(path, _COLUMNS, Layout(encoding=encoding))
    except MissingColumn:
        raise _unknown(path) from None
    rows = {
        number: {column.role: cell.strip() for column, cell in zip(_COLUMNS, row, strict=True)}
        for number, row in enumerate(cells, 1)
        if any(cell.strip() for cell in row)
    }
    if rows and not any(row["end"] or row["duration"] for row in rows.values()):
        raise _unknown(path)
    file = own_name((row["file"] for row in rows.values()), recording, str(path))
    rows = {number: row for number, row in rows.items() if row["file"] == file}
    spans = [_span_of(row, number, path) for number, row in rows.items()]
    if all((row["start"] + (row["end"] or row["duration"])).isdigit() for row in rows.values()):
        spans = in_seconds(spans)
    annotation = Annotation()
    for span, row in zip(spans, rows.values(), strict=True):
        words = row["text"] or row["label"]
        kind = event_kind(row["tier"]) or (None if words else "speech")
        add_label(annotation, span, words, row["speaker"] or None, kind)
    return annotation


def _span_of(row: dict[str, str], number: int, path: Path) -> Span:
    try:
        start = seconds_of(row["start"])
        return Span(start, seconds_of(row["end"]) if row["end"] else start + seconds_of(row["duration"]))
    except ValueError:
        times = f"{row['start']!r} and {row['end'] or row['duration']!r}"
        raise RimshotError(f"{path}, row {number}, has the times {times}. Give seconds.") from None
