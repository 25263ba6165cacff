"""Reading a user's labelled table and catalogue."""

import logging
import os
import re

from rimshot.errors import RimshotError, offering
from rimshot.language.words import words_of
from rimshot.tables.booleans import LABEL_NAMES, SPELLINGS, yes_or_no
from rimshot.tables.read import Layout, read_cells
from rimshot.tables.table import Column, about_column, text_column
from rimshot.training.datasets.samples import LabelledText

_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n")

_log = logging.getLogger(__name__)


def read_labelled(path: str | os.PathLike[str], layout: Layout, task: str = "questions") -> list[LabelledText]:
    """Return the rows that have a text and a label. A `text` model reads no titles."""
    label = Column("label", LABEL_NAMES, layout.label_column)
    about = about_column(layout.about_column) if task == "questions" else Column("about", (), required=False)
    columns = [text_column(layout.text_column), about, label]
    samples = []
    rows = read_cells(path, columns, layout)
    for number, (text, title, answer) in enumerate(rows, 1):
        if not answer.strip() or not words_of(text):
            continue
        is_joke = yes_or_no(answer)
        if is_joke is None:
            raise RimshotError(
                f"{path}, row {number}, has the label {answer[:40]!r}. Use {SPELLINGS}; leave it empty to skip the row."
            )
        samples.append(LabelledText(text, title, is_joke))
    if left_out := len(rows) - len(samples):
        _log.warning("Rows of %s left out for want of a text or a label: %s.", path, f"{left_out:,}")
    return samples


@offering()  # the options for reading a table apply to the labelled rows
def read_catalogue(path: str | os.PathLike[str]) -> list[LabelledText]:
    """Return unlabelled questions with their titles, and the sentences of reviews and descriptions."""
    columns = [
        Column("about", about_column().names),
        Column("text", text_column().names, required=False),
        Column("review", ("review", "reviews", "review text"), required=False),
        Column("description", ("description",), required=False),
    ]
    entries = []
    for about, question, review, description in read_cells(path, columns, Layout()):
        entries.append(LabelledText(question, about))
        for kind, text in (("review", review), ("description", description)):
            entries += [LabelledText(sentence, kind=kind) for sentence in _SENTENCE_END.split(text)]
    entries = [entry for entry in entries if words_of(entry.text)]
    if not any(entry.about for entry in entries) and len({entry.kind for entry in entries} - {""}) < 2:
        raise RimshotError(
            f"{path} has nothing to pretrain on. A catalogue has a title column, with a question column "
            "or with both review and description columns."
        )
    return entries
