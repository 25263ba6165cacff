"""Entries for recordings that have a page but no record, as in a folder that was written before records were kept.

The page gives the laughs and the turn table gives the turns. Such a recording has no checksum, so when it comes again
it is known by its sound.
"""

import base64
import html
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import fields, replace
from pathlib import Path, PureWindowsPath
from typing import Any

import numpy as np

from rimshot.dialogue.events import Span
from rimshot.files.names import unused_name
from rimshot.reports.manifest import Manifest
from rimshot.speech.collection.entries import AudioSource, Entry, Excerpt, RowState, read_records
from rimshot.speech.collection.turn_table import TURN_TABLE, TurnTable
from rimshot.speech.pages import FRAMES_PER_POINT
from rimshot.speech.prosody import STEP, Contours
from rimshot.speech.results import Listening, Prosody, Response, Turn
from rimshot.tables.booleans import yes_or_no

_TITLE = re.compile(r"<h1>(.*?)</h1>", re.DOTALL)
_TIMELINE = re.compile(r"^const timeline = (\{.*\});$", re.MULTILINE)
_SAME_LEVEL_DB = 1.5
_LEAST_SAME_LEVEL = 0.9


def entries_in(folder: Path, manifest: Manifest, table: TurnTable) -> list[Entry]:
    """Return a folder's entries in order: those with records, and those that can be adopted."""
    entries = read_records(folder)
    recorded = {entry.page for entry in entries}
    pages = [name for name in manifest.names if name.endswith(".html") and name not in recorded]
    claimed = {entry.row_state.file for entry in entries if entry.row_state}
    files = [file for file in table.files if file not in claimed]
    is_table_untouched = manifest.is_untouched(TURN_TABLE)
    number = max((entry.number for entry in entries), default=0)
    for name, file, timeline in _paired_with_rows(folder, pages, files, table):
        number += 1
        entry = _adopted(name, number, file, timeline, table)
        entries.append(entry if is_table_untouched else replace(entry, row_state=RowState(file, None)))
    return entries


def _paired_with_rows(
    folder: Path, pages: Sequence[str], files: Sequence[str], table: TurnTable
) -> Iterator[tuple[str, str, dict[str, Any]]]:
    """Yield each page's stem, its `file` in the table, and its timeline. Pages that have lost their rows come first."""
    timelines = {page.removesuffix(".html"): _timeline_of(folder / page) for page in pages}
    unpaired = {name: timeline for name, timeline in timelines.items() if timeline}
    paired = []
    for file in files:
        starts = {_number(record["start"]) for record in table.records(file)}
        shared_starts = {
            name: len(starts & {start for start, _ in timeline["turns"]})
            for name, timeline in sorted(unpaired.items())
            if timeline["title"] == PureWindowsPath(file).name  # which splits at either slash
        }
        if shared_starts:
            name = max(shared_starts, key=shared_starts.__getitem__)
            paired.append((name, file, unpaired.pop(name)))
    taken = set(table.files)
    for name, timeline in unpaired.items():
        file = unused_name(timeline["title"], taken)
        taken.add(file)
        yield name, file, timeline
    yield from paired


def _timeline_of(page: Path) -> dict[str, Any]:
    """Return the figures that a page draws, with its title. A page that is gone or unreadable gives none."""
    try:
        text = page.read_text("utf-8")
        return {**json.loads(_TIMELINE.findall(text)[-1]), "title": html.unescape(_TITLE.findall(text)[0])}
    except (OSError, ValueError, IndexError):
        return {}


def _adopted(name: str, number: int, file: str, timeline: Mapping[str, Any], table: TurnTable) -> Entry:
    start = timeline["start"]
    duration = timeline["duration"]
    laughs = tuple(Span(*times) for times in timeline["laughs"])
    listening = Listening(
        file,
        duration,
        laughs,
        tuple(sorted(map(_turn, table.records(file)), key=lambda turn: turn.start)),
        laughs_per_minute=round(60 * len(laughs) / duration, 2),
        laugh_share=round(sum(laugh.length for laugh in laughs) / duration, 4),
        applause=tuple(Span(*times) for times in timeline["applause"]),
        start=start,
    )
    path = Path(file if table.has_rows(file) else timeline["title"])
    recording = AudioSource(path, None, Excerpt(start, start + duration))
    return Entry(name, number, recording, listening, row_state=table.state_of(file))


def _turn(record: Mapping[str, str]) -> Turn:
    measures: dict[str, Any] = {field.name: _number(record[field.name]) for field in fields(Prosody)}
    if measures["words"] is not None:
        measures["words"] = round(measures["words"])
    is_humorous = bool(yes_or_no(record["humorous"]))
    response = Response(*(_number(record[f"laugh_{field.name}"]) for field in fields(Response)))
    return Turn(
        start=_number(record["start"]) or 0.0,
        end=_number(record["end"]) or 0.0,
        speaker=record["speaker"] or None,
        text=record["text"] or None,
        humorous=is_humorous,
        prosody=Prosody(**measures),
        response=response if is_humorous else None,
    )


def _number(cell: str) -> float | None:
    try:
        number = float(cell.replace(",", "."))
    except ValueError:
        return None
    return number if np.isfinite(number) else None


def sounds_like(contours: Contours, page: Path) -> bool:
    """Tell whether a recording has the loudness that a page draws, at the times that both cover."""
    timeline = _timeline_of(page)
    if not timeline:
        return False
    drawn = np.frombuffer(base64.b64decode(timeline["level"]), np.uint8)
    firsts = round((timeline["start"] - contours.start) / STEP) + FRAMES_PER_POINT * np.arange(len(drawn))
    is_shared = (firsts >= 0) & (firsts + FRAMES_PER_POINT <= len(contours.level))
    heard = contours.level[firsts[is_shared, np.newaxis] + np.arange(FRAMES_PER_POINT)].max(axis=1)
    gaps = np.abs(heard.clip(0, 255) - drawn[is_shared])
    # Silence is alike in any two recordings.
    gaps = gaps[(heard > 0) | (drawn[is_shared] > 0)] if heard.any() else gaps
    return bool(gaps.size and np.mean(gaps <= _SAME_LEVEL_DB) >= _LEAST_SAME_LEVEL)
