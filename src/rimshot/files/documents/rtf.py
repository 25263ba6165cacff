"""Reading RTF."""

import re

from striprtf.striprtf import rtf_to_text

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

# striprtf keeps only text, so the words that lay it out go through it as text, between two private characters.
_LAYOUT_WORD = re.compile(r"\\\\|\\(pard|li|sb|sa|qc|ql|s|intbl|line|cell|row)(-?\d+)?(?![a-z]) ?")
_CARRIED = re.compile(r"\uf8f0([a-z]+)(-?\d*)\uf8f1|(\n)|([^\n\uf8f0]+)")
_STYLE = re.compile(r"\{\\s(\d+)(?:\\[a-z]+-?\d*\s*|\\\*)*([^\\{};]+);\}")
# A link's address is no part of the text.
_LINK = re.compile(r"(?<=\\fldinst)([^}]{0,200}?)HYPERLINK")


def rtf_paragraphs(text: str, name: str) -> list[Paragraph]:
    paragraphs: list[Paragraph] = []
    cells: list[list[Paragraph]] = []
    settings: dict[str, int] = {}
    styles = {int(number): style_named(name) for number, name in _STYLE.findall(text)}
    words = ""
    space_below = 0
    for control, number, paragraph_end, run in _CARRIED.findall(_text_with_layout(text, name) + "\n"):
        if run:
            words += run
        elif control == "line" or (paragraph_end and "intbl" in settings):
            words += "\n"
        elif control == "cell":
            cells.append([Paragraph(tuple(words.splitlines()))])
            words = ""
        elif control == "row":
            paragraphs.append(table_row(cells))
            cells = []
            settings.pop("intbl", None)
        elif paragraph_end:
            paragraphs.append(_paragraph(words, settings, styles, space_below))
            words = ""
            space_below = settings.get("sa", 0)
        elif control == "pard":
            settings = {}
        elif control == "ql":
            settings.pop("qc", None)
        else:
            settings[control] = int(number or 0)
    # A file may end within a table.
    return without_empty([*paragraphs, table_row(cells), _paragraph(words, settings, styles, space_below)])


def _text_with_layout(text: str, name: str) -> str:
    def carried(word: re.Match[str]) -> str:
        return f"{{}}\uf8f0{word[1]}{word[2] or ''}\uf8f1" if word[1] else word[0]

    try:
        plain: str = rtf_to_text(_LAYOUT_WORD.sub(carried, _LINK.sub(r"\1", text)))  # type: ignore[no-untyped-call]
        # An emoji is written as two halves.
        return plain.encode("utf-16", "surrogatepass").decode("utf-16")
    except (ValueError, LookupError, TypeError):
        raise RimshotError(f"{name} is a damaged RTF file. Open it and save it as .docx.") from None


def _paragraph(words: str, settings: dict[str, int], styles: dict[int, str], space_below: int) -> Paragraph:
    indent = CENTRED if "qc" in settings else settings.get("li", 0) / TWIPS_PER_POINT / POINTS_PER_CHARACTER
    space = (space_below + settings.get("sb", 0)) / TWIPS_PER_POINT
    return Paragraph(tuple(words.splitlines()), styles.get(settings.get("s", 0), ""), indent, space >= BLANK_POINTS)
