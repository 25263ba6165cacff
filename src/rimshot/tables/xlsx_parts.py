"""The XML parts of an xlsx file, for what no library tells or keeps."""

import posixpath
import re
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from lxml import etree
from openpyxl.utils import column_index_from_string

WORKBOOK = "xl/workbook.xml"


def is_xlsx(path: Path) -> bool:
    """Tell xlsx from the other kinds of workbook."""
    if not zipfile.is_zipfile(path):
        return False
    with zipfile.ZipFile(path) as book:
        return WORKBOOK in book.namelist()


def parsed(book: zipfile.ZipFile, part: str) -> Any:
    return etree.fromstring(book.read(part), etree.XMLParser(resolve_entities=False))


def links_part(part: str) -> str:
    """Return the name of the part that lists what a part refers to."""
    folder, name = posixpath.split(part)
    return f"{folder}/_rels/{name}.rels"


def links(book: zipfile.ZipFile, part: str, kind: str) -> dict[str, str]:
    """Return the parts of one kind that a part refers to, by their ids."""
    if links_part(part) not in book.namelist():
        return {}
    return {
        link.get("Id"): posixpath.normpath(posixpath.join(posixpath.dirname(part), link.get("Target"))).lstrip("/")
        for link in parsed(book, links_part(part))
        if link.get("Type", "").endswith(f"/{kind}")
    }


def sheet_part(book: zipfile.ZipFile, name: str) -> str:
    [link] = parsed(book, WORKBOOK).xpath("//*[local-name()='sheet'][@name=$name]/@*[local-name()='id']", name=name)
    return links(book, WORKBOOK, "worksheet")[link]


def column_of_address(address: str) -> int:
    return int(column_index_from_string(address.rstrip("0123456789")))


def numbered_cells(row: Any) -> Iterator[tuple[int, Any]]:
    column = 0
    for cell in row.iterchildren("{*}c"):
        address = cell.get("r")
        column = column_of_address(address) if address else column + 1
        yield column, cell


def release(row: Any) -> None:
    """Free a streamed row and those before it."""
    row.clear()
    while row.getprevious() is not None:
        del row.getparent()[0]


def uncalculated_formulas(path: Path, sheet: str) -> dict[tuple[int, int], str]:
    """Return the formulas that a program wrote and no spreadsheet has calculated, by their line and column."""
    with zipfile.ZipFile(path) as book:
        formulas = list(_formulas(book, sheet_part(book, sheet)))
        # XlsxWriter, and so pandas and Polars, saves each as 0 and asks for them to be calculated on opening.
        is_left_to_opening = any(settings.get("fullCalcOnLoad") == "1" for settings in parsed(book, WORKBOOK))
    are_placeholders = is_left_to_opening and all(value == "0" for _, _, value in formulas)
    return {place: formula for place, formula, value in formulas if value is None or are_placeholders}


def _formulas(book: zipfile.ZipFile, part: str) -> Iterator[tuple[tuple[int, int], str, str | None]]:
    """Yield each formula's line and column, its text, and its saved value."""
    if not re.search(rb"</(?:\w+:)?f>", book.read(part)):  # much quicker than parsing
        return
    for line, row in _rows(book, part):
        for column, cell in numbered_cells(row):
            formula = cell.findtext("{*}f")
            if formula is not None:
                is_text = cell.get("t") in ("str", "inlineStr")  # an empty text is a value
                yield (line, column), f"={formula}", cell.findtext("{*}v") or ("" if is_text else None)


def _rows(book: zipfile.ZipFile, part: str) -> Iterator[tuple[int, Any]]:
    """Stream a sheet's rows, each with its line."""
    line = 0
    with book.open(part) as xml:
        for _, row in etree.iterparse(xml, tag="{*}row", resolve_entities=False):
            line = int(row.get("r", line + 1))
            yield line, row
            release(row)
