"""The commands that make a list of things from one prompt."""

import argparse
import sys
from functools import partial

from rimshot.cli.options import add_option, add_output_options, help_text, models_of, options_of
from rimshot.cli.terminal import printable
from rimshot.declarations import ENCODING, Command, Option
from rimshot.errors import offering


def add_arguments(parser: argparse.ArgumentParser, command: Command) -> None:
    [source] = command.inputs
    count = "+" if source.required else "*"
    parser.add_argument(source.keyword, nargs=count, metavar=source.keyword.upper(), help=help_text(source.help))
    add_output_options(parser)
    if any(option.file_columns for option in command.options):
        add_option(parser, ENCODING)


def run(command: Command, given: argparse.Namespace) -> None:
    from rimshot.cli.results import send_made
    from rimshot.cli.views import view_of

    arguments = options_of(command, given)
    [source] = command.inputs
    words = getattr(given, source.keyword)
    if words:
        arguments[source.keyword] = " ".join(words)
    files = []
    for option in command.options:
        if option.file_columns and option.name in arguments:
            files.append(arguments[option.name])
            arguments[option.name] = _texts_in(arguments[option.name], option, given.encoding)

    models = models_of(command, given)
    view = view_of(command)
    make = partial(command.call, arguments, models, given.jobs)
    results = send_made(make, command.load_result_type(), view, given, files)
    if shortfall := view.shortfall(arguments | {"model": models}, results):
        print(printable(shortfall), file=sys.stderr)


@offering("encoding")
def _texts_in(path: str, option: Option, encoding: str | None) -> list[str]:
    from rimshot.tables.read import Layout, read_cells
    from rimshot.tables.table import Column

    return [text for [text] in read_cells(path, [Column("text", option.file_columns)], Layout(encoding=encoding))]
