"""`rimshot study`."""

import argparse
import json
import shutil
import textwrap
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

from rimshot.cli.options import add_option, options_of
from rimshot.cli.terminal import printable, progress_bar, styled
from rimshot.commands import TURN_ROLES
from rimshot.declarations import Command, column_option
from rimshot.tables.table import count_of

if TYPE_CHECKING:
    from rimshot.studies.results import Study

_WIDEST = 110


def add_arguments(parser: argparse.ArgumentParser, command: Command) -> None:
    parser.add_argument("turns", nargs="+", metavar="TURNS", help=command.inputs[0].help)
    parser.add_argument(
        "-o", "--output", metavar="REPORT", help="an .html file or a folder; CSV, LaTeX and ARFF go beside the page"
    )
    parser.add_argument("--json", action="store_true", help="print the whole result as a line of JSON")
    table = parser.add_argument_group("reading a table")
    for role in TURN_ROLES:
        add_option(table, column_option(role))


def run(command: Command, given: argparse.Namespace) -> None:
    chosen = {role: getattr(given, f"{role}_column") for role in TURN_ROLES}
    columns = {role: name for role, name in chosen.items() if name is not None}
    arguments = options_of(command, given) | {"turns": given.turns, "output": given.output, "columns": columns}
    with progress_bar() as show:
        result = command.call(arguments | {"progress": show}, None, given.jobs)
    if given.json:
        print(json.dumps(asdict(result), allow_nan=False))
        return
    _summarise(result)
    if given.output:
        from rimshot.studies.destination import page_path, tables_folder

        page = page_path(Path(given.output))
        print(printable(f"Open {page}. Its tables and features are in {tables_folder(page)}"))
    else:
        print(styled("Add -o report.html for the tables, the plots and the tree.", "dim"))


def _summarise(result: "Study") -> None:
    def wrapped(text: str) -> str:
        width = min(shutil.get_terminal_size().columns, _WIDEST)
        return textwrap.fill(printable(text), width, initial_indent="- ", subsequent_indent="  ")

    recordings = count_of(result.recording_count, "recording")
    print(styled(f"{result.turn_count:,} turns in {recordings}, {result.humorous_share:.1%} humorous", "magenta"))
    for heading, sentences, style in (("Findings", result.findings, "green"), ("Limits", result.notes, "yellow")):
        if sentences:
            print("", styled(heading, style), *map(wrapped, sentences), sep="\n")
    print()
