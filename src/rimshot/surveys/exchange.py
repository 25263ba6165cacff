"""Tables out of a survey, and answers into it from a crowd platform."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from rimshot.errors import RimshotError
from rimshot.surveys.crowd import read_assignments
from rimshot.surveys.exports import (
    LABELS,
    answer_table,
    as_html,
    export_headers,
    label_table,
    task_table,
    with_unseen_guard,
)
from rimshot.surveys.labels import Voted, paired, voted
from rimshot.surveys.records import Assignment
from rimshot.surveys.store import open_survey
from rimshot.tables.read import Layout, open_table
from rimshot.tables.table import Column, Table, text_of
from rimshot.tables.write import output_format, write_table

PathLike = str | os.PathLike[str]
Export = Literal["labels", "unbiased", "biased", "tasks", "mturk", "answers"]


@dataclass(frozen=True, slots=True)
class Exported:
    """What an export holds, and what it leaves out.

    Attributes:
        rows: The rows that were written.
        unpaired: The jokes that a training set lacks, for want of a serious partner.
        uncounted: The answers that are rejected, repeated or a removed rater's.
    """

    rows: int
    unpaired: int = 0
    uncounted: int = 0


def export_survey(survey: PathLike, what: Export, output: PathLike, *, seed: int = 0) -> Exported:
    """Write one of a survey's tables.

    Args:
        survey: The survey's file.
        what: The unfinished `tasks`, the same spelled for `mturk`, the `answers` that count, every question's
            `labels`, or the `unbiased` or `biased` training set.
        output: The file to write, whose name gives the format. It may replace only an unedited export.
        seed: Another one draws other partners for a training set's jokes.
    """
    path = Path(output)
    format = output_format(path, os.fspath(survey))
    with open_survey(survey, read_only=True) as opened:
        tasks, answers = opened.contents()
        others = opened.other_columns()
        stored = sum(rater.answers for rater in opened.raters())
    unpaired = 0
    if what == "tasks":
        export = task_table(opened.kind, tasks, answers, with_unseen_guard if format in ("csv", "tsv") else str)
    elif what == "mturk":
        export = task_table(opened.kind, tasks, answers, as_html)
    elif what == "answers":
        export = answer_table(opened.kind, answers, others)
    elif opened.kind == "label" and what == "labels":
        export = label_table(voted(tasks, answers), others, with_repeats=True)
    elif opened.kind == "label" and what in ("unbiased", "biased"):
        questions, unpaired = _training_set(voted(tasks, answers), biased=what == "biased", seed=seed)
        export = label_table(questions, others, with_repeats=False)
    else:
        raise RimshotError(f"A {opened.kind} survey has no {what} to export. Export its tasks or answers.")
    if path.exists() and path.stat().st_size and not _is_export(path, others.names):
        raise RimshotError(f"{path} is not a survey's export, or was edited. Choose another name, or delete it.")
    table = Table(str(survey), export.columns, lambda: iter(export.rows), len(export.rows))
    write_table(path, format, table, {}, export.rows)
    return Exported(len(export.rows), unpaired, stored - len(answers))


def _training_set(questions: Sequence[Voted], *, biased: bool, seed: int) -> tuple[list[Voted], int]:
    """Return the paired questions, and the number of jokes that found no partner."""
    jokes = [question.outcome for question in questions].count("joke")
    pairs = paired(questions, biased=biased, seed=seed)
    if not pairs:
        product = "another" if biased else "the same"
        raise RimshotError(
            f"None of the {jokes:,} agreed jokes has a serious question about {product} product. "
            "Label more questions, or export labels."
        )
    return pairs, jokes - len(pairs) // 2


def _is_export(path: Path, others: Sequence[str]) -> bool:
    """Say whether a file has just the columns of an export, with or without `others`, and no label set by hand."""
    headers = [[*map(_letters, header)] for header in export_headers(others) + export_headers([])]
    try:
        with open_table(path, [Column("first", ("task", "row"), preferred=True)], Layout()) as table:
            if table.notes or table.title_rows:  # someone added a sheet, totals or a title
                return False
            if table.row_count and [*map(_letters, table.columns)] not in headers:
                return False
            if table.columns[:1] != ["row"]:
                return True
            rows = (dict(zip(table.columns, map(text_of, row), strict=True)) for row in table.rows())
            return all(row["label"] == text_of(LABELS.get(row["outcome"])) for row in rows)
    except RimshotError:
        return False


def _letters(text: str) -> str:
    """Return what every format keeps of a text."""
    return "".join(filter(str.isalnum, text))


def import_answers(
    survey: PathLike,
    table: PathLike,
    *,
    task_column: str | None = None,
    rater_column: str | None = None,
    answer_column: str | None = None,
    **layout: str | None,
) -> dict[str, int]:
    """Add a table's answers to a survey, all or none. Importing the same table again changes nothing.

    Args:
        survey: The survey's file.
        table: The file of answers, with a row for each.
        task_column: The column of task ids, where it is not obvious.
        rater_column: The column of raters' names, likewise.
        answer_column: The column or field of answers, likewise, for a `label` or `compare` survey.
        **layout: The table's `format`, `encoding` and `sheet`, where the file does not show them.

    Returns:
        How many rows were `new`, `repeated`, `conflicting`, `blank`, `rejected`, `reinstated` (approved after a
        rejection) or `removed` (a removed rater's). Of the rejected, `withdrawn` had counted until now.
    """
    number = 0

    def numbered(assignments: Sequence[Assignment]) -> Iterator[Assignment]:
        nonlocal number
        for assignment in assignments:
            number += 1
            yield assignment

    with open_survey(survey) as opened:
        assignments = read_assignments(table, opened.form, Layout(**layout), task_column, rater_column, answer_column)
        try:
            counts = Counter[str](opened.record_imported(numbered(assignments)))
        except RimshotError as error:
            raise RimshotError(f"{table}, row {number}: {error} Nothing was imported.") from None
    if "withdrawn" in counts:
        counts["rejected"] += counts["withdrawn"]
    return {"new": 0} | counts
