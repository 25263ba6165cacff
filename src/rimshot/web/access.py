"""Who may call the API: whoever has the token, or without one, this machine's programs and the server's own page."""

import hashlib
import hmac
import ipaddress
import re

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.types import Scope

from rimshot.errors import RimshotError
from rimshot.web.limits import BODY_BYTES, UPLOAD_BYTES

READER_COOKIE = "rimshot_reader"
JOBS = "/v1/jobs/"
LISTEN = "/v1/listen"
SCORE_TABLE = "/v1/detect/table"
UPLOADS = (LISTEN, SCORE_TABLE)

_HOST = re.compile(r"(?:\[([0-9a-f:]+)\]|([^:]+))(?::\d+)?")
_PROXY_HEADERS = ("forwarded", "x-forwarded-for", "x-forwarded-host", "x-real-ip", "via")


def is_loopback(host: str) -> bool:
    """Tell from the name alone, since a name that merely resolves to this machine may be anyone's.

    >>> [is_loopback(host) for host in ("localhost", "127.0.0.2", "::1", "0.0.0.0", "localhost.example")]
    [True, True, True, False, False]
    """
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


class Access:
    def __init__(self, token: str | None) -> None:
        if token is not None and not re.fullmatch("[!-~]+", token):
            raise RimshotError("The token is empty, or has spaces or characters beyond ASCII. Choose another.")
        self._token = token
        # A link or an audio element cannot send the token. This cookie stands in for it, only to read a known job.
        self.reader = token and hmac.new(token.encode(), b"reader", hashlib.sha256).hexdigest()

    def admit(self, scope: Scope, headers: Headers) -> int:
        """Refuse a caller, or return how long their request's body may be."""
        path = scope["path"]
        is_reading = scope["method"] in ("GET", "HEAD")
        is_public = is_reading and (path in ("/", "/health") or path.startswith("/static/"))
        if self._token is None:
            _check_local(headers, is_public)
        elif not (is_public or self._has_token(headers) or (is_reading and self._may_read(path, headers))):
            raise HTTPException(401, "Send the token as `Authorization: Bearer TOKEN`.", {"WWW-Authenticate": "Bearer"})
        if scope["method"] == "POST":
            wanted = "multipart/form-data" if path in UPLOADS else "application/json"
            if headers.get("content-type", "").partition(";")[0].strip().lower() != wanted:
                raise HTTPException(415, f"Send this with `Content-Type: {wanted}`.")
        return UPLOAD_BYTES if path in UPLOADS else BODY_BYTES

    def _has_token(self, headers: Headers) -> bool:
        scheme, _, given = headers.get("authorization", "").partition(" ")
        return scheme.lower() == "bearer" and _is_same(given.strip(), self._token)

    def _may_read(self, path: str, headers: Headers) -> bool:
        cookies = re.findall(rf"\b{READER_COOKIE}=(\w+)", headers.get("cookie", ""))
        return path.startswith(JOBS) and any(_is_same(cookie, self.reader) for cookie in cookies)


def _is_same(given: str, secret: str | None) -> bool:
    return secret is not None and hmac.compare_digest(given.encode(), secret.encode())


def _check_local(headers: Headers, is_public: bool) -> None:
    host = headers.get("host", "").lower()
    named = _HOST.fullmatch(host)
    if not (named and is_loopback(named[1] or named[2])) or any(name in headers for name in _PROXY_HEADERS):
        raise HTTPException(
            403, "Call this server as localhost. For any other name, or a proxy, start it with a token."
        )
    is_foreign = headers.get("origin", f"http://{host}") != f"http://{host}"
    # Another site may link to the page, and do nothing more.
    if is_foreign or (headers.get("sec-fetch-site") in ("cross-site", "same-site") and not is_public):
        raise HTTPException(403, "Pages of other sites may not call this server.")
