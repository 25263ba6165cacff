"""The commands that give a result for each text, from their arguments or from a table."""

import argparse

from rimshot.cli.options import add_input_options, add_output_options, layout_of, models_of, options_of
from rimshot.declarations import Command
from rimshot.errors import Fix, RimshotError
from rimshot.tables.table import Table


def add_arguments(parser: argparse.ArgumentParser, command: Command) -> None:
    """A later input is one value for every text: before the texts if it is required, and an option if not."""
    first, *later = command.inputs
    for source in later:
        if source.required:
            parser.add_argument(source.keyword, nargs="?", metavar=source.keyword.upper(), help=source.help)
        else:
            parser.add_argument(f"--{source.keyword}", metavar="TEXT", help=f"{source.help}, for every text")
    parser.add_argument("texts", nargs="*", metavar=first.keyword.upper(), help=first.help)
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
            raise RimshotError(f"There are two sources of {column.role}.", "Give {} or {}, not both.", *options)
        fixed[column.role] = value

    function = RowFunction.of(command, options_of(command, given), models_of(command, given), given.jobs, chosen)
    if given.input is None:
        rows = [[text, *fixed.values()] for text in given.texts]
        table = Table("The command line", [command.columns[0].role, *fixed], rows.__iter__, len(rows))
        send_rows(function, table, view_of(command), given, fixed)
    else:
        send_rows(function, TableFile(given.input, layout_of(given)), view_of(command), given, fixed)


def _check_one_source(command: Command, given: argparse.Namespace) -> None:
    leading = [source.keyword for source in command.inputs[1:] if source.required]
    has_arguments = given.texts or any(getattr(given, keyword) is not None for keyword in leading)
    is_clear = bool(given.texts) if given.input is None else not has_arguments
    if not is_clear:
        texts = " and then ".join([*(f"the {keyword}" for keyword in leading), "texts"])
        raise RimshotError(f"Give {texts} as arguments, or a file with -i FILE (- is standard input): one of the two.")
