"""Finding the annotation or script of each recording."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from rimshot.dialogue.annotations import ENDINGS, recordings_named_in
from rimshot.dialogue.recording_names import best_matches
from rimshot.errors import Fix, RimshotError
from rimshot.files.names import DOCUMENT_ENDINGS
from rimshot.reports.manifest import MANIFEST, Manifest
from rimshot.speech.collection.adoption import entries_in
from rimshot.speech.collection.entries import AudioSource, Entry, Excerpt, entry_of, folded, same_file
from rimshot.speech.collection.outputs import output_names
from rimshot.speech.collection.turn_table import TURN_TABLE, TurnTable

_TURNS = Fix("turns")
_SCRIPT = Fix("script")


@dataclass(frozen=True, slots=True)
class PairedAnnotation:
    """A recording's annotation, and what to look for in it if it covers several recordings."""

    path: Path
    recording: str


def paired_annotations(
    recordings: Sequence[Path], named: Sequence[Path], excerpt: Excerpt, encoding: str | None
) -> list[PairedAnnotation | None]:
    """Return each recording's annotation among the named files and folders."""
    if not named:
        return [None] * len(recordings)
    files = _files_in(named, ENDINGS, _TURNS)
    if _is_one_file(named):
        pairs = _with_one_file(recordings, named[0], excerpt, encoding)
        if any(pairs):
            return pairs
    collected = _CollectionFiles(files, excerpt)
    loose = [file for file in files if file not in collected.files]
    pairs = []
    for recording, by_name in zip(recordings, _by_name(recordings, loose, is_shareable=False), strict=True):
        file = _only(recording, collected.files_of(recording) + by_name, _TURNS)
        pairs.append(PairedAnnotation(file, str(recording.absolute())) if file else None)
    if any(pairs):
        return pairs
    if collected.files:
        raise RimshotError(
            f"The annotations were made from other recordings than {recordings[0]}. "
            "To use one all the same, name just that file and its recording."
        )
    raise _unpaired(_TURNS, "TextGrid")


def _with_one_file(
    recordings: Sequence[Path], file: Path, excerpt: Excerpt, encoding: str | None
) -> list[PairedAnnotation | None]:
    """Pair a lone file with a lone recording, or with each recording that it covers."""
    if file.name == TURN_TABLE and (file.parent / MANIFEST).exists():
        entries = _entries_of(file.parent)
        sources = [
            _source_of(AudioSource.at(path, excerpt), entries) if path.is_file() else None for path in recordings
        ]
        if any(sources):
            return [PairedAnnotation(file, entry.listening.file) if entry else None for entry in sources]
    pairs = [PairedAnnotation(file, str(recording.absolute())) for recording in recordings]
    if len(recordings) == 1:
        return list(pairs)
    covered = recordings_named_in(file, encoding)
    return [pair if best_matches(covered, pair.recording) else None for pair in pairs]


def paired_scripts(recordings: Sequence[Path], named: Sequence[Path]) -> list[Path | None]:
    """Return each recording's script among the named files and folders."""
    files = _files_in(named, (*ENDINGS, *DOCUMENT_ENDINGS), _SCRIPT)
    found = _by_name(recordings, files, is_shareable=True)
    if not named or any(found):
        return [_only(recording, scripts, _SCRIPT) for recording, scripts in zip(recordings, found, strict=True)]
    if len(files) == 1:  # one act, on one night or several
        return [files[0]] * len(recordings)
    raise _unpaired(_SCRIPT, "txt")


def _is_one_file(named: Sequence[Path]) -> bool:
    return len(named) == 1 and named[0].is_file()


def _files_in(named: Sequence[Path], endings: Sequence[str], option: Fix) -> list[Path]:
    files = []
    for path in named:
        if not path.exists():
            raise RimshotError(f"{path} does not exist.", "Check the name given to {}.", option)
        if path.is_dir():
            inside = [file for file in sorted(path.iterdir()) if file.suffix.lower() in endings]
            files += [file for file in inside if not file.name.startswith((".", "~$"))]
        else:
            files.append(path)
    return list(dict.fromkeys(files))


def _by_name(recordings: Sequence[Path], files: Sequence[Path], *, is_shareable: bool) -> list[list[Path]]:
    """Return the files that are named like each recording."""
    folders: dict[str, set[Path]] = {}
    for recording in recordings:
        folders.setdefault(folded(recording.stem), set()).add(recording.absolute().parent.resolve())
    stems = {file: folded(file.stem) for file in files}
    found = []
    for recording in recordings:
        wanted = folded(recording.stem)
        alike = [file for file, stem in stems.items() if stem == wanted]
        # As in show.en.srt, unless that is another recording's own name.
        alike = alike or [file for file, stem in stems.items() if stem.startswith(f"{wanted}.") and stem not in folders]
        if len(folders[wanted]) > 1:
            alike = _among_namesakes(recording, alike, folders[wanted], is_shareable=is_shareable)
        found.append(alike)
    return found


def _among_namesakes(recording: Path, files: Sequence[Path], folders: set[Path], *, is_shareable: bool) -> list[Path]:
    """Where recordings in several folders share a name, a file goes with the one in its folder, or one so named."""
    matching = []
    for file in files:
        folder = file.absolute().parent.resolve()
        owners = folders & {folder} or {other for other in folders if other.name == folder.name}
        if len(owners) != 1 and not is_shareable:
            raise RimshotError(
                f"{file} is named like several recordings. Put it beside its own, or listen to them one at a time."
            )
        if not owners or recording.absolute().parent.resolve() in owners:
            matching.append(file)
    return matching


def _only(recording: Path, files: Sequence[Path], option: Fix) -> Path | None:
    # A TextGrid is the one that people correct, and Rimshot writes subtitles beside it.
    files = [file for file in files if file.suffix.lower() == ".textgrid"] or files
    if len(files) > 1:
        raise RimshotError(f"{recording} matches {files[0]} and {files[1]}.", "Give just one to {}.", option)
    return files[0] if files else None


def _unpaired(option: Fix, ending: str) -> RimshotError:
    return RimshotError(
        "No file is named like a recording.", f"For show.wav, give {{}} one named show.{ending} or the like.", option
    )


class _CollectionFiles:
    """The annotations that lie in an output folder. Each goes with the recording that it was made from."""

    def __init__(self, files: Sequence[Path], excerpt: Excerpt) -> None:
        self._excerpt = excerpt
        self._entries: dict[Path, list[Entry]] = {}
        for folder in dict.fromkeys(file.parent for file in files):
            if (folder / MANIFEST).exists():
                self._entries[folder] = _entries_of(folder)
        outputs = (_annotations(folder, entry) for folder, entries in self._entries.items() for entry in entries)
        self.files = set(files) & set().union(*outputs)

    def files_of(self, path: Path) -> list[Path]:
        if not self.files or not path.is_file():
            return []
        recording = AudioSource.at(path, self._excerpt)
        files = []
        for folder, entries in self._entries.items():
            if entry := _source_of(recording, entries):
                files += [file for file in _annotations(folder, entry) if file in self.files]
        return files


def _entries_of(folder: Path) -> list[Entry]:
    return entries_in(folder, Manifest(folder), TurnTable(folder / TURN_TABLE))


def _annotations(folder: Path, entry: Entry) -> list[Path]:
    return [folder / name for name in output_names(entry.name, f0=False) if Path(name).suffix.lower() in ENDINGS]


def _source_of(recording: AudioSource, entries: Sequence[Entry]) -> Entry | None:
    if entry := entry_of(recording, entries):
        return entry
    # Times count from the start of the file, so another excerpt's annotation serves too.
    same_content = [entry for entry in entries if entry.recording.checksum == recording.checksum]
    if same_content:
        return same_file(recording, same_content) or same_content[0]
    # An adopted entry has only its path to go by.
    adopted = [entry for entry in entries if entry.recording.checksum is None]
    same_path = [entry for entry in adopted if entry.recording.path.absolute() == recording.path]
    same_name = [entry for entry in adopted if entry.recording.path.name == recording.path.name]
    found = same_path or same_name
    return found[0] if len(found) == 1 else None
