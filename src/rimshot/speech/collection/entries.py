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
from rimshot.files.digests import sha256_of
from rimshot.reports.manifest import checksum_of
from rimshot.speech.results import Listening, Prosody, Response, Turn

FORMAT_VERSION = 1

_RECORD_ENDING = ".heard.json"
# Two stretches of one file are one excerpt, cut differently, if they share more than this of what either covers.
_SAME_EXCERPT = 0.5
_ID_DIGITS = 16


@dataclass(frozen=True, slots=True)
class Excerpt:
    """The time, track and channel of a file that are analysed.

    `channel` is None both for the mix and for each channel, which are the same sound.
    """

    start: float = 0.0
    end: float | None = None
    track: int | None = None
    channel: int | None = None


@dataclass(frozen=True, slots=True)
class AudioSource:
    """An excerpt of the file that is, or was, at `path`. `checksum` is the file's, if it is known."""

    path: Path
    checksum: str | None
    excerpt: Excerpt

    @classmethod
    def at(cls, path: Path, excerpt: Excerpt) -> "AudioSource":
        if not path.is_file():
            raise RimshotError(f"{path} is not a file. Name a recording.")
        try:
            return cls(path.absolute(), sha256_of(path), excerpt)
        except OSError as error:
            raise RimshotError(f"{path} cannot be read ({error.strerror}). Check its permissions.") from None

    @property
    def id(self) -> str | None:
        """Name the sound, whatever the file is called.

        >>> AudioSource(Path("set.mkv"), "ab" * 32, Excerpt(start=60, track=2, channel=1)).id
        'sha256:abababababababab/track2/channel1'
        """
        if self.checksum is None:
            return None
        pieces = [f"sha256:{self.checksum[:_ID_DIGITS]}"]
        if self.excerpt.track is not None:
            pieces.append(f"track{self.excerpt.track}")
        if self.excerpt.channel is not None:
            pieces.append(f"channel{self.excerpt.channel}")
        return "/".join(pieces)


@dataclass(frozen=True, slots=True)
class RowState:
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
    recording: AudioSource
    listening: Listening
    file_end: float | None = None
    made_from: str | None = None
    files: dict[str, str] = field(default_factory=dict)
    row_state: RowState | None = None
    correction: Correction | None = None

    @property
    def page(self) -> str:
        return f"{self.name}.html"

    def covers(self, excerpt: Excerpt) -> bool:
        """Tell whether an excerpt is mostly the stretch of time that this entry holds."""
        held = self.recording.excerpt
        if (excerpt.start, excerpt.end) == (held.start, held.end):
            return True
        file_end = self.file_end or math.inf
        starts = (held.start, excerpt.start)
        ends = (min(held.end or math.inf, file_end), min(excerpt.end or math.inf, file_end))
        return min(ends) - max(starts) >= _SAME_EXCERPT * (max(ends) - min(starts))

    def has_result(self, listening: Listening) -> bool:
        return replace(self.listening, file=listening.file) == listening


def folded(name: str) -> str:
    """Return a file's name as the file systems of macOS and Windows compare it."""
    return unicodedata.normalize("NFC", name).casefold()


def entry_of(recording: AudioSource, entries: Iterable[Entry]) -> Entry | None:
    """Return the entry for the same excerpt of the same file, wherever that now is."""
    same_excerpt = [
        entry for entry in entries if entry.recording.id == recording.id and entry.covers(recording.excerpt)
    ]
    return same_file(recording, same_excerpt)


def same_file(recording: AudioSource, alike: Sequence[Entry]) -> Entry | None:
    """Of entries with a recording's content, return the one of its name, or else one whose file has left its place.

    A copy under another name, whose original is still there, is a separate entry.
    """
    closest_first = sorted(alike, key=lambda entry: entry.recording.excerpt != recording.excerpt)
    for entry in closest_first:
        if folded(entry.recording.path.name) == folded(recording.path.name):
            return entry
    return next((entry for entry in closest_first if _has_left(entry.recording, recording.path)), None)


def _has_left(recording: AudioSource, new_path: Path) -> bool:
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
    # On drives of other formats, macOS puts "._NAME" beside each file.
    paths = [path for path in folder.glob(record_name("*")) if not path.name.startswith("._.")]
    return sorted(map(_read_record, paths), key=lambda entry: (entry.number, entry.name))


def _read_record(path: Path) -> Entry:
    try:
        record = json.loads(path.read_bytes())
        version = record.pop("format_version")
        if version != FORMAT_VERSION:
            raise RimshotError(f"{path} is in format {version}, not {FORMAT_VERSION}. Update Rimshot.")
        recording = record["recording"]
        record["recording"] = AudioSource(
            Path(recording["path"]), recording["checksum"], Excerpt(**recording["excerpt"])
        )
        record["listening"] = _listening(record["listening"])
        if record["row_state"]:
            record["row_state"] = RowState(**record["row_state"])
        if record["correction"]:
            record["correction"] = Correction(**record["correction"])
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
    if fields["response"]:
        fields["response"] = Response(**fields["response"])
    return Turn(**fields)
