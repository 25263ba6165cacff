"""Reading a table of answers: a plain one, or a batch of results from Mechanical Turk."""

import json
import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from rimshot.errors import Fix, RimshotError, offering
from rimshot.surveys.forms import Question, SurveyForm
from rimshot.surveys.records import Assignment, Review
from rimshot.surveys.whole import WholeTable, read_whole
from rimshot.tables.booleans import yes_or_no
from rimshot.tables.read import Layout
from rimshot.tables.table import Column, text_of, without_error

PathLike = str | os.PathLike[str]
# A form's field, as the names that lead to it and its value: `Answer.humor.3` is (["humor", "3"], "true").
Field = tuple[list[str], str]

RATER = Column(
    "rater",
    ("rater", "rater id", "worker", "worker id", "annotator", "annotator id", "participant id", "prolific pid"),
)
TASK = Column("task", ("task", "task id", "input task"))
ASSIGNMENT = Column("assignment", ("assignment id",), required=False)
REVIEW_COLUMNS = (
    Column("status", ("assignment status", "status"), required=False, preferred=True),
    Column("reject", ("reject", "rejected"), required=False, preferred=True),
)

_WHOLE_FORM = Column("form", ("answer task answers", "task answers"), required=False)
_EMPTY = ("", "{}")
_TICKS = ("true", "on", "1")


@offering("format", "encoding", "sheet", "task_column", "rater_column", "answer_column")
def read_assignments(
    table: PathLike,
    form: SurveyForm,
    layout: Layout,
    task_column: str | None,
    rater_column: str | None,
    answer_column: str | None,
) -> list[Assignment]:
    """Return an assignment for each row."""
    if answer_column is not None and len(form.questions) > 1:
        raise RimshotError("This survey asks three things. Name their columns fluency, humor and author.")
    wanted = [
        replace(TASK, chosen=task_column),
        replace(RATER, chosen=rater_column),
        ASSIGNMENT,
        *REVIEW_COLUMNS,
        _WHOLE_FORM,
    ]
    whole = read_whole(table, wanted, layout)
    rows = _fields_by_row(table, whole)
    answers = {question.name: _answers_to(table, form, question, answer_column, rows) for question in form.questions}
    assignments = []
    for at, (task, rater, id, status, reject, _) in enumerate(whole.wanted):
        typed = {name: column[at] for name, column in answers.items()}
        assignments.append(Assignment(task.lower(), rater, typed, id, review_of(status, reject)))
    missing = [name for name, column in answers.items() if not any(column)]
    # A table of nothing but rejections needs no answers.
    if missing and {assignment.review for assignment in assignments} != {"rejected"}:
        cause = f"{table} has no answers in a column named {answer_column or missing[0]}."
        if len(answers) > 1:
            raise RimshotError(cause, "Give its column that name.")
        raise RimshotError(cause, "Name one with {}.", Fix("answer_column", "NAME"))
    return assignments


def _fields_by_row(table: PathLike, whole: WholeTable) -> list[list[Field]]:
    paths = [_path(name) for name in whole.other_names]
    rows = []
    for number, ((*_, whole_form), cells) in enumerate(zip(whole.wanted, whole.others, strict=True), 1):
        fields = [(path, text_of(without_error(cell)).strip()) for path, cell in zip(paths, cells, strict=True)]
        try:
            fields += _fields_in(json.loads(whole_form or "[]"), [])
        except (ValueError, RecursionError):
            raise RimshotError(
                f"{table}, row {number}, has task answers that are not JSON. Download the results again."
            ) from None
        rows.append([(path, value) for path, value in fields if value not in _EMPTY])
    return rows


def _answers_to(
    table: PathLike, form: SurveyForm, question: Question, chosen: str | None, rows: Sequence[Sequence[Field]]
) -> list[str]:
    name = question.name if chosen is None else _path(chosen)[0]
    answers = [_answer_named(name, question, fields) for fields in rows]
    if any(answers) or chosen is not None or len(form.questions) > 1:
        return answers
    return [_answer_under_any_name(table, question, fields) for fields in rows]


def review_of(status: str, reject: str) -> Review:
    """To review a batch offline, one writes a reason in its Reject column."""
    if status.casefold() == "rejected" or (reject and yes_or_no(reject) is not False):
        return "rejected"
    return "approved" if status.casefold() == "approved" else ""


def _path(column: str) -> list[str]:
    """Return the names in a column's name. Mechanical Turk prefixes what workers told it, and joins names with dots.

    >>> _path("Answer.humor.3"), _path(" Label: "), _path("Input.label")
    (['humor', '3'], ['label'], ['input.label'])
    """
    name = column.casefold().strip(" :?*")
    unprefixed = re.sub(r"^answer[\W_]*(?=\w)", "", name)
    return [name] if unprefixed == name else unprefixed.split(".")


def _fields_in(value: object, path: list[str]) -> Iterator[Field]:
    """Flatten `Answer.taskAnswers` into the fields that Mechanical Turk otherwise gives as columns."""
    if isinstance(value, list):
        for part in value:
            yield from _fields_in(part, path)
    elif isinstance(value, dict):
        for name, part in value.items():
            yield from _fields_in(part, [*path, name.strip().casefold()])
    elif path:
        yield path, text_of(value).strip()


def _picked(field: Field) -> str | None:
    """Return a classifier's category, or the option that a ticked radio button stands for."""
    (name, *below), value = field
    if below in (["label"], ["labels"]):
        return value
    if len(below) == 1 and value.casefold() in _TICKS:
        # A button with no value of its own is "on", and its name says the rest.
        return name if below == ["on"] else below[0]
    return None


def _answer_named(wanted: str, question: Question, fields: Sequence[Field]) -> str:
    """Return what a row gives under a name. Two different answers are both returned, and so name no option."""
    found = []
    for field in fields:
        (name, *below), value = field
        if name == wanted:
            found.append(_picked(field) if below else value)
        elif name.startswith(wanted) and _picked(field):
            # The buttons of a group may each have a name of their own, such as `humor_3`.
            found.append(question.option_named(name.removeprefix(wanted).lstrip("_- ")))
    return " and ".join(dict.fromkeys(filter(None, found)))


def _answer_under_any_name(table: PathLike, question: Question, fields: Sequence[Field]) -> str:
    """Return the answer of the one classifier or radio group that fits the question, whatever the layout calls it."""
    found = defaultdict(list)
    for field in fields:
        picked = _picked(field)
        if picked is not None:
            found[field[0][0]].append(picked)
    fitting = [name for name, options in found.items() if any(map(question.option_named, options))]
    if len(fitting) > 1:
        raise RimshotError(
            f"{table} has more than one field that could be the answer ({', '.join(fitting)}).",
            "Choose one with {}.",
            Fix("answer_column", fitting[0]),
        )
    # An answer that fits no option is passed on, to be refused by name and not taken for a blank.
    name = next(iter(fitting or found), None)
    return "" if name is None else " and ".join(found[name])
