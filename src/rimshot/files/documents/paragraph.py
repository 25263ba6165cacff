"""A paragraph, with as much of its layout as tells a screenplay's parts apart."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

# Indents are counted in a typewriter's characters, ten to the inch.
POINTS_PER_CHARACTER = 7.2
TWIPS_PER_POINT = 20
CENTRED = 25.0
# So much space between two paragraphs looks like an empty line.
BLANK_POINTS = 6.0
HEADING = "heading"


@dataclass(frozen=True, slots=True)
class Paragraph:
    """A paragraph, or a table's row.

    `lines` are as they were broken, and keep their inner spaces. `style` is in lower case, and every level of heading
    is `HEADING`. `spaced` says that there is empty space above. A row has its `cells`, each a text of lines.
    """

    lines: tuple[str, ...]
    style: str = ""
    indent: float = 0.0
    spaced: bool = False
    cells: tuple[str, ...] = ()

    @property
    def text(self) -> str:
        return " ".join(" ".join(self.lines).split())


def style_named(name: str) -> str:
    """Return `Paragraph.style` for a word processor's style."""
    return HEADING if re.fullmatch(r"heading \d|title|subtitle", name, re.IGNORECASE) else name.lower()


def table_row(cells: Iterable[Sequence[Paragraph]]) -> Paragraph:
    texts = tuple("\n".join(line for part in cell for line in part.lines).strip() for cell in cells)
    return Paragraph(tuple("\n".join(texts).splitlines()), spaced=True, cells=texts)


def without_empty(paragraphs: Iterable[Paragraph]) -> list[Paragraph]:
    """Turn each empty paragraph into space above the next."""
    kept = []
    after_empty = False
    for paragraph in paragraphs:
        is_empty = not paragraph.text
        if not is_empty:
            kept.append(replace(paragraph, spaced=True) if after_empty else paragraph)
        after_empty = is_empty
    return kept


def plain_paragraphs(text: str) -> list[Paragraph]:
    if "\n\n" in text:
        text = text.replace("\n  \n", "\n")  # Fountain's empty line within a speech
    return without_empty(Paragraph((line,)) for line in text.splitlines())
