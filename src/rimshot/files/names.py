"""The table formats, and the file names that stand for them."""

from collections.abc import Container
from pathlib import PurePath

FORMATS = ("csv", "tsv", "jsonl", "parquet", "xlsx", "txt")
# Those of the documents that scripts come in.
DOCUMENT_ENDINGS = (".docx", ".pdf", ".fdx", ".rtf", ".md", ".markdown", ".fountain")
_ALIASES = {"tab": "tsv", "ndjson": "jsonl", "pq": "parquet"}


def ending_of(name: str) -> str:
    """Return a file's ending in lower case, without its dot and looking past `.gz`."""
    return PurePath(name.lower().removesuffix(".gz")).suffix[1:]


def format_in_name(name: str) -> str | None:
    """Return the format that a file's ending names, looking past `.gz`.

    >>> format_in_name("Export.NDJSON.gz"), format_in_name("notes")
    ('jsonl', None)
    """
    ending = ending_of(name)
    return ending if ending in FORMATS else _ALIASES.get(ending)


def unused_name(name: str, taken: Container[str]) -> str:
    """Return a name, with a number after it if it is taken.

    >>> unused_name("set.m4a", {"set.m4a", "set.m4a (2)"})
    'set.m4a (3)'
    """
    unused = name
    number = 1
    while unused in taken:
        number += 1
        unused = f"{name} ({number})"
    return unused


def names_a_table(name: str) -> bool:
    """Tell whether a file's name says that it has columns."""
    return format_in_name(name) not in (None, "txt")
