"""Reading HTML, and Markdown by way of it."""

import html
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import lxml.html
from lxml import etree
from lxml.html import defs

from rimshot.errors import RimshotError
from rimshot.files.documents.paragraph import (
    CENTRED,
    HEADING,
    POINTS_PER_CHARACTER,
    Paragraph,
    table_row,
    without_empty,
)

_UNSEEN = {"head", "script", "style", "template", "nav", "footer", "noscript"}
_BLOCKS = defs.block_tags - {"ins", "del"} | {"body", "article", "section", "main", "header", "figcaption"}
_HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6"}
_LEFT_MARGIN = re.compile(r"(?:margin|padding)-left:\s*(\d*\.?\d+)(in|cm|mm|pt|px|em|%)")
_POINTS_IN = {"in": 72.0, "cm": 28.35, "mm": 2.835, "pt": 1.0, "px": 0.75, "em": 12.0, "%": 4.32}
_CENTRED = re.compile(r"text-align:\s*center")
_QUOTE_INDENT = 4.0
_FRONT_MATTER = re.compile(r"\A---\n(?=[a-z_]+:)(?:[^\n]+\n)+?(?:---|\.\.\.)\n")
# With attributes that have no value, it is rather a comparison: "a <b and c> d".
_TAG = re.compile(r"</?(\w+)(?:\s+[\w-]+=[^>]*)?\s*/?>|<!--")


def html_paragraphs(text: str, name: str) -> list[Paragraph]:
    """A paragraph's style is its element's class."""
    parser = lxml.html.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    root = etree.fromstring(text.encode(errors="replace"), parser)
    try:
        return [] if root is None else without_empty(_ParagraphCollector(root).paragraphs)
    except RecursionError:
        raise RimshotError(f"{name} nests its tags too deeply. Save it as plain text.") from None


def markdown_paragraphs(text: str, name: str) -> list[Paragraph]:
    from markdown_it import MarkdownIt

    # "[Ana]: Hi" would define a link, and an indented speech would be code.
    markdown = MarkdownIt("commonmark", {"breaks": True}).enable(["table", "strikethrough"])
    markdown.disable(["reference", "code"])
    markdown.add_render_rule("html_inline", _tag_or_text)
    markdown.add_render_rule("html_block", _tag_or_text)
    return html_paragraphs(markdown.render(_FRONT_MATTER.sub("", text)), name)


def _tag_or_text(renderer: Any, tokens: Sequence[Any], at: int, options: Any, environment: Any) -> str:
    """Keep as text what only looks like a tag, and keep the line breaks around a true one."""
    content: str = tokens[at].content
    tag = _TAG.match(content.lstrip())
    if not tag or (tag[1] and tag[1].lower() not in defs.tags):
        content = html.escape(content)
    return content.replace("\n", "<br>") if tokens[at].block else content


class _ParagraphCollector:
    """The paragraphs within one element."""

    def __init__(self, root: Any) -> None:
        self.paragraphs: list[Paragraph] = []
        self._pieces: list[str] = []
        look = Paragraph(())
        self._read_content(root, look, preformatted=False)
        self._end_paragraph(look)

    def _read_content(self, element: Any, look: Paragraph, preformatted: bool) -> None:
        self._add(element.text, preformatted)
        for child in element:
            self._read_element(child, look, preformatted)
            self._add(child.tail, preformatted)

    def _read_element(self, element: Any, look: Paragraph, preformatted: bool) -> None:
        # LibreOffice writes the pages' running heads into the text.
        if element.tag in _UNSEEN or element.get("title") in ("header", "footer"):
            return
        if element.tag == "br":
            self._pieces.append("\n")
        elif element.tag == "tr" and element.find(".//pre") is None and element.find(".//table") is None:
            self._end_paragraph(look)
            self.paragraphs.append(table_row(_ParagraphCollector(cell).paragraphs for cell in element))
        elif element.tag in _BLOCKS:
            self._end_paragraph(look)
            inner = _look_of(element, look)
            self._read_content(element, inner, preformatted or element.tag == "pre")
            self._end_paragraph(inner)
        else:
            self._read_content(element, look, preformatted)

    def _add(self, text: str | None, preformatted: bool) -> None:
        if text and not preformatted:
            text = re.sub(r"[ \t\r\n]+", " ", text)
            if not self._pieces or self._pieces[-1] == "\n":
                text = text.lstrip(" ")
        if text:
            self._pieces.append(text)

    def _end_paragraph(self, look: Paragraph) -> None:
        text = "".join(self._pieces)
        self._pieces = []
        for number, part in enumerate(re.split(r"\n\s*\n", text) if text else []):
            self.paragraphs.append(replace(look, lines=tuple(part.splitlines()), spaced=look.spaced or number > 0))


def _look_of(element: Any, outer: Paragraph) -> Paragraph:
    css = element.get("style", "")
    indent = outer.indent
    for length, unit in _LEFT_MARGIN.findall(css):
        indent += float(length) * _POINTS_IN[unit] / POINTS_PER_CHARACTER
    if element.tag in ("blockquote", "dd"):
        indent += _QUOTE_INDENT
    if element.tag == "center" or element.get("align") == "center" or _CENTRED.search(css):
        indent = CENTRED
    style = HEADING if element.tag in _HEADINGS else element.get("class", "").lower()
    return Paragraph((), style, indent, spaced=element.tag not in ("div", "dd"))
