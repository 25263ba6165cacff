"""Spreading work that holds the interpreter over processes."""

import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from itertools import islice
from typing import TypeVar

from rimshot.system import core_count
from rimshot.tables.table import Row, text_of

Result = TypeVar("Result")

# A worker takes most of a second to start, so a short job is done before one would help.
_SECONDS_HERE = 1.5
_TASK = 10
_TASKS_PER_CORE = 40


def over_rows(work: Callable[[str], Result], jobs: int | None, rows: Iterable[Row]) -> Iterator[Result]:
    """Yield `work` of the text in each row, in order. Workers are spawned, so `work` must be importable."""
    cores, remaining = core_count(jobs), (text_of(row[0]) for row in rows)
    until = time.monotonic() + _SECONDS_HERE
    for text in remaining:
        yield work(text)
        if cores > 1 and time.monotonic() > until:
            break
    if not (batch := list(islice(remaining, cores * _TASK * _TASKS_PER_CORE))):
        return
    with ProcessPoolExecutor(cores, multiprocessing.get_context("spawn"), _follow_parent) as pool:
        while batch:
            yield from pool.map(work, batch, chunksize=_TASK)
            batch = list(islice(remaining, len(batch)))


def _follow_parent() -> None:
    """Leave interrupts to the parent, and end with it even if it is killed outright."""

    def end_with(parent: multiprocessing.process.BaseProcess) -> None:
        parent.join()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with, args=[multiprocessing.parent_process()], daemon=True).start()
