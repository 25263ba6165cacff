"""`evaluate questions` and `evaluate text`: a model's figures on the public sets or on a user's table."""

import os
from functools import partial

from rimshot.detection.classifier import JokeClassifier
from rimshot.errors import Fix, RimshotError
from rimshot.models.in_use import Models
from rimshot.stats import Evaluation
from rimshot.tables.read import Layout
from rimshot.training.datasets.files import data_folder
from rimshot.training.datasets.held_out import held_out_folder
from rimshot.training.datasets.splits import Part
from rimshot.training.evaluation.detector.figures_of_questions import question_figures
from rimshot.training.evaluation.detector.figures_of_text import text_figures
from rimshot.training.evaluation.detector.measure import table_findings
from rimshot.training.recipes.detector.labelled import read_labelled

PathLike = str | os.PathLike[str]


def _evaluate(
    task: str,
    *,
    data: PathLike | None = None,
    held_out: PathLike | None = None,
    table: PathLike | None = None,
    model: PathLike | None = None,
    part: Part = "test",
    quick: bool = False,
    joke_share: float | None = None,
    **layout: str | None,
) -> Evaluation:
    """Unless `quick`, the public sets also get the experiment that trains further models.

    `joke_share` is the share of jokes in a user's real traffic, where it is not their table's.
    """
    classifier = Models.of(model, [task]).load(JokeClassifier, task)
    if joke_share is not None and not (0 < joke_share < 1 and table is not None):
        raise RimshotError(
            "The share of jokes lies between 0 and 1, such as 0.02, and goes with a table.",
            "Name that with {}.",
            Fix("table", "FILE"),
        )
    if table is not None:
        samples = read_labelled(table, Layout(**layout), task)
        if not samples:
            raise RimshotError(f"{table} has no row with both a text and a label. Label some rows.")
        figures, worst_errors = table_findings(classifier, samples, joke_share)
        return Evaluation.of(task, classifier.name, figures, worst_errors)
    folder = data_folder(data)
    cases = held_out_folder(held_out)
    notes: list[str] = []
    if task == "text":
        figures = list(text_figures(classifier, folder, part, notes, cases))
    else:
        figures = list(question_figures(classifier, folder, part, notes, cases))
    # These import torch, which takes seconds.
    if not quick and task == "text":
        from rimshot.training.evaluation.detector.transfer import transfer_figures

        figures += transfer_figures(folder, part)
    elif not quick:
        from rimshot.training.evaluation.detector.experiment import experiment_figures

        figures += experiment_figures(classifier.stages.modules, folder, part)
    return Evaluation.of(task, classifier.name, figures, notes, part=part)


evaluate_questions = partial(_evaluate, "questions")
evaluate_text = partial(_evaluate, "text")
