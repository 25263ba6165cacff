"""The one place that tells a file's format, from what it holds."""

import re
import zipfile
from typing import Literal

from rimshot.files.names import ending_of
from rimshot.files.source import Source
from rimshot.files.timed_lines import timed_format

Format = Literal[
    "parquet", "xlsx", "json", "delimited",
    "docx", "pdf", "rtf", "html", "markdown", "fdx",
    "subtitles", "sitcom",
    "textgrid", "elan", "elan export", "rttm", "esps", "spans", "laugh spans",
    "text",
]  # fmt: skip

DOCUMENTS: frozenset[Format] = frozenset(["docx", "pdf", "rtf", "html", "markdown", "fdx"])

_OPENING_CHARACTERS = 8192
_TIME = r"(?:\d+:)?\d+:\d+(?:[.,]\d+)?"
_STRING = r'"(?:[^"\\\n]|\\.)*(?:"|\Z)'
# A bracket and a quote also open ["Friends" theme], so what follows the first string counts too.
_JSON_OBJECT = rf"(?:\[\s*)*\{{\s*{_STRING}\s*(?::|\Z)"
_JSON_ARRAY = rf"(?:\[\s*)+(?:{_STRING}|null)\s*(?:,|\Z|\]\s*(?:[\],`]|\[\s*{_STRING}|\Z))"
_JSON_ROWS = r"\[\s*\[\s*(?:[-\d.]+|true|false)\s*,"
# The first that is found in a text's opening names its format.
_MARKS: dict[Format, str] = {
    "rtf": r"\A\{\\rtf",
    "fdx": r"\A\s*(?:<\?xml[^>]*>\s*)?<FinalDraft\b",
    "elan": r"\A\s*(?:<\?[^>]*>\s*|<!--(?:(?!-->)[\s\S])*-->\s*)*<ANNOTATION_DOCUMENT\b",
    "html": r"(?i:\A\s*(?:<\?xml[^>]*>\s*|<!--[\s\S]*?-->\s*)*<(?:!doctype\s+html|html|head|body|meta|style|table)\b)",
    "textgrid": r'\A\s*(?:(?:File type *= *)?"ooTextFile|"Praat chronological TextGrid text file")',
    "laugh spans": r'\A\s*\{\s*"0"\s*:\s*\{\s*"(?:start|end)_sec"',
    "json": rf"\A\s*(?:```\w*\s*)?(?:{_JSON_OBJECT}|{_JSON_ARRAY}|{_JSON_ROWS}|\[\s*\]\s*\Z)",
    "subtitles": rf"\A\s*WEBVTT\b|^[ \t]*{_TIME}[ \t]*-->[ \t]*{_TIME}|\A\s*\d+:\d\d:\d\d\.\d+,{_TIME}$",
    "sitcom": r"^#[^\n]*\n+-?\d+\.\d+ *\n|^\d+\.\d+ *\n\*\*LOL\*\*",
    "rttm": r"^(?:SPEAKER|SPKR-INFO|LEXEME|NON-LEX|NON-SPEECH)(?:[ \t]+\S+){2}(?:[ \t]+(?:[\d.e*-]+|<NA>)){2}[ \t]",
    "esps": r"\A(?:[^#\n].*\n|\n){0,20}#[ \t]*\n\s*\d*\.\d+[ \t]+-?\d+(?:[ \t]|$)",
}
# A text with one of these endings is what its name says, whatever its first cell looks like.
_SURE_ENDINGS: dict[str, Format] = {"jsonl": "json", "ndjson": "json", "json": "json", "fountain": "text"}
# These have no mark of their own.
_LIKELY_ENDINGS: dict[str, Format] = {
    "csv": "delimited",
    "tsv": "delimited",
    "tab": "delimited",
    "md": "markdown",
    "markdown": "markdown",
    "htm": "html",
    "html": "html",
}


def format_of(source: Source, *, is_annotation: bool = False) -> Format:
    """Return a file's format. "text" is all that has no mark: a script, prose, a list, or a table without a name.

    `is_annotation` says that the user gave the file as one, so that a line with two times is mark enough.
    """
    if binary := _binary_format(source):
        return binary
    with source.text() as file:
        opening = file.read(_OPENING_CHARACTERS)
    ending = ending_of(source.name)
    marked = format_of_text(opening, is_annotation=is_annotation or ending == "lab")
    if marked != "laugh spans" and ending in _SURE_ENDINGS:
        return _SURE_ENDINGS[ending]
    return _LIKELY_ENDINGS.get(ending, marked) if marked == "text" else marked


def format_of_text(text: str, *, is_annotation: bool = False) -> Format:
    r"""Return the format of a text that has no file, such as one that was pasted.

    >>> format_of_text("1\r\n00:00:01,000 --> 00:00:02,000\r\nHi."), format_of_text("Ana: Hi.")
    ('subtitles', 'text')
    """
    opening = "\n".join(text[:_OPENING_CHARACTERS].splitlines())
    for format, mark in _MARKS.items():
        if re.search(mark, opening, re.MULTILINE):
            return format
    whole_lines = opening if len(text) < _OPENING_CHARACTERS else opening.rpartition("\n")[0]
    return timed_format(whole_lines, is_annotation=is_annotation) or "text"


def _binary_format(source: Source) -> Format | None:
    with source.path.open("rb") as file:
        signature = file.read(5)
    if signature.startswith(b"PAR1"):
        return "parquet"
    if signature.startswith(b"%PDF-"):
        return "pdf"
    if signature.startswith(b"PK\x03\x04") and zipfile.is_zipfile(source.path):
        with zipfile.ZipFile(source.path) as archive:
            if any(name.startswith("word/") for name in archive.namelist()):
                return "docx"
    if signature.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        # The reader of Word files says what to do with another word processor's.
        return "docx" if ending_of(source.name) in ("doc", "docx", "odt", "pages") else "xlsx"
    return None
