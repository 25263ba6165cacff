"""`serve`: the API and its page."""

import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

from fastapi import Body, FastAPI, Request, Response
from fastapi.responses import FileResponse

from rimshot import __version__
from rimshot.errors import RimshotError, has_extra
from rimshot.web.access import Access, is_loopback
from rimshot.web.ask import Ask
from rimshot.web.functions import FUNCTIONS
from rimshot.web.jobs import Jobs
from rimshot.web.lanes import Lanes
from rimshot.web.limits import UPLOAD_BYTES
from rimshot.web.server import Refusal, address_of, bare_app, listening, run
from rimshot.web.settings import Settings
from rimshot.web.uploads import job_routes

Folders = Iterable[str | os.PathLike[str]]

_STATIC = Path(__file__).with_name("static")
# Windows takes media types from its registry, where a script's is often wrong.
_MEDIA_TYPES = {".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_POLICY = {"Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"}
_DESCRIPTION = "Each text function takes one item and gives one result, or takes a list and gives a list in order."


@dataclass(frozen=True, slots=True)
class Health:
    """`listen` is whether the speech extra is installed. `own_models` names the tasks that were given a `--model`."""

    status: Literal["ok"]
    version: str
    needs_token: bool
    listen: bool
    own_models: tuple[str, ...]
    upload_bytes: int


@contextmanager
def application(*, token: str | None = None, models: Folders = (), jobs: int | None = None) -> Iterator[FastAPI]:
    """Yield the application once its models are warm. Afterwards its processes are stopped and its files deleted."""
    access, settings = Access(token), Settings.of(models, jobs)
    health = Health("ok", __version__, token is not None, has_extra("speech"), (*settings.models,), UPLOAD_BYTES)
    app = bare_app(
        access.admit,
        title="Rimshot",
        version=__version__,
        description=_DESCRIPTION,
        responses={code: {"model": Refusal, "description": "Refused"} for code in ("4XX", "5XX")},
        generate_unique_id_function=lambda route: route.name,
    )
    with (
        tempfile.TemporaryDirectory(prefix="rimshot-") as scratch,
        closing(Lanes(settings, Path(scratch))) as lanes,
        closing(Jobs(Path(scratch))) as queue,
    ):
        for function in FUNCTIONS:
            _add_function(app, function, lanes)
        app.include_router(job_routes(queue, settings, access.reader))
        _add_page(app)

        @app.get("/health")
        async def get_health() -> Health:
            """Answers only once every text model is loaded, and needs no token."""
            return health

        if token is not None:
            schema = app.openapi()
            schema["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
            schema["security"], schema["paths"]["/health"]["get"]["security"] = [{"token": []}], []
        lanes.warm()
        yield app


def _add_function(app: FastAPI, function: Any, lanes: Lanes) -> None:
    async def call(ask: Ask, request: Request) -> Response:
        return Response(await lanes.answer(ask, request.is_disconnected), media_type="application/json")

    call.__annotations__["ask"] = Annotated[function, Body(examples=[function.example])]
    app.post(
        function.path,
        name=function.path.removeprefix("/v1/").replace("/", "_").replace("-", "_"),
        description=function.__doc__,
        tags=["text"],
        response_model=function.returns | list[function.returns],
    )(call)


def _add_page(app: FastAPI) -> None:
    def add(address: str, path: Path, media_type: str) -> None:
        app.add_route(address, lambda _: FileResponse(path, media_type=media_type, headers=_POLICY))

    add("/", _STATIC / "index.html", "text/html")
    for path in _STATIC.iterdir():
        if path.suffix in _MEDIA_TYPES:
            add(f"/static/{path.name}", path, _MEDIA_TYPES[path.suffix])


def serve(
    host: str = "127.0.0.1",
    port: int = 8000,
    *,
    token: str | None = None,
    models: Folders = (),
    jobs: int | None = None,
) -> None:
    """Run the API and its page until Ctrl-C. Workers are spawned, so a script needs `if __name__ == "__main__":`."""
    if token is None and not is_loopback(host):
        raise RimshotError(
            f"Other machines could reach {host or 'every address'}, so it needs a token. "
            "Give a long random secret with --token or RIMSHOT_TOKEN."
        )
    with listening(host, port) as listener, application(token=token, models=models, jobs=jobs) as app:
        print(f"Rimshot is ready at {address_of(listener)}/ (Ctrl-C stops it)", flush=True)
        run(app, listener)
