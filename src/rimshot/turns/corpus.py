"""Gathering the turns of several sources into recordings, with none taken twice."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from rimshot.commands import TURN_ROLES
from rimshot.errors import RimshotError, offering
from rimshot.files.names import unused_name
from rimshot.tables.read import MOST_ROWS_IN_MEMORY
from rimshot.turns.copies import CopyFinder, Occurrence
from rimshot.turns.sources import SourceReader
from rimshot.turns.turn import LabelledTurn, TimedTurn

# No two turns agree on this many measures by chance.
_MANY_MEASURES = 7
_MOST_NAMED = 10

_log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Corpus:
    """Turns in spoken order, with a name of its own for each recording, and `notes` on what was left out."""

    turns: list[LabelledTurn]
    notes: list[str]


@offering()  # `train` and `evaluate`, which call this, have no options for reading turns
def read_turns(
    sources: Any, *, cut_at_laughs: bool = True, columns: Mapping[str, str] | None = None, encoding: str | None = None
) -> list[LabelledTurn]:
    """Return the turns of `read_corpus`, which takes the same arguments, and log its notes."""
    corpus = read_corpus(sources, cut_at_laughs=cut_at_laughs, columns=columns, encoding=encoding)
    for note in corpus.notes:
        _log.warning("%s", note)
    return corpus.turns


@offering("encoding", *(f"{role}_column" for role in TURN_ROLES))
def read_corpus(
    sources: Any, *, cut_at_laughs: bool = True, columns: Mapping[str, str] | None = None, encoding: str | None = None
) -> Corpus:
    """Read labelled turns. Recordings of one name in different sources are different, and none is taken twice.

    A transcript's turns end at a change of speaker. Where fewer than two people speak, a turn is a sentence. No time
    of a transcript becomes a feature.

    Args:
        sources: One or several files, folders, `Listening` results, data frames or `LabelledTurn` objects.
        cut_at_laughs: Whether a transcript's turns also end at a laugh or a long silence, as in the paper.
        columns: The names of a table's label, text, speaker, recording or gender column.
        encoding: The encoding of the text files, where it cannot be worked out.
    """
    reader = SourceReader(columns or {}, cut_at_laughs, encoding)
    copies = CopyFinder()
    turns: list[LabelledTurn] = []
    names: set[str] = set()
    repeats = []
    for number, timed in enumerate(reader.read(sources)):
        for recording in _by_recording(timed):
            name = recording[0].turn.recording
            new = copies.new_turns(_occurrence(number, recording), recording[-1].end)
            if len(new) < len(recording):
                repeats.append(f"{Path(name).name} ({len(recording) - len(new):,} of {len(recording):,} turns)")
            if new:
                name = unused_name(name, names)
                names.add(name)
                turns += [_named(recording[at].turn, name) for at in new]
        if len(turns) > MOST_ROWS_IN_MEMORY:
            raise RimshotError(f"There are over {MOST_ROWS_IN_MEMORY:,} turns. Choose fewer recordings.")
    notes = []
    if repeats:
        notes.append(f"Left out as copies of other recordings: {_listed(repeats)}.")
    if reader.passed_over:
        notes.append(f"Left out as documents that are no transcript with laugh marks: {_listed(reader.passed_over)}.")
    return Corpus(turns, notes)


def _listed(names: Sequence[str]) -> str:
    listed = ", ".join(names[:_MOST_NAMED])
    return f"{listed} and {len(names) - _MOST_NAMED:,} more" if len(names) > _MOST_NAMED else listed


def _named(turn: LabelledTurn, recording: str) -> LabelledTurn:
    return turn if turn.recording == recording else replace(turn, recording=recording)


def _by_recording(timed: Iterable[TimedTurn]) -> list[list[TimedTurn]]:
    """Gather one source's turns by recording, each in spoken order."""
    by_name: dict[str, list[TimedTurn]] = {}
    for item in timed:
        by_name.setdefault(item.turn.recording, []).append(item)
    recordings: list[list[TimedTurn]] = []
    for namesakes in by_name.values():
        # A row that someone added by hand has no id.
        first_id = next((item.id for item in namesakes if item.id), None)
        by_id: dict[str | None, list[TimedTurn]] = {}
        for item in namesakes:
            by_id.setdefault(item.id or first_id, []).append(item)
        recordings += by_id.values()
    for recording in recordings:
        if all(item.start is not None for item in recording):
            recording.sort(key=lambda item: item.start or 0.0)
    return recordings


def _occurrence(source: int, recording: Sequence[TimedTurn]) -> Occurrence:
    turns = [item.turn for item in recording]
    return Occurrence(
        source=source,
        name=turns[0].recording,
        id=next((item.id for item in recording if item.id), None),
        contents=tuple((turn.speaker, turn.text, turn.humorous, *turn.prosody.values()) for turn in turns),
        starts=tuple(item.start for item in recording),
        is_measured=any(len(turn.prosody) >= _MANY_MEASURES for turn in turns),
    )
