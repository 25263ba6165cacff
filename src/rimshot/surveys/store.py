"""A survey is one SQLite file. An answer is on the disk before it is acknowledged."""

import json
import os
import random
import secrets
import sqlite3
import threading
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from rimshot.errors import RimshotError
from rimshot.surveys import schema
from rimshot.surveys.answer_log import AnswerLog, Outcome
from rimshot.surveys.forms import FORMS, Kind
from rimshot.surveys.records import Answer, Assignment, OtherColumns, Progress, Rater, Task
from rimshot.system import staged

HOLD_SECONDS = 300

_HOLDS = """
PRAGMA temp_store = MEMORY;
CREATE TEMP TABLE holds (rater TEXT PRIMARY KEY, position INTEGER NOT NULL, until REAL NOT NULL);
CREATE INDEX holds_by_task ON holds (position);
"""
_TASKS = "SELECT row, unit, shown, systems, wanted, id, sources FROM tasks"
_NEW_TO_RATER = """:rater NOT IN removed
AND NOT EXISTS (SELECT 1 FROM answers WHERE rater = :rater AND answers.unit = tasks.unit)"""
_HELD = f"SELECT position FROM holds JOIN tasks USING (position) WHERE holds.rater = :rater AND {_NEW_TO_RATER}"
_FREE = f"""
SELECT position FROM tasks WHERE position >= :start AND wanted > 0 AND {_NEW_TO_RATER}
AND wanted > (SELECT count(*) FROM holds WHERE holds.position = tasks.position) ORDER BY position LIMIT 1
"""
_LAST_ANSWER = "FROM answers JOIN tasks USING (position) WHERE rater = ? AND can_take_back"


def check_is_new(path: Path) -> None:
    if path.exists():
        raise RimshotError(f"{path} already exists, and may hold answers. Choose another name.")
    if not path.parent.is_dir():
        raise RimshotError(f"{path} is in a folder that does not exist. Choose another name.")


def write_survey(
    path: Path,
    kind: Kind,
    raters: int,
    tasks: Sequence[Task],
    others: OtherColumns,
    pictures: Iterable[tuple[str, str, bytes]],
) -> None:
    """Write tasks, in the order given, and the (name, media type, content) of each picture."""
    task_rows = (
        (
            position,
            task.id,
            task.row,
            task.unit,
            json.dumps(task.shown),
            json.dumps(task.systems),
            task.wanted,
            task.wanted,
            json.dumps(task.sources),
        )
        for position, task in enumerate(tasks)
    )
    sources = {row for task in tasks for row in task.sources}
    other_rows = ((row, json.dumps(others.cells[row], default=str)) for row in sorted(sources))
    with staged(path) as draft:
        with _explained(path), closing(sqlite3.connect(draft)) as database, database:
            database.executescript(schema.DURABLE)
            schema.create_tables(database)
            settings = (kind, secrets.token_hex(16), raters, json.dumps(others.names))
            database.execute("INSERT INTO survey VALUES (?, ?, ?, ?)", settings)
            database.executemany("INSERT INTO tasks VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", task_rows)
            database.executemany("INSERT INTO other_cells VALUES (?, ?)", other_rows)
            database.executemany("INSERT INTO pictures VALUES (?, ?, ?)", pictures)
        # Writing versions can take minutes, in which the name may have been taken.
        check_is_new(path)


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.OperationalError as error:
        raise OSError(None, str(error), str(path)) from error
    except sqlite3.DatabaseError as error:
        raise RimshotError(f"{path} is not a whole survey ({error}). `rimshot survey create` makes one.") from None


def _connect(file: Path | str) -> closing[sqlite3.Connection]:
    return closing(sqlite3.connect(file, timeout=30, isolation_level=None, check_same_thread=False))


@contextmanager
def open_survey(file: str | os.PathLike[str], *, read_only: bool = False) -> Iterator["Survey"]:
    """Open a survey. One of an older format is upgraded, or if `read_only`, a temporary copy of it is."""
    path = Path(file)
    if not path.is_file():
        raise RimshotError(f"{path} does not exist. `rimshot survey create` makes a survey.")
    with ExitStack() as stack:
        with _explained(path):
            database = stack.enter_context(_connect(path))
            database.executescript(schema.DURABLE)
            if schema.version_of(path, database) < schema.FORMAT_VERSION:
                if read_only:
                    copy = stack.enter_context(_connect(""))
                    database.backup(copy)
                    database = copy
                schema.upgrade(database)
            survey = Survey(path, database)
        yield survey


class Survey:
    """An open survey. Threads may share it, and other processes may open the same file."""

    def __init__(self, path: Path, database: sqlite3.Connection) -> None:
        database.executescript(_HOLDS)
        [(kind, key, raters)] = database.execute("SELECT kind, key, raters FROM survey")
        [(size,)] = database.execute("SELECT count(*) FROM tasks")
        self.path = path
        self.kind: Kind = kind
        self.key: str = key
        self.form = FORMS[kind]
        self._size: int = size
        self._database = database
        self._answer_log = AnswerLog(database, kind, raters)
        self._lock = threading.Lock()

    @contextmanager
    def _transaction(self, mode: str = "DEFERRED") -> Iterator[sqlite3.Connection]:
        with self._lock, _explained(self.path), self._database as database:
            database.execute(f"BEGIN {mode}")
            yield database

    def _hold(self, rater: str, position: int) -> None:
        self._database.execute("REPLACE INTO holds VALUES (?, ?, ?)", (rater, position, time.time() + HOLD_SECONDS))

    def next_task(self, rater: str) -> Task | None:
        """Hold a task for a rater, so that others are not asked for the same answer. Asking again gives the same."""
        # Labels are finished in turn, so that half a survey is of use. Headlines come to each rater in a new order.
        start = 0 if self.kind == "label" else random.randrange(self._size)
        with self._transaction() as database:
            database.execute("DELETE FROM holds WHERE until < ?", (time.time(),))
            found = (
                database.execute(_HELD, {"rater": rater}).fetchone()
                or database.execute(_FREE, {"rater": rater, "start": start}).fetchone()
                or database.execute(_FREE, {"rater": rater, "start": 0}).fetchone()
            )
            if found is None:
                return None
            self._hold(rater, found[0])
            return _task(*database.execute(f"{_TASKS} WHERE position = ?", found).fetchone())

    def standing(self, rater: str) -> tuple[int, bool]:
        """Return how many tasks a rater has answered, and whether an unfinished one is new to them."""
        query = f"""SELECT count(*), EXISTS (SELECT 1 FROM tasks WHERE wanted > 0 AND {_NEW_TO_RATER})
            FROM answers WHERE rater = :rater"""
        with self._transaction() as database:
            [(answered, has_more)] = database.execute(query, {"rater": rater})
        return answered, bool(has_more)

    def record(self, answers: Iterable[tuple[str, str, Mapping[str, str]]]) -> list[Outcome]:
        """Store each (task id, rater, answer to each question) from the raters' page, all or none."""
        outcomes = []
        with self._transaction("IMMEDIATE") as database:
            for task, rater, typed in answers:
                [outcome] = self._answer_log.enter([Assignment(task, rater, self.form.choices(typed))])
                outcomes.append(outcome)
                if outcome == "new":
                    database.execute("UPDATE answers SET can_take_back = 0 WHERE rater = ? AND can_take_back", (rater,))
                    database.execute("UPDATE answers SET can_take_back = 1 WHERE number = last_insert_rowid()")
                    held = "DELETE FROM holds WHERE rater = ? AND position = (SELECT position FROM tasks WHERE id = ?)"
                    database.execute(held, (rater, task))
        return outcomes

    def record_imported(self, assignments: Iterable[Assignment]) -> list[Outcome]:
        """Store a crowd platform's assignments and their reviews, all or none."""
        with self._transaction("IMMEDIATE"):
            return self._answer_log.enter(assignments)

    def task_to_take_back(self, rater: str) -> str | None:
        """Return the id of the task that a rater last answered on the page, unless they have just taken one back."""
        with self._transaction() as database:
            found = database.execute(f"SELECT id {_LAST_ANSWER}", (rater,)).fetchone()
        return found[0] if found else None

    def take_back(self, rater: str, task: str) -> None:
        """Delete a rater's last answer if it is to this task, and hold the task for them again."""
        query = f"SELECT number, position, tasks.unit {_LAST_ANSWER} AND id = ?"
        with self._transaction("IMMEDIATE") as database:
            found = database.execute(query, (rater, task)).fetchone()
            if found is None or rater in self._answer_log.removed():
                return
            number, position, unit = found
            database.execute("DELETE FROM answers WHERE number = ?", (number,))
            self._answer_log.recount(unit)
            self._hold(rater, position)

    def raters(self) -> list[Rater]:
        """Return everyone who has answered, in the order that they came."""
        query = """SELECT rater, count(*), sum(review = 'rejected'), rater IN removed
            FROM answers GROUP BY rater ORDER BY min(number)"""
        with self._transaction() as database:
            rows = database.execute(query).fetchall()
        return [Rater(name, answers, rejected, bool(removed)) for name, answers, rejected, removed in rows]

    def set_removed(self, raters: Iterable[str], is_removed: bool) -> None:
        """Stop counting these raters' answers, or count them again."""
        change = "INSERT OR IGNORE INTO removed VALUES (?)" if is_removed else "DELETE FROM removed WHERE rater = ?"
        units: set[int] = set()
        with self._transaction("IMMEDIATE") as database:
            for rater in raters:
                database.execute(change, (rater,))
                database.execute("DELETE FROM holds WHERE rater = ?", (rater,))
                units.update(unit for (unit,) in database.execute("SELECT unit FROM answers WHERE rater = ?", (rater,)))
            for unit in units:
                self._answer_log.recount(unit)

    def picture(self, task: str) -> tuple[bytes, str] | None:
        """Return the content and media type of a task's stored picture."""
        query = "SELECT content, type FROM tasks, pictures WHERE id = ? AND name = json_extract(shown, '$.picture')"
        with self._transaction() as database:
            found: tuple[bytes, str] | None = database.execute(query, (task,)).fetchone()
        return found

    def contents(self) -> tuple[list[Task], list[Answer]]:
        """Return the tasks in their shuffled order, and the answers that count in the order that they came."""
        with self._transaction() as database:
            rows = database.execute(f"{_TASKS} ORDER BY position").fetchall()
            given = database.execute("SELECT position, rater, choices, time FROM counted ORDER BY number").fetchall()
        tasks = [_task(*row) for row in rows]
        return tasks, [Answer(tasks[at], rater, json.loads(choices), when) for at, rater, choices, when in given]

    def other_columns(self) -> OtherColumns:
        with self._transaction() as database:
            [(names,)] = database.execute("SELECT other_columns FROM survey")
            rows = database.execute("SELECT row, cells FROM other_cells").fetchall()
        return OtherColumns(json.loads(names), {row: json.loads(cells) for row, cells in rows})

    def progress(self) -> Progress:
        with self._transaction() as database:
            [(finished, wanted)] = database.execute("SELECT sum(wanted = 0), sum(wanted) FROM tasks")
            [(answers, raters)] = database.execute("SELECT count(*), count(DISTINCT rater) FROM counted")
        return Progress(self.kind, self._size, finished, answers, wanted, raters)


def _task(row: int, unit: int, shown: str, systems: str, wanted: int, id: str, sources: str) -> Task:
    return Task(row, unit, json.loads(shown), tuple(json.loads(systems)), wanted, id, tuple(json.loads(sources)))


def survey_progress(survey: str | os.PathLike[str]) -> Progress:
    """Return how far a survey has come, by the answers that count.

    Args:
        survey: The survey's file.
    """
    with open_survey(survey, read_only=True) as opened:
        return opened.progress()
