"""`rimshot train`, `evaluate` and `download`."""

import argparse
import json
from dataclasses import asdict

from rimshot import tasks
from rimshot.cli.options import (
    Commands,
    add_command,
    add_group,
    add_input_options,
    add_machine_options,
    add_model_option,
    given_options,
)
from rimshot.cli.terminal import print_figures, printable

_TRAIN = {
    "questions": "fit a detector to your labelled questions, or rebuild the shipped one",
    "knock": "rebuild the knock-knock model",
    "pun": "rebuild the pun model",
    "laughter": "rebuild the laughter detector",
    "language": "rebuild the language tables",
}
_EVALUATE = {
    "questions": "measure the detector, and run the experiment of Ziser, Kravi & Carmel 2020",
    "knock": "measure knock-knock checking beside the method of Taylor & Mazlack 2004",
    "pun": "measure pun checking on SemEval-2017 task 7",
    "laughter": "measure the laughter detector, and following jokes from show to show",
    "pitch": "measure the pitch tracker beside Snack",
}
_TRAIN_QUESTIONS = """\
  rimshot train questions -i labelled.csv --catalogue catalogue.csv -o my-model
  rimshot train questions --data DATA -o rebuilt"""
_EVALUATE_QUESTIONS = """\
  rimshot evaluate questions --data DATA
  rimshot evaluate questions -i labelled.csv --model my-model"""


def add_commands(commands: Commands) -> None:
    group = add_group(commands, "train", "train a model; run again, an interrupted run continues", "TASK")
    train = {
        task: add_command(group, task, summary, _train, _TRAIN_QUESTIONS * (task == "questions"))
        for task, summary in _TRAIN.items()
    }
    for parser in train.values():
        parser.add_argument("-o", "--output", metavar="DIR", help="the new model folder (default: TASK-model)")
        parser.add_argument("--seed", type=int, metavar="S", help="the seed of everything random (default: 0)")
    train["questions"].add_argument(
        "--catalogue", metavar="FILE", help="titles with questions, reviews or descriptions"
    )
    train["questions"].add_argument(
        "--false-alarms", type=float, metavar="RATE", help="its default rate (default: 0.01)"
    )
    train["laughter"].add_argument("--music", nargs="+", metavar="DIR", help="folders of music (default: Debian's)")
    train["language"].add_argument("--cmudict", metavar="FILE", help="the file cmudict.dict")
    train["language"].add_argument("--wordnet", metavar="DIR", help="the folder that holds data.noun")

    group = add_group(commands, "evaluate", "measure a model, beside the published system", "TASK")
    evaluate = {
        task: add_command(group, task, summary, _evaluate, _EVALUATE_QUESTIONS * (task == "questions"))
        for task, summary in _EVALUATE.items()
    }
    for parser in evaluate.values():
        parser.add_argument("--json", action="store_true", help="print one JSON object for each figure")
    for task in ("questions", "laughter", "pitch"):
        evaluate[task].add_argument("--part", choices=("dev", "test"), help="of the public data (default: test)")
    for task in ("questions", "pun", "laughter"):
        evaluate[task].add_argument("--quick", action="store_true", help="skip the part that trains or transcribes")

    for parser in (train["questions"], *(parser for task, parser in evaluate.items() if task != "pitch")):
        add_model_option(parser)
    for parser in (train["questions"], evaluate["questions"]):
        add_input_options(parser, "your labelled rows", "text", "about", "label")
    for task, parser in (*train.items(), *evaluate.items()):
        parser.set_defaults(task=task)
        parser.add_argument("--data", metavar="DIR", help="the folder of public data sets (or set RIMSHOT_DATA)")
        add_machine_options(parser)

    download = add_command(commands, "download", "fetch what offline use needs", _download)
    add_model_option(download)
    download.add_argument("--whisper", metavar="SIZE", help="for `listen` (default: base, with the speech extra)")
    add_machine_options(download)


def _train(options: argparse.Namespace) -> None:
    from rimshot.models.folder import read_model
    from rimshot.stats import Figure

    folder = tasks.train(options.task, options.output or f"{options.task}-model", **given_options(options))
    if figures := read_model(folder, options.task).card.get("figures"):
        print_figures(Figure(**figure) for figure in figures)
    print(printable(f"Wrote the model to {folder}"))


def _evaluate(options: argparse.Namespace) -> None:
    evaluation = tasks.evaluate(options.task, **given_options(options))
    if options.json:
        for figure in evaluation.figures:
            print(json.dumps(asdict(figure) | {"signature": evaluation.signature}))
    else:
        print_figures(evaluation.figures)
        print(printable(evaluation.signature))


def _download(options: argparse.Namespace) -> None:
    print(printable(f"Ready for offline use. The cache is {tasks.download(options.model, whisper=options.whisper)}"))
