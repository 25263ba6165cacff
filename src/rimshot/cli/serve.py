"""`rimshot serve`."""

import argparse
import os

from rimshot.cli.options import Subcommands, add_command, add_machine_options, add_model_option
from rimshot.commands import MODEL_TASKS
from rimshot.errors import require_extra

_EXAMPLES = """\
  rimshot serve
  rimshot serve --host 0.0.0.0 --token "$SECRET" --model my-shop"""


def add_commands(commands: Subcommands) -> None:
    parser = add_command(commands, "serve", "run the web page and the HTTP API", _run, _EXAMPLES)
    add_address_options(parser, 8000)
    parser.add_argument(
        "--token", metavar="T", help="the secret that callers must send; needed beyond loopback (or set RIMSHOT_TOKEN)"
    )
    add_model_option(parser, MODEL_TASKS)
    add_machine_options(parser)


def add_address_options(parser: argparse.ArgumentParser, port: int) -> None:
    parser.add_argument("--port", type=int, default=port, metavar="N", help=f"0 takes a free one (default: {port})")
    parser.add_argument(
        "--host", default="127.0.0.1", metavar="H", help="0.0.0.0 admits other machines (default: 127.0.0.1)"
    )


def _run(options: argparse.Namespace) -> None:
    require_extra("web")
    from rimshot.web.app import serve

    token = os.environ.get("RIMSHOT_TOKEN") if options.token is None else options.token
    serve(options.host, options.port, token=token, models=options.model, jobs=options.jobs)
