"""`rimshot train`, `evaluate` and `download`."""

import argparse
import json
import sys
from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from typing import Literal

import rimshot
from rimshot.cli.options import (
    Parser,
    Subcommands,
    add_command,
    add_group,
    add_input_options,
    add_machine_options,
    add_model_option,
    add_option,
    given_options,
)
from rimshot.cli.terminal import print_figures, printable
from rimshot.declarations import Files, Option
from rimshot.tasks import MEASURABLE, TASKS, TRAINABLE, Action

_NOTE_CHARACTERS = 240
# The options that only some tasks take.
_TASK_OPTIONS = (
    Option("catalogue", str, "titles with questions, reviews or descriptions", "FILE"),
    Option("cmudict", str, "the file cmudict.dict", "FILE"),
    Option("epochs", int, "passes over the pairs (default: 60)", "N"),
    Option("false_alarms", float, "serious texts that it may call joke", "RATE"),
    Option("held_out", str, "the held_out folder of a clone of Rimshot, if you run outside one", "DIR"),
    Option("joke_share", float, "of your real traffic, for precision", "SHARE"),
    Option("music", Files, "folders of music (default: Debian's)", "DIR"),
    Option("part", Literal["dev", "test"], "of the public data (default: test)"),
    Option("quick", bool, "skip or shorten what takes many minutes"),
    Option("seq2seq", str, "a folder made by `train seq2seq`, to set beside it", "DIR"),
    Option("split", Literal["official", "paper"], "of Humicroedit (default: official)"),
    Option("wordnet", str, "the folder that holds data.noun", "DIR"),
)
_OPTIONS = {option.name: option for option in _TASK_OPTIONS}


def _add_task(
    group: Subcommands, verb: str, task: str, action: Action, run: Callable[[argparse.Namespace], None]
) -> Parser:
    examples = "\n".join(f"  rimshot {verb} {task} {example}" for example in action.examples)
    parser = add_command(group, task, action.summary, run, examples)
    parser.set_defaults(task=task)
    parser.defer(partial(_add_task_options, task, action))
    return parser


def _add_task_options(task: str, action: Action, parser: Parser) -> None:
    for option in action.options:
        if option == "model":
            add_model_option(parser, action.models)
        elif option == "jokes":
            add_input_options(parser, "your jokes, with or without labels and readings", "text", "label", "reading")
        elif option == "turns":
            parser.add_argument("-i", "--input", nargs="+", metavar="TURNS", help="your turns: all that `study` reads")
        else:
            add_option(parser, _OPTIONS[option])
    if TASKS[task].columns:
        add_input_options(parser, "your labelled rows", *TASKS[task].columns)
    parser.add_argument(
        "--data", metavar="DIR", help="the folder of public data sets (default: RIMSHOT_DATA, or downloads)"
    )
    add_machine_options(parser)


def add_commands(commands: Subcommands) -> None:
    group = add_group(commands, "train", "train a model; run again, an interrupted run continues", "TASK")
    for task, action in TRAINABLE.items():
        parser = _add_task(group, "train", task, action, _train)
        parser.add_argument("-o", "--output", metavar="DIR", help="the new model folder (default: TASK-model)")
        parser.add_argument("--seed", type=int, metavar="S", help="the seed of everything random (default: 0)")

    group = add_group(commands, "evaluate", "measure a model, beside the published system", "TASK")
    for task, action in MEASURABLE.items():
        parser = _add_task(group, "evaluate", task, action, _evaluate)
        parser.add_argument("--json", action="store_true", help="print one JSON object for each figure")

    download = add_command(commands, "download", "fetch what offline use needs", _download)
    download.add_argument("--model", action="append", metavar="DIR", help="for this folder only; may be repeated")
    download.add_argument("--whisper", metavar="SIZE", help="for `listen` (default: base, with the speech extra)")
    add_machine_options(download)


def _train(options: argparse.Namespace) -> None:
    from rimshot.models.folder import read_model
    from rimshot.stats import Figure

    folder = rimshot.train(options.task, options.output or f"{options.task}-model", **given_options(options))
    if figures := read_model(folder, options.task).card.get("figures"):
        print_figures(Figure(**figure) for figure in figures)
    print(printable(f"Wrote the model to {folder}"))


def _evaluate(options: argparse.Namespace) -> None:
    evaluation = rimshot.evaluate(options.task, **given_options(options))
    if options.json:
        for figure in evaluation.figures:
            print(json.dumps(asdict(figure) | {"signature": evaluation.signature}))
        for note in evaluation.notes:
            print(printable(note, _NOTE_CHARACTERS), file=sys.stderr)
    else:
        print_figures(evaluation.figures)
        for line in (*evaluation.notes, evaluation.signature):
            print(printable(line, _NOTE_CHARACTERS))


def _download(options: argparse.Namespace) -> None:
    cache = rimshot.download(options.model, whisper=options.whisper)
    print(printable(f"Ready for offline use. The cache is {cache}"))
