"""An input file as bytes and as text."""

import codecs
import io
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TextIO

from rimshot.errors import RimshotError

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
