"""Labelled turns, from `listen`, from any table, or from transcripts."""

import logging
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field, fields, replace
from pathlib import Path
from typing import Any

from rimshot.dialogue.labelling import LONGEST_PAUSE
from rimshot.dialogue.transcripts import LONGEST_SENTENCE, Cue, ends_sentence, read_transcript
from rimshot.errors import RimshotError
from rimshot.files.formats import Format, format_of
from rimshot.files.names import DOCUMENT_ENDINGS, unused_name
from rimshot.files.source import open_source
from rimshot.speech.results import Listening, Prosody
from rimshot.tables.booleans import SPELLINGS, yes_or_no
from rimshot.tables.read import MOST_ROWS_IN_MEMORY, Layout, open_table
from rimshot.tables.table import Column, Table, text_of, without_error
from rimshot.turns.copies import Seen, Sighting
from rimshot.turns.files import is_as_listen_wrote_it, turn_files

_STATISTICS = {"mean": "Mean", "max": "Max", "min": "Min", "range": "Range", "std": "StdDev"}
# The features of Purandare & Litman 2006, by the names that `listen` and the paper give them.
PAPER_NAMES = {
    **{
        f"{contour.lower()}_{statistic}": f"{printed}-{contour}"
        for contour in ("F0", "RMS")
        for statistic, printed in _STATISTICS.items()
    },
    "duration": "Duration",
    "internal_silence": "Int-Sil",
    "tempo": "Tempo",
    "words": "Length",
}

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
_TABLE_FORMATS = ("parquet", "xlsx", "json", "delimited")
_MISSING = ("", "na", "n/a", "nan", "null", "none", "?", "-", "--undefined--", "#n/a")
_TABLE_VERSION = 1
_LARGEST = 1e15
# No two turns agree on this many measures by chance.
_MANY_MEASURES = 7
_MOST_NAMED = 10

_log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Turn:
    """`prosody` holds what was measured, by the names of `listen`. `gender` is set only by a table's own column."""

    recording: str
    speaker: str | None
    text: str
    humorous: bool
    prosody: Mapping[str, float] = field(default_factory=dict)
    gender: str | None = None


@dataclass(frozen=True, slots=True)
class Corpus:
    """Turns in spoken order, with a name of its own for each recording, and `notes` on what was left out."""

    turns: list[Turn]
    notes: list[str]


@dataclass(frozen=True, slots=True)
class _Timed:
    """A turn with what tells whether it comes twice: its times, and the `recording_id` that `listen` gave it."""

    turn: Turn
    start: float | None = None
    end: float | None = None
    id: str | None = None


def read_turns(
    sources: Any, *, cut_at_laughs: bool = True, columns: Mapping[str, str] | None = None, encoding: str | None = None
) -> list[Turn]:
    """Return the turns of `read_corpus`, and log its notes."""
    corpus = read_corpus(sources, cut_at_laughs=cut_at_laughs, columns=columns, encoding=encoding)
    for note in corpus.notes:
        _log.warning("%s", note)
    return corpus.turns


def read_corpus(
    sources: Any, *, cut_at_laughs: bool = True, columns: Mapping[str, str] | None = None, encoding: str | None = None
) -> Corpus:
    """Read labelled turns. Recordings of one name in different sources are different, and none is taken twice.

    A transcript's turns end at a change of speaker. Where fewer than two people speak, a turn is a sentence. No time
    of a transcript becomes a feature.

    Args:
        sources: One or several files, folders, `Listening` results, data frames or `Turn` objects.
        cut_at_laughs: Whether a transcript's turns also end at a laugh or a long silence, as in the paper.
        columns: The names of a table's label, text, speaker, recording or gender column.
        encoding: The encoding of the text files, where it cannot be worked out.
    """
    reader = _Reader(columns or {}, cut_at_laughs, encoding)
    seen = Seen()
    turns: list[Turn] = []
    names: set[str] = set()
    repeats = []
    for number, timed in enumerate(reader.read(sources)):
        for recording in _by_recording(timed):
            name = recording[0].turn.recording
            new = seen.new_turns(_sighting(number, recording), recording[-1].end)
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


def files_in(sources: Any) -> list[Path]:
    paths = [Path(source) for source in _several(sources) if isinstance(source, str | os.PathLike)]
    return [file for path in paths for file in turn_files(path)]


def is_one_source(sources: Any) -> bool:
    return isinstance(sources, str | os.PathLike | Listening | Turn) or hasattr(type(sources), "columns")


def _several(sources: Any) -> Iterable[Any]:
    return [sources] if is_one_source(sources) else sources


def _listed(names: Sequence[str]) -> str:
    listed = ", ".join(names[:_MOST_NAMED])
    return f"{listed} and {len(names) - _MOST_NAMED:,} more" if len(names) > _MOST_NAMED else listed


def _named(turn: Turn, recording: str) -> Turn:
    return turn if turn.recording == recording else replace(turn, recording=recording)


def _by_recording(timed: Iterable[_Timed]) -> list[list[_Timed]]:
    """Gather one source's turns by recording, each in spoken order."""
    by_name: dict[str, list[_Timed]] = {}
    for one in timed:
        by_name.setdefault(one.turn.recording, []).append(one)
    recordings: list[list[_Timed]] = []
    for namesakes in by_name.values():
        # A row that someone added by hand has no id.
        first_id = next((one.id for one in namesakes if one.id), None)
        by_id: dict[str | None, list[_Timed]] = {}
        for one in namesakes:
            by_id.setdefault(one.id or first_id, []).append(one)
        recordings += by_id.values()
    for recording in recordings:
        if all(one.start is not None for one in recording):
            recording.sort(key=lambda one: one.start or 0.0)
    return recordings


def _sighting(source: int, recording: Sequence[_Timed]) -> Sighting:
    turns = [one.turn for one in recording]
    return Sighting(
        source=source,
        name=turns[0].recording,
        id=next((one.id for one in recording if one.id), None),
        contents=tuple((turn.speaker, turn.text, turn.humorous, *turn.prosody.values()) for turn in turns),
        starts=tuple(one.start for one in recording),
        is_measured=any(len(turn.prosody) >= _MANY_MEASURES for turn in turns),
    )


class _Reader:
    """`passed_over` names the documents that were found in folders and held no transcript."""

    def __init__(self, columns: Mapping[str, str], cut_at_laughs: bool, encoding: str | None) -> None:
        # A recording column that the user chose is the whole of a recording's identity.
        roles = [role for role in COLUMN_NAMES if role != "id" or "recording" not in columns]
        self._wanted = [
            Column(
                role,
                COLUMN_NAMES[role],
                columns.get(role),
                required=role == "label",
                preferred=True,
                keyword=f'columns["{role}"]',
            )
            for role in roles
        ]
        self._cut_at_laughs = cut_at_laughs
        self._encoding = encoding
        self._files_read: set[Path] = set()
        self.passed_over: list[str] = []

    def read(self, sources: Any) -> Iterator[list[_Timed]]:
        """Yield the turns of each file, result and frame, and last the turns that were given as such."""
        given = []
        for number, source in enumerate(_several(sources), 1):
            if not is_one_source(source):
                raise TypeError(f"Turns come from paths, Listening results or data frames, not {type(source).__name__}")
            if isinstance(source, Turn):
                given.append(_Timed(source))
            elif isinstance(source, Listening):
                yield _heard(source)
            elif isinstance(source, str | os.PathLike):
                yield from self._path_turns(Path(source))
            else:
                rows = source.iter_rows() if hasattr(source, "iter_rows") else source.itertuples(index=False)
                frame = Table(f"Frame {number}", [*map(str, source.columns)], [*map(list, rows)].__iter__, len(source))
                yield _table_turns(frame, self._wanted)
        yield given

    def _path_turns(self, path: Path) -> Iterator[list[_Timed]]:
        for file in turn_files(path):
            if file.resolve() in self._files_read:
                continue
            is_found_document = file != path and file.suffix.lower() in DOCUMENT_ENDINGS
            turns = self._document_turns(file) if is_found_document else self._file_turns(file)
            if turns:
                self._files_read.add(file.resolve())
                yield turns

    def _document_turns(self, path: Path) -> list[_Timed]:
        """A corpus's folder also holds papers and notes, which mark no laughs."""
        try:
            turns = self._file_turns(path)
        except RimshotError:
            turns = []
        if any(one.turn.humorous for one in turns):
            return turns
        self.passed_over.append(path.name)
        return []

    def _file_turns(self, path: Path) -> list[_Timed]:
        encoding = "utf-8" if is_as_listen_wrote_it(path) else self._encoding
        format = _format_of(path, encoding)
        is_table = format in _TABLE_FORMATS
        if is_table or format == "text":
            try:
                with open_table(path, self._wanted, Layout(encoding=encoding)) as table:
                    named = [column for column in self._wanted if column.matches(table.columns)]
                    is_table = is_table or len(named) > 1
                    if is_table:
                        return _table_turns(table, self._wanted)
            except RimshotError as refusal:
                if is_table:
                    return self._transcript_turns(path, _timed_labels(path, encoding, refusal))
        return self._transcript_turns(path, read_transcript(path, encoding=encoding))

    def _transcript_turns(self, path: Path, cues: Sequence[Cue]) -> list[_Timed]:
        turns = []
        for run in cue_runs(cues, self._cut_at_laughs):
            text = " ".join(cue.text for cue in run).strip()
            turns.append(_Timed(Turn(str(path), run[0].speaker, text, any(cue.laughed for cue in run))))
        return turns


def _format_of(path: Path, encoding: str | None) -> Format:
    if not path.is_file():
        return "text"  # a pipe can be read only once
    with open_source(path, encoding) as source:
        return format_of(source)


def _timed_labels(path: Path, encoding: str | None, refusal: RimshotError) -> list[Cue]:
    """Read a table that was refused as a transcript, if it has times and marks laughs. Else `refusal` stands."""
    try:
        cues = read_transcript(path, encoding=encoding)
    except RimshotError:
        raise refusal from None
    if cues[0].start is None or not any(cue.laughed for cue in cues):
        raise refusal
    return cues


def _heard(listening: Listening) -> list[_Timed]:
    if listening.error:
        raise RimshotError(f"{listening.file} was not heard ({listening.error}). Leave it out.")
    turns = []
    for turn in listening.turns:
        prosody = {name: value for name, value in asdict(turn.prosody).items() if value is not None}
        labelled = Turn(listening.file, turn.speaker, turn.text or "", turn.humorous, prosody)
        turns.append(_Timed(labelled, turn.start, turn.end))
    return turns


def cue_runs(cues: Sequence[Cue], cut_at_laughs: bool) -> Iterator[Sequence[Cue]]:
    """Yield the cues of each turn."""
    is_dialogue = len({cue.speaker for cue in cues} - {None}) > 1
    first = 0
    words = 0
    for stop, cue in enumerate(cues, 1):
        after = cues[min(stop, len(cues) - 1)]
        words += len(cue.text.split())
        is_silent = after.start is not None and cue.end is not None and after.start - cue.end > LONGEST_PAUSE
        is_sentence = cue.start is None or not cue.text or ends_sentence(cue.text) or words >= LONGEST_SENTENCE
        if (
            stop == len(cues)
            or after.speaker != cue.speaker
            or (is_sentence and not (is_dialogue and cue.speaker))
            or (cut_at_laughs and (cue.laughed or is_silent))
        ):
            yield cues[first:stop]
            first = stop
            words = 0


def _table_turns(table: Table, wanted: Sequence[Column]) -> list[_Timed]:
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
        turn = Turn(
            cells.get("recording") or cells.get("id") or table.name,
            cells.get("speaker") or None,
            cells.get("text", ""),
            is_humorous,
            dict(measures_in(cells, where)),
            cells.get("gender") or None,
        )
        # A table's own ids, such as 1 and 2, mean nothing in another table.
        recording_id = cells["id"] if cells.get("id", "").startswith("sha256:") else None
        turns.append(_Timed(turn, _number(cells.get("start", "")), _number(cells.get("end", "")), recording_id))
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
