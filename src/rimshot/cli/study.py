"""`rimshot study`."""

import argparse
import json
import shutil
import textwrap
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

from rimshot.cli.options import Commands, add_command, add_machine_options, given_options
from rimshot.cli.terminal import printable, progress_bar, styled

if TYPE_CHECKING:
    from rimshot.analysis.study.results import Study

_EXAMPLES = """\
  rimshot listen episodes/*.wav --turns annotations -o corpus
  rimshot study corpus --speakers speakers.csv -o report.html
  rimshot study subtitles/*.srt --json"""
_ROLES = ("label", "text", "speaker", "recording", "gender")
_WIDEST = 110


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, "study", "test how humorous turns differ from the rest", _run, _EXAMPLES)
    parser.add_argument(
        "turns", nargs="+", metavar="TURNS", help="the output of listen, tables of turns or transcripts, or folders"
    )
    parser.add_argument(
        "-o", "--output", metavar="REPORT", help="an .html file or a folder; CSV, LaTeX and ARFF go beside the page"
    )
    parser.add_argument("--json", action="store_true", help="print the whole result as a line of JSON")
    parser.add_argument("--speakers", metavar="FILE", help="a table of speaker and gender; genders are never guessed")
    parser.add_argument("--iterations", type=int, metavar="N", help="of the ADTree (default: 10)")
    parser.add_argument(
        "--guest-share", type=float, metavar="SHARE", help="a speaker with less of the turns is a GUEST (default: 0.05)"
    )
    parser.add_argument("--seed", type=int, metavar="S", help="the seed of the folds (default: 0)")

    table = parser.add_argument_group("reading the files")
    for role in _ROLES:
        table.add_argument(f"--{role}-column", metavar="NAME", help=f"the {role} column, if it is not obvious")
    table.add_argument("--encoding", metavar="NAME", help="of the turns and speakers, if it cannot be worked out")
    add_machine_options(parser)


def _run(options: argparse.Namespace) -> None:
    from rimshot.analysis.study.run import study

    given = given_options(options)
    columns = {role: given.pop(f"{role}_column") for role in _ROLES if f"{role}_column" in given}
    with progress_bar() as show:
        result = study(output=options.output, columns=columns, progress=show, **given)
    if options.json:
        print(json.dumps(asdict(result), allow_nan=False))
        return
    _summarise(result)
    if options.output:
        from rimshot.analysis.study.destination import page_path, tables_folder

        page = page_path(Path(options.output))
        print(printable(f"Open {page}. Its tables and features are in {tables_folder(page)}"))
    else:
        print(styled("Add -o report.html for the tables, the plots and the tree.", "dim"))


def _summarise(result: "Study") -> None:
    def wrapped(text: str) -> str:
        width = min(shutil.get_terminal_size().columns, _WIDEST)
        return textwrap.fill(printable(text), width, initial_indent="- ", subsequent_indent="  ")

    recordings = "1 recording" if result.recording_count == 1 else f"{result.recording_count:,} recordings"
    print(styled(f"{result.turn_count:,} turns in {recordings}, {result.humorous_share:.1%} humorous", "magenta"))
    for heading, sentences, style in (("Findings", result.findings, "green"), ("Limits", result.notes, "yellow")):
        if sentences:
            print("", styled(heading, style), *map(wrapped, sentences), sep="\n")
    print()
