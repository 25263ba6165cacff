"""`train questions` and `train text`: rebuild a shipped model, or fine-tune one on a labelled table."""

import logging
import os
from collections.abc import Iterable
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

from rimshot.detection.classifier import JokeClassifier
from rimshot.detection.cuts import DEFAULT_FALSE_ALARMS, checked_rate
from rimshot.errors import Fix, RimshotError
from rimshot.models.folder import Model
from rimshot.models.in_use import Models
from rimshot.stats import Figure
from rimshot.tables.read import Layout
from rimshot.training.datasets.files import data_folder
from rimshot.training.datasets.held_out import held_out_folder
from rimshot.training.evaluation.detector.figures_of_questions import question_figures
from rimshot.training.evaluation.detector.figures_of_text import text_figures
from rimshot.training.evaluation.detector.measure import labelled_figures
from rimshot.training.recipes.detector.finetune import finetune, split_for_finetuning
from rimshot.training.recipes.detector.labelled import read_catalogue, read_labelled
from rimshot.training.recipes.detector.questions import QuestionsSettings, train_questions_model
from rimshot.training.recipes.detector.text import TextSettings, train_text_model

PathLike = str | os.PathLike[str]

_log = logging.getLogger(__name__)


def _train(
    task: str,
    *,
    data: PathLike | None = None,
    held_out: PathLike | None = None,
    table: PathLike | None = None,
    catalogue: PathLike | None = None,
    model: PathLike | None = None,
    false_alarms: float | None = None,
    seed: int = 0,
    settings: Any = None,
    **layout: str | None,
) -> Model:
    """Return a trained model whose card has its figures on texts that it did not train on.

    `settings` is a `QuestionsSettings` or a `TextSettings`, for a rebuild.
    """
    false_alarms = checked_rate(DEFAULT_FALSE_ALARMS[task] if false_alarms is None else false_alarms)
    if catalogue is not None and task == "text":
        raise RimshotError("Only a questions model learns from a catalogue. Leave it out.")
    if table is None:
        if catalogue is not None or model is not None:
            raise RimshotError(
                "A catalogue and a model to start from go with a labelled table.",
                "Name one with {}.",
                Fix("table", "FILE"),
            )
        return _rebuild(task, data_folder(data), held_out_folder(held_out), settings, seed, false_alarms)
    if settings is not None:
        raise RimshotError("Settings are for a rebuild, not for a labelled table. Leave them out.")

    start = Models.of(model, [task]).read(task)
    samples = read_labelled(table, Layout(**layout), task)
    entries = [] if catalogue is None else read_catalogue(catalogue)
    train, test = split_for_finetuning(samples, seed)
    source = f"{Path(table).name} ({len(samples)} rows)"
    trained = finetune(start, train, test, entries, source=source, seed=seed, false_alarms=false_alarms)
    before = labelled_figures(JokeClassifier(start), test, "Held-out rows, before training (%)")
    after = labelled_figures(JokeClassifier(trained), test, "Held-out rows, after training and calibrating on them (%)")
    return Model(trained.card | _figures_entry([*before, *after]), trained.parts)


train_questions = partial(_train, "questions")
train_text = partial(_train, "text")


def _rebuild(task: str, data: Path, held_out: Path | None, settings: Any, seed: int, false_alarms: float) -> Model:
    notes: list[str] = []
    if task == "text":
        model = train_text_model(data, settings or TextSettings(), seed=seed, false_alarms=false_alarms)
        figures = list(text_figures(JokeClassifier(model), data, "dev", notes, held_out))
    else:
        model = train_questions_model(data, settings or QuestionsSettings(), seed=seed, false_alarms=false_alarms)
        figures = list(question_figures(JokeClassifier(model), data, "dev", notes, held_out))
    for note in notes:
        _log.warning(note)
    return Model(model.card | {"figures_part": "dev"} | _figures_entry(figures), model.parts)


def _figures_entry(figures: Iterable[Figure]) -> dict[str, Any]:
    return {"figures": [asdict(figure) for figure in figures]}
