"""The routes that take a file, and those that follow its job."""

import re
import shutil
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PureWindowsPath
from typing import Annotated, Any, BinaryIO
from urllib.parse import quote

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import FileResponse
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import UploadFile
from starlette.exceptions import HTTPException

from rimshot.errors import RimshotError, require_extra
from rimshot.speech.results import Listening
from rimshot.web.access import JOBS, LISTEN, READER_COOKIE, SCORE_TABLE
from rimshot.web.jobs import Job, Jobs, Kind, Scored, State, Work
from rimshot.web.settings import Settings
from rimshot.web.work import ListenQuery, TableQuery, detector_for, listen_to_upload, score_upload

# The form is read by the route and not by FastAPI, so that a full queue is refused before the upload, not after.
_FILE = {"type": "object", "required": ["file"], "properties": {"file": {"type": "string", "format": "binary"}}}
_UPLOAD: dict[str, Any] = {
    "status_code": 202,
    "openapi_extra": {"requestBody": {"required": True, "content": {"multipart/form-data": {"schema": _FILE}}}},
}
_UNSAFE = re.compile(r'[\x00-\x1f<>:"/\\|?*\ud800-\udfff]')
_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)\b", re.IGNORECASE)
_NAME_BYTES = 180


@dataclass(frozen=True, slots=True)
class JobStatus:
    """Poll `url` until the state is `done` or `failed`. `output` is then the report page or the scored table."""

    id: str
    url: str
    name: str
    state: State
    progress: float
    result: Listening | Scored | None
    output: str | None
    files: dict[str, str]
    error: str | None

    @classmethod
    def of(cls, job: Job) -> "JobStatus":
        state = job.state  # read first, since a job gets its outcome before it is called done
        outcome = job.outcome
        url = f"{JOBS}{job.id}"
        files = {name: f"{url}/files/{quote(name)}" for name in (outcome.files if outcome else ())}
        result = outcome.result if outcome else None
        output = next(iter(files.values()), None)
        return cls(job.id, url, job.name, state, job.progress, result, output, files, job.error)


def stored_name(name: str) -> str:
    """Return a name that stays in its folder on any system, and keeps the ending that tells a table's format.

    >>> [stored_name(name) for name in ("../../a.csv", "C:\\\\x\\\\<b>.wav", "..", "NUL.txt")]
    ['a.csv', '_b_.wav', 'upload', '_NUL.txt']
    """
    plain = _UNSAFE.sub("_", PureWindowsPath(name).name).encode()[-_NAME_BYTES:].decode(errors="ignore").strip(". ")
    return f"_{plain}" if _DEVICE.match(plain) else plain or "upload"


def _store(source: BinaryIO, path: Path) -> None:
    with path.open("wb") as file:
        shutil.copyfileobj(source, file)


def job_routes(jobs: Jobs, settings: Settings, reader: str | None) -> APIRouter:
    router = APIRouter(tags=["jobs"])

    async def accept(kind: Kind, work: Work, request: Request, response: Response) -> JobStatus:
        with jobs.receiving(kind) as job:
            async with request.form(max_files=1, max_fields=20) as form:
                file = form.get("file")
                if not isinstance(file, UploadFile) or len(form) > 1:
                    raise RimshotError("Send the file as the form's one field, `file`. Options go in the address.")
                job.name = (file.filename or "").encode(errors="replace").decode()
                upload = job.inputs / stored_name(job.name)
                await run_in_threadpool(_store, file.file, upload)
        status = JobStatus.of(job)
        jobs.start(job, upload, work)
        response.headers["Location"] = status.url
        if reader:
            response.set_cookie(READER_COOKIE, reader, path=JOBS, httponly=True, samesite="strict")
        return status

    @router.post(LISTEN, **_UPLOAD)
    async def listen(options: Annotated[ListenQuery, Query()], request: Request, response: Response) -> JobStatus:
        """Start a job that finds what got a laugh in a recording, as `rimshot listen` does."""
        try:
            require_extra("speech")
        except RimshotError as error:
            raise HTTPException(501, str(error)) from None
        work = partial(listen_to_upload, options.model_dump(), settings)
        return await accept("listen", work, request, response)

    @router.post(SCORE_TABLE, **_UPLOAD)
    async def score_table(options: Annotated[TableQuery, Query()], request: Request, response: Response) -> JobStatus:
        """Start a job that scores a table, as `rimshot detect -i -o` does."""
        given = options.model_dump()
        detector_for(given, settings)  # a wrong option is refused before the upload
        return await accept("table", partial(score_upload, given, settings), request, response)

    @router.get(JOBS + "{id}")
    def get_job(id: str) -> JobStatus:
        """Give a job's progress, and in the end its result."""
        return JobStatus.of(jobs.find(id))

    @router.delete(JOBS + "{id}", status_code=204)
    def delete_job(id: str) -> None:
        """Stop a job, and delete its upload and its results."""
        jobs.delete(jobs.find(id))

    @router.get(JOBS + "{id}/files/{name}", response_class=FileResponse)
    def get_file(id: str, name: str) -> FileResponse:
        """Give one of the `files` of a finished job."""
        job = jobs.find(id)
        if job.outcome is None or name not in job.outcome.files:
            raise HTTPException(404, "The job has no such file. Its status lists those that it has.")
        shown = "inline" if name.endswith((".html", ".mp3")) else "attachment"
        return FileResponse(job.outputs / name, filename=name, content_disposition_type=shown)

    return router
