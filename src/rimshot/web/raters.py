"""The server that raters reach. It has no other routes, so no tunnel or proxy in front of it can expose more."""

import os
import re
import secrets
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from typing import Literal
from urllib.parse import urlencode

from fastapi import FastAPI, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.types import Scope

from rimshot.errors import Fix, RimshotError, advice
from rimshot.reports.page import render
from rimshot.surveys.answer_log import LONGEST_RATER
from rimshot.surveys.pictures import is_address
from rimshot.surveys.records import Task
from rimshot.surveys.store import Survey, open_survey
from rimshot.web.access import is_loopback
from rimshot.web.server import address_of, bare_app, listening, run

ANSWER_BYTES = 4096

_PROLIFIC_ID = "PROLIFIC_PID"
_PROLIFIC_RETURN = "https://app.prolific.com/submissions/complete"
_COOKIE = "rimshot_rater"
_COOKIE_SECONDS = 365 * 86_400
_POLICY = {
    "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; "
    "img-src 'self' data: http: https:; form-action 'self'; base-uri 'none'"
}
_NO_COOKIE = "This survey needs a cookie to tell raters apart. Allow cookies, and open the link again."
_CONFLICT = "You had answered that one already, and your first answer stands."
_TAKEN_BACK = "Your answer was taken back. Here is that one again."
_NOT_SAVED = "That answer could not be saved. Wait a moment, then reload this page to send it again."


@dataclass(frozen=True, slots=True)
class Terms:
    """How much each rater is asked for, and the code that shows a platform they did it."""

    tasks_per_rater: int | None = None
    completion_code: str | None = None


@dataclass(frozen=True, slots=True)
class _PageState:
    """All that the page may show, which cannot reveal a system. `last_task` is the one that may be taken back."""

    state: Literal["new", "asking", "waiting", "done", "failed"]
    note: str = ""
    answered: int = 0
    most: int | None = None
    task: str | None = None
    shown: dict[str, str] | None = None
    picture: str = ""
    last_task: str | None = None
    code: str | None = None
    return_address: str | None = None


def _admit(scope: Scope, headers: Headers) -> int:
    if scope["method"] == "POST" and headers.get("sec-fetch-site") in ("cross-site", "same-site"):
        raise HTTPException(403, "Pages of other sites may not answer for a rater.")
    return ANSWER_BYTES


def _page(survey: Survey, view: _PageState, status: int = 200) -> HTMLResponse:
    page = render("survey_task.html", form=survey.form, view=view)
    return HTMLResponse(page.encode(errors="replace"), status, _POLICY)


def _rater_of(request: Request) -> str:
    """Return the name in the link, or else the cookie's. A placeholder left unfilled would make all raters one."""
    for parameter in ("rater", _PROLIFIC_ID):
        name = request.query_params.get(parameter, "").strip()
        if len(name) > LONGEST_RATER:
            raise HTTPException(422, f"A rater's name has at most {LONGEST_RATER} characters. Shorten it in the link.")
        if name and not name.startswith(("{", "${")):
            return name
    return request.cookies.get(_COOKIE, "")[:LONGEST_RATER]


def _picture_address(survey: Survey, task: Task) -> str:
    picture = task.shown.get("picture", "")
    return f"{survey.key}/pictures/{task.id}" if picture and not is_address(picture) else picture


def _state_for(survey: Survey, terms: Terms, rater: str, request: Request) -> _PageState:
    query = request.query_params
    answered, has_more = survey.standing(rater)
    has_done_enough = terms.tasks_per_rater is not None and answered >= terms.tasks_per_rater
    task = None if has_done_enough else survey.next_task(rater)
    view = _PageState(
        state="done",
        note=_CONFLICT if "kept" in query else "",
        answered=answered,
        most=terms.tasks_per_rater,
        last_task=survey.task_to_take_back(rater),
    )
    if task is not None:
        note = _TAKEN_BACK if query.get("again") == task.id else view.note
        picture = _picture_address(survey, task)
        return replace(view, state="asking", note=note, task=task.id, shown=task.shown, picture=picture)
    # Someone who is paid by the study is not kept waiting for tasks that others hold.
    if terms.completion_code and answered:
        address = f"{_PROLIFIC_RETURN}?{urlencode({'cc': terms.completion_code})}"
        return replace(view, code=terms.completion_code, return_address=address if _PROLIFIC_ID in query else None)
    return replace(view, state="waiting") if has_more and not has_done_enough else view


def _act(survey: Survey, rater: str, typed: dict[str, str]) -> dict[str, str]:
    """Store an answer or take one back. Return what the next page's address must say of it."""
    if "take_back" in typed:
        survey.take_back(rater, typed["take_back"])
        return {"again": typed["take_back"]}
    [outcome] = survey.record([(typed.get("task", ""), rater, typed)])
    return {"kept": "1"} if outcome == "conflicting" else {}


def raters_app(surveys: Sequence[Survey], terms: Terms) -> FastAPI:
    """Addresses in its pages are relative, so that it works under whatever name and path a proxy gives it."""
    app = bare_app(_admit, openapi_url=None)

    def find(key: str) -> Survey:
        for survey in surveys:
            if secrets.compare_digest(key.encode(errors="replace"), survey.key.encode()):
                return survey
        raise HTTPException(404, "There is no such survey. Check that the whole link was copied.")

    @app.get("/s/{key}")
    def show(key: str, request: Request) -> Response:
        survey = find(key)
        rater = _rater_of(request)
        if rater:
            return _page(survey, _state_for(survey, terms, rater, request))
        # No task is held yet: this may be only a chat program fetching a preview of the link.
        page = _page(survey, _PageState("new", _NO_COOKIE if "start" in request.query_params else ""))
        page.set_cookie(_COOKIE, f"r{secrets.token_hex(8)}", _COOKIE_SECONDS, httponly=True)
        return page

    @app.post("/s/{key}")
    async def answer(key: str, request: Request) -> Response:
        survey = find(key)
        rater = _rater_of(request)
        if not rater:
            return _page(survey, _PageState("failed", _NO_COOKIE), 400)
        async with request.form(max_files=0) as form:
            typed = {name: str(value) for name, value in form.items()}
        try:
            news = await run_in_threadpool(_act, survey, rater, typed)
        except RimshotError as error:
            return _page(survey, _PageState("failed", f"That answer was not saved: {error}"), 422)
        except OSError:
            return _page(survey, _PageState("failed", _NOT_SAVED), 503)
        url = request.url.remove_query_params(["kept", "again"]).include_query_params(**news)
        return RedirectResponse(f"{key}?{url.query}", 303)

    @app.get("/s/{key}/pictures/{task}")
    def picture(key: str, task: str) -> Response:
        found = find(key).picture(task)
        if found is None:
            raise HTTPException(404, "There is no such picture.")
        content, media_type = found
        return Response(content, media_type=media_type)

    return app


def serve_surveys(
    surveys: Iterable[str | os.PathLike[str]],
    host: str = "127.0.0.1",
    port: int = 8001,
    *,
    tasks_per_rater: int | None = None,
    completion_code: str | None = None,
) -> None:
    """Print a raters' link for each survey, and take answers until Ctrl-C.

    Args:
        surveys: The surveys' files.
        host: The address to listen on. `0.0.0.0` admits other machines.
        port: The port. 0 takes a free one.
        tasks_per_rater: The most that a rater is asked for. None sets no limit.
        completion_code: A code that a rater is shown on finishing, as Prolific needs.
    """
    if tasks_per_rater is not None and tasks_per_rater < 1:
        raise RimshotError(f"Ask each rater for 1 task or more, not {tasks_per_rater}.")
    if completion_code is not None and not re.fullmatch(r"[\w-]+", completion_code):
        raise RimshotError("A completion code is letters and digits, such as C1A2B3C4. Give it without its address.")
    with ExitStack() as stack:
        opened = [stack.enter_context(open_survey(survey)) for survey in surveys]
        if len({survey.key for survey in opened}) < len(opened):
            raise RimshotError("Two of these files are copies of one survey. Serve one of them.")
        listener = stack.enter_context(listening(host, port))
        for survey in opened:
            print(f"Raters' link for {survey.path}: {address_of(listener)}/s/{survey.key}")
        if is_loopback(host):
            note = "It works on this machine only. For others, put a tunnel in front or add {}."
            print(advice(note, Fix("host", "0.0.0.0")))
        print("`rimshot survey status` shows progress, and Ctrl-C stops this.", flush=True)
        run(raters_app(opened, Terms(tasks_per_rater, completion_code)), listener)
