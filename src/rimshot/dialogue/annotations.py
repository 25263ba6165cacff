"""Opening an annotation in any supported format."""

import json
import math
import re
from collections.abc import Sequence
from pathlib import Path

from rimshot.clock import seconds_of
from rimshot.dialogue import label_files
from rimshot.dialogue.events import Annotation, Span, Utterance
from rimshot.dialogue.labels import add_label
from rimshot.dialogue.subtitles import CUE, read_subtitles
from rimshot.dialogue.tiers import annotation_of, elan_tiers, textgrid_tiers
from rimshot.errors import RimshotError
from rimshot.files.source import read_text
from rimshot.tables.read import Layout, read_cells
from rimshot.tables.table import Column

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

_COLUMNS = [
    Column("start", ("start", "start time", "start sec", "begin", "onset", "tmin")),
    Column("end", ("end", "end time", "end sec", "stop", "offset", "tmax")),
    Column("text", ("text", "transcript", "words", "utterance", "line"), required=False),
    Column("label", ("label", "kind", "type"), required=False),
    Column("speaker", ("speaker", "character", "participant"), required=False),
    Column("file", ("file", "recording"), required=False),
]


def read_annotation(
    path: Path, *, tiers: Sequence[str] = (), recording: str | None = None, encoding: str | None = None
) -> Annotation:
    """Read a file by what it holds, whatever its ending. `recording` is the audio's name without its ending."""
    try:
        annotation = _read(path, tiers, recording, encoding)
    except RimshotError:
        raise
    except Exception as error:  # the formats' libraries raise whatever a damaged file trips over
        raise RimshotError(f"{path} is a damaged annotation ({error}). Save it again from its editor.") from error
    for span in spans_in(annotation):
        if not (math.isfinite(span.end) and 0 <= span.start <= span.end):
            raise RimshotError(f"{path} has a label from {span.start:g} to {span.end:g} s. Mend its times.")
    return annotation


def spans_in(annotation: Annotation) -> list[Span | Utterance]:
    return [*annotation.utterances, *(annotation.laughs or ()), *(annotation.applause or ()), *annotation.sounds]


def _read(path: Path, tiers: Sequence[str], recording: str | None, encoding: str | None) -> Annotation:
    source = str(path)
    if path.suffix.lower() in (".xlsx", ".parquet", ".gz"):
        return _read_table(path, recording, encoding)
    text = read_text(path, encoding)
    first = next((line for line in text.splitlines() if line.strip() and not line.startswith("#")), "")
    if "ooTextFile" in first:
        return annotation_of(textgrid_tiers(text), tiers, source)
    if "<ANNOTATION_DOCUMENT" in text[:2000]:
        return annotation_of(elan_tiers(path), tiers, source)
    if CUE.search(text):
        return read_subtitles(text)
    if re.search(r"^SPEAKER\s+\S+\s+\d", text, re.MULTILINE):
        return label_files.read_rttm(text, source, recording)
    if re.search(r"^#\s*\n\s*[\d.]+\s+-?\d+\s", text, re.MULTILINE):
        return label_files.read_esps(text, source)
    if label_files.SPANS.match(first):
        return label_files.read_spans(text, source)
    if label_files.ELAN_EXPORT.match(first):
        return annotation_of(label_files.elan_export_tiers(text, source), tiers, source)
    if re.match(r'\s*\{\s*"0"\s*:\s*\{\s*"start_sec"', text):  # a laughter detector's output (Omine et al. 2024)
        return Annotation(laughs=[Span(laugh["start_sec"], laugh["end_sec"]) for laugh in json.loads(text).values()])
    return _read_table(path, recording, encoding)


def _read_table(path: Path, recording: str | None, encoding: str | None) -> Annotation:
    try:
        rows = read_cells(path, _COLUMNS, Layout(encoding=encoding))
    except RimshotError as error:
        if " column (found" not in str(error):
            raise
        raise RimshotError(
            f"{path} is no annotation that Rimshot reads. Use TextGrid, ELAN, .lab, Audacity labels, SRT, WebVTT, "
            "RTTM, or a table with start and end columns."
        ) from None
    if len({row[-1] for row in rows}) > 1 and not (rows := [row for row in rows if Path(row[-1]).stem == recording]):
        raise RimshotError(f"{path} covers several recordings, and none is named {recording}.")
    annotation = Annotation()
    for number, (start, end, text, label, speaker, _) in enumerate(rows, 1):
        try:
            span = Span(seconds_of(start), seconds_of(end))
        except ValueError:
            raise RimshotError(f"{path}, row {number}, has the times {start!r} and {end!r}. Give seconds.") from None
        words = text.strip() or label.strip()
        add_label(annotation, span, words, speaker.strip() or None, None if words else "speech")
    return annotation
