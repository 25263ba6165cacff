"""`serve`: the API and its page."""

import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

from fastapi import Body, FastAPI, Request, Response
from fastapi.responses import FileResponse
from pydantic import BaseModel

from rimshot import __version__
from rimshot.declarations import Command, as_sentence
from rimshot.errors import Fix, RimshotError, has_extra
from rimshot.models.in_use import ModelChoice
from rimshot.web.access import Access, is_loopback
from rimshot.web.calls import TEXT_COMMANDS, Call
from rimshot.web.jobs import Jobs
from rimshot.web.limits import UPLOAD_BYTES
from rimshot.web.scheduler import Scheduler
from rimshot.web.schemas import body_schema, response_type
from rimshot.web.server import Refusal, address_of, bare_app, listening, run
from rimshot.web.settings import Settings
from rimshot.web.uploads import job_routes

_STATIC = Path(__file__).with_name("static")
# Windows takes media types from its registry, where a script's is often wrong.
_MEDIA_TYPES = {".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_POLICY = {"Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"}
_DESCRIPTION = "Each text function takes one item and gives one result, or takes a list and gives a list in order."


@dataclass(frozen=True, slots=True)
class Health:
    """`listen` is whether the speech extra is installed. `own_models` names the tasks that were given a folder."""

    status: Literal["ok"]
    version: str
    needs_token: bool
    listen: bool
    own_models: tuple[str, ...]
    upload_bytes: int


@contextmanager
def application(*, token: str | None = None, models: ModelChoice = None, jobs: int | None = None) -> Iterator[FastAPI]:
    """Yield the application once its models are warm. Afterwards its processes are stopped and its files deleted."""
    access = Access(token)
    settings = Settings.of(models, jobs)
    own_models = tuple(settings.models.chosen)
    health = Health("ok", __version__, token is not None, has_extra("speech"), own_models, UPLOAD_BYTES)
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
        closing(Scheduler(settings, Path(scratch))) as scheduler,
        closing(Jobs(Path(scratch))) as queue,
    ):
        for command in TEXT_COMMANDS:
            _add_function(app, command, scheduler)
        app.include_router(job_routes(queue, settings, access.reader))
        _add_page(app)

        @app.get("/health")
        async def get_health() -> Health:
            """Answers only once every text model is loaded, and needs no token."""
            return health

        if token is not None:
            schema = app.openapi()
            schema["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
            schema["security"] = [{"token": []}]
            schema["paths"]["/health"]["get"]["security"] = []
        scheduler.warm()
        yield app


def _add_function(app: FastAPI, command: Command, scheduler: Scheduler) -> None:
    async def route(body: BaseModel, request: Request) -> Response:
        call = Call(command, body.model_dump(exclude_unset=True))
        return Response(await scheduler.answer(call, request.is_disconnected), media_type="application/json")

    # FastAPI reads the body's schema from here.
    route.__annotations__["body"] = Annotated[body_schema(command), Body(examples=[command.example])]
    app.post(
        f"/v1/{command.words.replace(' ', '/')}",
        name=command.words.replace(" ", "_").replace("-", "_"),
        description=as_sentence(command.summary),
        tags=["text"],
        response_model=response_type(command),
    )(route)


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
    models: ModelChoice = None,
    jobs: int | None = None,
) -> None:
    """Run the API and its page until Ctrl-C. Workers are spawned, so a script needs `if __name__ == "__main__":`.

    Args:
        host: The address to listen on. Any but loopback needs a token.
        port: The port, or 0 for a free one.
        token: The secret that callers must send.
        models: Folders made by `train`. Each replaces the model that its card names.
        jobs: The most cores to use. None takes all that are allowed.
    """
    if token is None and not is_loopback(host):
        raise RimshotError(
            f"Other machines could reach {host or 'every address'}, so it needs a token.",
            "Give a long random secret with {}.",
            Fix("token"),
        )
    with listening(host, port) as listener, application(token=token, models=models, jobs=jobs) as app:
        print(f"Rimshot is ready at {address_of(listener)}/ (Ctrl-C stops it)", flush=True)
        run(app, listener)
