"""A subcommand for each entry in `commands.py`."""

from functools import partial
from typing import Any

from rimshot.cli import listen, makers, predict, rows, study
from rimshot.cli.options import (
    Parser,
    Subcommands,
    add_command,
    add_group,
    add_machine_options,
    add_model_option,
    add_option,
)
from rimshot.commands import COMMANDS, GROUPS
from rimshot.declarations import Command

# Each adds a shape's inputs and outputs to a parser, and runs a command of that shape.
_SHAPES: dict[str, Any] = {"row": rows, "maker": makers, "script": predict, "recording": listen, "turns": study}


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
        action = add_option(parser, option)
        if option.kind is not bool:
            parser.show_default(action, partial(command.default_of, option.name))
    if command.models:
        add_model_option(parser, command.models)
    add_machine_options(parser)
