"""Uploads that become jobs. Each runs in a process of its own, which can be stopped and gives its memory back."""

import logging
import os
import secrets
import shutil
import tempfile
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, get_args

from starlette.exceptions import HTTPException

from rimshot.errors import RimshotError, worded_by
from rimshot.runner.workers import Workers, report_progress
from rimshot.speech.results import Listening
from rimshot.web.limits import KEPT_JOBS, KEPT_SECONDS, UNFINISHED_JOBS, busy
from rimshot.web.server import as_field

Kind = Literal["listen", "table"]
State = Literal["waiting", "running", "done", "failed"]
Progress = Callable[[float], None]

_log = logging.getLogger(__name__)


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


Work = Callable[[Path, Path, Progress], Outcome]
"""Takes the upload, a folder for outputs, and a function to tell of its progress."""


@dataclass(slots=True)
class Job:
    kind: Kind
    id: str
    folder: Path
    name: str = ""
    state: State = "waiting"
    outcome: Outcome | None = None
    error: str | None = None
    worker: Workers | None = None
    expiry: threading.Timer | None = None
    is_deleted: bool = False

    @property
    def progress(self) -> float:
        worker = self.worker  # another thread may take it away
        if worker is not None:
            return round(worker.progress, 3)
        return 1.0 if self.state == "done" else 0.0

    @property
    def inputs(self) -> Path:
        return self.folder / "in"

    @property
    def outputs(self) -> Path:
        return self.folder / "out"


class Jobs:
    def __init__(self, scratch: Path) -> None:
        self._scratch = scratch
        self._lock = threading.RLock()
        self._jobs: dict[str, Job] = {}
        # A table does not wait behind an hour of audio.
        self._runners = {kind: ThreadPoolExecutor(1) for kind in get_args(Kind)}

    @contextmanager
    def receiving(self, kind: Kind) -> Iterator[Job]:
        """Take a place in the queue before an upload is read, and give it up if the upload fails."""
        with self._lock:
            finished = [job for job in self._jobs.values() if job.state in ("done", "failed")]
            if len(self._jobs) - len(finished) >= UNFINISHED_JOBS:
                raise busy(f"{UNFINISHED_JOBS} unfinished jobs")
            while len(finished) >= KEPT_JOBS:
                self.delete(finished.pop(0))
            id = secrets.token_hex(16)
            job = Job(kind, id, self._scratch / id)
            self._jobs[id] = job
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
            if job.worker:
                job.worker.close()
        shutil.rmtree(job.folder, ignore_errors=True)

    def close(self) -> None:
        for job in [*self._jobs.values()]:
            self.delete(job)
        for runner in self._runners.values():
            runner.shutdown()

    def _run(self, job: Job, upload: Path, work: Work) -> None:
        with self._lock:
            if job.is_deleted:
                return
            worker = Workers(1, self._scratch)
            job.worker = worker
            job.state = "running"
        ending: Outcome | str = "The job stopped early, perhaps for want of memory. The server's log may say more."
        try:
            ending = worker.submit(_work, work, upload, job.outputs).result()
        except Exception:  # whatever it was, the job must not stay running for ever
            if not job.is_deleted:
                _log.exception("A job stopped early.")
        with self._lock:
            worker.close()
        shutil.rmtree(job.inputs, ignore_errors=True)
        self._finish(job, ending)

    def _finish(self, job: Job, ending: Outcome | str) -> None:
        with self._lock:
            if job.is_deleted:
                return
            job.expiry = threading.Timer(KEPT_SECONDS, self.delete, [job])
            job.expiry.start()
            if isinstance(ending, str):
                job.error = ending
                job.state = "failed"
            else:
                job.outcome = ending
                job.state = "done"
            job.worker = None


def _work(work: Work, upload: Path, outputs: Path) -> Outcome | str:
    """Return the outcome, or why there is none."""
    tempfile.tempdir = os.fspath(upload.parent)  # so that unpacked copies go when the upload does, even after a kill
    with worded_by(as_field):
        try:
            return work(upload, outputs, report_progress)
        except RimshotError as error:
            # The caller knows the files by their names alone.
            return str(error).replace(f"{upload.parent}{os.sep}", "").replace(f"{outputs}{os.sep}", "")
        except OSError as error:
            return f"The server could not store the work: {error.strerror}."
