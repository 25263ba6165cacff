"""Tables out of a survey, and answers into it from a crowd platform."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from rimshot.errors import RimshotError
from rimshot.surveys.crowd import read_assignments
from rimshot.surveys.exports import LABELS, Sheet, answer_sheet, as_html, label_sheet, task_sheet
from rimshot.surveys.labels import Voted, paired, voted
from rimshot.surveys.records import Assignment, Task
from rimshot.surveys.store import open_survey
from rimshot.tables.read import Layout, open_table
from rimshot.tables.table import Column, Table, text_of
from rimshot.tables.write import output_format, write_table

PathLike = str | os.PathLike[str]
Export = Literal["labels", "unbiased", "biased", "tasks", "mturk", "answers"]


@dataclass(frozen=True, slots=True)
class Exported:
    """What was left out: jokes that are `unpaired` for want of a serious partner, and answers that are `uncounted`."""

    rows: int
    unpaired: int = 0
    uncounted: int = 0


def export_survey(survey: PathLike, what: Export, output: PathLike, *, seed: int = 0) -> Exported:
    """Write one of the tables of the survey in the file `survey`.

    `what` is the unfinished `tasks`, the same spelled for `mturk`, the `answers` that count, every question's `labels`,
    or the `unbiased` or `biased` training set. `output` names the format, and may replace only an earlier export of
    this survey. Another `seed` draws other partners for a training set's jokes.
    """
    path = Path(output)
    format = output_format(path, os.fspath(survey))
    with open_survey(survey, read_only=True) as opened:
        tasks, answers = opened.contents()
        others = opened.other_columns()
        stored = sum(rater.answers for rater in opened.raters())
    unpaired = 0
    if what in ("tasks", "mturk"):
        sheet = task_sheet(opened.kind, tasks, answers, as_html if what == "mturk" else str)
    elif what == "answers":
        sheet = answer_sheet(opened.kind, answers, others)
    elif opened.kind == "label" and what == "labels":
        sheet = label_sheet(voted(tasks, answers), others, with_repeats=True)
    elif opened.kind == "label" and what in ("unbiased", "biased"):
        questions, unpaired = _training_set(voted(tasks, answers), biased=what == "biased", seed=seed)
        sheet = label_sheet(questions, others, with_repeats=False)
    else:
        raise RimshotError(f"A {opened.kind} survey has no {what} to export. Export its tasks or answers.")
    if path.exists() and path.stat().st_size and not _is_earlier_export(path, sheet, tasks):
        raise RimshotError(
            f"{path} holds something other than this survey's {what}, or was edited. Choose another name, or delete it."
        )
    table = Table(str(survey), sheet.columns, lambda: iter(sheet.rows), len(sheet.rows))
    write_table(path, format, table, {}, sheet.rows)
    return Exported(len(sheet.rows), unpaired, stored - len(answers))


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


def _is_earlier_export(path: Path, sheet: Sheet, tasks: Sequence[Task]) -> bool:
    """Say whether a file has just this sheet's columns, just this survey's tasks, and no label set by hand."""
    try:
        with open_table(path, [Column("first", (sheet.columns[0],))], Layout(encoding="utf-8")) as table:
            if table.notes or table.title_rows:  # someone added a sheet, totals or a title
                return False
            if table.row_count and [*map(_letters, table.columns)] != [*map(_letters, sheet.columns)]:
                return False
            rows = [dict(zip(table.columns, map(text_of, row), strict=True)) for row in table.rows()]
    except RimshotError:
        return False
    if sheet.columns[0] == "task":
        ids = {task.id for task in tasks}
        return all(row["task"] in ids for row in rows)
    questions = {_letters(task.shown["question"]) for task in tasks}
    return all(
        _letters(row["question"]) in questions and row["label"] == text_of(LABELS.get(row["outcome"])) for row in rows
    )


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
    """Add the answers in the file `table` to the survey in the file `survey`, all or none.

    `task_column`, `rater_column` and `answer_column` name columns that are not obvious, and `layout` takes `format`,
    `encoding` and `sheet`. Rows are counted as `new`, `repeated`, `conflicting`, `blank`, `rejected`, `reinstated`
    (approved after a rejection) or `removed` (by a removed rater). Of the rejected, `withdrawn` had counted until now.
    Importing the same table again changes nothing.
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
