"""`train questions`: rebuild the shipped model, or fit one to a labelled table."""

import os
from dataclasses import asdict
from pathlib import Path

from rimshot.corpora.files import data_folder
from rimshot.detection.cuts import DEFAULT_FALSE_ALARMS, checked_rate
from rimshot.detection.detector import Detector, load_detector
from rimshot.detection.labelled import read_catalogue, read_labelled
from rimshot.detection.measure import labelled_figures, model_figures
from rimshot.errors import RimshotError
from rimshot.models.folder import Model, model_folder, read_model
from rimshot.tables.read import Layout

PathLike = str | os.PathLike[str]


def train(
    *,
    data: PathLike | None = None,
    table: PathLike | None = None,
    catalogue: PathLike | None = None,
    model: PathLike | None = None,
    false_alarms: float = DEFAULT_FALSE_ALARMS,
    seed: int = 0,
    **layout: str | None,
) -> Model:
    """Return a trained model whose card has its figures on held-out questions."""
    checked_rate(false_alarms)
    if table is None:
        if catalogue is not None or model is not None:
            raise RimshotError("--catalogue and --model go with a labelled table. Name one with -i FILE.")
        return _rebuild(data_folder(data), seed, false_alarms)

    before = load_detector(model)
    questions = read_labelled(table, Layout(**layout))
    entries = [] if catalogue is None else read_catalogue(catalogue)

    from rimshot.detection.training.own import split_own, train_own

    own, held_out = split_own(questions, seed)
    trained = train_own(
        read_model(model_folder("questions", model), "questions"),
        own,
        held_out,
        entries,
        source=f"{Path(table).name} ({len(questions)} rows)",
        seed=seed,
        false_alarms=false_alarms,
    )
    figures = [
        *labelled_figures(before, held_out, "Held-out rows, before training (%)"),
        *labelled_figures(Detector(trained), held_out, "Held-out rows, after training and calibrating on them (%)"),
    ]
    return Model(trained.card | {"figures": [*map(asdict, figures)]}, trained.parts)


def _rebuild(data: Path, seed: int, false_alarms: float) -> Model:
    from rimshot.detection.training.shipped import train_shipped

    trained = train_shipped(data, seed=seed, false_alarms=false_alarms)
    figures = model_figures(Detector(trained), data, "dev")
    return Model(trained.card | {"figures_part": "dev", "figures": [*map(asdict, figures)]}, trained.parts)
