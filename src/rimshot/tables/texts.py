"""Files with no columns, as a table of one: a text a line, or a document's paragraphs."""

from collections.abc import Callable, Iterable, Iterator

from rimshot.files.documents import paragraphs_of
from rimshot.files.formats import Format
from rimshot.files.source import Source
from rimshot.tables.origins import TextStyle
from rimshot.tables.table import Column, Row, Table
from rimshot.tables.text_style import encoding_for_excel, style_of

Gather = Callable[[Iterable[str]], Iterator[str]]
"""Joins a file's lines where one text may span several."""


def read_lines(source: Source, column: Column, gather: Gather | None) -> Table:
    """Read one text a line, skipping blank lines, or the texts that `gather` makes of the lines."""

    def lines() -> Iterator[str]:
        with source.text() as file:
            yield from (line.rstrip("\r\n") for line in file if line.strip())

    return _table(source.name, column, lines, gather, TextStyle(encoding=style_of(source).encoding))


def read_paragraphs(source: Source, format: Format, column: Column, gather: Gather | None) -> Table:
    """Read a document's paragraphs, or the texts that `gather` makes of them."""
    texts = [paragraph.text for paragraph in paragraphs_of(source, format)]
    style = TextStyle(encoding=encoding_for_excel(texts))
    return _table(source.name, column, texts.__iter__, gather, style)


def _table(
    name: str, column: Column, texts: Callable[[], Iterator[str]], gather: Gather | None, style: TextStyle
) -> Table:
    def rows() -> Iterator[Row]:
        return ([text] for text in (gather(texts()) if gather else texts()))

    return Table(name, [column.chosen or column.role], rows, sum(1 for _ in rows()), style)
