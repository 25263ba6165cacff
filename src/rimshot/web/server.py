"""What the API's server and the raters' share: a bare application, its errors, and its socket."""

import socket
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import uvicorn
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.types import Scope

from rimshot.errors import VARIABLES, Fix, RimshotError, worded_by
from rimshot.web.limits import Envelope, refusal

_FAULTS_SHOWN = 3
_SECONDS_TO_FINISH = 5


@dataclass(frozen=True, slots=True)
class Refusal:
    """Names the cause and the way out."""

    error: str


def bare_app(admit: Callable[[Scope, Headers], int], **options: Any) -> FastAPI:
    """Return an application with no telemetry, and none of FastAPI's pages, which load scripts from elsewhere."""
    telemetry: Any = dict.fromkeys(("tracing", "metrics", "logs", "auto_configure"), False)
    app = FastAPI(docs_url=None, redoc_url=None, redirect_slashes=False, telemetry=telemetry, **options)
    app.add_middleware(Envelope, admit=admit)
    for kind in (HTTPException, RequestValidationError, RimshotError, OSError):
        app.add_exception_handler(kind, _refuse)
    return app


async def _refuse(request: Request, error: Exception) -> Response:
    match error:
        case HTTPException():
            return refusal(error)
        case RequestValidationError():
            return refusal(_explained(error))
        case OSError():
            return refusal(HTTPException(503, f"The server could not use its disk ({error.strerror}). Try again."))
    with worded_by(as_field):
        return refusal(HTTPException(422, str(error)))


def as_field(fix: Fix) -> str:
    """Word an option for a caller over HTTP.

    >>> as_field(Fix("text_column", "body")), as_field(Fix("transcript", False))
    ('`text_column=body`', '`transcript=false`')
    """
    if fix.option in VARIABLES:
        return f"the server's {VARIABLES[fix.option]}"
    if fix.value is None:
        return f"`{fix.option}`"
    value = str(fix.value).lower() if isinstance(fix.value, bool) else fix.value
    return f"`{fix.option}={value}`"


def _explained(error: RequestValidationError) -> HTTPException:
    """Say what is wrong with each field, without sending its value back."""
    faults: dict[str, str] = {}
    for fault in error.errors():
        # A location is the body or the query, then a field, then a place within it.
        part, *path = fault["loc"]
        is_whole = not path or fault["type"] == "json_invalid"
        field = part if is_whole else str(path[0])[:40].encode(errors="replace").decode()
        if fault["type"] == "too_long":
            sent = fault["ctx"]["actual_length"]
            most = fault["ctx"]["max_length"]
            return HTTPException(413, f"`{field}` has {sent:,} items and the limit is {most:,}. Send it in parts.")
        # Where a field may be one item or a list, a fault in the list's items says more than "not a string".
        if field not in faults or isinstance(fault["loc"][-1], int):
            faults[field] = fault["msg"].removeprefix("Value error, ")
    return HTTPException(422, " ".join(f"{field}: {fault}." for field, fault in [*faults.items()][:_FAULTS_SHOWN]))


def listening(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, OverflowError, UnicodeError) as error:
        cause = str(getattr(error, "strerror", None) or error).partition(" (")[0].rstrip(".")
        raise RimshotError(
            f"Cannot listen on {host}, port {port}: {cause}.", "Choose another {} or {}.", Fix("port"), Fix("host")
        ) from None
    # Connections inherit this. Without it, a response's body waits 40 ms for its head to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def address_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    if host in ("0.0.0.0", "::"):
        host = socket.gethostname()
    elif ":" in host:
        host = f"[{host}]"
    return f"http://{host}:{port}"


def run(app: FastAPI, listener: socket.socket) -> None:
    """Serve until Ctrl-C. Requests are not logged, since an address can hold a survey's key."""
    config = uvicorn.Config(
        app,
        log_level="warning",
        access_log=False,
        server_header=False,
        proxy_headers=False,
        ws="none",
        timeout_graceful_shutdown=_SECONDS_TO_FINISH,
    )
    with suppress(KeyboardInterrupt):
        uvicorn.Server(config).run([listener])
