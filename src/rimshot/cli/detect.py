"""`rimshot detect`."""

import argparse
from functools import partial
from typing import TYPE_CHECKING

from rimshot.cli.options import Commands, add_command, add_input_options, add_machine_options, add_output_options
from rimshot.cli.terminal import printable, styled

if TYPE_CHECKING:
    from rimshot.detection.detector import Detection

_EXAMPLES = """\
  rimshot detect "I told my suitcase there will be no holiday. Now I have emotional baggage." --explain
  rimshot detect "Does this make espresso?" --about "Swiss Army knife"
  rimshot detect -i questions.csv -o scored.csv
  rimshot detect -i - --fast --json < messages.txt

verdicts:
  joke     confident enough to act on
  unsure   for a person to review
  serious  not a joke"""
_COLOURS = {"joke": "magenta", "unsure": "yellow", "serious": "green"}
_OFFENSIVE = 1.0


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, "detect", "tell jokes from serious texts", _run, _EXAMPLES)
    parser.add_argument("texts", nargs="*", metavar="TEXT", help="a text to judge")
    parser.add_argument("--about", metavar="TITLE", help="the title of the product that every text is a question about")
    parser.add_argument("--explain", action="store_true", help="give the evidence for each joke")
    parser.add_argument("--fast", action="store_true", help="use the first stage alone: less exact, no download")
    parser.add_argument(
        "--false-alarms",
        type=float,
        metavar="RATE",
        help="the share of ordinary texts that may be called joke (default: the model's, such as 0.01)",
    )
    parser.add_argument(
        "--model",
        action="append",
        default=[],
        metavar="DIR",
        help="a questions or text folder made by `rimshot train`, in place of the shipped one; may be given for each",
    )
    add_input_options(parser, "texts to judge", "text", "about")
    add_output_options(parser)
    add_machine_options(parser)


def _run(options: argparse.Namespace) -> None:
    from rimshot.cli.rows import Job, run_job
    from rimshot.detection.detector import Detection, load_detector
    from rimshot.tables.table import about_column, text_column

    settings = {name: getattr(options, name) for name in ("fast", "explain", "false_alarms", "jobs")}
    job = Job(
        [text_column(options.text_column), about_column(options.about_column)],
        Detection,
        partial(load_detector(*options.model).stream, **settings),
        _show,
        lambda result: str(result.verdict),
    )
    run_job(job, options, [options.about])


def _show(cells: list[str], result: "Detection") -> list[str]:
    from rimshot.detection.explain import TYPED_WORD

    carrying = {word.lower() for word in result.highlights}

    def highlighted(text: str) -> str:
        return TYPED_WORD.sub(lambda word: styled(word[0], "marked") if word[0].lower() in carrying else word[0], text)

    verdict = styled(f"{result.verdict:<7}", _COLOURS[str(result.verdict)])
    lines = [f"{verdict} {result.score:.2f}  {printable(cells[0], 100) if result.passage else highlighted(cells[0])}"]
    if result.passage and result.verdict != "serious":
        lines.append(f"from character {result.passage_start:,}: {highlighted(printable(result.passage))}")
    notes = []
    if result.incongruity is not None:
        notes += [
            f"about {printable(cells[1], 60)}",
            f"incongruity {result.incongruity:.2f}",
            f"subjectivity {result.subjectivity:.2f}",
        ]
    if result.offense_rating is not None and (result.verdict != "serious" or result.offense_rating > _OFFENSIVE):
        notes += [f"humor {result.humor_rating:.1f} of 5"] * (result.verdict != "serious")
        notes.append(f"offense {result.offense_rating:.1f} of 5")
    return [
        *lines,
        *[styled(" · ".join(notes), "dim")] * bool(notes),
        *(f"- {printable(why)}" for why in result.reasons),
    ]
