"""Where text functions run: short requests on threads here, and long ones in other processes.

A thread would not do for a long one, since short requests would wait for the interpreter at each of their steps.
"""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from pathlib import Path

from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from rimshot.web.ask import Ask, answer_as_json
from rimshot.web.children import SPAWN, follow_server
from rimshot.web.functions import warm
from rimshot.web.limits import WAITING_LONG_REQUESTS, WAITING_REQUESTS, busy
from rimshot.web.settings import Settings

_THREAD_MILLISECONDS = 30
_BRIEF_MILLISECONDS = 250
_SLICE_MILLISECONDS = 1000
# A worker holds its own copy of the models, and `detect` spreads one slice over every core anyway.
_CORES_PER_WORKER = 4
_MOST_WORKERS = 4


class Queue:
    """Counts the requests that are under way. Only the event loop uses it."""

    def __init__(self, most: int, what: str) -> None:
        self._most, self._what, self._length = most, what, 0

    @contextmanager
    def place(self) -> Iterator[None]:
        if self._length >= self._most:
            raise busy(f"{self._most} {self._what} waiting")
        self._length += 1
        try:
            yield
        finally:
            self._length -= 1


class Lanes:
    def __init__(self, settings: Settings, scratch: Path) -> None:
        self._settings, self._scratch = settings, scratch
        self._workers = min(max(1, settings.jobs // _CORES_PER_WORKER), _MOST_WORKERS)
        self._threads, self._processes = ThreadPoolExecutor(settings.jobs), self._new_pool()
        self._short, self._long = Queue(WAITING_REQUESTS, "requests"), Queue(WAITING_LONG_REQUESTS, "long requests")
        # Takes the heavier of the brief requests while every worker has a long one.
        self._spare = ThreadPoolExecutor(1)
        self._turn = asyncio.Semaphore(self._workers)

    def _new_pool(self) -> ProcessPoolExecutor:
        return ProcessPoolExecutor(self._workers, SPAWN, follow_server, (self._scratch,))

    def warm(self) -> None:
        warming = [self._processes.submit(warm, self._settings) for _ in range(self._workers)]
        warm(self._settings)
        for worker in warming:
            worker.result()

    def close(self) -> None:
        for pool in (self._threads, self._spare, self._processes):
            pool.shutdown(cancel_futures=True)

    async def answer(self, ask: Ask, has_left: Callable[[], Awaitable[bool]]) -> bytes:
        costs = ask.costs()
        if (cost := sum(costs)) <= _BRIEF_MILLISECONDS:
            with self._short.place():
                if cost > _THREAD_MILLISECONDS and not self._turn.locked():
                    return await self._in_worker(ask)
                threads = self._spare if cost > _THREAD_MILLISECONDS else self._threads
                return await asyncio.wrap_future(threads.submit(answer_as_json, ask, self._settings))
        with self._long.place():
            parts = []
            # Long requests take turns, a slice at a time, so that none waits for the whole of another.
            for part in ask.slices(costs, _SLICE_MILLISECONDS):
                async with self._turn:
                    if await has_left():
                        raise ClientDisconnect
                    parts.append(await self._in_worker(part))
            return parts[0] if len(parts) == 1 else b"[%b]" % b",".join(part[1:-1] for part in parts)

    async def _in_worker(self, ask: Ask) -> bytes:
        pool = self._processes
        try:
            return await asyncio.wrap_future(pool.submit(answer_as_json, ask, self._settings))
        except BrokenProcessPool:
            if pool is self._processes:
                self._processes = self._new_pool()
            raise HTTPException(503, "A worker was stopped, perhaps for want of memory. Send this again.") from None
