"""The results that a long run has so far, kept in SQLite beside its output so that the same run can continue."""

import logging
import os
import sqlite3
import time
import zlib
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import astuple
from pathlib import Path
from typing import Any

import msgpack

from rimshot.errors import RimshotError
from rimshot.files.digests import installation_digest
from rimshot.system import companion, is_users_own
from rimshot.tables.schema import builder, values_getter

SAVE_SECONDS = 2.0

# JSON input may hold half of a surrogate pair.
_SURROGATES = "surrogatepass"

_log = logging.getLogger(__name__)


class Journal:
    """For use under `sole_writer`. It is removed when its block succeeds. `count` is the number of results in it."""

    def __init__(self, output: Path, result_type: type, key: str) -> None:
        self._path = companion(output, "progress")
        self._result_type = result_type
        # Only the very same Rimshot takes a journal up, so its layout needs no version of its own.
        self._key = f"{installation_digest()} {key}"
        self.count = 0

    def __enter__(self) -> "Journal":
        if os.path.lexists(self._path):
            self.count = self._usable_count()
            if not self.count:
                _log.warning(
                    "Starting afresh: the progress kept here is damaged, or is for other input, options or models."
                )
                self._remove()
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        if failure is None or not self.count:
            self._remove()
        else:
            _log.warning("The same command continues from here. Until then, progress is kept in %s", self._path)

    def results(self) -> Iterator[Any]:
        """Yield what earlier runs saved. Read it to the end before saving more."""
        if not self.count:
            return
        build = builder(self._result_type)
        for rows in self._batches():
            yield from map(build, rows)

    def saving(self, results: Iterable[Any]) -> Iterator[Any]:
        """Pass results through, saving them now and then, so that a short run writes nothing."""
        unsaved = []
        due = time.monotonic() + SAVE_SECONDS
        for result in results:
            unsaved.append(result)
            if time.monotonic() > due:
                self._save(unsaved)
                unsaved.clear()
                due = time.monotonic() + SAVE_SECONDS
            yield result

    def _save(self, results: list[Any]) -> None:
        values = values_getter(self._result_type)
        batch = (self._key, self.count, [*map(values, results)])
        packed = zlib.compress(msgpack.packb(batch, default=astuple, unicode_errors=_SURROGATES), 1)
        if not self.count:
            self._path.touch(mode=0o600, exist_ok=False)  # results quote the user's text
        with self._database() as database, database:
            database.execute("CREATE TABLE IF NOT EXISTS batches (batch BLOB)")
            database.execute("INSERT INTO batches VALUES (?)", (packed,))
        self.count += len(results)

    def _usable_count(self) -> int:
        # In a shared folder, someone else's file could feed this run results, or collect its text.
        if not is_users_own(self._path):
            return 0
        try:
            return sum(map(len, self._batches()))
        except (RimshotError, zlib.error, TypeError, ValueError):
            return 0

    def _batches(self) -> Iterator[tuple[Any, ...]]:
        """Yield each saved batch of rows. Decompressing one checks its checksum."""
        count = 0
        with self._database() as database:
            for [packed] in database.execute("SELECT batch FROM batches ORDER BY rowid"):
                key, first, rows = msgpack.unpackb(zlib.decompress(packed), use_list=False, unicode_errors=_SURROGATES)
                if (key, first) != (self._key, count):
                    raise ValueError("the batch is not this run's next")
                yield rows
                count += len(rows)

    @contextmanager
    def _database(self) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(self._path)) as database:
                yield database
        except sqlite3.Error as error:
            raise RimshotError(
                f"Cannot keep progress in {self._path} ({error}). Free some space and run again."
            ) from None

    def _remove(self) -> None:
        self._path.unlink(missing_ok=True)
        Path(f"{self._path}-journal").unlink(missing_ok=True)  # SQLite's own, if it was killed while saving
