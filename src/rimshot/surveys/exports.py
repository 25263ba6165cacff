"""The tables that a survey is exported as."""

import html
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from rimshot.surveys.crowd import ASSIGNMENT, REVIEW_COLUMNS, TASK
from rimshot.surveys.forms import FORMS, Kind
from rimshot.surveys.labels import Voted
from rimshot.surveys.ratings import RATING_COLUMNS
from rimshot.surveys.records import Answer, OtherColumns, Task
from rimshot.tables.booleans import LABEL_NAMES
from rimshot.tables.guard import guarded
from rimshot.tables.table import Column, Row, about_column, text_column

LABELS = {"joke": 1, "serious": 0}

_SYSTEM_COLUMNS = {"label": (), "rate": ("system",), "compare": ("left_system", "right_system")}
_LABEL_COLUMNS = ("row", "question", "title", "label", "outcome", "votes", "joke_votes", "agreement")
_WORD_JOINER = "\u2060"
_READ_BY_TRAIN = (text_column(), about_column(), Column("label", LABEL_NAMES))
_READ_FROM_ANSWERS = (TASK, ASSIGNMENT, *REVIEW_COLUMNS, *RATING_COLUMNS)


@dataclass(frozen=True, slots=True)
class ExportTable:
    columns: list[str]
    rows: list[Row]


def export_headers(others: Sequence[str]) -> list[list[str]]:
    """Return the columns of every export, of any kind of survey that keeps the user's columns `others`."""
    headers = [_label_columns(others)]
    for kind in FORMS:
        headers += [_task_columns(kind), _answer_columns(kind, others)]
    return headers


def _task_columns(kind: Kind) -> list[str]:
    return ["task", *FORMS[kind].shown, "answers_wanted"]


def _answer_columns(kind: Kind, others: Sequence[str]) -> list[str]:
    form = FORMS[kind]
    asked = [question.name for question in form.questions]
    ours = ["task", "row", *form.shown, *_SYSTEM_COLUMNS[kind], "rater", *asked, "time"]
    return _beside(ours, others, _READ_FROM_ANSWERS)


def _label_columns(others: Sequence[str]) -> list[str]:
    return _beside(_LABEL_COLUMNS, others, _READ_BY_TRAIN)


def task_table(
    kind: Kind, tasks: Sequence[Task], answers: Sequence[Answer], spell: Callable[[str], str]
) -> ExportTable:
    """Return the unfinished tasks, with each text as `spell` writes it."""
    unfinished = [task for task in tasks if task.wanted]
    if kind == "compare":
        unfinished = _one_order_each(unfinished, answers)
    rows: list[Row] = [[task.id, *map(spell, task.shown.values()), task.wanted] for task in unfinished]
    return ExportTable(_task_columns(kind), rows)


def _one_order_each(tasks: Sequence[Task], answers: Sequence[Answer]) -> list[Task]:
    """A platform lets a worker do every row, so a pair gets one. The rows put each system on each side as often."""
    orders = defaultdict(list)
    for task in tasks:
        orders[task.unit].append(task)
    shown = Counter(answer.task.systems for answer in answers)
    chosen = {}
    # Pairs that leave no choice come first, so that the others can make up for them.
    for unit in sorted(orders, key=lambda unit: len(orders[unit])):
        task = min(orders[unit], key=lambda order: shown[order.systems])
        chosen[unit] = replace(task, wanted=sum(order.wanted for order in orders[unit]))
        shown[task.systems] += chosen[unit].wanted
    return [chosen[unit] for unit in orders]


def with_unseen_guard(text: str) -> str:
    r"""Keep a spreadsheet from running a text by a character that raters cannot see, as they would an apostrophe.

    >>> with_unseen_guard("@shop hello"), with_unseen_guard("hello")
    ('\u2060@shop hello', 'hello')
    """
    return text if guarded(text) == text else _WORD_JOINER + text


def as_html(text: str) -> str:
    """Spell a text for Mechanical Turk, which pastes cells into a page as they are and refuses a file with emoji.

    No cell opens like a formula, so none needs an apostrophe that workers would see.

    >>> as_html("@shop <b>café</b>\\n😀")
    '&#64;shop &lt;b&gt;caf&#233;&lt;/b&gt;<br>&#128512;'
    """
    escaped = re.sub(r"^[=+\-@]|[^ -~\r\n]|\$(?=\{)", lambda found: f"&#{ord(found[0])};", html.escape(text))
    return "<br>".join(escaped.splitlines())


def answer_table(kind: Kind, answers: Sequence[Answer], others: OtherColumns) -> ExportTable:
    rows = []
    for answer in answers:
        task = answer.task
        choices = [int(choice) if choice.isdecimal() else choice for choice in answer.choices.values()]
        other_cells = others.cells[task.sources[0]] if task.sources else []
        row = [task.id, task.row, *task.shown.values(), *task.systems, answer.rater, *choices, answer.time]
        rows.append([*row, *other_cells])
    return ExportTable(_answer_columns(kind, others.names), rows)


def label_table(questions: Sequence[Voted], others: OtherColumns, *, with_repeats: bool) -> ExportTable:
    """`with_repeats` gives a row to each of the input's rows that asked a question, so that every id has its label."""
    rows: list[Row] = []
    for question in questions:
        task = question.task
        agreement = None if question.agreement is None else round(question.agreement, 4)
        votes = [LABELS.get(question.outcome), question.outcome, len(question.votes), question.jokes, agreement]
        sources = task.sources if with_repeats and task.sources else (task.row,)
        for row in sources:
            rows.append([row, task.shown["question"], task.shown["title"], *votes, *others.cells.get(row, [])])
    if with_repeats:
        rows.sort(key=lambda row: row[0])
    return ExportTable(_label_columns(others.names), rows)


def _beside(ours: Sequence[str], theirs: Sequence[str], read_later: Sequence[Column]) -> list[str]:
    """Return our columns, then the user's. One that could be taken for one of ours is prefixed.

    >>> _beside(["question", "label"], ["id", "Label", "text"], [text_column()])
    ['question', 'label', 'id', 'input_Label', 'input_text']
    """
    names = list(ours)
    for name in theirs:
        taken = [Column("taken", tuple(names)), *read_later]
        while any(column.matches([name]) for column in taken):
            name = f"input_{name}"
        names.append(name)
    return names
