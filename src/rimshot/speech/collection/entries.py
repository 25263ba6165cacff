"""A collection's record of each recording, and how a recording that comes again is known."""

import json
import math
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from rimshot.dialogue.events import Span
from rimshot.errors import RimshotError
from rimshot.models.base import sha256_of
from rimshot.reports.ledger import checksum_of
from rimshot.speech.results import Listening, Prosody, Response, Turn

FORMAT_VERSION = 1

_RECORD_ENDING = ".heard.json"
# Two stretches of one file are one part, cut differently, if they share more than this of what either covers.
_SAME_PART = 0.5
_ID_DIGITS = 16


@dataclass(frozen=True, slots=True)
class Part:
    """What of a file is heard. `channel` is None both for the mix and for each channel, which are the same sound."""

    start: float = 0.0
    end: float | None = None
    track: int | None = None
    channel: int | None = None


@dataclass(frozen=True, slots=True)
class Recording:
    """A part of the file that is, or was, at `path`. `checksum` is the file's, if it is known."""

    path: Path
    checksum: str | None
    part: Part

    @classmethod
    def at(cls, path: Path, part: Part) -> "Recording":
        if not path.is_file():
            raise RimshotError(f"{path} is not a file. Name a recording.")
        try:
            return cls(path.absolute(), sha256_of(path), part)
        except OSError as error:
            raise RimshotError(f"{path} cannot be read ({error.strerror}). Check its permissions.") from None

    @property
    def id(self) -> str | None:
        """Name the sound, whatever the file is called.

        >>> Recording(Path("set.mkv"), "ab" * 32, Part(start=60, track=2, channel=1)).id
        'sha256:abababababababab/track2/channel1'
        """
        if self.checksum is None:
            return None
        pieces = [f"sha256:{self.checksum[:_ID_DIGITS]}"]
        if self.part.track is not None:
            pieces.append(f"track{self.part.track}")
        if self.part.channel is not None:
            pieces.append(f"channel{self.part.channel}")
        return "/".join(pieces)


@dataclass(frozen=True, slots=True)
class Tabled:
    """A recording's rows as Rimshot last put them in the turn table: their `file`, and their digest if it is known."""

    file: str
    digest: str | None


@dataclass(frozen=True, slots=True)
class Correction:
    """The annotation or script that a result came from: its name and checksum, and a digest of the other options."""

    file: str
    checksum: str
    options: str


@dataclass(frozen=True, slots=True)
class Entry:
    """One recording of a collection. `name` is the stem of its files, and `number` is its place in the order.

    `listening.file` is unique in the collection. `made_from` is a digest of the inputs and settings, and `files` has
    the checksums of what was made from them. `file_end` is the whole file's length in seconds, if that is known.
    """

    name: str
    number: int
    recording: Recording
    listening: Listening
    file_end: float | None = None
    made_from: str | None = None
    files: dict[str, str] = field(default_factory=dict)
    tabled: Tabled | None = None
    correction: Correction | None = None

    @property
    def page(self) -> str:
        return f"{self.name}.html"

    def covers(self, part: Part) -> bool:
        """Tell whether a part is mostly the stretch of time that this entry holds."""
        own = self.recording.part
        if (part.start, part.end) == (own.start, own.end):
            return True
        file_end = self.file_end or math.inf
        starts = (own.start, part.start)
        ends = (min(own.end or math.inf, file_end), min(part.end or math.inf, file_end))
        return min(ends) - max(starts) >= _SAME_PART * (max(ends) - min(starts))

    def has_result(self, listening: Listening) -> bool:
        return replace(self.listening, file=listening.file) == listening


def folded(name: str) -> str:
    """Return a file's name as the file systems of macOS and Windows compare it."""
    return unicodedata.normalize("NFC", name).casefold()


def entry_of(recording: Recording, entries: Iterable[Entry]) -> Entry | None:
    """Return the entry for the same part of the same file, wherever that now is."""
    same_part = [entry for entry in entries if entry.recording.id == recording.id and entry.covers(recording.part)]
    return same_file(recording, same_part)


def same_file(recording: Recording, alike: Sequence[Entry]) -> Entry | None:
    """Of entries with a recording's content, return the one of its name, or else one whose file has left its place.

    A copy under another name, whose original is still there, is an entry of its own.
    """
    closest_first = sorted(alike, key=lambda entry: entry.recording.part != recording.part)
    for entry in closest_first:
        if folded(entry.recording.path.name) == folded(recording.path.name):
            return entry
    return next((entry for entry in closest_first if _has_left(entry.recording, recording.path)), None)


def _has_left(recording: Recording, new_path: Path) -> bool:
    try:
        if recording.path.samefile(new_path):
            return True
        return recording.checksum not in (None, checksum_of(recording.path))
    except OSError:
        return True


def record_name(name: str) -> str:
    return f".{name}{_RECORD_ENDING}"


def write_record(path: Path, entry: Entry) -> None:
    record = {"format_version": FORMAT_VERSION, **asdict(entry)}
    del record["name"]
    path.write_text(json.dumps(record, default=str), encoding="utf-8")


def read_records(folder: Path) -> list[Entry]:
    # On a drive that is not its own, macOS puts "._NAME" beside each file.
    paths = [path for path in folder.glob(record_name("*")) if not path.name.startswith("._.")]
    return sorted(map(_read_record, paths), key=lambda entry: (entry.number, entry.name))


def _read_record(path: Path) -> Entry:
    try:
        record = json.loads(path.read_bytes())
        version = record.pop("format_version")
        if version != FORMAT_VERSION:
            raise RimshotError(f"{path} is in format {version}, not {FORMAT_VERSION}. Update Rimshot.")
        recording = record["recording"]
        record["recording"] = Recording(Path(recording["path"]), recording["checksum"], Part(**recording["part"]))
        record["listening"] = _listening(record["listening"])
        record["tabled"] = record["tabled"] and Tabled(**record["tabled"])
        record["correction"] = record["correction"] and Correction(**record["correction"])
        return Entry(path.name.removeprefix(".").removesuffix(_RECORD_ENDING), **record)
    except (ValueError, TypeError, KeyError, AttributeError):
        raise RimshotError(f"{path} is damaged. Delete it: the recording's page and rows then stand in.") from None


def _listening(fields: dict[str, Any]) -> Listening:
    fields["laughs"] = tuple(Span(**span) for span in fields["laughs"])
    fields["applause"] = tuple(Span(**span) for span in fields["applause"])
    fields["turns"] = tuple(map(_turn, fields["turns"]))
    fields["notes"] = tuple(fields["notes"])
    return Listening(**fields)


def _turn(fields: dict[str, Any]) -> Turn:
    fields["prosody"] = Prosody(**fields["prosody"])
    fields["response"] = fields["response"] and Response(**fields["response"])
    return Turn(**fields)
