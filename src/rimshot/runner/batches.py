"""Calling a row function on any number of rows: a batch at a time, on every core."""

import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Future
from contextlib import closing
from functools import partial
from itertools import chain
from typing import Any

from rimshot.declarations import Arguments, Command
from rimshot.errors import Fix, RimshotError
from rimshot.inputs import in_batches
from rimshot.models.in_use import Models
from rimshot.system import core_count
from rimshot.tables.table import Row

Batch = list[Sequence[str]]
"""The texts of some rows, with one for each of a command's inputs."""

# Threads want large batches. Processes want small ones, so that they finish together.
_THREADED_BATCH_MILLISECONDS = 1200
_WORKER_BATCH_MILLISECONDS = 80
_BATCH_CHARACTERS = 2_000_000
# A worker takes most of a second to start, so a short job is done before one would help.
_SECONDS_BEFORE_WORKERS = 1.5
_BATCHES_AHEAD_PER_CORE = 4


def results_for(
    command: Command, options: Arguments, models: Models, jobs: int | None, rows: Iterable[Row]
) -> Iterator[Any]:
    """Yield a result for each row of input cells, in order, holding only a few batches at a time."""
    call = partial(call_on_batch, command, options, models, jobs)
    cores = core_count(jobs)
    milliseconds = _THREADED_BATCH_MILLISECONDS if command.uses_cores else _WORKER_BATCH_MILLISECONDS
    batch_rows = max(1, round(milliseconds / command.milliseconds_for(options)))
    batches = in_batches(rows, batch_rows, _BATCH_CHARACTERS)
    deadline = time.monotonic() + _SECONDS_BEFORE_WORKERS
    for batch in batches:
        yield from call(batch)
        if cores > 1 and not command.uses_cores and time.monotonic() > deadline:
            yield from chain.from_iterable(_in_workers(call, batches, cores))


def call_on_batch(command: Command, options: Arguments, models: Models, jobs: int | None, batch: Batch) -> list[Any]:
    """An empty batch checks the options and loads no encoder."""
    columns = {source.keyword: [row[at] for row in batch] for at, source in enumerate(command.inputs)}
    results: list[Any] = command.call({**columns, **options}, models, jobs)
    return results


def _in_workers(call: Callable[[Batch], list[Any]], batches: Iterator[Batch], cores: int) -> Iterator[list[Any]]:
    from rimshot.runner.workers import Workers

    pending: deque[Future[list[Any]]] = deque()
    with closing(Workers(cores)) as workers:
        try:
            for batch in batches:
                pending.append(workers.submit(call, batch))
                if len(pending) > cores * _BATCHES_AHEAD_PER_CORE:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        except BrokenExecutor:
            raise RimshotError(
                "A worker process was stopped, perhaps for want of memory.", "Run again with {}.", Fix("jobs", "1")
            ) from None
