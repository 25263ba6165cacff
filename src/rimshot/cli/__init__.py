"""The `rimshot` command. Each subcommand imports its work only when it runs, so that help is instant."""

import argparse
import errno
import io
import logging
import os
import signal
import sys
from collections.abc import Sequence

from rimshot import __version__
from rimshot.cli import functions, serve, survey, tasks
from rimshot.cli.options import Parser, as_flag
from rimshot.cli.terminal import printable
from rimshot.errors import VARIABLES, RimshotError, worded_by

_INTERRUPTED = 130
_PIPE_CLOSED = 141


def _parser() -> argparse.ArgumentParser:
    parser = Parser(
        prog="rimshot",
        description="Computational humor on your own CPU. No text leaves this machine.",
        epilog='Try: rimshot detect "Does this make espresso?" --about "Swiss Army knife"',
    )
    parser.add_argument("--version", action="version", version=f"rimshot {__version__}")
    parser.set_defaults(cache=None, base=None, verbose=False)  # for the commands that load no model
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for module in (functions, tasks, survey, serve):
        module.add_commands(commands)
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    parser = _parser()
    options = parser.parse_args(arguments)
    if "run" not in options:
        parser.print_help()
        return 2
    _prepare_process(options)
    with worded_by(as_flag):
        return _run(options)


def _run(options: argparse.Namespace) -> int:
    try:
        options.run(options)
        sys.stdout.flush()
    except KeyboardInterrupt:
        print("Interrupted. No file was left half written.", file=sys.stderr)
        return _INTERRUPTED
    except RimshotError as error:
        return _fail(str(error))
    except OSError as error:
        _silence_standard_output()
        if isinstance(error, BrokenPipeError):
            return _PIPE_CLOSED
        advice = "Free some space" if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG) else "Check the path"
        place = error.filename or getattr(options, "output", None) or "standard output"
        return _fail(f"{place}: {error.strerror or error}. {advice} and run again.")
    return 0


def _prepare_process(options: argparse.Namespace) -> None:
    for option, variable in VARIABLES.items():
        if getattr(options, option) is not None:
            os.environ[variable] = getattr(options, option)
    # NumPy's products here are small, and its idle threads would spin on the encoder's cores.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding=None if sys.stdout.isatty() else "utf-8", errors="backslashreplace")
    if sys.stderr.isatty() or options.verbose:
        logging.basicConfig(format="%(message)s")
        logging.getLogger("rimshot").setLevel(logging.INFO)
    else:
        os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    # Being stopped by a scheduler, or by the terminal closing, must clean up as Ctrl-C does.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if sys.platform != "win32" and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # as it is under nohup
        signal.signal(signal.SIGHUP, signal.default_int_handler)


def _silence_standard_output() -> None:
    """Keep Python from failing again as it flushes a closed or full stream on exit."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _fail(message: str) -> int:
    print(f"rimshot: {printable(message)}", file=sys.stderr)
    return 2
