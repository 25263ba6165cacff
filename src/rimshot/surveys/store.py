"""A survey is one SQLite file. An answer is on the disk before it is acknowledged, and a key keeps it single."""

import json
import os
import random
import secrets
import sqlite3
import threading
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from rimshot.errors import RimshotError
from rimshot.surveys.agreement import votes_wanted
from rimshot.surveys.forms import FORMS, Choices, Kind
from rimshot.system import staged

FORMAT_VERSION = 1
HOLD_SECONDS = 300
LONGEST_RATER = 100

Outcome = Literal["new", "repeated", "conflicting"]

_APPLICATION_ID = int.from_bytes(b"Rims")
# The journal stays SQLite's default. With a write-ahead log, a copy of the one file could lack answers.
_SCHEMA = f"""
PRAGMA application_id = {_APPLICATION_ID};
PRAGMA user_version = {FORMAT_VERSION};
CREATE TABLE survey (kind TEXT NOT NULL, key TEXT NOT NULL);
CREATE TABLE pictures (name TEXT PRIMARY KEY, type TEXT NOT NULL, content BLOB NOT NULL);
CREATE TABLE tasks (
    position INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, row INTEGER NOT NULL, unit INTEGER NOT NULL,
    shown TEXT NOT NULL, systems TEXT NOT NULL, wanted INTEGER NOT NULL
);
CREATE INDEX open_tasks ON tasks (position, unit, wanted) WHERE wanted > 0;
CREATE TABLE answers (
    number INTEGER PRIMARY KEY, rater TEXT NOT NULL, unit INTEGER NOT NULL, position INTEGER NOT NULL,
    choices TEXT NOT NULL, time TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%SZ')), UNIQUE (rater, unit)
);
CREATE INDEX answers_by_task ON answers (position);
"""
_SESSION = """
PRAGMA synchronous = EXTRA;
PRAGMA temp_store = MEMORY;
CREATE TEMP TABLE holds (rater TEXT PRIMARY KEY, position INTEGER NOT NULL, until REAL NOT NULL);
CREATE INDEX holds_by_task ON holds (position);
"""
_TASKS = "SELECT row, unit, shown, systems, wanted, id FROM tasks"
_UNSEEN = "wanted > 0 AND NOT EXISTS (SELECT 1 FROM answers WHERE rater = :rater AND answers.unit = tasks.unit)"
_FREE = f"""
SELECT position FROM tasks WHERE position >= :start AND {_UNSEEN}
AND wanted > (SELECT count(*) FROM holds WHERE holds.position = tasks.position) ORDER BY position LIMIT 1
"""


@dataclass(frozen=True, slots=True)
class Task:
    """What is `shown` of the input's `row`, and how many more answers are `wanted`.

    A rater answers one task of a `unit`: the two orders of a pair share theirs. `systems` wrote what is shown, and is
    never sent to a rater. The `id` is random, and opens with a letter so that no spreadsheet takes it for a number.
    """

    row: int
    unit: int
    shown: dict[str, str]
    systems: tuple[str, ...]
    wanted: int
    id: str = field(default_factory=lambda: f"t{secrets.token_hex(8)}")


@dataclass(frozen=True, slots=True)
class Answer:
    task: Task
    rater: str
    choices: Choices
    time: str


@dataclass(frozen=True, slots=True)
class Progress:
    """`answers_wanted` is the fewest that could finish the survey."""

    kind: Kind
    tasks: int
    finished: int
    answers: int
    answers_wanted: int
    raters: int


def write_survey(path: Path, kind: Kind, tasks: Sequence[Task], pictures: Iterable[tuple[str, str, bytes]]) -> None:
    """Write tasks, in the order given, and the (name, media type, content) of each picture."""
    rows = (
        (position, task.id, task.row, task.unit, json.dumps(task.shown), json.dumps(task.systems), task.wanted)
        for position, task in enumerate(tasks)
    )
    with staged(path) as draft, _explained(path), closing(sqlite3.connect(draft)) as database, database:
        database.executescript(_SCHEMA)
        database.execute("INSERT INTO survey VALUES (?, ?)", (kind, secrets.token_hex(16)))
        database.executemany("INSERT INTO tasks VALUES (?, ?, ?, ?, ?, ?, ?)", rows)
        database.executemany("INSERT INTO pictures VALUES (?, ?, ?)", pictures)


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.OperationalError as error:
        raise OSError(None, str(error), str(path)) from error
    except sqlite3.DatabaseError as error:
        raise RimshotError(f"{path} is not a whole survey ({error}). `rimshot survey create` makes one.") from None


@contextmanager
def open_survey(file: str | os.PathLike[str]) -> Iterator["Survey"]:
    path = Path(file)
    if not path.is_file():
        raise RimshotError(f"{path} does not exist. `rimshot survey create` makes a survey.")
    with closing(sqlite3.connect(path, timeout=30, isolation_level=None, check_same_thread=False)) as database:
        with _explained(path):
            survey = Survey(path, database)
        yield survey


class Survey:
    """An open survey. Threads may share it, and other processes may open the same file."""

    def __init__(self, path: Path, database: sqlite3.Connection) -> None:
        [(application, version)] = database.execute("SELECT * FROM pragma_application_id, pragma_user_version")
        if application != _APPLICATION_ID:
            raise RimshotError(f"{path} is not a survey. `rimshot survey create` makes one.")
        if version > FORMAT_VERSION:
            raise RimshotError(
                f"{path} has format {version} and this Rimshot reads up to {FORMAT_VERSION}. Upgrade Rimshot."
            )
        database.executescript(_SESSION)
        [(kind, key, self._size)] = database.execute("SELECT kind, key, (SELECT count(*) FROM tasks) FROM survey")
        self.kind: Kind = kind
        self.key: str = key
        self.path, self.form, self._database, self._lock = path, FORMS[kind], database, threading.Lock()

    @contextmanager
    def _transaction(self, mode: str = "DEFERRED") -> Iterator[sqlite3.Connection]:
        with self._lock, _explained(self.path), self._database as database:
            database.execute(f"BEGIN {mode}")
            yield database

    def next_task(self, rater: str) -> Task | None:
        """Hold a task for a rater, so that others are not asked for the same answer. Asking again gives the same."""
        # Labels are finished in turn, so that half a survey is of use. Headlines come to each rater in a new order.
        starts = (0,) if self.kind == "label" else (random.randrange(self._size), 0)
        with self._transaction() as database:
            database.execute("DELETE FROM holds WHERE until < ?", (time.time(),))
            held = f"SELECT position FROM holds JOIN tasks USING (position) WHERE holds.rater = :rater AND {_UNSEEN}"
            for query, start in [(held, 0), *((_FREE, start) for start in starts)]:
                if found := database.execute(query, {"rater": rater, "start": start}).fetchone():
                    database.execute("REPLACE INTO holds VALUES (?, ?, ?)", (rater, *found, time.time() + HOLD_SECONDS))
                    return _task(*database.execute(f"{_TASKS} WHERE position = ?", found).fetchone())
        return None

    def standing(self, rater: str) -> tuple[int, bool]:
        """Return how many tasks a rater has answered, and whether an unfinished one is new to them."""
        query = f"SELECT count(*), EXISTS (SELECT 1 FROM tasks WHERE {_UNSEEN}) FROM answers WHERE rater = :rater"
        with self._transaction() as database:
            [(answered, has_more)] = database.execute(query, {"rater": rater})
        return answered, bool(has_more)

    def record(self, answers: Iterable[tuple[str, str, Mapping[str, str]]]) -> list[Outcome]:
        """Store each (task id, rater, answer to each question), all or none. A rater's first answer stands."""
        with self._transaction("IMMEDIATE") as database:
            return [self._record(database, *answer) for answer in answers]

    def _record(self, database: sqlite3.Connection, task: str, rater: str, typed: Mapping[str, str]) -> Outcome:
        if not 0 < len(rater) <= LONGEST_RATER or not rater.isprintable():
            raise RimshotError(f"the rater is {rater[:40]!r}. Name each in 1 to {LONGEST_RATER} characters.")
        found = database.execute("SELECT position, unit, wanted FROM tasks WHERE id = ?", (task,)).fetchone()
        if found is None:
            raise RimshotError(f"this survey has no task {task[:40]!r}. Check that the answers are for this one.")
        (position, unit, wanted), choices = found, json.dumps(self.form.choices(typed))
        query = "SELECT position, choices FROM answers WHERE rater = ? AND unit = ?"
        if earlier := database.execute(query, (rater, unit)).fetchone():
            return "repeated" if earlier == (position, choices) else "conflicting"
        insert = "INSERT INTO answers (rater, unit, position, choices) VALUES (?, ?, ?, ?)"
        database.execute(insert, (rater, unit, position, choices))
        if self.kind == "label":
            given = database.execute("SELECT choices FROM answers WHERE position = ?", (position,))
            votes = [json.loads(text)["label"] for (text,) in given]
            wanted = votes_wanted(votes.count("joke"), votes.count("serious"))
        else:
            wanted = max(wanted - 1, 0)
        database.execute("UPDATE tasks SET wanted = ? WHERE position = ?", (wanted, position))
        database.execute("DELETE FROM holds WHERE rater = ? AND position = ?", (rater, position))
        return "new"

    def picture(self, task: str) -> tuple[bytes, str] | None:
        """Return the content and media type of a task's stored picture."""
        query = "SELECT content, type FROM tasks, pictures WHERE id = ? AND name = json_extract(shown, '$.picture')"
        with self._transaction() as database:
            found: tuple[bytes, str] | None = database.execute(query, (task,)).fetchone()
        return found

    def contents(self) -> tuple[list[Task], list[Answer]]:
        """Return the tasks in their shuffled order, and the answers in the order that they came."""
        with self._transaction() as database:
            rows = database.execute(f"{_TASKS} ORDER BY position").fetchall()
            given = database.execute("SELECT position, rater, choices, time FROM answers ORDER BY number").fetchall()
        tasks = [_task(*row) for row in rows]
        return tasks, [Answer(tasks[at], rater, json.loads(choices), when) for at, rater, choices, when in given]

    def progress(self) -> Progress:
        with self._transaction() as database:
            [(finished, wanted)] = database.execute("SELECT sum(wanted = 0), sum(wanted) FROM tasks")
            [(answers, raters)] = database.execute("SELECT count(*), count(DISTINCT rater) FROM answers")
        return Progress(self.kind, self._size, finished, answers, wanted, raters)


def _task(row: int, unit: int, shown: str, systems: str, wanted: int, id: str) -> Task:
    return Task(row, unit, json.loads(shown), tuple(json.loads(systems)), wanted, id)


def survey_progress(survey: str | os.PathLike[str]) -> Progress:
    with open_survey(survey) as opened:
        return opened.progress()
