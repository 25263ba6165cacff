"""Reading Word's .docx."""

import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import docx
from docx.enum.style import WD_STYLE_TYPE
from docx.exceptions import InvalidXmlError
from docx.oxml.ns import qn
from docx.text.parfmt import ParagraphFormat

from rimshot.errors import RimshotError
from rimshot.files.documents.paragraph import (
    BLANK_POINTS,
    CENTRED,
    POINTS_PER_CHARACTER,
    TWIPS_PER_POINT,
    Paragraph,
    style_named,
    table_row,
    without_empty,
)
from rimshot.files.source import Source

_MOST_UNPACKED_BYTES = 500_000_000
_PARAGRAPH, _TABLE, _ROW, _CELL, _RUN = (qn(f"w:{tag}") for tag in ("p", "tbl", "tr", "tc", "r"))
# Tracked deletions, and the second copy of a text box that is kept for older programs.
_UNSEEN = (qn("w:del"), qn("w:moveFrom"), "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback")


@dataclass(frozen=True, slots=True)
class _Look:
    """What a style, or a paragraph's own settings, make of a paragraph. Lengths are in points."""

    name: str = ""
    left: float = 0.0
    first_line: float = 0.0
    above: float = 0.0
    below: float = 0.0
    centred: bool = False
    capitals: bool = False

    def changed_by(self, format: ParagraphFormat) -> "_Look":
        # `format.alignment` raises on "start" and "end", which LibreOffice writes.
        alignment = format.element.xpath("string(w:pPr/w:jc/@w:val)")
        return replace(
            self,
            left=_points(format.left_indent, self.left),
            first_line=_points(format.first_line_indent, self.first_line),
            above=_points(format.space_before, self.above),
            below=_points(format.space_after, self.below),
            centred=alignment == "center" if alignment else self.centred,
        )


def word_paragraphs(source: Source) -> list[Paragraph]:
    """Read the body as it shows with tracked changes accepted, without headers, footnotes and comments."""
    try:
        with zipfile.ZipFile(source.path) as archive:
            if sum(part.file_size for part in archive.infolist()) > _MOST_UNPACKED_BYTES:
                raise RimshotError(f"{source.name} unpacks to over 500 MB. Save it without its pictures.")
        document = docx.Document(str(source.path))
        return without_empty(_blocks(document.element.body, _looks_of(document)))
    except (zipfile.BadZipFile, zlib.error, KeyError, ValueError, SyntaxError, InvalidXmlError):
        raise RimshotError(
            f"{source.name} is an old .doc, another program's document, locked with a password or damaged. "
            "Open it and save it as .docx, without a password."
        ) from None


def _points(length: Any, inherited: float) -> float:
    return inherited if length is None else float(length.pt)


def _looks_of(document: Any) -> dict[str | None, _Look]:
    """Return each style's look by its id. None is for a paragraph that names no style."""
    twips = document.styles.element.xpath("string(w:docDefaults/w:pPrDefault/w:pPr/w:spacing/@w:after)")
    paragraphs = document.element.body.findall(_PARAGRAPH)
    # Someone who types empty lines means nothing by the space that Word puts below every paragraph.
    types_empty_lines = sum(not paragraph.text.strip() for paragraph in paragraphs) > len(paragraphs) / 6
    plain = _Look(below=int(twips) / TWIPS_PER_POINT if twips.isdigit() and not types_empty_lines else 0.0)
    looks = {style.style_id: _look_of(style, plain) for style in document.styles if hasattr(style, "paragraph_format")}
    usual = document.styles.default(WD_STYLE_TYPE.PARAGRAPH)
    return looks | {None: plain if usual is None else looks[usual.style_id]}


def _look_of(style: Any, plain: _Look) -> _Look:
    lineage: list[Any] = []
    while style is not None and style not in lineage:
        lineage.append(style)
        style = style.base_style
    look = replace(plain, name=style_named(lineage[0].name or ""))
    for ancestor in reversed(lineage):
        look = look.changed_by(ancestor.paragraph_format)
        if ancestor.font.all_caps is not None:
            look = replace(look, capitals=ancestor.font.all_caps)
    return look


def _within(element: Any, *tags: str) -> Iterator[Any]:
    """Yield the outermost elements with these tags, looking through links, insertions and content controls."""
    for child in element:
        if child.tag in tags:
            yield child
        elif child.tag not in _UNSEEN:
            yield from _within(child, *tags)


def _blocks(parent: Any, styles: dict[str | None, _Look]) -> Iterator[Paragraph]:
    space_below = 0.0
    for block in _within(parent, _PARAGRAPH, _TABLE):
        if block.tag == _TABLE:
            for row in _within(block, _ROW):
                yield table_row(list(_blocks(cell, styles)) for cell in _within(row, _CELL))
            space_below = BLANK_POINTS
            continue
        look = styles.get(block.style, styles[None]).changed_by(ParagraphFormat(block))
        text = "".join(run.text for run in _within(block, _RUN))
        lines = (text.upper() if look.capitals else text).splitlines()
        indent = CENTRED if look.centred else (look.left + max(look.first_line, 0.0)) / POINTS_PER_CHARACTER
        yield Paragraph(tuple(lines), look.name, indent, spaced=space_below + look.above >= BLANK_POINTS)
        yield from _blocks(block, styles)  # its text boxes
        space_below = look.below
