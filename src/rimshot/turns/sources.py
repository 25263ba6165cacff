"""Labelled turns from each kind of source: files, folders, frames and the results of `listen`."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from rimshot.dialogue.labelling import LONGEST_PAUSE
from rimshot.dialogue.transcripts import LONGEST_SENTENCE, Cue, ends_sentence, read_transcript
from rimshot.errors import RimshotError
from rimshot.files.formats import Format, format_of
from rimshot.files.names import DOCUMENT_ENDINGS
from rimshot.files.source import open_source
from rimshot.speech.results import Listening
from rimshot.tables.read import Layout, open_table
from rimshot.tables.table import Column, Table
from rimshot.turns.files import is_as_listen_wrote_it, turn_files
from rimshot.turns.tables import COLUMN_NAMES, table_turns
from rimshot.turns.turn import LabelledTurn, TimedTurn

_TABLE_FORMATS = ("parquet", "xlsx", "json", "delimited")


def files_in(sources: Any) -> list[Path]:
    paths = [Path(source) for source in each_source(sources) if isinstance(source, str | os.PathLike)]
    return [file for path in paths for file in turn_files(path)]


def is_one_source(sources: Any) -> bool:
    return isinstance(sources, str | os.PathLike | Listening | LabelledTurn) or hasattr(type(sources), "columns")


def each_source(sources: Any) -> Iterable[Any]:
    return [sources] if is_one_source(sources) else sources


class SourceReader:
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

    def read(self, sources: Any) -> Iterator[list[TimedTurn]]:
        """Yield the turns of each file, result and frame, and last the turns that were given as such."""
        given = []
        for number, source in enumerate(each_source(sources), 1):
            if not is_one_source(source):
                raise TypeError(f"Turns come from paths, Listening results or data frames, not {type(source).__name__}")
            if isinstance(source, LabelledTurn):
                given.append(TimedTurn(source))
            elif isinstance(source, Listening):
                yield _listening_turns(source)
            elif isinstance(source, str | os.PathLike):
                yield from self._path_turns(Path(source))
            else:
                rows = source.iter_rows() if hasattr(source, "iter_rows") else source.itertuples(index=False)
                frame = Table(f"Frame {number}", [*map(str, source.columns)], [*map(list, rows)].__iter__, len(source))
                yield table_turns(frame, self._wanted)
        yield given

    def _path_turns(self, path: Path) -> Iterator[list[TimedTurn]]:
        for file in turn_files(path):
            if file.resolve() in self._files_read:
                continue
            is_found_document = file != path and file.suffix.lower() in DOCUMENT_ENDINGS
            turns = self._document_turns(file) if is_found_document else self._file_turns(file)
            if turns:
                self._files_read.add(file.resolve())
                yield turns

    def _document_turns(self, path: Path) -> list[TimedTurn]:
        """A corpus's folder also holds papers and notes, which mark no laughs."""
        try:
            turns = self._file_turns(path)
        except RimshotError:
            turns = []
        if any(item.turn.humorous for item in turns):
            return turns
        self.passed_over.append(path.name)
        return []

    def _file_turns(self, path: Path) -> list[TimedTurn]:
        encoding = "utf-8" if is_as_listen_wrote_it(path) else self._encoding
        format = _format_of(path, encoding)
        is_table = format in _TABLE_FORMATS
        if is_table or format == "text":
            try:
                with open_table(path, self._wanted, Layout(encoding=encoding)) as table:
                    named = [column for column in self._wanted if column.matches(table.columns)]
                    is_table = is_table or len(named) > 1
                    if is_table:
                        return table_turns(table, self._wanted)
            except RimshotError as refusal:
                if is_table:
                    return self._transcript_turns(path, _timed_labels(path, encoding, refusal))
        return self._transcript_turns(path, read_transcript(path, encoding=encoding))

    def _transcript_turns(self, path: Path, cues: Sequence[Cue]) -> list[TimedTurn]:
        turns = []
        for run in cue_runs(cues, self._cut_at_laughs):
            text = " ".join(cue.text for cue in run).strip()
            turns.append(TimedTurn(LabelledTurn(str(path), run[0].speaker, text, any(cue.laughed for cue in run))))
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


def _listening_turns(listening: Listening) -> list[TimedTurn]:
    if listening.error:
        raise RimshotError(f"{listening.file} was not heard ({listening.error}). Leave it out.")
    turns = []
    for turn in listening.turns:
        prosody = {name: value for name, value in asdict(turn.prosody).items() if value is not None}
        labelled = LabelledTurn(listening.file, turn.speaker, turn.text or "", turn.humorous, prosody)
        turns.append(TimedTurn(labelled, turn.start, turn.end))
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
