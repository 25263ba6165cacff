"""Writing a copy of an xlsx workbook with columns added to one sheet.

A library that loads and saves a workbook drops what it does not know, and the values of formulas. So every part of
the file is copied as it is, and the sheet's XML is streamed through with cells added.
"""

import re
import shutil
import zipfile
from collections.abc import Iterable, Iterator
from copy import deepcopy
from itertools import chain
from pathlib import Path
from typing import IO, Any
from xml.sax.saxutils import escape, quoteattr

from lxml import etree
from openpyxl.utils import get_column_letter, range_boundaries

from rimshot.errors import RimshotError
from rimshot.tables.origins import SheetPlace
from rimshot.tables.table import Row
from rimshot.tables.xlsx import MOST_COLUMNS, cell_text, is_exact_number
from rimshot.tables.xlsx_parts import (
    WORKBOOK,
    column_of_address,
    links,
    links_part,
    numbered_cells,
    parsed,
    release,
    sheet_part,
)

_CONTENT_TYPES = "[Content_Types].xml"
_PLAIN_WORKBOOK = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet.main+xml"
_MACROS = "vbaProject"
_NOT_FOR_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_RETURN = {"\r": "&#13;"}  # a parser turns a bare one into a line feed


def has_macros(sheet: SheetPlace) -> bool:
    with zipfile.ZipFile(sheet.path) as book:
        return any(_MACROS in name for name in book.namelist())


def copy_workbook(path: Path, sheet: SheetPlace, names: list[str], results: Iterable[Row]) -> None:
    """Write the workbook to `path` with `names` in the header's line and `results` in the lines of data."""
    with zipfile.ZipFile(sheet.path) as book, zipfile.ZipFile(path, "w") as copy:
        part = sheet_part(book, sheet.name)
        columns = _free_columns(book, part, sheet, len(names))
        added = chain([(sheet.header_line, names)], zip(sheet.lines, results, strict=True))
        edited = _widened_tables(book, part, sheet, columns, names) | _without_macros(book)
        for name in dict.fromkeys(book.namelist()):
            if _MACROS in name:
                continue
            entry = zipfile.ZipInfo(name)  # with no time stamp, the same run writes the same bytes
            entry.compress_type = zipfile.ZIP_DEFLATED
            with book.open(name) as original, copy.open(entry, "w") as target:
                if name == part:
                    _copy_sheet(original, target, sheet, columns, added)
                elif name in edited:
                    target.write(etree.tostring(edited[name], encoding="UTF-8", xml_declaration=True))
                else:
                    shutil.copyfileobj(original, target)


def _without_macros(book: zipfile.ZipFile) -> dict[str, Any]:
    """Return the parts to change in a template or a workbook with macros, which Excel refuses if named .xlsx."""
    parts = {name: parsed(book, name) for name in (_CONTENT_TYPES, links_part(WORKBOOK))}
    main = parts[_CONTENT_TYPES].find(f"*[@PartName='/{WORKBOOK}']")
    if main is None or main.get("ContentType") == _PLAIN_WORKBOOK:
        return {}
    main.set("ContentType", _PLAIN_WORKBOOK)
    for root in parts.values():
        root[:] = [entry for entry in root if not any(_MACROS in value for value in entry.values())]
    return parts


def _may_reach(row: Any, column: int) -> bool:
    """Tell from its last cell alone whether a row may reach a column, which spares most rows a walk."""
    address = row[-1].get("r") if len(row) else None
    return address is None or column_of_address(address) >= column


def _free_columns(book: zipfile.ZipFile, part: str, sheet: SheetPlace, count: int) -> range:
    """Return the first `count` adjacent columns, right of the header, that hold nothing in the table's lines."""
    taken: set[int] = set()
    line = 0
    with book.open(part) as xml:
        for _, element in etree.iterparse(xml, tag=("{*}row", "{*}mergeCell"), resolve_entities=False):
            if element.tag.endswith("row"):
                line = int(element.get("r", line + 1))
                if line >= sheet.header_line and _may_reach(element, sheet.last_named_column + 1):
                    taken.update(column for column, cell in numbered_cells(element) if len(cell))
                release(element)
            else:
                left, _, right, bottom = _corners(element.get("ref"))
                if bottom >= sheet.header_line:
                    taken.update(range(left, right + 1))
    for first in range(sheet.last_named_column + 1, MOST_COLUMNS - count + 2):
        if taken.isdisjoint(range(first, first + count)):
            return range(first, first + count)
    raise RimshotError(f"The sheet {sheet.name} has no room for {count} more columns. Write .csv or .parquet.")


def _corners(reference: str) -> tuple[int, int, int, int]:
    """Return a range's left column, top line, right column and bottom line."""
    left, top, right, bottom = range_boundaries(reference)
    return left or 1, top or 1, right or MOST_COLUMNS, bottom or 1_048_576


def _widen(element: Any, columns: range) -> None:
    left, top, right, bottom = _corners(element.get("ref"))
    element.set("ref", f"{get_column_letter(left)}{top}:{get_column_letter(max(right, columns[-1]))}{bottom}")


def _ends_before(element: Any, sheet: SheetPlace, columns: range) -> bool:
    """Tell whether a filter or table covers the data. Sorting by it would leave the results behind, unless widened."""
    _, top, right, _ = _corners(element.get("ref", "A1"))
    return top == sheet.header_line and right == columns[0] - 1


def _widened_tables(
    book: zipfile.ZipFile, part: str, sheet: SheetPlace, columns: range, names: list[str]
) -> dict[str, Any]:
    widened = {}
    for name in links(book, part, "table").values():
        table = parsed(book, name)
        # The columns of a table of another type belong to a query.
        if table.get("tableType", "worksheet") != "worksheet" or not _ends_before(table, sheet, columns):
            continue
        for element in (table, *table.iterchildren("{*}autoFilter")):
            _widen(element, columns)
        listed = table.find("{*}tableColumns")
        first_id = max(int(column.get("id")) for column in listed) + 1
        for number, column_name in enumerate(names, first_id):
            etree.SubElement(listed, listed[0].tag, id=str(number), name=column_name)
        listed.set("count", str(len(listed)))
        widened[name] = table
    return widened


def _copy_sheet(
    original: IO[bytes], target: IO[bytes], sheet: SheetPlace, columns: range, added: Iterator[tuple[int, Row]]
) -> None:
    events = etree.iterparse(original, ("start", "end"), tag=("{*}sheetData", "{*}row"), resolve_entities=False)
    _, sheet_data = next(events)
    root = sheet_data.getparent()
    rows = (row for event, row in events if event == "end" and row.getparent() is sheet_data)
    with etree.xmlfile(target, encoding="UTF-8") as xml:
        xml.write_declaration(standalone=True)
        with xml.element(root.tag, root.attrib, root.nsmap):
            for element in root[: root.index(sheet_data)]:
                xml.write(_adjusted(element, sheet, columns), with_tail=False)
            with xml.element(sheet_data.tag):
                xml.flush()
                _write_rows(target, _extended_rows(rows, sheet, columns, added), root)
            for element in sheet_data.itersiblings():
                xml.write(_adjusted(element, sheet, columns), with_tail=False)


def _write_rows(target: IO[bytes], rows: Iterable[Any], root: Any) -> None:
    """Leave out the root's namespaces, which lxml would declare again on every row."""
    declarations = [
        (f' xmlns:{prefix}="{address}"' if prefix else f' xmlns="{address}"').encode()
        for prefix, address in root.nsmap.items()
    ]
    for row in rows:
        markup = etree.tostring(row, encoding="utf-8", with_tail=False)
        for declaration in declarations:
            markup = markup.replace(declaration, b"", 1)
        target.write(markup)
        release(row)


def _adjusted(element: Any, sheet: SheetPlace, columns: range) -> Any:
    """Bring one of a sheet's settings into line with its new columns."""
    match str(element.tag).rpartition("}")[2]:
        case "dimension":
            _widen(element, columns)
        case "autoFilter" if _ends_before(element, sheet, columns):
            _widen(element, columns)
        case "cols":
            for group in list(element):
                if group.get("hidden") in ("1", "true"):
                    _unhide(group, columns)
    return element


def _unhide(group: Any, columns: range) -> None:
    """Split a hidden group of columns, so that the new ones show."""
    first = int(group.get("min"))
    last = int(group.get("max"))
    if last < columns[0] or first > columns[-1]:
        return
    shown = etree.Element(group.tag, width="12", customWidth="1")
    for piece, start, end in (
        (deepcopy(group), first, columns[0] - 1),
        (shown, max(first, columns[0]), min(last, columns[-1])),
        (deepcopy(group), columns[-1] + 1, last),
    ):
        if start <= end:
            piece.attrib.update({"min": str(start), "max": str(end)})
            group.addprevious(piece)
    group.getparent().remove(group)


def _extended_rows(
    rows: Iterable[Any], sheet: SheetPlace, columns: range, added: Iterator[tuple[int, Row]]
) -> Iterator[Any]:
    line = 0
    due, values = next(added)
    for row in rows:
        line = int(row.get("r", line + 1))
        if line == due:
            _add_cells(row, line, columns, values, is_header=line == sheet.header_line)
            due, values = next(added, (0, []))
        yield row
    if due:
        raise RimshotError(f"The rows of the sheet {sheet.name} are out of order. Save the workbook again.")


def _add_cells(row: Any, line: int, columns: range, values: Row, *, is_header: bool) -> None:
    row.attrib.pop("spans", None)
    later = _take_later_cells(row, line, columns) if _may_reach(row, columns[0]) else []
    style = [cell.get("s") for cell in row.iterchildren("{*}c") if len(cell)][-1] if is_header else None
    cells = [
        _cell_markup(f"{get_column_letter(column)}{line}", style, value, line)
        for column, value in zip(columns, values, strict=True)
        if value not in (None, "", ())
    ]
    # Parsing a row's cells at once is several times as fast as building each.
    row.extend(etree.fromstring(f"<row xmlns={quoteattr(etree.QName(row).namespace)}>{''.join(cells)}</row>"))
    row.extend(later)


def _take_later_cells(row: Any, line: int, columns: range) -> list[Any]:
    """Remove a row's cells from `columns` on, and return those beyond them. The others are empty."""
    later = []
    for column, cell in list(numbered_cells(row)):
        if column >= columns[0]:
            row.remove(cell)
        if column > columns[-1]:
            cell.set("r", f"{get_column_letter(column)}{line}")
            later.append(cell)
    return later


def _cell_markup(address: str, style: str | None, value: object, line: int) -> str:
    """Text goes into a string cell, which is never a formula."""
    attributes = f'r="{address}" s={quoteattr(style)}' if style else f'r="{address}"'
    if isinstance(value, bool):
        return f'<c {attributes} t="b"><v>{value:d}</v></c>'
    if is_exact_number(value):
        return f"<c {attributes}><v>{value}</v></c>"
    text = _NOT_FOR_XML.sub(lambda found: f"_x{ord(found[0]):04X}_", cell_text(value, line))
    return f'<c {attributes} t="inlineStr"><is><t xml:space="preserve">{escape(text, _RETURN)}</t></is></c>'
