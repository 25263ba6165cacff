"""`rimshot listen`."""

import argparse
import sys
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

from rimshot.cli.options import models_of, options_of
from rimshot.cli.terminal import printable, progress_bar, styled
from rimshot.clock import clock
from rimshot.declarations import Command
from rimshot.errors import RimshotError

if TYPE_CHECKING:
    from rimshot.speech.results import Listening

_BEST_LINES = 5


def add_arguments(parser: argparse.ArgumentParser, command: Command) -> None:
    parser.add_argument("recording", nargs="+", metavar="RECORDING", help=command.inputs[0].help)
    parser.add_argument(
        "-o", "--output", metavar="DIR", help="add a report page, turns, a TextGrid and subtitles to this folder"
    )
    parser.add_argument("--json", action="store_true", help="print each recording's result as a line of JSON")


def run(command: Command, given: argparse.Namespace) -> None:
    from rimshot.tables.json_lines import json_line

    arguments = options_of(command, given) | {"recording": given.recording, "output": given.output}
    with progress_bar() as show:
        arguments["progress"] = lambda file, share: show(Path(file).name, share)
        results = command.call(arguments, models_of(command, given), given.jobs)
    failed = [result for result in results if result.error]
    for result in results:
        if given.json:
            fields = asdict(result)
            sys.stdout.write(json_line(fields, list(fields.values())))
        elif not result.error:
            print("\n".join(_summary(result)), end="\n\n")
    if given.output and len(failed) < len(results) and not given.json:
        print(printable(f"Open {_page_to_open(Path(given.output), results)}"))
    for result in failed[:-1]:
        print(f"rimshot: {printable(str(result.error))}", file=sys.stderr)
    if failed:
        raise RimshotError(str(failed[-1].error))


def _page_to_open(folder: Path, results: list["Listening"]) -> Path:
    from rimshot.speech.collection.folder import INDEX, page_of

    if len(results) > 1 and (folder / INDEX).exists():
        return folder / INDEX
    return page_of(folder, results[0])


def _summary(result: "Listening") -> list[str]:
    from rimshot.speech.results import caption_of, laugh_seconds

    best = result.best_lines()
    lines = [
        f"{styled(printable(result.file), 'magenta')}  {clock(result.duration or 0)}",
        f"  Laughs: {len(result.laughs)}, or {result.laughs_per_minute:.1f} a minute, "
        f"with {60 * (result.laugh_share or 0):.1f} s of laughter a minute",
        f"  Lines that got one: {len(best)} of {len(result.turns)}",
        *(styled(f"  {printable(note)}", "yellow") for note in result.notes),
    ]
    for turn in best[:_BEST_LINES]:
        time = styled(f"{clock(turn.start):>7}", "dim")
        words = caption_of(turn, f"({turn.prosody.duration:.1f} s of speech)")
        lines.append(f"  {time} {laugh_seconds(turn):4.1f} s  {printable(words, 200)}")
    return lines
