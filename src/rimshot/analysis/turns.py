"""Labelled turns, from `listen`, from any table, or from transcripts."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from typing import Any

from rimshot.dialogue.annotations import ENDINGS
from rimshot.dialogue.labelling import LONGEST_PAUSE
from rimshot.dialogue.transcripts import LONGEST_SENTENCE, Cue, ends_sentence, read_transcript
from rimshot.errors import RimshotError
from rimshot.files.names import names_a_table
from rimshot.speech.results import Listening, Prosody
from rimshot.tables.read import MOST_ROWS_IN_MEMORY, Layout, open_table
from rimshot.tables.table import Column, Table, text_of

# The features of Purandare & Litman 2006, by the names that `listen` and the paper give them.
PAPER_NAMES = {
    **{
        f"{contour.lower()}_{statistic}": f"{printed}-{contour}"
        for contour in ("F0", "RMS")
        for statistic, printed in {
            "mean": "Mean",
            "max": "Max",
            "min": "Min",
            "range": "Range",
            "std": "StdDev",
        }.items()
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
    "gender": ("gender", "sex"),
    "start": ("start", "start time"),
    "version": ("format version",),
    **{item.name: (item.name, PAPER_NAMES.get(item.name, item.name)) for item in fields(Prosody)},
}
_YES = re.compile(r"1(?:[.,]0+)?|true|t|yes|y|humou?r(?:ous)?|funny|laugh(?:ter)?|joke")
_NO = re.compile(r"0(?:[.,]0+)?|false|f|no|n|(?:non?|not|un)[ _-]?(?:humou?r(?:ous)?|funny|laugh(?:ter)?|joke)|serious")
_MISSING = ("", "na", "n/a", "nan", "null", "none", "?", "-", "--undefined--", "#n/a")
_TABLE_VERSION = "1"
_LARGEST = 1e15
# What else lies in a corpus's folder: hidden files, its papers, its speakers, and an earlier report's tables.
_NOT_TURNS = re.compile(r"\.|~\$|readme|licen[cs]e|(.*[ _.-])?(speakers|genders)\.|.*\.tables$", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Turn:
    """`prosody` holds what was measured, by the names of `listen`. `gender` is set only by a table's own column."""

    recording: str
    speaker: str | None
    text: str
    humorous: bool
    prosody: Mapping[str, float] = field(default_factory=dict)
    gender: str | None = None


def read_turns(sources: Any, *, cut_at_laughs: bool = True, columns: Mapping[str, str] | None = None) -> list[Turn]:
    """Read files, folders, `Listening` results or data frames, each recording in spoken order.

    A transcript's turns end at a change of speaker, and with `cut_at_laughs` also at a laugh or a long silence, as
    in the paper. Where fewer than two people speak, a turn is a sentence. No time of a transcript becomes a feature.
    `columns` names a table's label, text, speaker, recording or gender column.
    """
    wanted = [
        Column(role, names, (columns or {}).get(role), role == "label", preferred=True)
        for role, names in COLUMN_NAMES.items()
    ]
    turns: list[Turn] = []
    for number, source in enumerate(_each(sources), 1):
        if isinstance(source, Turn):
            turns.append(source)
        elif isinstance(source, Listening):
            turns += _heard(source)
        elif isinstance(source, Path):
            turns += _read_file(source, wanted, cut_at_laughs)
        else:
            rows = source.iter_rows() if hasattr(source, "iter_rows") else source.itertuples(index=False)
            frame = Table(f"Frame {number}", [*map(str, source.columns)], [*map(list, rows)].__iter__, len(source))
            turns += _table_turns(frame, wanted)
        if len(turns) > MOST_ROWS_IN_MEMORY:
            raise RimshotError(f"There are over {MOST_ROWS_IN_MEMORY:,} turns. Choose fewer recordings.")
    return turns


def files_in(sources: Any) -> list[Path]:
    return [source for source in _each(sources) if isinstance(source, Path)]


def is_one_source(sources: Any) -> bool:
    return isinstance(sources, str | os.PathLike | Listening | Turn) or hasattr(type(sources), "columns")


def _each(sources: Any) -> Iterator[Any]:
    seen = set()
    for source in [sources] if is_one_source(sources) else sources:
        if not is_one_source(source):
            raise TypeError(f"Turns come from paths, Listening results or data frames, not {type(source).__name__}")
        if not isinstance(source, str | os.PathLike):
            yield source
            continue
        if not (paths := _files(Path(source))):
            raise RimshotError(f"{source} holds no turns.csv, table or transcript. Name the output of `listen -o`.")
        for path in paths:
            if path.resolve() not in seen:
                seen.add(path.resolve())
                yield path


def _files(path: Path) -> list[Path]:
    if not path.exists():
        raise RimshotError(f"{path} does not exist. Name a table of turns, a transcript or a folder of them.")
    if not path.is_dir():
        return [path]
    # The subtitles and labels that `listen` writes beside its table repeat it.
    if (path / "turns.csv").is_file():
        return [path / "turns.csv"]
    return [
        file
        for inner in sorted(path.iterdir())
        if not _NOT_TURNS.match(inner.name)
        and ((inner.is_dir() and not inner.is_symlink()) or inner.suffix.lower() in (*ENDINGS, ".merged", ".gz"))
        for file in _files(inner)
    ]


def _heard(listening: Listening) -> list[Turn]:
    if listening.error:
        raise RimshotError(f"{listening.file} was not heard ({listening.error}). Leave it out.")
    return [
        Turn(
            listening.file,
            turn.speaker,
            turn.text or "",
            turn.humorous,
            {name: value for name, value in asdict(turn.prosody).items() if value is not None},
        )
        for turn in listening.turns
    ]


def _read_file(path: Path, wanted: Sequence[Column], cut_at_laughs: bool) -> list[Turn]:
    refusal = None
    is_named_table = names_a_table(path.name) or path.suffix.lower() in (".json", ".xls")
    if is_named_table or path.suffix.lower() in (".txt", ""):
        try:
            with open_table(path, wanted, Layout()) as table:
                if is_named_table or sum(bool(column.matches(table.columns)) for column in wanted) > 1:
                    is_named_table = True
                    return _table_turns(table, wanted)
        except RimshotError as error:
            refusal = error if is_named_table else None
    try:
        cues = read_transcript(path)
    except RimshotError as error:
        raise refusal or error from None
    # A table of timed labels is a transcript only if it marks laughs.
    if refusal and not (any(cue.laughed for cue in cues) and cues[0].start is not None):
        raise refusal
    return [
        Turn(str(path), run[0].speaker, " ".join(cue.text for cue in run).strip(), any(cue.laughed for cue in run))
        for run in cue_runs(cues, cut_at_laughs)
    ]


def cue_runs(cues: Sequence[Cue], cut_at_laughs: bool) -> Iterator[Sequence[Cue]]:
    is_dialogue = len({cue.speaker for cue in cues} - {None}) > 1
    first = words = 0
    for stop, cue in enumerate(cues, 1):
        after, words = cues[min(stop, len(cues) - 1)], words + len(cue.text.split())
        is_silent = after.start is not None and cue.end is not None and after.start - cue.end > LONGEST_PAUSE
        is_sentence = cue.start is None or not cue.text or ends_sentence(cue.text) or words >= LONGEST_SENTENCE
        if (
            stop == len(cues)
            or after.speaker != cue.speaker
            or (is_sentence and not (is_dialogue and cue.speaker))
            or (cut_at_laughs and (cue.laughed or is_silent))
        ):
            yield cues[first:stop]
            first, words = stop, 0


def _table_turns(table: Table, wanted: Sequence[Column]) -> list[Turn]:
    if table.row_count > MOST_ROWS_IN_MEMORY:
        raise RimshotError(f"{table.name} has {table.row_count:,} rows. Sample at most {MOST_ROWS_IN_MEMORY:,}.")
    places = {column.role: at for column in wanted if (at := column.locate(table.name, table.columns)) is not None}
    recordings: dict[str, list[tuple[float | None, Turn]]] = {}
    for number, row in enumerate(table.rows(), 1):
        cells, where = {role: text_of(row[at]).strip() for role, at in places.items()}, f"{table.name}, row {number},"
        if cells.get("version", _TABLE_VERSION).removesuffix(".0") != _TABLE_VERSION:
            raise RimshotError(f"{where} is in format {cells['version']!r}, not {_TABLE_VERSION}. Update Rimshot.")
        if not (_YES.fullmatch(label := cells["label"].lower()) or _NO.fullmatch(label)):
            raise RimshotError(f"{where} has the label {label[:40]!r}. Give 1 for a humorous turn and 0 for another.")
        turn = Turn(
            cells.get("recording") or table.name,
            cells.get("speaker") or None,
            cells.get("text", ""),
            bool(_YES.fullmatch(label)),
            dict(measures_in(cells, where)),
            cells.get("gender") or None,
        )
        recordings.setdefault(turn.recording, []).append((_number(cells.get("start", "")), turn))
    for timed in recordings.values():
        if all(start is not None for start, _ in timed):
            timed.sort(key=lambda pair: pair[0] or 0.0)
    return [turn for timed in recordings.values() for _, turn in timed]


def _number(cell: str) -> float | None:
    try:
        number = float(cell.replace(",", "."))
    except ValueError:
        return None
    return number if abs(number) < _LARGEST else None


def measures_in(cells: Mapping[str, str], where: str) -> Iterable[tuple[str, float]]:
    for name in Prosody.__slots__:
        if (cell := cells.get(name, "")).lower() not in _MISSING:
            if (number := _number(cell)) is None:
                raise RimshotError(f"{where} has {cell[:40]!r} for {name}. Give a number, or leave the cell empty.")
            yield name, number
