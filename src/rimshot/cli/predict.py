"""`rimshot predict`, whose one file is a script or a table of lines."""

import argparse
import sys
from functools import partial
from typing import TYPE_CHECKING

from rimshot.cli.options import add_layout_options, add_output_options, layout_of, models_of
from rimshot.declarations import Command

if TYPE_CHECKING:
    from rimshot.files.formats import Format
    from rimshot.files.source import Source


def add_arguments(parser: argparse.ArgumentParser, command: Command) -> None:
    parser.add_argument(
        "input",
        metavar="SCRIPT",
        help="a script or talk (text, Final Draft, Word, PDF, RTF, HTML, Markdown), subtitles or a table of lines; "
        "- is standard input",
    )
    add_layout_options(parser.add_argument_group("reading a table"), "text", "speaker")
    add_output_options(parser)


def run(command: Command, given: argparse.Namespace) -> None:
    from rimshot.files.formats import format_of
    from rimshot.files.source import open_source
    from rimshot.predict.predictor import is_table

    if given.format not in (None, "txt") or given.text_column or given.speaker_column:
        _run_table(command, given)
        return
    with open_source(given.input, given.encoding) as source:
        format = format_of(source)
        if not is_table(source, format):
            _run_script(command, source, format, given)
        elif given.format == "txt":
            _run_script(command, source, "text", given)
        else:
            _run_table(command, given, source)


def _run_table(command: Command, given: argparse.Namespace, source: "Source | None" = None) -> None:
    from rimshot.cli.results import send_rows
    from rimshot.cli.views import view_of
    from rimshot.predict.predictor import Predictor
    from rimshot.runner.row_function import RowFunction
    from rimshot.runner.tables import TableFile

    models = models_of(command, given)
    predictor = models.load(Predictor, "predict")
    layout = layout_of(given)
    function = RowFunction(
        columns=predictor.columns(layout),
        result_type=command.load_result_type(),
        results=partial(predictor.predict_rows, jobs=given.jobs),
        model_folders=[*models.chosen.values()],
    )
    send_rows(function, TableFile(given.input, layout, source), view_of(command), given)


def _run_script(command: Command, source: "Source", format: "Format", given: argparse.Namespace) -> None:
    from rimshot.cli.results import send_made
    from rimshot.cli.views import view_of
    from rimshot.dialogue.transcripts import transcript_of
    from rimshot.predict.predictor import Predictor, transcript_lines

    predictor = models_of(command, given).load(Predictor, "predict")
    transcript = transcript_of(source, format)
    predict = partial(predictor.predict, transcript_lines(transcript), given.jobs)
    send_made(predict, command.load_result_type(), view_of(command), given, [given.input])
    if transcript.unspoken:
        print(f"Lines of titles, headings and action that were left out: {transcript.unspoken:,}.", file=sys.stderr)
