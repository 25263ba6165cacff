"""From a table to a survey's tasks."""

import os
import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path

from rimshot.commands import COMMANDS
from rimshot.errors import RimshotError, offering
from rimshot.inputs import fault_in
from rimshot.models.in_use import ModelChoice, Models
from rimshot.surveys.agreement import FIRST_RATERS
from rimshot.surveys.forms import FORMS, Kind
from rimshot.surveys.pictures import is_address, read_picture
from rimshot.surveys.records import OtherColumns, Task
from rimshot.surveys.store import check_is_new, write_survey
from rimshot.surveys.whole import WholeTable, read_whole
from rimshot.tables.read import Layout
from rimshot.tables.table import Column, about_column, text_column

PathLike = str | os.PathLike[str]
Versions = dict[str, str]

MOST_RATERS = 1000
DEFAULT_RATERS = 4

_PICTURE_NAMES = ("picture", "image", "photo", "picture url", "image url", "photo url")
_SYSTEM_NAMES = {"edited": ("edited", "person", "human"), "translated": ("translated",), "random": ("random",)}
# Humicroedit marks the word that was changed, which would give the original away.
_SLOT = re.compile(r"<([^<>/]+)/>")


@dataclass(frozen=True, slots=True)
class Design:
    """What a new survey asks.

    Attributes:
        tasks: Its questions, versions or pairs. The two orders of a pair are two tasks.
        answers_wanted: The fewest answers that could finish it.
        systems: The names of the headlines' versions. Empty for questions.
        left_out: How many of the table's rows gave no task, by cause.
    """

    tasks: int
    answers_wanted: int
    systems: tuple[str, ...]
    left_out: dict[str, int]


def create_survey(
    kind: Kind,
    table: PathLike,
    output: PathLike,
    *,
    only: str | None = None,
    picture_column: str | None = None,
    raters: int | None = None,
    systems: Sequence[str] = (),
    fill: bool = False,
    model: ModelChoice = None,
    seed: int = 0,
    **layout: str | None,
) -> Design:
    """Make a survey from a table.

    Args:
        kind: `label` for questions; `rate` or `compare` for headlines.
        table: The file of questions, or of headlines and their versions.
        output: The survey's file, which must be new.
        only: For questions, take just the rows with this verdict of `detect`.
        picture_column: For questions, the column of pictures, where it is not obvious.
        raters: For headlines, the answers to gather for each version or pair. None is 4.
        systems: For headlines, the columns of versions, in place of `edited`, `translated` and `random`.
        fill: Write the translated and random versions where they have no column, as is done for plain headlines.
        model: A folder or several, as `rewrite` takes them, to write the missing versions. It implies `fill`.
        seed: Another one gives another order.
        **layout: The table's `format`, `encoding`, `sheet`, `text_column` and `about_column`, where the file does not
            show them.
    """
    path = Path(output)
    if kind not in FORMS:
        raise RimshotError(f"The kind of survey is {', '.join(FORMS)}; not {kind}.")
    check_is_new(path)
    if raters is not None and (kind == "label" or not 1 <= raters <= MOST_RATERS):
        raise RimshotError(f"Ask for 1 to {MOST_RATERS:,} raters of a headline. Labelling finds its own number.")
    left_out = Counter[str]()
    if kind == "label":
        raters = FIRST_RATERS
        whole = _read_questions(table, Layout(**layout), picture_column)
        tasks = _label_tasks(table, whole, only, left_out)
    else:
        raters = raters or DEFAULT_RATERS
        whole, rows = _read_headlines(table, Layout(**layout), systems)
        if fill or model is not None or all(len(versions) == 1 for versions in rows):
            rows = _filled(rows, seed, model)
        tasks = _headline_tasks(kind, rows, raters, left_out)
    if not tasks:
        counts = ", ".join(f"{number:,} {cause}" for cause, number in left_out.items())
        raise RimshotError(f"{table} has no rows to ask about ({counts or 'it is empty'}). Check the table.")
    names = tuple(dict.fromkeys(system for task in tasks for system in task.systems))
    random.Random(seed).shuffle(tasks)
    pictures = {task.shown.get("picture", "") for task in tasks}
    files = sorted(name for name in pictures if name and not is_address(name))
    others = OtherColumns(whole.other_names, dict(enumerate(whole.others, 1)))
    write_survey(path, kind, raters, tasks, others, (read_picture(Path(table).parent, name) for name in files))
    return Design(len(tasks), sum(task.wanted for task in tasks), names, dict(left_out))


@offering("format", "encoding", "sheet", "text_column", "about_column", "picture_column")
def _read_questions(table: PathLike, layout: Layout, picture_column: str | None) -> WholeTable:
    columns = [
        text_column(layout.text_column),
        about_column(layout.about_column),
        Column("picture", _PICTURE_NAMES, picture_column, required=False),
        # Where the table had a verdict of its own, `detect` prefixed the one that it added.
        Column("verdict", ("rimshot_verdict", "verdict"), required=False, preferred=True),
    ]
    return read_whole(table, columns, layout, taken=2)


def _label_tasks(table: PathLike, whole: WholeTable, only: str | None, left_out: Counter[str]) -> list[Task]:
    if only and not any(verdict for *_, verdict in whole.wanted):
        raise RimshotError(f"{table} has no verdicts to choose by. Score it first with `rimshot detect -i -o`.")
    # For each question, the first row with each set of other cells: a repeat under another id needs its label too.
    sources: dict[tuple[str, str, str], dict[str, int]] = defaultdict(dict)
    for row, (question, title, picture, verdict) in enumerate(whole.wanted, 1):
        if only and verdict.casefold() != only:
            left_out[f"not {only}"] += 1
        elif fault_in(question):
            left_out["empty or too long"] += 1
        else:
            rows = sources[title, picture, question]
            if rows:
                left_out["repeated"] += 1
            rows.setdefault(repr(whole.others[row - 1]), row)
    tasks = []
    for (title, picture, question), rows in sources.items():
        first = min(rows.values())
        shown = {"title": title, "picture": picture, "question": question}
        tasks.append(Task(first, first, shown, (), FIRST_RATERS, sources=tuple(rows.values())))
    return tasks


@offering("format", "encoding", "sheet", "text_column")
def _read_headlines(table: PathLike, layout: Layout, systems: Sequence[str]) -> tuple[WholeTable, list[Versions]]:
    """Return the table, and each row's versions by system, for the systems whose columns are not empty."""
    columns = {"original": Column("text", ("original", *text_column().names), layout.text_column)}
    if systems:
        columns |= {name: Column("system", (), name) for name in systems if name.casefold() != "original"}
    else:
        columns |= {name: Column(name, names, required=False) for name, names in _SYSTEM_NAMES.items()}
    whole = read_whole(table, [*columns.values()], layout)
    present = {name: at for at, name in enumerate(columns) if at == 0 or any(row[at] for row in whole.wanted)}
    rows = [{name: _unmarked(row[at]) for name, at in present.items()} for row in whole.wanted]
    return whole, rows


def _unmarked(headline: str) -> str:
    return " ".join(_SLOT.sub(r"\1", headline).split())


def _filled(rows: Sequence[Versions], seed: int, model: ModelChoice) -> list[Versions]:
    """Add the machines' versions that the table has no column for. One that the rewriter declines is empty."""
    from rimshot.headlines.rewriter import rewrite

    models = Models.of(model, COMMANDS["rewrite"].models)
    # A seq2seq model has no words to draw at random, so the `rewrite` model draws them.
    without_seq2seq = Models({task: folder for task, folder in models.chosen.items() if task != "seq2seq"})
    options: dict[str, dict[str, object]] = {
        "translated": {"model": models},
        "random": {"method": "random", "model": without_seq2seq},
    }
    originals = list(dict.fromkeys(versions["original"] for versions in rows))
    made: dict[str, Versions] = defaultdict(dict)
    for system in options:
        if rows and system not in rows[0]:
            for original, found in zip(originals, rewrite(originals, 1, seed=seed, **options[system]), strict=True):
                made[original][system] = found.rewrites[0].text if found.rewrites else ""
    return [versions | made[versions["original"]] for versions in rows]


def _headline_tasks(kind: Kind, rows: Sequence[Versions], raters: int, left_out: Counter[str]) -> list[Task]:
    """Ask once about each version or pair, however many rows hold it."""
    tasks = []
    first_rows: dict[str, int] = {}
    units: dict[tuple[object, ...], int] = {}
    turns = Counter[tuple[str, ...]]()
    for row, versions in enumerate(rows, 1):
        if any(map(fault_in, versions.values())):
            left_out["lacking a version"] += 1
            continue
        # Several edits of one headline are one item to the statistics, so they all take the number of its first row.
        item = first_rows.setdefault(versions["original"], row)
        groups = [(system,) for system in versions] if kind == "rate" else _pairs(versions)
        units_before = len(units)
        for group in groups:
            identity = (item, *((system, versions[system]) for system in group))
            if identity in units:
                continue
            units[identity] = len(units)
            turns[group] += 1
            for order, wanted in _orders(group, raters, turns[group]):
                shown = dict(zip(FORMS[kind].shown, (versions[system] for system in order), strict=True))
                tasks.append(Task(item, units[identity], shown, order, wanted, sources=(row,)))
        if len(units) == units_before:
            left_out["repeated" if groups else "with versions alike"] += 1
    return tasks


def _pairs(versions: Versions) -> list[tuple[str, ...]]:
    """Pair the changed versions with each other, or a lone one with the original."""
    changed = [system for system in versions if system != "original"]
    systems = changed if len(changed) > 1 else list(versions)
    return [(first, second) for first, second in combinations(systems, 2) if versions[first] != versions[second]]


def _orders(systems: tuple[str, ...], raters: int, turn: int) -> Iterator[tuple[tuple[str, ...], int]]:
    """Share the raters between a pair's two orders. With an odd number, the orders take turns at having one more."""
    if len(systems) == 1:
        yield systems, raters
        return
    forward = (raters + turn % 2) // 2
    for order, wanted in ((systems, forward), (systems[::-1], raters - forward)):
        if wanted:
            yield order, wanted
