"""`evaluate questions`: a model's figures, and the paper's experiment."""

import os

from rimshot.corpora.files import data_folder
from rimshot.corpora.splits import Part
from rimshot.detection.detector import load_detector
from rimshot.detection.labelled import read_labelled
from rimshot.detection.measure import labelled_figures, model_figures
from rimshot.errors import RimshotError
from rimshot.stats import Evaluation
from rimshot.tables.read import Layout

PathLike = str | os.PathLike[str]


def evaluate(
    *,
    data: PathLike | None = None,
    table: PathLike | None = None,
    model: PathLike | None = None,
    part: Part = "test",
    quick: bool = False,
    **layout: str | None,
) -> Evaluation:
    """Measure a model on a labelled table, or on the public data with (unless `quick`) the experiment."""
    detector = load_detector(model)
    if table is not None:
        if not (questions := read_labelled(table, Layout(**layout))):
            raise RimshotError(f"{table} has no row with both a text and a label. Label some rows.")
        return Evaluation.of("questions", detector.name, labelled_figures(detector, questions, "Your table (%)"))
    if part not in ("dev", "test"):
        raise RimshotError(f"The part to measure is dev or test, not {part}.")
    folder = data_folder(data)
    figures = list(model_figures(detector, folder, part))
    if not quick:
        from rimshot.detection.training.experiment import experiment_figures

        figures += experiment_figures(detector.stages.modules, folder, part)
    return Evaluation.of("questions", detector.name, figures, part=part)
