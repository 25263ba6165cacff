"""`rimshot predict`."""

import argparse
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from rimshot.cli.options import (
    Commands,
    add_command,
    add_layout_options,
    add_machine_options,
    add_model_option,
    add_output_options,
    layout_of,
)
from rimshot.cli.terminal import printable, styled
from rimshot.clock import clock
from rimshot.files.names import names_a_table

if TYPE_CHECKING:
    from rimshot.analysis.predict.predictor import LinePrediction

_EXAMPLES = """\
  rimshot predict pilot.txt
  rimshot predict episode.srt -o scored.csv
  rimshot predict rehearsal/turns.csv --model my-model"""
_BAR = 10


def add_commands(commands: Commands) -> None:
    parser = add_command(
        commands, "predict", "mark the lines of a script that are likely to get a laugh", _run, _EXAMPLES
    )
    parser.add_argument(
        "input", metavar="SCRIPT", help="a script, subtitle file, talk or table of lines; - is standard input"
    )
    parser.set_defaults(texts=[])
    add_model_option(parser)
    add_layout_options(parser.add_argument_group("reading a table"), "text", "speaker")
    add_output_options(parser)
    add_machine_options(parser)


def _run(options: argparse.Namespace) -> None:
    from rimshot.analysis.predict.predictor import LinePrediction, load_predictor, transcript_lines
    from rimshot.cli.rows import Job, run_job, run_maker
    from rimshot.files.source import open_source

    predictor = load_predictor(options.model)
    if (
        names_a_table(Path(options.input).name)
        or options.format not in (None, "txt")
        or options.text_column
        or options.speaker_column
    ):
        judge = partial(predictor.predict_rows, jobs=options.jobs)
        job = Job(predictor.columns(layout_of(options)), LinePrediction, judge, lambda _, line: [_show(line)], _outcome)
        run_job(job, options)
        return

    def predict() -> list[LinePrediction]:
        with open_source(options.input) as source:
            return predictor.predict(transcript_lines(source.path), options.jobs)

    run_maker(predict, LinePrediction, _show, options, [options.input])


def _outcome(line: "LinePrediction") -> str:
    return "likely" if line.likely else "unlikely"


def _show(line: "LinePrediction") -> str:
    said = printable(f"{line.speaker}: {line.text}" if line.speaker else line.text)
    if line.score is None:
        return f"{styled('error', 'red')}  {line.error}  {said[:40]}"
    mark = styled(
        f"{'laugh' * bool(line.likely):<5} {'█' * round(line.score * _BAR):<{_BAR}}",
        "magenta" if line.likely else "dim",
    )
    return f"{mark} {line.score:.2f}  {'' if line.start is None else styled(clock(line.start), 'dim') + '  '}{said}"
