"""Adding recordings to a collection. Each is written when it is done, and the shared files at the run's end."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import IO

from rimshot.errors import Fix, RimshotError
from rimshot.files.digests import sha256_of
from rimshot.files.names import unused_name
from rimshot.reports.manifest import MANIFEST, EditedFile, Manifest, checksum_of
from rimshot.speech.analysis import Analysis
from rimshot.speech.collection.adoption import entries_in, sounds_like
from rimshot.speech.collection.entries import (
    AudioSource,
    Correction,
    Entry,
    entry_of,
    folded,
    read_records,
    record_name,
    same_file,
    write_record,
)
from rimshot.speech.collection.outputs import output_names, write_outputs, write_text
from rimshot.speech.collection.turn_table import TURN_TABLE, TurnTable, rows_due
from rimshot.speech.pages import nights_page
from rimshot.speech.results import Listening
from rimshot.system import clear_scratch, companion, sole_writer

INDEX = "index.html"

_log = logging.getLogger(__name__)


@contextmanager
def open_collection(folder: Path, inputs: Iterable[Path], *, f0: bool) -> Iterator["Collection"]:
    """Keep other runs out of a folder, and bring its shared files up to date however the block ends.

    No file of `inputs` is replaced. `f0` says whether a recording's files include its contours.
    """
    if folder.exists() and not folder.is_dir():
        raise RimshotError(f"{folder} is a file. Name a folder for the outputs.")
    made = [path for path in (folder, *folder.parents) if not path.exists()]
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with sole_writer(folder / TURN_TABLE, folder / INDEX, folder / MANIFEST):
            collection = Collection(folder, inputs, f0=f0)
            try:
                yield collection
            except BaseException:
                with suppress(RimshotError, OSError):  # the first failure is the one to report
                    collection.finish()
                raise
            collection.finish()
    finally:
        with suppress(OSError):  # they stay if anything was written
            for path in made:
                path.rmdir()


def page_of(folder: Path, listening: Listening) -> Path:
    """Return the page of a recording that was heard into a folder."""
    entries = [entry for entry in read_records(folder) if entry.has_result(listening)]
    entry = min(entries, key=lambda entry: entry.recording.path.name != Path(listening.file).name, default=None)
    return folder / (entry.page if entry else INDEX)


class Collection:
    def __init__(self, folder: Path, inputs: Iterable[Path], *, f0: bool) -> None:
        self._folder = folder
        self._inputs = {path.resolve() for path in inputs}
        self._f0 = f0
        self._manifest = Manifest(folder)
        self._manifest.check([INDEX])
        self._table = TurnTable(folder / TURN_TABLE)
        self._entries = {entry.name: entry for entry in entries_in(folder, self._manifest, self._table)}
        self._visited: set[str] = set()
        self._failures: list[Listening] = []
        for entry in self._entries.values():
            if not (folder / record_name(entry.name)).exists():
                self._save(entry)
                # A run that was stopped before records were kept left its progress here.
                companion(folder / TURN_TABLE, "progress").unlink(missing_ok=True)

    def corrected_result(self, recording: AudioSource, options: str) -> Listening | None:
        """Return the result that a recording got from an annotation or a script, which the audio alone cannot give."""
        entry = entry_of(recording, self._entries.values())
        if entry is None or entry.correction is None or not (self._folder / entry.page).exists():
            return None
        correction = entry.correction
        if correction.options != options:
            raise RimshotError(
                f"{recording.path.name} has its turns from {correction.file}, which these other options would lose. "
                f"To start again from the audio, delete {self._folder / entry.page}.",
                "Or give that file again, with {} or {}.",
                Fix("turns"),
                Fix("script"),
            )
        names = self._replaceable(entry.name)
        with _suggesting_turns():
            self._manifest.check(name for name in names if checksum_of(self._folder / name) != correction.checksum)
        _log.warning("%s keeps the turns that it has from %s.", recording.path.name, correction.file)
        self._visited.add(entry.name)
        return entry.listening

    def earlier_result(self, recording: AudioSource, made_from: str) -> Listening | None:
        """Return a recording's result if its inputs and files are as they were. Refuse at once if one was edited."""
        entry = entry_of(recording, self._entries.values())
        stem = entry.name if entry else self._unused_stem(recording.path.stem)
        with _suggesting_turns():
            self._manifest.check(self._replaceable(stem))
        if entry is None:
            return None
        if entry.made_from != made_from or entry.recording.path.name != recording.path.name:
            return None
        for name in self._replaceable(entry.name):
            if name not in entry.files or entry.files[name] != checksum_of(self._folder / name):
                return None
        if entry.recording.path != recording.path:
            self._save(replace(entry, recording=recording))
        self._visited.add(entry.name)
        return entry.listening

    def add(
        self,
        recording: AudioSource,
        made_from: str,
        correction: Correction | None,
        analysis: Analysis,
        playback: IO[bytes],
    ) -> None:
        """Write a recording's files and record, in the place of its earlier ones if it has any."""
        earlier = self._earlier_entry(recording, analysis)
        if correction and earlier and not earlier.correction and self._is_unedited_output(correction):
            correction = None
        entry = Entry(
            name=earlier.name if earlier else self._unused_stem(recording.path.stem),
            number=earlier.number if earlier else max((e.number for e in self._entries.values()), default=0) + 1,
            recording=recording,
            listening=replace(analysis.listening, file=self._file_for(recording, analysis.listening.file, earlier)),
            file_end=analysis.file_end,
            made_from=made_from,
            row_state=earlier.row_state if earlier else None,
            correction=correction,
        )
        if self._table.would_lose_edits(entry):
            if not self._is_input(TURN_TABLE):
                raise self._edited_rows(entry)
            entry = replace(entry, row_state=rows_due(entry))  # those rows are what it was heard from
        record = record_name(entry.name)
        names = self._replaceable(entry.name)
        clear_scratch(self._folder / name for name in (record, *names))
        # The record is replaced first. If the run is then killed, its checksums show that the files are old.
        with _suggesting_turns(), self._manifest.replacing([record, *names]) as drafts:
            write_outputs(entry.name, drafts, analysis, playback)
            entry = replace(entry, files={name: sha256_of(drafts[name]) for name in names})
            write_record(drafts[record], entry)
        self._entries[entry.name] = entry
        self._visited.add(entry.name)

    def add_failure(self, listening: Listening) -> None:
        self._failures.append(listening)

    def finish(self) -> None:
        """Bring the turn table and the page of all nights up to date."""
        if not self._visited:
            return
        # Deleting a recording's files takes it out of the collection.
        present = [
            entry
            for entry in self._entries.values()
            if any((self._folder / name).exists() for name in output_names(entry.name, f0=True))
        ]
        try:
            self._update_table(present)
        finally:
            self._update_index(present)

    def _replaceable(self, name: str) -> list[str]:
        names = output_names(name, f0=self._f0)
        return [name for name in names if not self._is_input(name)]

    def _is_unedited_output(self, correction: Correction) -> bool:
        is_in_folder = checksum_of(self._folder / correction.file) == correction.checksum
        return is_in_folder and self._manifest.is_untouched(correction.file)

    def _is_input(self, name: str) -> bool:
        return (self._folder / name).resolve() in self._inputs

    def _earlier_entry(self, recording: AudioSource, analysis: Analysis) -> Entry | None:
        entries = self._entries.values()
        if found := entry_of(recording, entries):
            return found
        listening = analysis.listening
        analysed = replace(recording.excerpt, end=listening.start + (listening.duration or 0))
        alike = []
        for entry in entries:
            if entry.recording.checksum is None:
                is_alike = entry.covers(analysed) and sounds_like(analysis.contours, self._folder / entry.page)
            elif entry.recording.id == recording.id:
                is_alike = entry.covers(analysed)  # a file that does not state its length has shown it by now
            else:
                # The default track, or the only channel, may be asked for by its number.
                is_alike = entry.recording.checksum == recording.checksum and entry.has_result(listening)
            if is_alike:
                alike.append(entry)
        return same_file(recording, alike)

    def _unused_stem(self, stem: str) -> str:
        taken = {folded(name) for name in (Path(INDEX).stem, *self._entries)}
        # A recording whose page is gone may have no entry, and still have other files.
        taken |= {folded(name.removesuffix(".TextGrid")) for name in self._manifest.names if name.endswith(".TextGrid")}
        name = stem
        number = 1
        while folded(name) in taken:
            number += 1
            name = f"{stem}-{number}"
        return name

    def _file_for(self, recording: AudioSource, given: str, earlier: Entry | None) -> str:
        """Return a recording's `file` in the table. It keeps the one that it has, unless it was renamed."""
        if earlier and earlier.recording.path.name == recording.path.name:
            return earlier.listening.file
        taken = {*self._table.files, *(entry.listening.file for entry in self._entries.values())}
        return unused_name(given, taken)

    def _edited_rows(self, entry: Entry) -> RimshotError:
        file = entry.row_state.file if entry.row_state else entry.listening.file
        cause = "may have been edited" if entry.row_state and entry.row_state.digest is None else "were edited"
        return RimshotError(
            f"The rows of {file} in {self._table.path} {cause}, and would be replaced. "
            "Delete them to take the new ones, or write elsewhere."
        )

    def _update_table(self, entries: Sequence[Entry]) -> None:
        if self._is_input(TURN_TABLE):
            return
        table = TurnTable(self._table.path)  # again, for what was edited during the run
        due = [entry for entry in entries if self._has_rows_due(entry, table)]
        refused = {entry.name: entry for entry in due if table.would_lose_edits(entry)}
        taken = [entry for entry in due if entry.name not in refused]
        if taken:
            for entry in taken:
                table.put(entry)
            if table.checksum:
                self._manifest.accept(TURN_TABLE, table.checksum)
            with self._manifest.replacing([TURN_TABLE]) as drafts:
                table.write(drafts[TURN_TABLE])
            self._save(*(replace(entry, row_state=rows_due(entry)) for entry in taken))
        if refused:
            raise self._edited_rows(refused.popitem()[1])

    def _has_rows_due(self, entry: Entry, table: TurnTable) -> bool:
        if table.checksum is None:
            return True
        if entry.name in self._visited and entry.listening.turns and not table.has_rows(entry.listening.file):
            return True
        return entry.made_from is not None and entry.row_state != rows_due(entry)

    def _update_index(self, entries: Sequence[Entry]) -> None:
        nights: list[tuple[Listening, str | None]] = [(entry.listening, entry.page) for entry in entries]
        paths = {entry.recording.path for entry in entries}
        nights += [(failure, None) for failure in self._failures if Path(failure.file).absolute() not in paths]
        if len(nights) > 1 or (self._folder / INDEX).exists():
            with self._manifest.replacing([INDEX]) as drafts:
                write_text(drafts[INDEX], nights_page(nights))

    def _save(self, *entries: Entry) -> None:
        names = [record_name(entry.name) for entry in entries]
        clear_scratch(self._folder / name for name in names)
        with self._manifest.replacing(names) as drafts:
            for name, entry in zip(names, entries, strict=True):
                write_record(drafts[name], entry)
        self._entries |= {entry.name: entry for entry in entries}


@contextmanager
def _suggesting_turns() -> Iterator[None]:
    try:
        yield
    except EditedFile as error:
        raise RimshotError(
            f"{error.path} was edited or is not Rimshot's, and would be replaced.",
            "Pass it with {}, move it, or name another folder.",
            Fix("turns"),
        ) from None
