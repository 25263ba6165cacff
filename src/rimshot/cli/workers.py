"""Spreading work that holds the interpreter over processes."""

import multiprocessing
import signal
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import islice
from typing import TypeVar

from rimshot.system import core_count

Result = TypeVar("Result")

# A worker takes most of a second to start, so a short job is done before one would help.
_DONE_HERE = 150
_TASK = 25
_TASKS_PER_CORE = 16


def in_workers(work: Callable[[str], Result], texts: Iterable[str], jobs: int | None) -> Iterator[Result]:
    """Yield `work` of each text, in order. Workers are spawned, so `work` must be importable."""
    cores, remaining = core_count(jobs), iter(texts)
    yield from map(work, islice(remaining, _DONE_HERE if cores > 1 else None))
    if not (batch := list(islice(remaining, cores * _TASK * _TASKS_PER_CORE))):
        return
    leave_interrupts_to_parent = partial(signal.signal, signal.SIGINT, signal.SIG_IGN)
    with ProcessPoolExecutor(cores, multiprocessing.get_context("spawn"), leave_interrupts_to_parent) as pool:
        while batch:
            yield from pool.map(work, batch, chunksize=_TASK)
            batch = list(islice(remaining, len(batch)))
