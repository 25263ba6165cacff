"""`rimshot train`, `evaluate` and `download`."""

import argparse
import json
import sys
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
    "questions": "fit the detector of product questions to your labelled rows, or rebuild it",
    "text": "fit the general detector to your labelled rows, or rebuild it",
    "knock": "rebuild the knock-knock model",
    "pun": "rebuild the pun model",
    "rewrite": "rebuild the model that rewrites and rates headlines",
    "seq2seq": "train the headline Transformer of Weller, Fulda & Seppi 2020",
    "laughter": "rebuild the laughter detector",
    "predict": "fit laugh prediction to your own turns, or rebuild it",
    "language": "rebuild the language tables",
}
_EVALUATE = {
    "questions": "measure the detector, and run the experiment of Ziser, Kravi & Carmel 2020",
    "text": "measure the general detector, also on sources left out of its training",
    "knock": "measure knock-knock checking beside the method of Taylor & Mazlack 2004",
    "pun": "measure pun checking on SemEval-2017 task 7",
    "rewrite": "measure rewriting and rating beside the systems of Weller, Fulda & Seppi 2020",
    "seq2seq": "measure a trained headline Transformer on the split that it was trained for",
    "laughter": "measure the laughter detector, and following jokes from show to show",
    "pitch": "measure the pitch tracker beside Snack",
    "predict": "measure laugh prediction on sitcoms and talks, or on your own turns",
    "study": "replicate the study of Purandare & Litman 2006",
}
_NOTE_CHARACTERS = 240
_DETECTORS = ("questions", "text")
_TRAIN_EXAMPLES = {
    "questions": "  rimshot train questions -i labelled.csv --catalogue catalogue.csv -o my-model",
    "text": "  rimshot train text -i labelled.csv --false-alarms 0.02 -o my-model",
    "predict": "  rimshot train predict -i report/turns.csv -o my-model",
}
_EVALUATE_EXAMPLES = {
    task: f"  rimshot evaluate {task} --data DATA\n  rimshot evaluate {task} -i labelled.csv --model my-model"
    for task in (*_DETECTORS, "predict")
}


def _add_train(commands: Commands) -> dict[str, argparse.ArgumentParser]:
    group = add_group(commands, "train", "train a model; run again, an interrupted run continues", "TASK")
    train = {
        task: add_command(group, task, text, _train, _TRAIN_EXAMPLES.get(task, "")) for task, text in _TRAIN.items()
    }
    for parser in train.values():
        parser.add_argument("-o", "--output", metavar="DIR", help="the new model folder (default: TASK-model)")
        parser.add_argument("--seed", type=int, metavar="S", help="the seed of everything random (default: 0)")
    for task in _DETECTORS:
        train[task].add_argument(
            "--false-alarms", type=float, metavar="RATE", help="serious texts that it may call joke"
        )
    for task in (*_DETECTORS, "predict"):
        add_model_option(train[task])
    train["questions"].add_argument(
        "--catalogue", metavar="FILE", help="titles with questions, reviews or descriptions"
    )
    train["seq2seq"].add_argument("--split", choices=("official", "paper"), help="of Humicroedit (default: official)")
    train["seq2seq"].add_argument("--epochs", type=int, metavar="N", help="passes over the pairs (default: 60)")
    train["laughter"].add_argument("--music", nargs="+", metavar="DIR", help="folders of music (default: Debian's)")
    train["language"].add_argument("--cmudict", metavar="FILE", help="the file cmudict.dict")
    train["language"].add_argument("--wordnet", metavar="DIR", help="the folder that holds data.noun")
    return train


def _add_evaluate(commands: Commands) -> dict[str, argparse.ArgumentParser]:
    group = add_group(commands, "evaluate", "measure a model, beside the published system", "TASK")
    evaluate = {
        task: add_command(group, task, text, _evaluate, _EVALUATE_EXAMPLES.get(task, ""))
        for task, text in _EVALUATE.items()
    }
    for task, parser in evaluate.items():
        parser.add_argument("--json", action="store_true", help="print one JSON object for each figure")
        if task not in ("pitch", "study"):
            add_model_option(parser)
    for task in (*_DETECTORS, "rewrite", "laughter", "pitch", "predict"):
        evaluate[task].add_argument("--part", choices=("dev", "test"), help="of the public data (default: test)")
    for task in (*_DETECTORS, "pun", "rewrite", "laughter", "predict", "study"):
        evaluate[task].add_argument("--quick", action="store_true", help="skip or shorten what takes many minutes")
    for task in _DETECTORS:
        evaluate[task].add_argument(
            "--joke-share", type=float, metavar="SHARE", help="of your real traffic, for precision"
        )
    evaluate["rewrite"].add_argument(
        "--seq2seq", metavar="DIR", help="a folder made by `train seq2seq`, to set beside it"
    )
    return evaluate


def add_commands(commands: Commands) -> None:
    for parsers in (_add_train(commands), _add_evaluate(commands)):
        add_input_options(parsers["questions"], "your labelled rows", "text", "about", "label")
        add_input_options(parsers["text"], "your labelled rows", "text", "label")
        parsers["predict"].add_argument(
            "-i", "--input", nargs="+", metavar="TURNS", help="your turns: all that `study` reads"
        )
        for task, parser in parsers.items():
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
        for note in evaluation.notes:
            print(printable(note, _NOTE_CHARACTERS), file=sys.stderr)
    else:
        print_figures(evaluation.figures)
        for line in (*evaluation.notes, evaluation.signature):
            print(printable(line, _NOTE_CHARACTERS))


def _download(options: argparse.Namespace) -> None:
    print(printable(f"Ready for offline use. The cache is {tasks.download(options.model, whisper=options.whisper)}"))
