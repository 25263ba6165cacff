"""Reading Final Draft's XML."""

from lxml import etree

from rimshot.errors import RimshotError
from rimshot.files.documents.paragraph import Paragraph, without_empty

# Dual dialogue nests its paragraphs. So do notes and summaries, which are no part of the script.
_PARAGRAPHS = "/FinalDraft/Content//Paragraph[not(ancestor::ScriptNote or ancestor::SceneProperties)]"


def final_draft_paragraphs(text: str, name: str) -> list[Paragraph]:
    """Each paragraph's style is its element, such as "character" or "dialogue". The title page is left out."""
    parser = etree.XMLParser(encoding="utf-8", resolve_entities=False)
    try:
        root = etree.fromstring(text.strip().encode(), parser)
    except etree.XMLSyntaxError as error:
        raise RimshotError(f"{name} is a damaged Final Draft file (line {error.lineno}). Save it again.") from None
    paragraphs = []
    for element in root.xpath(_PARAGRAPHS):
        words = "".join(run.text or "" for run in element.findall("Text"))
        paragraphs.append(Paragraph(tuple(words.splitlines()), element.get("Type", "").lower()))
    return without_empty(paragraphs)
