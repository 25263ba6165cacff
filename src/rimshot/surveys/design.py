"""From a table to a survey's tasks."""

import os
import random
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, count
from pathlib import Path

from rimshot.errors import RimshotError
from rimshot.inputs import fault_in
from rimshot.surveys.agreement import FIRST_RATERS
from rimshot.surveys.forms import FORMS, Kind
from rimshot.surveys.pictures import is_address, read_picture
from rimshot.surveys.store import Task, write_survey
from rimshot.tables.read import Layout, read_cells
from rimshot.tables.table import Column, about_column, text_column

PathLike = str | os.PathLike[str]
Versions = dict[str, str]

MOST_RATERS = 1000
DEFAULT_RATERS = 4

_PICTURE_NAMES = ("picture", "image", "photo", "picture url", "image url", "photo url")
_SYSTEM_NAMES = {"edited": ("edited", "person", "human"), "translated": ("translated",), "random": ("random",)}
_METHODS = {"translated": "learned", "random": "random"}
# Humicroedit marks the word that was changed, which would give the original away.
_SLOT = re.compile(r"<([^<>/]+)/>")


@dataclass(frozen=True, slots=True)
class Design:
    """`left_out` counts the table's rows that gave no task, by cause."""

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
    model: PathLike | None = None,
    seed: int = 0,
    **layout: str | None,
) -> Design:
    """Write a new survey of a table's questions (`label`) or headlines (`rate`, `compare`). See docs/surveys.md."""
    path, left_out = Path(output), Counter[str]()
    if kind not in FORMS:
        raise RimshotError(f"The kind of survey is {', '.join(FORMS)}; not {kind}.")
    if path.exists() or not path.parent.is_dir():
        cause = "already exists, and may hold answers" if path.exists() else "is in a folder that does not exist"
        raise RimshotError(f"{path} {cause}. Choose another name.")
    if raters is not None and (kind == "label" or not 1 <= raters <= MOST_RATERS):
        raise RimshotError(f"Ask for 1 to {MOST_RATERS:,} raters of a headline. Labelling finds its own number.")
    if kind == "label":
        tasks = [*_label_tasks(table, Layout(**layout), picture_column, only, left_out)]
    else:
        rows = _headlines(table, Layout(**layout), systems, left_out)
        if fill or all(len(versions) == 1 for versions in rows.values()):
            rows = {row: _filled(versions, seed, model) for row, versions in rows.items()}
        complete = {row: versions for row, versions in rows.items() if not any(map(fault_in, versions.values()))}
        left_out["lacking a version"] = len(rows) - len(complete)
        tasks = [*(_rate_tasks if kind == "rate" else _compare_tasks)(complete, raters or DEFAULT_RATERS)]
    causes = dict(+left_out)
    if not tasks:
        counts = (
            ", ".join(f"{number:,} {cause}" for cause, number in causes.items())
            or "it is empty, or its versions are alike"
        )
        raise RimshotError(f"{table} has no rows to ask about ({counts}). Check the table.")
    names = tuple(dict.fromkeys(system for task in tasks for system in task.systems))
    random.Random(seed).shuffle(tasks)
    files = {name for task in tasks if (name := task.shown.get("picture")) and not is_address(name)}
    write_survey(path, kind, tasks, (read_picture(Path(table).parent, name) for name in sorted(files)))
    return Design(len(tasks), sum(task.wanted for task in tasks), names, causes)


def _label_tasks(
    table: PathLike, layout: Layout, picture_column: str | None, only: str | None, left_out: Counter[str]
) -> Iterator[Task]:
    columns = [
        text_column(layout.text_column),
        about_column(layout.about_column),
        Column("picture", _PICTURE_NAMES, picture_column, required=False),
        # Where the table had a verdict of its own, `detect` prefixed the one that it added.
        *(Column("verdict", (name,), required=False) for name in ("rimshot_verdict", "verdict")),
    ]
    rows, seen = [[cell.strip() for cell in cells] for cells in read_cells(table, columns, layout)], set()
    verdict_at = 3 if any(cells[3] for cells in rows) else 4
    if only and not any(cells[verdict_at] for cells in rows):
        raise RimshotError(f"{table} has no verdicts to choose by. Score it first with `rimshot detect -i -o`.")
    for row, cells in enumerate(rows, 1):
        question, title, picture = cells[:3]
        if only and cells[verdict_at].casefold() != only:
            left_out[f"not {only}"] += 1
        elif fault_in(question):
            left_out["empty or too long"] += 1
        elif (question, title) in seen:
            left_out["repeated"] += 1
        else:
            seen.add((question, title))
            yield Task(row, row, {"title": title, "picture": picture, "question": question}, (), FIRST_RATERS)


def _headlines(table: PathLike, layout: Layout, systems: Sequence[str], left_out: Counter[str]) -> dict[int, Versions]:
    """Return each row's versions by system, for the systems whose columns are not empty."""
    columns = {"original": Column("text", ("original", *text_column().names), layout.text_column)}
    if systems:
        columns |= {name: Column("system", (), name) for name in systems if name.casefold() != "original"}
    else:
        columns |= {name: Column(name, names, required=False) for name, names in _SYSTEM_NAMES.items()}
    cells = read_cells(table, [*columns.values()], layout)
    texts = [[" ".join(_SLOT.sub(r"\1", cell).split()) for cell in row] for row in cells]
    present = {name: at for at, name in enumerate(columns) if at == 0 or any(row[at] for row in texts)}
    rows: dict[tuple[str, ...], int] = {}
    for number, row in enumerate(texts, 1):
        left_out["repeated"] += tuple(row) in rows
        rows.setdefault(tuple(row), number)
    return {number: {name: row[at] for name, at in present.items()} for row, number in rows.items()}


def _filled(versions: Versions, seed: int, model: PathLike | None) -> Versions:
    """Add the machines' versions that are missing. One that the rewriter declines is empty."""
    from rimshot.headlines.rewriter import rewrite

    made = {
        system: rewrite(versions["original"], 1, seed=seed, method=method, model=model).rewrites
        for system, method in _METHODS.items()
        if system not in versions
    }
    return versions | {system: rewrites[0].text if rewrites else "" for system, rewrites in made.items()}


def _first_rows(rows: dict[int, Versions]) -> Iterator[tuple[int, Versions]]:
    """Several edits of one headline are one item to the statistics, so they all take the number of its first row."""
    first: dict[str, int] = {}
    return ((first.setdefault(versions["original"], row), versions) for row, versions in rows.items())


def _rate_tasks(rows: dict[int, Versions], raters: int) -> Iterator[Task]:
    distinct = dict.fromkeys((row, *version) for row, versions in _first_rows(rows) for version in versions.items())
    for unit, (row, system, text) in enumerate(distinct):
        yield Task(row, unit, {"headline": text}, (system,), raters)


def _compare_tasks(rows: dict[int, Versions], raters: int) -> Iterator[Task]:
    """Pair the changed versions with each other, or a lone one with the original, in both orders equally often."""
    units, turns = count(), Counter[tuple[str, str]]()
    for row, versions in _first_rows(rows):
        for pair in combinations([*versions][len(versions) > 2 :], 2):
            if versions[pair[0]] == versions[pair[1]]:
                continue
            unit = next(units)
            turns[pair] += 1
            # With an odd number of raters, the two orders take turns at having one more.
            for extra, (left, right) in ((turns[pair] % 2, pair), (1 - turns[pair] % 2, pair[::-1])):
                if wanted := (raters + extra) // 2:
                    yield Task(row, unit, {"left": versions[left], "right": versions[right]}, (left, right), wanted)
