"""Reading a table from HTML, as Excel, pandas and web shops save one."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from rimshot.errors import Fix, RimshotError
from rimshot.files.source import Source
from rimshot.tables.grid import HEADER_SEARCH_ROWS, choose_grid, find_header, listed_grid_table
from rimshot.tables.origins import TextStyle
from rimshot.tables.table import WHOLE_FILE_BYTES, Column, Row, Table, count_of, filled
from rimshot.tables.text_style import encoding_for_excel

_MOST_SPANNED = 1000
_LINE_BREAK = "\u2028"


def read_html_table(source: Source, wanted: Sequence[Column], number: str | None) -> Table | None:
    """Read table `number`, or else the one with the first wanted column. Return None if the page is mostly prose."""
    import lxml.etree

    if source.path.stat().st_size > WHOLE_FILE_BYTES:
        raise RimshotError(f"{source.name} is too large to read as HTML. Save it as CSV.")
    with source.text() as file:
        page = lxml.etree.fromstring(file.read().encode(), lxml.etree.HTMLParser(encoding="utf-8", huge_tree=True))
    if page is None:
        return None
    lxml.etree.strip_elements(page, "script", "style", "title", with_tail=False)
    # A table that holds another only lays out the page.
    tables = [table for table in page.iter("table") if table.find(".//table") is None]
    grids = {str(at): _rows(table) for at, table in enumerate(tables, 1) if number in (None, str(at))}
    if number is not None and not grids:
        raise RimshotError(
            f"{source.name} has {count_of(len(tables), 'table')}.", "Give {} the number of one.", Fix("sheet")
        )
    openings = {name: rows[:HEADER_SEARCH_ROWS] for name, rows in grids.items()}
    if all(find_header(rows, wanted) is None for rows in openings.values()):
        in_columns = sum(len(cell) for rows in grids.values() for row in rows if filled(row) > 1 for cell in row)
        if 2 * in_columns <= len(_text(page)) and wanted[0].chosen is None:
            return None
    name, header_at = choose_grid(source.name, openings, wanted, "table")
    rows = grids[name]
    width = max(map(len, rows))
    table = listed_grid_table(source.name, [row + [""] * (width - len(row)) for row in rows], header_at)
    table = replace(table, origin=TextStyle(encoding=encoding_for_excel(cell for row in rows for cell in row)))
    if len(tables) == 1:
        return table
    return replace(table, notes=(*table.notes, f"Read table {name} of {len(tables)}. The others were not scored."))


def _rows(table: Any) -> list[Row]:
    """Return a table's cells. One that spans rows is repeated in each, and one that spans columns is in the first."""
    lines = list(table.iter("tr"))
    grid: list[dict[int, str]] = [{} for _ in lines]
    for at, line in enumerate(lines):
        column = 0
        for cell in line.iterchildren("td", "th"):
            while column in grid[at]:
                column += 1
            texts = [_text(cell), *[""] * (_span(cell, "colspan") - 1)]
            for row in grid[at : at + _span(cell, "rowspan")]:
                row.update(enumerate(texts, column))
    return [[row.get(column, "") for column in range(max(row, default=-1) + 1)] for row in grid]


def _span(cell: Any, attribute: str) -> int:
    value = cell.get(attribute, "")
    return min(max(int(value), 1), _MOST_SPANNED) if value.isdecimal() else 1


def _text(element: Any) -> str:
    for ending in element.iterdescendants("br", "p", "div", "li"):
        ending.tail = _LINE_BREAK + (ending.tail or "")
    lines = element.xpath("string()").split(_LINE_BREAK)
    return "\n".join(re.sub(r"\s+", " ", line).strip() for line in lines if line.strip())
