"""`rimshot detect`."""

import argparse
from functools import partial
from typing import TYPE_CHECKING

from rimshot.cli.options import (
    Commands,
    add_command,
    add_input_options,
    add_machine_options,
    add_model_option,
    add_output_options,
)
from rimshot.cli.terminal import printable, styled

if TYPE_CHECKING:
    from rimshot.detection.detector import Detection

_EXAMPLES = """\
  rimshot detect "Does this make espresso?" --about "Swiss Army knife"
  rimshot detect -i questions.csv -o scored.csv
  rimshot detect -i - --fast --json < questions.txt

verdicts:
  joke     confident enough to act on
  unsure   for a person to review
  serious  safe to leave alone"""
_COLOURS = {"joke": "magenta", "unsure": "yellow", "serious": "green"}


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, "detect", "tell jokes from serious questions", _run, _EXAMPLES)
    parser.add_argument("texts", nargs="*", metavar="TEXT", help="a text to judge")
    parser.add_argument("--about", metavar="TITLE", help="the title of the product that every text is about")
    parser.add_argument("--fast", action="store_true", help="use the first stage alone: less exact, no download")
    parser.add_argument(
        "--false-alarms",
        type=float,
        metavar="RATE",
        help="the share of ordinary questions that may be called joke (default: the model's, such as 0.01)",
    )
    add_model_option(parser)
    add_input_options(parser, "texts to judge", "text", "about")
    add_output_options(parser)
    add_machine_options(parser)


def _run(options: argparse.Namespace) -> None:
    from rimshot.cli.rows import Job, run_job
    from rimshot.detection.detector import Detection, load_detector
    from rimshot.tables.table import about_column, text_column

    detector = load_detector(options.model)
    job = Job(
        [text_column(options.text_column), about_column(options.about_column)],
        Detection,
        partial(detector.stream, fast=options.fast, false_alarms=options.false_alarms, jobs=options.jobs),
        _show,
        lambda result: str(result.verdict),
    )
    run_job(job, options, [options.about])


def _show(cells: list[str], result: "Detection") -> list[str]:
    notes = [*result.reasons]
    if result.incongruity is not None:
        notes += [f"about {printable(cells[1], 60)}", f"incongruity {result.incongruity:.2f}"]
    notes.append(f"subjectivity {result.subjectivity:.2f}")
    verdict = styled(f"{result.verdict:<7}", _COLOURS[str(result.verdict)])
    return [f"{verdict} {result.score:.2f}  {cells[0]}", styled(" · ".join(notes), "dim")]
