"""Uploads that become jobs. Each runs in a process of its own, which can be stopped and gives its memory back."""

import os
import secrets
import shutil
import tempfile
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import Any, Literal

from starlette.exceptions import HTTPException

from rimshot.errors import RimshotError
from rimshot.speech.results import Listening
from rimshot.web.children import SPAWN, follow_server
from rimshot.web.limits import KEPT_JOBS, KEPT_SECONDS, UNFINISHED_JOBS, busy

Kind = Literal["listen", "table"]


@dataclass(frozen=True, slots=True)
class Scored:
    """A table's rows, counted by verdict. `error` counts those that could not be judged."""

    rows: int
    verdicts: dict[str, int]
    notes: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Outcome:
    """`files` names what may be fetched from the output folder: first the report, or the scored table."""

    result: Listening | Scored
    files: tuple[str, ...]


Work = Callable[[Path, Path, Callable[[float], None]], Outcome]
"""Takes the upload, a folder for outputs, and a function to tell of its progress."""


@dataclass(slots=True)
class Job:
    kind: Kind
    id: str
    folder: Path
    name: str = ""
    state: Literal["waiting", "running", "done", "failed"] = "waiting"
    progress: float = 0.0
    outcome: Outcome | None = None
    error: str | None = None
    process: BaseProcess | None = None
    expiry: threading.Timer | None = None
    is_deleted: bool = False

    @property
    def inputs(self) -> Path:
        return self.folder / "in"

    @property
    def outputs(self) -> Path:
        return self.folder / "out"


class Jobs:
    def __init__(self, scratch: Path) -> None:
        self._scratch, self._lock = scratch, threading.RLock()
        self._jobs: dict[str, Job] = {}
        # A table does not wait behind an hour of audio.
        self._runners = {kind: ThreadPoolExecutor(1) for kind in ("listen", "table")}

    @contextmanager
    def receiving(self, kind: Kind) -> Iterator[Job]:
        """Take a place in the queue before an upload is read, and give it up if the upload fails."""
        with self._lock:
            finished = [job for job in self._jobs.values() if job.expiry]
            if len(self._jobs) - len(finished) >= UNFINISHED_JOBS:
                raise busy(f"{UNFINISHED_JOBS} unfinished jobs")
            for old in finished[: 1 - KEPT_JOBS]:
                self.delete(old)
            id = secrets.token_hex(16)
            job = self._jobs[id] = Job(kind, id, self._scratch / id)
        try:
            job.inputs.mkdir(parents=True)
            job.outputs.mkdir()
            yield job
        except BaseException:
            self.delete(job)
            raise

    def start(self, job: Job, upload: Path, work: Work) -> None:
        self._runners[job.kind].submit(self._run, job, upload, work)

    def find(self, id: str) -> Job:
        if (job := self._jobs.get(id)) is None:
            raise HTTPException(404, f"There is no such job. Results are kept for {KEPT_SECONDS // 60} minutes.")
        return job

    def delete(self, job: Job) -> None:
        with self._lock:
            self._jobs.pop(job.id, None)
            job.is_deleted = True
            if job.expiry:
                job.expiry.cancel()
            if job.process:
                job.process.kill()
                job.process.join()
        shutil.rmtree(job.folder, ignore_errors=True)

    def close(self) -> None:
        for job in [*self._jobs.values()]:
            self.delete(job)
        for runner in self._runners.values():
            runner.shutdown()

    def _run(self, job: Job, upload: Path, work: Work) -> None:
        ending: Outcome | str = "The job stopped early, perhaps for want of memory. The server's log may say more."
        with suppress(EOFError, OSError):
            news, sender = SPAWN.Pipe(duplex=False)
            with news:
                with self._lock, sender:
                    if job.is_deleted:
                        return
                    process = SPAWN.Process(target=_work, args=(work, upload, job.outputs, self._scratch, sender))
                    process.start()
                    job.process, job.state = process, "running"
                while isinstance(message := news.recv(), float):
                    job.progress = round(message, 3)
                ending = message
        self._finish(job, ending)

    def _finish(self, job: Job, ending: Outcome | str) -> None:
        with self._lock:
            if job.process:
                job.process.kill()  # it has said all, and need not unload its models
                job.process.join()
                job.process = None
        shutil.rmtree(job.inputs, ignore_errors=True)
        with self._lock:
            if job.is_deleted:
                return
            job.expiry = threading.Timer(KEPT_SECONDS, self.delete, [job])
            job.expiry.start()
            if isinstance(ending, str):
                job.error, job.state = ending, "failed"
            else:
                job.outcome, job.progress, job.state = ending, 1.0, "done"


def _work(work: Work, upload: Path, outputs: Path, scratch: Path, news: "Connection[Any, Any]") -> None:
    follow_server(scratch)
    tempfile.tempdir = os.fspath(upload.parent)  # so that decoded copies go when the upload does, even after a kill
    try:
        news.send(work(upload, outputs, lambda share: news.send(float(share))))
    except RimshotError as error:
        news.send(str(error).replace(f"{upload.parent}{os.sep}", "").replace(f"{outputs}{os.sep}", ""))
    except OSError as error:
        news.send(f"The server could not store the work: {error.strerror}.")
