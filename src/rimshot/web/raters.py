"""The server that raters reach. It has no other routes, so no tunnel or proxy in front of it can expose more."""

import os
import secrets
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from typing import Annotated

from fastapi import FastAPI, Query, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.types import Scope

from rimshot.errors import RimshotError
from rimshot.reports.page import render
from rimshot.surveys.pictures import is_address
from rimshot.surveys.store import LONGEST_RATER, Survey, Task, open_survey
from rimshot.web.access import is_loopback
from rimshot.web.server import address_of, bare_app, listening, run

ANSWER_BYTES = 4096

Named = Annotated[str | None, Query(min_length=1, max_length=LONGEST_RATER)]

_COOKIE = "rimshot_rater"
_COOKIE_SECONDS = 365 * 86_400
_POLICY = {
    "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; "
    "img-src 'self' data: http: https:; form-action 'self'; base-uri 'none'"
}
_NO_COOKIE = "This survey needs a cookie to tell raters apart. Allow cookies, and open the link again."
_CONFLICT = "You had answered that one already, and your first answer stands."
_NOT_SAVED = "That answer could not be saved. Wait a moment, then reload this page to send it again."


def _admit(scope: Scope, headers: Headers) -> int:
    if scope["method"] == "POST" and headers.get("sec-fetch-site") in ("cross-site", "same-site"):
        raise HTTPException(403, "Pages of other sites may not answer for a rater.")
    return ANSWER_BYTES


def _page(survey: Survey, state: str, note: str = "", answered: int = 0, task: Task | None = None) -> HTMLResponse:
    """The template is given only what may be shown, and so cannot reveal a system."""
    shown = task.shown if task else {}
    picture = shown.get("picture", "")
    if task and picture and not is_address(picture):
        picture = f"{survey.key}/pictures/{task.id}"
    values = {"state": state, "note": note, "answered": answered, "task": task and task.id, "picture": picture}
    page = render("survey_task.html", form=survey.form, shown=shown, **values)
    return HTMLResponse(page.encode(errors="replace"), headers=_POLICY)


def _failed(survey: Survey, note: str, status: int) -> Response:
    page = _page(survey, "failed", note)
    page.status_code = status
    return page


def raters_app(surveys: Sequence[Survey]) -> FastAPI:
    """Addresses in its pages are relative, so that it works under whatever name and path a proxy gives it."""
    app = bare_app(_admit, openapi_url=None)

    def find(key: str) -> Survey:
        for survey in surveys:
            if secrets.compare_digest(key.encode(errors="replace"), survey.key.encode()):
                return survey
        raise HTTPException(404, "There is no such survey. Check that the whole link was copied.")

    @app.get("/s/{key}")
    def show(key: str, request: Request, rater: Named = None) -> Response:
        survey, rater = find(key), rater or request.cookies.get(_COOKIE, "")[:LONGEST_RATER]
        if not rater:
            # No task is held yet: this may be only a chat program fetching a preview of the link.
            page = _page(survey, "new", _NO_COOKIE * ("start" in request.query_params))
            page.set_cookie(_COOKIE, f"r{secrets.token_hex(8)}", _COOKIE_SECONDS, httponly=True)
            return page
        task, (answered, has_more) = survey.next_task(rater), survey.standing(rater)
        note = _CONFLICT * ("kept" in request.query_params)
        return _page(survey, "waiting" if has_more else "done", note, answered, task)

    @app.post("/s/{key}")
    async def answer(key: str, request: Request, rater: Named = None) -> Response:
        survey, rater = find(key), rater or request.cookies.get(_COOKIE, "")[:LONGEST_RATER]
        if not rater:
            return _failed(survey, _NO_COOKIE, 400)
        async with request.form(max_files=0) as form:
            typed = {name: str(value) for name, value in form.items()}
        try:
            [outcome] = await run_in_threadpool(survey.record, [(typed.get("task", ""), rater, typed)])
        except RimshotError as error:
            return _failed(survey, f"That answer was not saved: {error}", 422)
        except OSError:
            return _failed(survey, _NOT_SAVED, 503)
        url = request.url.remove_query_params("kept")
        url = url.include_query_params(kept=1) if outcome == "conflicting" else url
        return RedirectResponse(f"{key}?{url.query}", 303)

    @app.get("/s/{key}/pictures/{task}")
    def picture(key: str, task: str) -> Response:
        if (found := find(key).picture(task)) is None:
            raise HTTPException(404, "There is no such picture.")
        return Response(found[0], media_type=found[1])

    return app


def serve_surveys(surveys: Iterable[str | os.PathLike[str]], host: str = "127.0.0.1", port: int = 8001) -> None:
    """Print each survey's link, and take answers until Ctrl-C."""
    with ExitStack() as stack:
        opened = [stack.enter_context(open_survey(survey)) for survey in surveys]
        if len({survey.key for survey in opened}) < len(opened):
            raise RimshotError("Two of these files are copies of one survey. Serve one of them.")
        listener = stack.enter_context(listening(host, port))
        for survey in opened:
            print(f"Raters' link for {survey.path}: {address_of(listener)}/s/{survey.key}")
        reach = "It works on this machine only. For others, put a tunnel in front or add --host 0.0.0.0. "
        print(f"{reach * is_loopback(host)}`rimshot survey status` shows progress, and Ctrl-C stops this.", flush=True)
        run(raters_app(opened), listener)
