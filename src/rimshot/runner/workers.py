"""Worker processes, for work that holds the interpreter or must be stoppable. They never outlive their parent."""

import multiprocessing
import os
import shutil
import signal
import threading
from collections.abc import Callable
from concurrent.futures import Future, ProcessPoolExecutor
from multiprocessing.connection import wait
from pathlib import Path
from typing import Any, TypeVar

Result = TypeVar("Result")

# As on Windows and macOS. A forked copy of a process that has threads can hang.
_SPAWN = multiprocessing.get_context("spawn")

_shared_progress: Any = None
"""In a worker, the number that its parent reads as `Workers.progress`."""


class Workers:
    """`count` processes, each started when it is first needed.

    If their parent is killed, they delete the `scratch` folder that it no longer can.
    """

    def __init__(self, count: int, scratch: Path | None = None) -> None:
        self._progress = _SPAWN.RawValue("d", 0.0)
        # Workers hold both ends, so that only `close` makes this readable, and the parent's death does not.
        self._stop_pipe = _SPAWN.Pipe(duplex=False)
        self._pool = ProcessPoolExecutor(count, _SPAWN, _start_worker, (self._progress, self._stop_pipe, scratch))

    @property
    def progress(self) -> float:
        """The share that a worker last gave to `report_progress`."""
        return float(self._progress.value)

    def submit(self, work: Callable[..., Result], *arguments: Any) -> Future[Result]:
        """`work` must be importable. If a worker is killed, its future raises `BrokenProcessPool`."""
        return self._pool.submit(work, *arguments)

    def close(self) -> None:
        """End the workers at once, whatever they are doing."""
        _, sender = self._stop_pipe
        sender.send_bytes(b"stop")
        self._pool.shutdown(cancel_futures=True)


def report_progress(share: float) -> None:
    """Tell the parent, from a worker, how much of the work is done."""
    _shared_progress.value = share


def _start_worker(progress: Any, stop_pipe: Any, scratch: Path | None) -> None:
    global _shared_progress
    _shared_progress = progress
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    threading.Thread(target=_watch_parent, args=(stop_pipe, scratch), daemon=True).start()


def _watch_parent(stop_pipe: Any, scratch: Path | None) -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    receiver, _ = stop_pipe
    ready = wait([parent.sentinel, receiver])
    if parent.sentinel in ready and scratch is not None:
        shutil.rmtree(scratch, ignore_errors=True)
    os._exit(1)
