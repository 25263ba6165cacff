"""A subcommand for each entry in `commands.py`."""

import argparse
from functools import partial
from typing import Any, Literal, get_args, get_origin

from rimshot.cli import listen, makers, predict, rows, study
from rimshot.cli.options import (
    Parser,
    Subcommands,
    add_command,
    add_group,
    add_machine_options,
    add_model_option,
    as_flag,
)
from rimshot.clock import seconds_of
from rimshot.commands import COMMANDS, GROUPS
from rimshot.declarations import Channel, Command, Files, Option, Seconds
from rimshot.errors import Fix

# Each adds a shape's inputs and outputs to a parser, and runs a command of that shape.
_SHAPES: dict[str, Any] = {"row": rows, "maker": makers, "script": predict, "recording": listen, "turns": study}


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


def add_commands(subcommands: Subcommands) -> None:
    groups: dict[str, Subcommands] = {"": subcommands}
    for command in COMMANDS.values():
        group, _, name = command.words.rpartition(" ")
        if group not in groups:
            groups[group] = add_group(subcommands, group, GROUPS.get(group, group))
        run = partial(_SHAPES[command.shape].run, command)
        examples = "\n".join(f"  {line}" for line in command.usage)
        add_command(groups[group], name, command.summary, run, examples).defer(partial(_add_arguments, command))


def _add_arguments(command: Command, parser: Parser) -> None:
    _SHAPES[command.shape].add_arguments(parser, command)
    for option in command.options:
        action = _add_option(parser, option)
        if option.kind is not bool:
            parser.show_default(action, partial(command.default_of, option.name))
    if command.models:
        add_model_option(parser, command.models)
    add_machine_options(parser)


def _add_option(parser: argparse.ArgumentParser, option: Option) -> argparse.Action:
    """An option that is not given stays None, and is not passed on."""
    settings: dict[str, Any]
    if option.kind is bool:
        settings = {"action": "store_const", "const": not option.negated}
    elif get_origin(option.kind) is Literal:
        settings = {"choices": get_args(option.kind)}
    elif option.file_columns:
        settings = {"metavar": "FILE"}
    else:
        settings = {"metavar": option.metavar, **_PARSED_AS[option.kind]}
    flag = as_flag(Fix(option.name, False if option.negated else None))
    return parser.add_argument(flag, dest=option.name, help=option.help, **settings)
