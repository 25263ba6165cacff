"""Reading the text of a PDF, without its page numbers and running heads."""

import ctypes
import logging
import math
import re
import threading
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import reduce
from itertools import pairwise

import pypdfium2
from pypdfium2 import raw

from rimshot.errors import RimshotError
from rimshot.files.documents.paragraph import HEADING, POINTS_PER_CHARACTER, Paragraph
from rimshot.files.source import Source

_log = logging.getLogger(__name__)

_MOST_PAGES = 5_000
_PAGE_NUMBER = re.compile(r"\W*(?:p(?:age|\.) ?)?\d{1,4}[A-Z]?(?: ?(?:of|/) ?\d+)?\W*", re.IGNORECASE)
# PDFium writes this for a hyphen at the end of a line.
_LINE_END_HYPHENS = (0x02, 0xFFFE)
# These are in heights of a line.
_COLUMN_GAP = 1.4
_PARAGRAPH_GAP = 0.3
_HEADING_HEIGHT = 1.15
_LINE_PER_FONT_SIZE = 1.15
# Text that reaches this share of the page's width has met the margin.
_FULL_WIDTH = 0.7
# A running head lies this near the edge, and little else lies nearer than the second figure.
_EDGE_POINTS = 90
_MARGIN_POINTS = 50
_PDFIUM = threading.Lock()  # it is not thread-safe


@dataclass(frozen=True, slots=True)
class _PrintedLine:
    """A printed line. Lengths are in points, from the page's top left corner."""

    text: str
    left: float
    right: float
    top: float
    height: float


@dataclass(frozen=True, slots=True)
class _PrintedPage:
    lines: list[_PrintedLine]
    width: float
    height: float
    is_picture: bool


def pdf_paragraphs(source: Source) -> list[Paragraph]:
    pages = _read_pages(source)
    pictures = sum(page.is_picture for page in pages)
    if pictures > len(pages) / 2 or not any(page.lines for page in pages):
        raise RimshotError(
            f"{source.name} holds pictures of pages, not text, as a scan does. "
            "Run text recognition (OCR) on it, or give the file that it was printed from."
        )
    if pictures:
        _log.warning("%s: left out %d of %d pages, which are pictures.", source.name, pictures, len(pages))
    return _paragraphs(_without_running_heads(pages))


def _read_pages(source: Source) -> list[_PrintedPage]:
    try:
        with _PDFIUM, pypdfium2.PdfDocument(source.path) as document:
            if len(document) > _MOST_PAGES:
                raise RimshotError(f"{source.name} has over {_MOST_PAGES:,} pages. Split it.")
            return [_read_page(page) for page in document]
    except pypdfium2.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise RimshotError(f"{source.name} is locked with a password. Save a copy without one.") from None
        raise RimshotError(f"{source.name} is a damaged or cut-off PDF. Save or fetch it again.") from None


def _read_page(page: pypdfium2.PdfPage) -> _PrintedPage:
    with closing(page):
        width, height = page.get_size()
        rows: list[list[_PrintedLine]] = []
        for word in _words(page.get_textpage(), height):
            if rows and _is_beside(word, rows[-1][-1]):
                rows[-1].append(word)
            else:
                rows.append([word])
        lines = [reduce(_joined, sorted(row, key=lambda word: word.left)) for row in rows]
        # A scanner may stamp a line or two on each picture.
        is_picture = len(lines) < 3 and any(
            _area(image.get_bounds()) > width * height / 2 for image in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE])
        )
        return _PrintedPage(lines, width, height, is_picture)


def _area(bounds: tuple[float, float, float, float]) -> float:
    left, bottom, right, top = bounds
    return (right - left) * (top - bottom)


def _words(text: pypdfium2.PdfTextPage, page_height: float) -> Iterator[_PrintedLine]:
    """Yield each word as a line of its own, in the order of printing."""
    codes = [raw.FPDFText_GetUnicode(text, at) for at in range(text.count_chars())]
    characters = "".join("\ufffe" if code in _LINE_END_HYPHENS else chr(code) for code in codes)
    for word in re.finditer(r"[^\s\0\ufffe]+\ufffe?|\ufffe", characters):
        if _is_watermark(text, word.start()):
            continue
        left, baseline, height = _place_of(text, word.start())
        right = text.get_charbox(word.end() - 1, loose=True)[2]
        letters = word[0].replace("\ufffe", "-").encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        yield _PrintedLine(letters, left, right, page_height - baseline - height, height)


def _place_of(text: pypdfium2.PdfTextPage, at: int) -> tuple[float, float, float]:
    """Return a character's origin, and the height of a line in its font."""
    x = ctypes.c_double()
    y = ctypes.c_double()
    matrix = raw.FS_MATRIX()
    raw.FPDFText_GetCharOrigin(text, at, x, y)
    raw.FPDFText_GetMatrix(text, at, matrix)
    size = raw.FPDFText_GetFontSize(text, at) * math.hypot(matrix.c, matrix.d)
    return x.value, y.value, _LINE_PER_FONT_SIZE * size


def _is_watermark(text: pypdfium2.PdfTextPage, at: int) -> bool:
    """A watermark runs across the page. The slant of italics is less."""
    degrees = math.degrees(raw.FPDFText_GetCharAngle(text, at)) % 90
    return 25 < degrees < 65


def _is_beside(word: _PrintedLine, line: _PrintedLine) -> bool:
    return abs(word.top - line.top) < max(word.height, line.height) / 2


def _joined(line: _PrintedLine, word: _PrintedLine) -> _PrintedLine:
    """Text in another column keeps its place, by spaces."""
    spaces = 1
    if word.left - line.right > _COLUMN_GAP * line.height:
        spaces = max(round((word.left - line.left) / POINTS_PER_CHARACTER) - len(line.text), 3)
    text = line.text + " " * spaces + word.text
    return replace(line, text=text, right=max(line.right, word.right))


def _edge_lines(page: _PrintedPage) -> list[_PrintedLine]:
    """Return the highest and the lowest line, where they stand apart from the rest."""
    lines = sorted(page.lines, key=lambda line: line.top)
    if len(lines) < 2:
        return lines
    edges = [(lines[0], lines[1]), (lines[-1], lines[-2])]
    return [
        line
        for line, neighbour in edges
        if abs(line.top - neighbour.top) > 1.5 * line.height and _from_edge(line, page) < _EDGE_POINTS
    ]


def _from_edge(line: _PrintedLine, page: _PrintedPage) -> float:
    return min(line.top, page.height - line.top - line.height)


def _without_running_heads(pages: Sequence[_PrintedPage]) -> list[_PrintedPage]:
    """Drop the page numbers, and what most pages repeat in one place at an edge and nowhere else."""
    edges = [_edge_lines(page) for page in pages]
    inner = {line.text for page, edge in zip(pages, edges, strict=True) for line in page.lines if line not in edge}
    repeats = Counter((_numberless(line, at), round(line.top)) for at, edge in enumerate(edges) for line in edge)
    # In "Draft 3", the number is no page's.
    exact_repeats = Counter((line.text, round(line.top)) for edge in edges for line in edge)
    numbered_pages = sum(any(_PAGE_NUMBER.fullmatch(line.text) for line in edge) for edge in edges)

    def is_head(line: _PrintedLine, at: int) -> bool:
        text = _numberless(line, at)
        has_number = text != " ".join(line.text.split())
        is_in_margin = _from_edge(line, pages[at]) < _MARGIN_POINTS
        if _PAGE_NUMBER.fullmatch(line.text):
            return has_number or is_in_margin or numbered_pages > max(1, len(pages) / 2)
        if is_in_margin and has_number and text.rstrip(".").endswith("#"):
            return True
        is_sentence = text.endswith((".", "?", "!")) and not (has_number or is_in_margin)
        count = max(repeats[text, round(line.top)], exact_repeats[line.text, round(line.top)])
        is_repeated = count > max(1, len(pages) / 2)
        return is_repeated and not is_sentence and line.text not in inner

    return [
        replace(page, lines=[line for line in page.lines if not (line in edges[at] and is_head(line, at))])
        for at, page in enumerate(pages)
    ]


def _numberless(line: _PrintedLine, page_index: int) -> str:
    """Return a line with "#" for its page's number. A title page or two may go uncounted."""
    numbers = {str(page_index + 1 - uncounted) for uncounted in range(3)}
    return " ".join(re.sub(r"\d+", lambda number: "#" if number[0] in numbers else number[0], line.text).split())


def _paragraphs(pages: Sequence[_PrintedPage]) -> list[Paragraph]:
    lines = [line for page in pages for line in page.lines]
    if not lines:
        return []
    heights = Counter[int]()
    for line in lines:
        heights[round(line.height)] += len(line.text)
    usual_height = heights.most_common(1)[0][0]
    left_margin = min(line.left for line in lines)
    right_margin = max(_FULL_WIDTH * pages[0].width, *(line.right for line in lines))
    # The closest lines show the line spacing.
    steps = [lower.top - upper.top for upper, lower in pairwise(lines)]
    line_step = min((step for step in steps if step > 0.8 * usual_height), default=usual_height)
    if line_step > 1.6 * usual_height and not any(_wraps(*pair, right_margin) for pair in pairwise(lines)):
        line_step = usual_height

    paragraphs: list[Paragraph] = []
    for before, line in pairwise([lines[0], *lines]):
        spaced = line.top - before.top > line_step + _PARAGRAPH_GAP * usual_height
        style = HEADING if round(line.height) > _HEADING_HEIGHT * usual_height else ""
        if paragraphs and not spaced and paragraphs[-1].style == style and _wraps(before, line, right_margin):
            paragraphs[-1] = replace(paragraphs[-1], lines=(*paragraphs[-1].lines, line.text))
        else:
            paragraphs.append(Paragraph((line.text,), style, (line.left - left_margin) / POINTS_PER_CHARACTER, spaced))
    return paragraphs


def _wraps(line: _PrintedLine, following: _PrintedLine, margin: float) -> bool:
    """Tell whether the next line's first word had no room on this one."""
    character_width = (following.right - following.left) / len(following.text)
    needed = (len(following.text.split()[0]) + 2) * character_width
    is_aligned = -6 * POINTS_PER_CHARACTER < following.left - line.left < POINTS_PER_CHARACTER
    return is_aligned and line.right + needed > margin
