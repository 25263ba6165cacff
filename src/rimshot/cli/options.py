"""Options that mean the same in every command."""

import argparse
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

from rimshot.declarations import Command
from rimshot.errors import Fix
from rimshot.files.names import FORMATS

if TYPE_CHECKING:
    from rimshot.models.in_use import Models
    from rimshot.tables.read import Layout

Subcommands: TypeAlias = "argparse._SubParsersAction[Parser]"

_FOR_THE_COMMAND = ("run", "task", "output", "json", "cache", "base", "verbose")
_LAYOUT = ("format", "encoding", "sheet", "text_column", "about_column", "label_column", "speaker_column")
_SHORT_FLAGS = {"n": "-n", "table": "-i", "output": "-o"}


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
            if default() not in (None, ()):
                action.help = f"{action.help} (default: {default()})"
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


def add_command(
    commands: Subcommands, name: str, summary: str, run: Callable[[argparse.Namespace], None], examples: str = ""
) -> Parser:
    parser = commands.add_parser(
        name,
        help=summary,
        description=f"{summary[0].upper()}{summary[1:]}.",
        epilog=f"examples:\n{examples}" if examples else None,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.set_defaults(run=run)
    return parser


def add_group(commands: Subcommands, name: str, summary: str, member: str = "COMMAND") -> Subcommands:
    parser = commands.add_parser(name, help=summary, description=f"{summary.capitalize()}.")
    return parser.add_subparsers(title=f"{member.lower()}s", metavar=member, required=True)


def add_model_option(parser: argparse.ArgumentParser, tasks: Sequence[str] = ()) -> None:
    """Add `--model`. With `tasks`, it may be given once for each of them."""
    purpose = "a folder made by `rimshot train`, in place of the shipped model"
    if tasks:
        parser.add_argument("--model", action="append", metavar="DIR", help=f"{purpose} for {' or '.join(tasks)}")
    else:
        parser.add_argument("--model", metavar="DIR", help=purpose)


def add_machine_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("this machine")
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
    for role in roles:
        group.add_argument(f"--{role}-column", metavar="NAME", help=f"the {role} column, if it is not obvious")
    group.add_argument("--sheet", metavar="NAME", help="the sheet, if a workbook has several that fit")
    group.add_argument("--encoding", metavar="NAME", help="the encoding, if it cannot be worked out")
    group.add_argument("--format", choices=FORMATS, help="the format, if the file does not show it")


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

    return Layout(**{name: getattr(options, name) for name in _LAYOUT if name in options})
