"""The commands that give a result for each text, from their arguments or from a table."""

import argparse

from rimshot.cli.options import (
    add_input_options,
    add_option,
    add_output_options,
    help_text,
    layout_of,
    models_of,
    options_of,
)
from rimshot.declarations import Command, Option
from rimshot.errors import Fix, RimshotError
from rimshot.tables.table import Table


def add_arguments(parser: argparse.ArgumentParser, command: Command) -> None:
    """A later input is one value for every text: before the texts if it is required, and an option if not."""
    first, *later = command.inputs
    for source in later:
        if source.required:
            parser.add_argument(source.keyword, nargs="?", metavar=source.keyword.upper(), help=help_text(source.help))
        else:
            add_option(parser, Option(source.keyword, str, f"{source.help}, for every text", "TEXT"))
    parser.add_argument(first.keyword, nargs="*", metavar=first.keyword.upper(), help=help_text(first.help))
    add_input_options(parser, "in place of arguments", *(column.role for column in command.columns))
    add_output_options(parser)


def run(command: Command, given: argparse.Namespace) -> None:
    from rimshot.cli.results import send_rows
    from rimshot.cli.views import view_of
    from rimshot.runner.row_function import RowFunction
    from rimshot.runner.tables import TableFile

    _check_one_source(command, given)
    chosen = {column.role: getattr(given, f"{column.role}_column") for column in command.columns}
    fixed = {}
    for source, column in zip(command.inputs[1:], command.columns[1:], strict=True):
        value = getattr(given, source.keyword)
        if value is None:
            continue
        if chosen[column.role] is not None:
            options = Fix(source.keyword), Fix(f"{column.role}_column")
            raise RimshotError("One value for every row cannot go with a column.", "Give {} or {}, not both.", *options)
        fixed[column.role] = value

    function = RowFunction.of(command, options_of(command, given), models_of(command, given), given.jobs, chosen)
    if given.input is None:
        rows = [[text, *fixed.values()] for text in getattr(given, command.inputs[0].keyword)]
        table = Table("The command line", [command.columns[0].names[0], *fixed], rows.__iter__, len(rows))
        send_rows(function, table, view_of(command), given, fixed)
    else:
        send_rows(function, TableFile(given.input, layout_of(given)), view_of(command), given, fixed)


def _check_one_source(command: Command, given: argparse.Namespace) -> None:
    first, *later = command.inputs
    leading = [source.keyword for source in later if source.required]
    texts = getattr(given, first.keyword)
    has_arguments = texts or any(getattr(given, keyword) is not None for keyword in leading)
    is_clear = bool(texts) if given.input is None else not has_arguments
    if not is_clear:
        wanted = " and then ".join(keyword.upper() for keyword in (*leading, first.keyword)) if leading else "texts"
        raise RimshotError(f"Give {wanted} as arguments or a file with -i FILE (- is standard input): one of the two.")
