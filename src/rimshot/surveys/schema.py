"""The format of a survey's SQLite file, and the step up from format 1."""

import sqlite3
from pathlib import Path

from rimshot.errors import RimshotError

FORMAT_VERSION = 2

_APPLICATION_ID = int.from_bytes(b"Rims")

# The journal stays SQLite's default. With a write-ahead log, a copy of the one file could lack answers.
# On macOS, only `fullfsync` makes the drive itself store what was written.
DURABLE = "PRAGMA synchronous = EXTRA; PRAGMA fullfsync = ON;"

_FORMAT_1 = f"""
PRAGMA application_id = {_APPLICATION_ID};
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

_TO_FORMAT_2 = (
    # `quota` is how many answers a task wanted at first, and `raters` how many a version or a pair wants in all.
    # Format 1 kept only what was still wanted, which stopped at 0. So a unit with no late answers shows the number.
    "ALTER TABLE tasks ADD quota INTEGER NOT NULL DEFAULT 0",
    "UPDATE tasks SET quota = wanted + (SELECT count(*) FROM answers WHERE answers.position = tasks.position)",
    "ALTER TABLE survey ADD raters INTEGER",
    "UPDATE survey SET raters = (SELECT min(total) FROM (SELECT sum(quota) AS total FROM tasks GROUP BY unit))",
    "CREATE INDEX tasks_by_unit ON tasks (unit)",
    # The columns of the user's table that no rater sees, and the rows that each task came from.
    "ALTER TABLE survey ADD other_columns TEXT NOT NULL DEFAULT '[]'",
    "CREATE TABLE other_cells (row INTEGER PRIMARY KEY, cells TEXT NOT NULL)",
    "ALTER TABLE tasks ADD sources TEXT NOT NULL DEFAULT '[]'",
    # An answer that stops counting is kept, so a rater may have several to one task.
    "ALTER TABLE answers RENAME TO old_answers",
    """CREATE TABLE answers (
        number INTEGER PRIMARY KEY, rater TEXT NOT NULL, unit INTEGER NOT NULL, position INTEGER NOT NULL,
        choices TEXT NOT NULL, time TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%SZ')),
        assignment TEXT NOT NULL DEFAULT '', review TEXT NOT NULL DEFAULT '',
        was_overturned INTEGER NOT NULL DEFAULT 0, can_take_back INTEGER NOT NULL DEFAULT 0
    )""",
    "INSERT INTO answers (number, rater, unit, position, choices, time) SELECT * FROM old_answers",
    "DROP TABLE old_answers",
    "CREATE INDEX answers_by_task ON answers (position)",
    "CREATE INDEX answers_by_rater ON answers (rater, unit, position)",
    "CREATE UNIQUE INDEX last_answers ON answers (rater) WHERE can_take_back",
    "CREATE TABLE removed (rater TEXT PRIMARY KEY)",
    """CREATE VIEW counted AS SELECT * FROM answers
    WHERE review != 'rejected' AND rater NOT IN removed AND NOT EXISTS (
        SELECT 1 FROM answers AS earlier
        WHERE (earlier.rater, earlier.unit, earlier.position) = (answers.rater, answers.unit, answers.position)
        AND earlier.number < answers.number AND earlier.review != 'rejected'
    )""",
    "PRAGMA user_version = 2",
)


def create_tables(database: sqlite3.Connection) -> None:
    """A new file takes the same steps as an old one, so the two cannot differ."""
    database.executescript(f"BEGIN; {_FORMAT_1} PRAGMA user_version = 1; COMMIT;")
    upgrade(database)


def version_of(path: Path, database: sqlite3.Connection) -> int:
    """Return a file's format, if it is a survey that this Rimshot reads."""
    [(application, version)] = database.execute("SELECT * FROM pragma_application_id, pragma_user_version")
    if application != _APPLICATION_ID:
        raise RimshotError(f"{path} is not a survey. `rimshot survey create` makes one.")
    if version > FORMAT_VERSION:
        raise RimshotError(
            f"{path} has format {version} and this Rimshot reads up to {FORMAT_VERSION}. Upgrade Rimshot."
        )
    return int(version)


def upgrade(database: sqlite3.Connection) -> None:
    """Bring a file to the present format, wholly or not at all."""
    with database:
        database.execute("BEGIN IMMEDIATE")
        # Another process may have got the lock first.
        [(version,)] = database.execute("PRAGMA user_version")
        if version == 1:
            for statement in _TO_FORMAT_2:
                database.execute(statement)
