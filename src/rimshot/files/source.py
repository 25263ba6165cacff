"""An input file as bytes and as text."""

import gzip
import os
import shutil
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import BinaryIO, TextIO

from rimshot.errors import RimshotError
from rimshot.files.encoding import encoding_of
from rimshot.system import scratch_folder

_LONGEST_TEXT_FILE = 100_000_000
_GZIP_MARK = b"\x1f\x8b"


@dataclass(frozen=True)
class Source:
    """An uncompressed file that can be read more than once, under the name that the user knows it by."""

    name: str
    path: Path
    chosen_encoding: str | None = None

    def text(self) -> TextIO:
        return self.path.open(encoding=self.encoding, newline="")

    def read_text(self) -> str:
        """Return a small text file whole, with its line ends as `\\n`."""
        if self.path.stat().st_size > _LONGEST_TEXT_FILE:
            raise RimshotError(f"{self.name} is too large for a text of this kind. Check that it is the right file.")
        return self.path.read_text(self.encoding)

    @cached_property
    def encoding(self) -> str:
        """An encoding that decodes the whole file. For UTF-8 it is the one that drops a byte-order mark."""
        encoding = encoding_of(self.path, self.name, self.chosen_encoding)
        return "utf-8-sig" if encoding == "utf-8" else encoding


@contextmanager
def open_source(path: str | os.PathLike[str], encoding: str | None = None) -> Iterator[Source]:
    """Yield a file (`-` is standard input) as a `Source`. A pipe or gzipped content goes through a temporary copy."""
    name = "Standard input" if path == "-" else os.fspath(path)
    with ExitStack() as cleanup:
        yield Source(name, _plain_file(path, name, cleanup), encoding)


def _plain_file(path: str | os.PathLike[str], name: str, cleanup: ExitStack) -> Path:
    file = Path(path)
    if path == "-":
        file = _copy_of(sys.stdin.buffer, cleanup)
    elif not file.exists():
        raise RimshotError(f"{name} does not exist. Name a file to read.")
    elif file.is_dir():
        raise RimshotError(f"{name} is a folder. Name a file to read.")
    elif not file.is_file():
        with file.open("rb") as pipe:
            file = _copy_of(pipe, cleanup)
    with file.open("rb") as content:
        if content.read(2) != _GZIP_MARK:
            return file
    try:
        with gzip.open(file) as packed:
            return _copy_of(packed, cleanup)
    except (EOFError, zlib.error, gzip.BadGzipFile):
        raise RimshotError(f"{name} is a damaged or cut-off gzip file. Fetch it again.") from None


def _copy_of(stream: BinaryIO | gzip.GzipFile, cleanup: ExitStack) -> Path:
    """Save a stream in a scratch folder, which lasts as long as `cleanup`."""
    path = cleanup.enter_context(scratch_folder()) / "input"
    with path.open("wb") as copy:
        shutil.copyfileobj(stream, copy)
    return path
