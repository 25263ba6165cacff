"""Options that mean the same in every command."""

import argparse
from collections.abc import Callable, Sequence
from dataclasses import fields
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, get_args, get_origin

from rimshot.clock import seconds_of
from rimshot.declarations import Channel, Command, Files, Option, Seconds, as_sentence, table_options
from rimshot.errors import Fix

if TYPE_CHECKING:
    from rimshot.models.in_use import Models
    from rimshot.tables.read import Layout

Subcommands: TypeAlias = "argparse._SubParsersAction[Parser]"

_FOR_THE_COMMAND = ("run", "task", "output", "json", "cache", "base", "verbose")
_SHORT_FLAGS = {"n": "-n", "table": "-i", "output": "-o"}


def _time(text: str) -> float:
    try:
        return seconds_of(text)
    except ValueError:
        raise argparse.ArgumentTypeError("give seconds, or a time such as 1:30") from None


def _channel(text: str) -> int | str:
    return int(text) if text.isdecimal() else text


_PARSED_AS: dict[Any, dict[str, Any]] = {
    int: {"type": int},
    float: {"type": float},
    str: {},
    list[str]: {"action": "append"},
    Files: {"action": "extend", "nargs": "+"},
    Seconds: {"type": _time},
    Channel: {"type": _channel},
}


class Parser(argparse.ArgumentParser):
    """Puts off what only a chosen subcommand needs, so that every command starts quickly."""

    def __init__(self, *arguments: Any, **settings: Any) -> None:
        super().__init__(*arguments, **settings)
        self._deferred: list[Callable[[Parser], None]] = []
        self._defaults_to_show: list[tuple[argparse.Action, Callable[[], object]]] = []

    def defer(self, add_arguments: Callable[["Parser"], None]) -> None:
        """Add arguments only if this subcommand is chosen."""
        self._deferred.append(add_arguments)

    def show_default(self, action: argparse.Action, default: Callable[[], object]) -> None:
        """Look a default up only if help is shown, since that imports its function."""
        self._defaults_to_show.append((action, default))

    def parse_known_args(self, *arguments: Any, **settings: Any) -> Any:
        while self._deferred:
            self._deferred.pop(0)(self)
        return super().parse_known_args(*arguments, **settings)

    def format_help(self) -> str:
        while self._defaults_to_show:
            action, default = self._defaults_to_show.pop()
            if default() not in (None, (), ""):
                action.help = f"{action.help} (default: {help_text(str(default()))})"
        return super().format_help()


def as_flag(fix: Fix) -> str:
    """Word an option for the command line.

    >>> [as_flag(fix) for fix in (Fix("text_column", "NAME"), Fix("transcript", False), Fix("table", "FILE"))]
    ['--text-column NAME', '--no-transcript', '-i FILE']
    """
    name = fix.option.replace("_", "-")
    if fix.value is False:
        return f"--no-{name}"
    flag = _SHORT_FLAGS.get(fix.option, f"--{name}")
    return f"{flag} {fix.value}" if isinstance(fix.value, str) else flag


def help_text(text: str) -> str:
    """Keep argparse from reading a percent sign as a format."""
    return text.replace("%", "%%")


def add_option(parser: argparse._ActionsContainer, option: Option) -> argparse.Action:
    """An option that is not given stays None, and is not passed on."""
    settings: dict[str, Any]
    if option.kind is bool:
        settings = {"action": "store_const", "const": not option.negated}
    elif get_origin(option.kind) is Literal:
        choices = get_args(option.kind)
        settings = {"choices": choices, "type": type(choices[0])}
    elif option.file_columns:
        settings = {"metavar": "FILE"}
    else:
        settings = {"metavar": option.metavar, **_PARSED_AS[option.kind]}
    flag = as_flag(Fix(option.name, False if option.negated else None))
    return parser.add_argument(flag, dest=option.name, help=help_text(option.help), **settings)


def add_command(
    commands: Subcommands, name: str, summary: str, run: Callable[[argparse.Namespace], None], examples: str = ""
) -> Parser:
    parser = commands.add_parser(
        name,
        help=help_text(summary),
        description=as_sentence(summary),
        epilog=f"examples:\n{examples}" if examples else None,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.set_defaults(run=run)
    return parser


def add_group(commands: Subcommands, name: str, summary: str, member: str = "COMMAND") -> Subcommands:
    parser = commands.add_parser(name, help=help_text(summary), description=as_sentence(summary))
    return parser.add_subparsers(title=f"{member.lower()}s", metavar=member, required=True)


def add_model_option(parser: argparse.ArgumentParser, tasks: Sequence[str] = ()) -> None:
    """Add `--model`. With `tasks`, it may be given once for each of them."""
    purpose = "a folder made by `rimshot train`, in place of the shipped model"
    if tasks:
        parser.add_argument("--model", action="append", metavar="DIR", help=f"{purpose} for {' or '.join(tasks)}")
    else:
        parser.add_argument("--model", metavar="DIR", help=purpose)


def add_machine_options(parser: argparse.ArgumentParser, *, jobs: bool = True) -> None:
    group = parser.add_argument_group("this machine")
    if jobs:
        group.add_argument("--jobs", type=int, metavar="N", help="cores to use (default: all that are allowed)")
    group.add_argument("--cache", metavar="DIR", help="where downloads are kept (or set RIMSHOT_CACHE)")
    group.add_argument("--base", metavar="DIR", help="a copy of the base model (or set RIMSHOT_BASE)")
    group.add_argument("--verbose", action="store_true", help="log progress even when not on a terminal")


def add_input_options(parser: argparse.ArgumentParser, purpose: str, *roles: str) -> None:
    """Add `-i`, and a `--ROLE-column` for each role."""
    group = parser.add_argument_group("reading a table")
    group.add_argument(
        "-i",
        "--input",
        metavar="FILE",
        help=f"{purpose}: CSV, TSV, JSON, Parquet, xlsx, a document or one text a line; - is standard input",
    )
    add_layout_options(group, *roles)


def add_layout_options(group: argparse._ArgumentGroup, *roles: str) -> None:
    for option in table_options(*roles):
        add_option(group, option)


def add_output_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("writing results")
    group.add_argument(
        "-o",
        "--output",
        metavar="FILE",
        help="write the results, beside any input columns, to a .csv, .tsv, .jsonl, .parquet or .xlsx file",
    )
    group.add_argument("--json", action="store_true", help="print each result as a line of JSON, in order")


def given_options(options: argparse.Namespace) -> dict[str, Any]:
    """Return the options that were given, as keywords for the function behind the command."""
    values = {"table" if name == "input" else name: value for name, value in vars(options).items()}
    return {name: value for name, value in values.items() if value is not None and name not in _FOR_THE_COMMAND}


def options_of(command: Command, given: argparse.Namespace) -> dict[str, Any]:
    """Return those of a command's declared options that were given."""
    values = {option.name: getattr(given, option.name) for option in command.options}
    return {name: value for name, value in values.items() if value is not None}


def models_of(command: Command, given: argparse.Namespace) -> "Models":
    from rimshot.models.in_use import Models

    return Models.of(getattr(given, "model", None), command.models)


def layout_of(options: argparse.Namespace) -> "Layout":
    from rimshot.tables.read import Layout

    return Layout(**{field.name: getattr(options, field.name, None) for field in fields(Layout)})
