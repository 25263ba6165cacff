"""An input file as bytes and as text."""

import codecs
import gzip
import io
import os
import shutil
import sys
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TextIO

from rimshot.errors import RimshotError

_LONGEST_TEXT_FILE = 100_000_000
_SAMPLE_BYTES = 65_536
# With more to choose from, a few Western accents get read as another alphabet.
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252", "cp1251"]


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
        try:
            return self.path.read_text(self.encoding) if self.path.stat().st_size else ""
        except UnicodeError:
            raise self.undecodable() from None

    @cached_property
    def encoding(self) -> str:
        try:
            name = codecs.lookup(self.chosen_encoding or self._guess_encoding()).name
            io.TextIOWrapper(io.BytesIO(), name)
        except LookupError:
            raise RimshotError(f"{self.chosen_encoding} is not an encoding. Try utf-8 or cp1252.") from None
        return "utf-8-sig" if name == "utf-8" else name

    def undecodable(self) -> RimshotError:
        return RimshotError(
            f"{self.name} is not text in one known encoding. Save it as UTF-8, or name it with --encoding."
        )

    def _guess_encoding(self) -> str:
        import chardet

        name = chardet.detect(self._sample(), include_encodings=_ENCODINGS, no_match_encoding=None)["encoding"]
        if name is None:
            raise self.undecodable()
        return name

    def _sample(self) -> bytes:
        """Return the opening and the first blocks beyond ASCII, which may lie far into a large file."""
        sample = b""
        with self.path.open("rb") as file:
            while len(sample) < _SAMPLE_BYTES and (block := file.read(4096)):
                while block[-1] >= 0x80 and len(block) < _SAMPLE_BYTES and (rest := file.read(4)):
                    block += rest  # end between characters
                if not sample or not block.isascii():
                    sample += block
        return sample.replace(b"\x1b", b" ")  # or colour codes would pass for binary data


@contextmanager
def open_source(path: str | os.PathLike[str], encoding: str | None = None) -> Iterator[Source]:
    """Yield a file (`-` is standard input) as a `Source`. A pipe or gzipped content goes through a temporary copy."""
    name = "Standard input" if path == "-" else os.fspath(path)
    with ExitStack() as cleanup:
        yield Source(name, _plain_file(path, name, cleanup), encoding)


def read_text(path: str | os.PathLike[str], encoding: str | None = None) -> str:
    with open_source(path, encoding) as source:
        return source.read_text()


def _plain_file(path: str | os.PathLike[str], name: str, cleanup: ExitStack) -> Path:
    def scratch() -> Path:
        return Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="rimshot-")), "input")

    file = Path(path)
    if path != "-" and (not file.exists() or file.is_dir()):
        raise RimshotError(f"{name} {'is a folder' if file.is_dir() else 'does not exist'}. Name a file to read.")
    if path == "-" or not file.is_file():
        stream = sys.stdin.buffer if path == "-" else cleanup.enter_context(file.open("rb"))
        with (file := scratch()).open("wb") as copy:
            shutil.copyfileobj(stream, copy)
    with file.open("rb") as content:
        is_gzipped = content.read(2) == b"\x1f\x8b"
    if is_gzipped:
        try:
            with gzip.open(file) as packed, (file := scratch()).open("wb") as copy:
                shutil.copyfileobj(packed, copy)
        except (EOFError, zlib.error, gzip.BadGzipFile):
            raise RimshotError(f"{name} is a damaged or cut-off gzip file. Fetch it again.") from None
    return file
