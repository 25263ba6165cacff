"""Writers' files as paragraphs: Word, PDF, RTF, HTML, Markdown and Final Draft."""

from rimshot.files.documents.paragraph import Paragraph
from rimshot.files.formats import Format
from rimshot.files.source import Source

__all__ = ["Paragraph", "paragraphs_in", "paragraphs_of"]


def paragraphs_of(source: Source, format: Format) -> list[Paragraph]:
    """Return the paragraphs of a file in reading order. None is empty. `format` is what `format_of` gave."""
    if format == "docx":
        from rimshot.files.documents.word import word_paragraphs

        return word_paragraphs(source)
    if format == "pdf":
        from rimshot.files.documents.pdf import pdf_paragraphs

        return pdf_paragraphs(source)
    return paragraphs_in(source.read_text(), format, source.name)


def paragraphs_in(text: str, format: Format, name: str) -> list[Paragraph]:
    """Return the paragraphs of a text. Without markup each line is one. `name` stands for the text in errors."""
    from rimshot.files.documents import final_draft, html, paragraph, rtf

    match format:
        case "fdx":
            return final_draft.final_draft_paragraphs(text, name)
        case "html":
            return html.html_paragraphs(text, name)
        case "markdown":
            return html.markdown_paragraphs(text, name)
        case "rtf":
            return rtf.rtf_paragraphs(text, name)
        case _:
            return paragraph.plain_paragraphs(text)
