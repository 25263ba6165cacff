"""`train questions` and `train text`: rebuild a shipped model, or fit one to a labelled table."""

import os
from dataclasses import asdict
from functools import partial
from pathlib import Path

from rimshot.detection.cuts import DEFAULT_FALSE_ALARMS, checked_rate
from rimshot.detection.judge import Judge
from rimshot.errors import RimshotError
from rimshot.models.folder import Model, model_folder, read_model
from rimshot.tables.read import Layout
from rimshot.training.datasets.files import data_folder
from rimshot.training.evaluation.detector.figures_of_questions import question_figures
from rimshot.training.evaluation.detector.figures_of_text import text_figures
from rimshot.training.evaluation.detector.measure import labelled_figures
from rimshot.training.recipes.detector.labelled import read_catalogue, read_labelled

PathLike = str | os.PathLike[str]


def train(
    task: str,
    *,
    data: PathLike | None = None,
    table: PathLike | None = None,
    catalogue: PathLike | None = None,
    model: PathLike | None = None,
    false_alarms: float | None = None,
    seed: int = 0,
    **layout: str | None,
) -> Model:
    """Return a trained model whose card has its figures on held-out texts."""
    false_alarms = checked_rate(DEFAULT_FALSE_ALARMS[task] if false_alarms is None else false_alarms)
    if catalogue is not None and task == "text":
        raise RimshotError("Only a questions model learns from a catalogue. Leave it out.")
    if table is None:
        if catalogue is not None or model is not None:
            raise RimshotError("--catalogue and --model go with a labelled table. Name one with -i FILE.")
        return _rebuild(task, data_folder(data), seed, false_alarms)

    start = read_model(model_folder(task, model), task)
    samples = read_labelled(table, Layout(**layout), task)
    entries = [] if catalogue is None else read_catalogue(catalogue)

    from rimshot.training.recipes.detector.own import split_own, train_own

    own, held_out = split_own(samples, seed)
    source = f"{Path(table).name} ({len(samples)} rows)"
    trained = train_own(start, own, held_out, entries, source=source, seed=seed, false_alarms=false_alarms)
    figures = [
        *labelled_figures(Judge(start), held_out, "Held-out rows, before training (%)"),
        *labelled_figures(Judge(trained), held_out, "Held-out rows, after training and calibrating on them (%)"),
    ]
    return Model(trained.card | {"figures": [*map(asdict, figures)]}, trained.parts)


def _rebuild(task: str, data: Path, seed: int, false_alarms: float) -> Model:
    from rimshot.training.recipes.detector.general import train_general
    from rimshot.training.recipes.detector.shipped import train_shipped

    recipe = train_general if task == "text" else train_shipped
    return with_dev_figures(recipe(data, seed=seed, false_alarms=false_alarms), data)


def with_dev_figures(model: Model, data: Path) -> Model:
    figures = (text_figures if model.card["task"] == "text" else question_figures)(Judge(model), data, "dev")
    return Model(model.card | {"figures_part": "dev", "figures": [*map(asdict, figures)]}, model.parts)


train_questions = partial(train, "questions")
train_text = partial(train, "text")
