"""`rimshot predict`."""

import argparse
import sys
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
from rimshot.errors import RimshotError

if TYPE_CHECKING:
    from rimshot.analysis.predict.predictor import LinePrediction, Predictor
    from rimshot.files.formats import Format
    from rimshot.files.source import Source

_EXAMPLES = """\
  rimshot predict pilot.fdx
  rimshot predict episode.srt -o scored.csv
  rimshot predict rehearsal/turns.csv --model my-model"""
_BAR = 10


def add_commands(commands: Commands) -> None:
    parser = add_command(
        commands, "predict", "mark the lines of a script that are likely to get a laugh", _run, _EXAMPLES
    )
    parser.add_argument(
        "input",
        metavar="SCRIPT",
        help="a script or talk (text, Final Draft, Word, PDF, RTF, HTML, Markdown), subtitles or a table of lines; "
        "- is standard input",
    )
    parser.set_defaults(texts=[])
    add_model_option(parser)
    add_layout_options(parser.add_argument_group("reading a table"), "text", "speaker")
    add_output_options(parser)
    add_machine_options(parser)


def _run(options: argparse.Namespace) -> None:
    from rimshot.analysis.predict.predictor import is_table, load_predictor
    from rimshot.files.formats import format_of
    from rimshot.files.source import open_source

    predictor = load_predictor(options.model)
    if options.format not in (None, "txt") or options.text_column or options.speaker_column:
        _run_table(predictor, options)
        return
    with open_source(options.input, options.encoding) as source:
        format = format_of(source)
        if not is_table(source, format):
            _run_script(predictor, source, format, options)
        elif options.format == "txt":
            _run_script(predictor, source, "text", options)
        elif options.input != "-" and Path(options.input).is_file():
            _run_table(predictor, options)
        else:
            raise RimshotError(f"{source.name} is a table in a pipe. Name its format with --format.")


def _run_table(predictor: "Predictor", options: argparse.Namespace) -> None:
    from rimshot.analysis.predict.predictor import LinePrediction
    from rimshot.cli.rows import Job, run_job

    judge = partial(predictor.predict_rows, jobs=options.jobs)
    job = Job(predictor.columns(layout_of(options)), LinePrediction, judge, lambda _, line: [_show(line)], _outcome)
    run_job(job, options)


def _run_script(predictor: "Predictor", source: "Source", format: "Format", options: argparse.Namespace) -> None:
    from rimshot.analysis.predict.predictor import LinePrediction, transcript_lines
    from rimshot.cli.rows import run_maker
    from rimshot.dialogue.transcripts import transcript_of

    transcript = transcript_of(source, format)
    predict = partial(predictor.predict, transcript_lines(transcript), options.jobs)
    run_maker(predict, LinePrediction, _show, options, [options.input])
    if transcript.unspoken:
        print(f"Lines of titles, headings and action that were left out: {transcript.unspoken:,}.", file=sys.stderr)


def _outcome(line: "LinePrediction") -> str:
    return "likely" if line.likely else "unlikely"


def _show(line: "LinePrediction") -> str:
    said = printable(f"{line.speaker}: {line.text}" if line.speaker else line.text)
    if line.score is None:
        return f"{styled('error', 'red')}  {line.error}  {said[:40]}"
    bar = ("█" * round(line.score * _BAR)).ljust(_BAR)
    mark = styled(f"laugh {bar}", "magenta") if line.likely else styled(f"      {bar}", "dim")
    time = "" if line.start is None else styled(clock(line.start), "dim") + "  "
    return f"{mark} {line.score:.2f}  {time}{said}"
