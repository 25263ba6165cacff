"""Tables out of a survey, and answers into it from a crowd platform."""

import os
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from rimshot.errors import RimshotError
from rimshot.surveys.labels import Voted, paired, voted
from rimshot.surveys.ratings import RATER_NAMES
from rimshot.surveys.store import Survey, open_survey
from rimshot.tables.read import Layout, read_cells
from rimshot.tables.table import Column, Row, Table
from rimshot.tables.write import output_format, write_table

PathLike = str | os.PathLike[str]
Export = Literal["labels", "unbiased", "biased", "tasks", "answers"]

_SYSTEM_COLUMNS = {"label": (), "rate": ("system",), "compare": ("left_system", "right_system")}
_LABEL_COLUMNS = ["row", "question", "title", "label", "outcome", "votes", "joke_votes", "agreement"]


@dataclass(frozen=True, slots=True)
class Exported:
    """`unpaired` counts the jokes that were left out for want of a serious partner."""

    rows: int
    unpaired: int = 0


def export_survey(survey: PathLike, what: Export, output: PathLike, *, seed: int = 0) -> Exported:
    """Write the unfinished `tasks`, all `answers`, every question's `labels`, or a paired training set."""
    path, unpaired = Path(output), 0
    format = output_format(path, os.fspath(survey))
    with open_survey(survey) as opened:
        tasks, answers = opened.contents()
    form = opened.form
    if what == "tasks":
        columns = ["task", *form.shown, "answers_wanted"]
        rows: list[Row] = [[task.id, *task.shown.values(), task.wanted] for task in tasks if task.wanted]
    elif what == "answers":
        asked = [question.name for question in form.questions]
        columns = ["task", "row", *form.shown, *_SYSTEM_COLUMNS[opened.kind], "rater", *asked, "time"]
        rows = [
            [a.task.id, a.task.row, *a.task.shown.values(), *a.task.systems, a.rater, *_typed(a.choices), a.time]
            for a in answers
        ]
    elif opened.kind == "label" and what in ("labels", "unbiased", "biased"):
        questions = voted(tasks, answers)
        if what != "labels":
            jokes = sum(question.outcome == "joke" for question in questions)
            questions = paired(questions, biased=what == "biased", seed=seed)
            if not questions:
                product = "another" if what == "biased" else "the same"
                raise RimshotError(
                    f"None of the {jokes:,} agreed jokes has a serious question about {product} product. "
                    "Label more questions, or export labels."
                )
            unpaired = jokes - len(questions) // 2
        columns, rows = _LABEL_COLUMNS, [*map(_label_row, questions)]
    else:
        raise RimshotError(f"A {opened.kind} survey has no {what} to export. Export its tasks or answers.")
    write_table(path, format, Table(str(survey), columns, rows.__iter__, len(rows)), {}, rows)
    return Exported(len(rows), unpaired)


def _typed(choices: Mapping[str, str]) -> list[int | str]:
    return [int(choice) if choice.isdecimal() else choice for choice in choices.values()]


def _label_row(question: Voted) -> Row:
    task, label = question.task, {"joke": 1, "serious": 0}.get(question.outcome)
    votes = len(question.votes), question.counts[0], question.agreement and round(question.agreement, 4)
    return [task.row, task.shown["question"], task.shown["title"], label, question.outcome, *votes]


def import_answers(
    survey: PathLike,
    table: PathLike,
    *,
    task_column: str | None = None,
    rater_column: str | None = None,
    **layout: str | None,
) -> dict[str, int]:
    """Add a table's answers, all or none, and count them as `new`, `repeated`, `conflicting`, `blank` or `rejected`.

    Importing the same table again adds nothing.
    """
    with open_survey(survey) as opened:
        asked = [question.name for question in opened.form.questions]
        # Mechanical Turk prefixes what it was given and what it was told.
        columns = [
            Column("task", ("task", "task id", "input task"), task_column),
            Column("rater", RATER_NAMES, rater_column),
            Column("status", ("assignment status",), required=False),
            *(Column(name, (name, f"answer {name}"), required=False) for name in asked),
        ]
        rows = [[cell.strip() for cell in cells] for cells in read_cells(table, columns, Layout(**layout))]
        if missing := [name for at, name in enumerate(asked, 3) if not any(cells[at] for cells in rows)]:
            raise RimshotError(f"{table} has no answers in a column named {missing[0]}. Give its column that name.")
        return _record(opened, table, asked, rows)


def _record(survey: Survey, table: PathLike, asked: Sequence[str], rows: Sequence[list[str]]) -> dict[str, int]:
    counts, number = Counter[str](), 0

    def answers() -> Iterator[tuple[str, str, dict[str, str]]]:
        nonlocal number
        for task, rater, status, *typed in rows:
            number += 1
            if any(typed) and status.casefold() != "rejected":
                yield task.lower(), rater, dict(zip(asked, typed, strict=True))
            else:
                counts["rejected" if any(typed) else "blank"] += 1

    try:
        counts.update(survey.record(answers()))
    except RimshotError as error:
        raise RimshotError(f"{table}, row {number}: {error} Nothing was imported.") from None
    return {"new": 0} | counts
