"""What a reader keeps about a file, so that a writer can give it back as it was."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True, slots=True)
class TextStyle:
    """How a text file was saved. The defaults are how a table with no such file behind it is written.

    `separator` is what a .csv file made from it gets. `is_announced` is true under Excel's line `sep=;`.
    """

    separator: str = ","
    line_end: str = "\r\n"
    encoding: str = "utf-8"
    has_decimal_comma: bool = False
    is_announced: bool = False


@dataclass(frozen=True, slots=True)
class SheetPlace:
    """A table's place in a workbook. Lines and columns count from 1, and `lines` has one for each row of data.

    `encoding` is what CSV made from it gets.
    """

    path: Path
    name: str
    header_line: int
    last_named_column: int
    lines: Sequence[int]
    encoding: str


@dataclass(frozen=True, slots=True)
class ParquetFile:
    path: Path


Origin = TextStyle | SheetPlace | ParquetFile
