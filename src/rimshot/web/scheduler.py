"""Where text functions run: short requests on threads here, and long ones in other processes.

A thread would not do for a long one, since short requests would wait for the interpreter at each of their steps.
"""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from pathlib import Path

from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from rimshot.runner.workers import Workers
from rimshot.web.calls import Call, warm
from rimshot.web.limits import WAITING_LONG_REQUESTS, WAITING_REQUESTS, busy
from rimshot.web.settings import Settings

_THREAD_MILLISECONDS = 30
_BRIEF_MILLISECONDS = 250
_SLICE_MILLISECONDS = 1000
# A worker holds its own copy of the models, and `detect` spreads one slice over every core anyway.
_CORES_PER_WORKER = 4
_MOST_WORKERS = 4


class _RequestLimit:
    """Counts the requests that are under way. Only the event loop uses it."""

    def __init__(self, most: int, what: str) -> None:
        self._most = most
        self._what = what
        self._count = 0

    @contextmanager
    def place(self) -> Iterator[None]:
        if self._count >= self._most:
            raise busy(f"{self._most} {self._what} waiting")
        self._count += 1
        try:
            yield
        finally:
            self._count -= 1


class Scheduler:
    def __init__(self, settings: Settings, scratch: Path) -> None:
        self._settings = settings
        self._scratch = scratch
        self._worker_count = min(max(1, settings.jobs // _CORES_PER_WORKER), _MOST_WORKERS)
        self._workers = Workers(self._worker_count, scratch)
        self._free_workers = asyncio.Semaphore(self._worker_count)
        self._threads = ThreadPoolExecutor(settings.jobs)
        # Takes the heavier of the brief requests while every worker has a long one.
        self._spare_thread = ThreadPoolExecutor(1)
        self._brief_requests = _RequestLimit(WAITING_REQUESTS, "requests")
        self._long_requests = _RequestLimit(WAITING_LONG_REQUESTS, "long requests")

    def warm(self) -> None:
        warming = [self._workers.submit(warm, self._settings) for _ in range(self._worker_count)]
        warm(self._settings)
        for worker in warming:
            worker.result()

    def close(self) -> None:
        self._workers.close()
        for threads in (self._threads, self._spare_thread):
            threads.shutdown(cancel_futures=True)

    async def answer(self, call: Call, has_left: Callable[[], Awaitable[bool]]) -> bytes:
        costs = call.costs()
        if sum(costs) <= _BRIEF_MILLISECONDS:
            with self._brief_requests.place():
                return await self._answer_brief(call, sum(costs))
        with self._long_requests.place():
            parts = []
            # Long requests take turns, a slice at a time, so that none waits for the whole of another.
            for part in call.slices(costs, _SLICE_MILLISECONDS):
                async with self._free_workers:
                    if await has_left():
                        raise ClientDisconnect
                    parts.append(await self._in_worker(part))
            return parts[0] if len(parts) == 1 else _joined_arrays(parts)

    async def _answer_brief(self, call: Call, cost: float) -> bytes:
        if cost <= _THREAD_MILLISECONDS:
            threads = self._threads
        elif self._free_workers.locked():
            threads = self._spare_thread
        else:
            return await self._in_worker(call)
        return await asyncio.wrap_future(threads.submit(call.answer, self._settings))

    async def _in_worker(self, call: Call) -> bytes:
        workers = self._workers
        try:
            return await asyncio.wrap_future(workers.submit(call.answer, self._settings))
        except BrokenProcessPool:
            if workers is self._workers:
                self._workers = Workers(self._worker_count, self._scratch)
            raise HTTPException(503, "A worker was stopped, perhaps for want of memory. Send this again.") from None


def _joined_arrays(arrays: list[bytes]) -> bytes:
    """Join JSON arrays without parsing them."""
    return b"[" + b",".join(array[1:-1] for array in arrays) + b"]"
