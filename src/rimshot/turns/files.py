"""Which files of a folder hold turns."""

import re
from pathlib import Path

from rimshot.dialogue.annotations import ENDINGS
from rimshot.errors import RimshotError
from rimshot.files.names import DOCUMENT_ENDINGS
from rimshot.reports.manifest import MANIFEST, Manifest

_TURN_TABLE = "turns.csv"
_ENDINGS = (*ENDINGS, *DOCUMENT_ENDINGS, ".merged", ".gz")
# What else lies in a corpus's folder: hidden files, its papers, its speakers, and an earlier report's tables.
_NOT_TURNS = re.compile(r"\.|~\$|readme|licen[cs]e|(.*[ _.-])?(speakers|genders)\.|.*\.tables$", re.IGNORECASE)


def turn_files(path: Path) -> list[Path]:
    """Return a file, or the tables and transcripts in a folder and below it."""
    if not path.exists():
        raise RimshotError(f"{path} does not exist. Name a table of turns, a transcript or a folder of them.")
    files = _files(path)
    if not files:
        raise RimshotError(f"{path} holds no turns.csv, table or transcript. Name the output of `listen -o`.")
    return files


def is_as_listen_wrote_it(path: Path) -> bool:
    return path.name == _TURN_TABLE and Manifest(path.parent).is_untouched(path.name)


def _files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    # The subtitles and labels that `listen` writes beside its table repeat it.
    if (path / _TURN_TABLE).is_file():
        return [path / _TURN_TABLE]
    if (path / MANIFEST).exists() and any(path.glob("*.playback.mp3")):
        raise RimshotError(
            f"{path} is the output of `listen` but has no turns.csv. Run `listen` into it again, which restores that."
        )
    files = []
    for inner in sorted(path.iterdir()):
        if _NOT_TURNS.match(inner.name):
            continue
        if (inner.is_dir() and not inner.is_symlink()) or inner.suffix.lower() in _ENDINGS:
            files += _files(inner)
    return files
