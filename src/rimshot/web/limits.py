"""The limits that docs/serve.md states, and the layer that holds every request to its size."""

import asyncio
from collections.abc import Callable
from contextlib import suppress

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

BODY_BYTES = 10_000_000
UPLOAD_BYTES = 2_000_000_000
LIST_ITEMS = 10_000
WAITING_REQUESTS = 512
WAITING_LONG_REQUESTS = 64
UNFINISHED_JOBS = 8
KEPT_JOBS = 100
KEPT_SECONDS = 3600
STALLED_SECONDS = 60

_HEADERS = [
    (b"cache-control", b"no-store"),
    (b"cross-origin-resource-policy", b"same-origin"),
    (b"referrer-policy", b"same-origin"),
    (b"x-content-type-options", b"nosniff"),
    (b"x-frame-options", b"DENY"),
]


def busy(what: str) -> HTTPException:
    return HTTPException(429, f"The server already has {what}. Try again shortly.", {"Retry-After": "2"})


def refusal(error: HTTPException) -> JSONResponse:
    return JSONResponse({"error": error.detail}, error.status_code, error.headers)


class Envelope:
    """Refuses a request before its body is read, or as soon as it is too long, and marks every response private.

    `admit` raises an `HTTPException`, or returns the most bytes that the body may have.
    """

    def __init__(self, app: ASGIApp, admit: Callable[[Scope, Headers], int]) -> None:
        self._app = app
        self._admit = admit

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        headers = Headers(scope=scope)
        received = 0
        has_more = True

        def check(size: int) -> None:
            if size > most:
                raise HTTPException(413, f"The request is over the limit of {most:,} bytes. Send it in parts.")

        async def counted() -> Message:
            nonlocal received, has_more
            try:
                # Or an upload from a laptop that was closed would keep its place in the queue for ever.
                async with asyncio.timeout(STALLED_SECONDS if has_more else None):
                    message = await receive()
            except TimeoutError:
                raise HTTPException(408, f"Nothing came for {STALLED_SECONDS} seconds. Send it again.") from None
            received += len(message.get("body", b""))
            has_more = message.get("more_body", False)
            check(received)
            return message

        async def marked(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *_HEADERS]
            await send(message)

        try:
            most = self._admit(scope, headers)
            check(int(headers.get("content-length", 0)))
        except HTTPException as error:
            return await refusal(error)(scope, receive, marked)
        with suppress(ClientDisconnect):
            return await self._app(scope, counted, marked)
