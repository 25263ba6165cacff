"""`train predict`: rebuild the shipped model, or fit it to a user's own recordings."""

import os
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from random import Random
from typing import Any

import numpy as np

from rimshot import __version__
from rimshot.errors import RimshotError
from rimshot.models.base import MINILM, describe_base
from rimshot.models.folder import Model, Weights, model_folder, read_model
from rimshot.models.linear import logit_of
from rimshot.predict.predictor import DELIVERY, Predictor, delivery_of
from rimshot.training.datasets import sitcoms
from rimshot.training.datasets.files import data_folder
from rimshot.training.evaluation.predict.measure import (
    Scripts,
    by_recording,
    laughs_in,
    logits_for,
    prediction_figures,
    scores_for,
)
from rimshot.training.networks.adapter import TEACHER
from rimshot.training.networks.linear import fit_logistic
from rimshot.training.networks.scorer import Scorer
from rimshot.training.recipes.predict import recipe
from rimshot.training.trainer import digest_of
from rimshot.turns.corpus import read_turns

PathLike = str | os.PathLike[str]

FEWEST_PER_CLASS = 20

_HELD_OUT_SHARE = 0.25
_FEWEST_RECORDINGS = 8
_EPOCHS = 2


def train(
    *,
    data: PathLike | None = None,
    table: PathLike | Iterable[PathLike] | None = None,
    model: PathLike | None = None,
    seed: int = 0,
) -> Model:
    """`table` is anything that `study` reads."""
    if table is not None:
        scripts = by_recording(read_turns(table, cut_at_laughs=False))
        return _train_own(read_model(model_folder("predict", model), "predict"), scripts, seed)
    if model is not None:
        raise RimshotError("--model goes with your own turns. Name them with -i.")
    folder = data_folder(data)
    return shipped_model(folder, recipe.train_shipped(folder, seed).parts(), seed)


def uncalibrated(parts: dict[str, Weights], **provenance: Any) -> Model:
    name = f"predict-{digest_of(parts['adapter'])[:8]}"
    card = {"task": "predict", "name": name, "rimshot": __version__, "base": describe_base(MINILM), **provenance}
    return Model(card | {"weights": {"words": [1, 0]}}, parts)


def shipped_model(data: Path, parts: dict[str, Weights], seed: int) -> Model:
    steps = {"command": "rimshot train predict", "teacher": TEACHER}
    model = uncalibrated(parts, training_data=sitcoms.SOURCES, recipe=steps, seed=seed)
    dev = recipe.whole_turns([path for show in recipe.SHOWS for path in sitcoms.episodes(data, show, "dev")])
    weights = fit_logistic(logits_for(Predictor(model), dev)[:, None], laughs_in(dev), balanced=False)
    return Model(model.card | {"weights": {"words": weights}}, parts)


def _split(scripts: Scripts, seed: int) -> tuple[Scripts, Scripts]:
    """Hold out whole recordings where there are enough, or else the end of each."""
    laughs = laughs_in(scripts)
    if min(laughs.sum(), (~laughs).sum()) < FEWEST_PER_CLASS:
        raise RimshotError(
            f"Training needs {FEWEST_PER_CLASS} turns with a laugh and {FEWEST_PER_CLASS} without, and got "
            f"{laughs.sum()} and {(~laughs).sum()}. Add recordings whose laughs are marked."
        )
    shuffled, count = Random(seed).sample(scripts, len(scripts)), round(len(scripts) * _HELD_OUT_SHARE)
    cuts = [(script, round(len(script) * (1 - _HELD_OUT_SHARE))) for script in scripts]
    by_ends = [script[:cut] for script, cut in cuts], [script[cut:] for script, cut in cuts]
    for parts in [(shuffled[count:], shuffled[:count])] * (len(scripts) >= _FEWEST_RECORDINGS) + [by_ends]:
        if all(min(laughs_in(part).sum(), (~laughs_in(part)).sum()) >= 2 for part in parts):
            return parts
    raise RimshotError("The laughs are too unevenly spread to hold some out. Add recordings.")


def _train_own(start: Model, scripts: Scripts, seed: int) -> Model:
    own, held_out = _split(scripts, seed)
    lessons, scorer = recipe.lessons_of(own), Scorer(MINILM, seed, start=dict(start.parts))
    if worded := [at for at, turn in enumerate(turn for script in own for turn in script) if turn.text]:
        recipe.fitted(scorer, "predict_own", lessons.rows(worded), epochs=_EPOCHS, batch_size=32, learning_rate=2e-4)
    source = {"name": f"{len(laughs_in(scripts))} turns of {len(scripts)} recordings", "licence": "the user's own"}
    steps = {"command": "rimshot train predict -i", "start": start.card["name"], "epochs": _EPOCHS}
    model = uncalibrated(scorer.parts(), training_data=[*start.card["training_data"], source], recipe=steps, seed=seed)
    before, logits = Predictor(start), logits_for(Predictor(model), held_out)
    weights = {"words": fit_logistic(logits[:, None], laughs_in(held_out), balanced=False)}
    model = Model(model.card | {"weights": weights}, model.parts)
    stages = {"Before training": before, "After training, and calibrating on them": Predictor(model)}
    if any(turn.prosody for script in own for turn in script):
        model = Model(model.card | {"weights": weights | _delivery_weights(own, held_out, logits)}, model.parts)
        stages["The same, with the delivery"] = Predictor(model)
    figures = (
        f
        for row, p in stages.items()
        for f in prediction_figures(f"Held-out turns: {row.lower()}", scores_for(p, held_out), held_out)
    )
    return Model(model.card | {"figures": [*map(asdict, figures)]}, model.parts)


def _delivery_weights(own: Scripts, held_out: Scripts, logits: Iterable[float]) -> dict[str, list[float]]:
    """Learn the delivery on one part, and on the other how to weigh it against the words."""
    measured = [turn for script in own for turn in script if turn.prosody]
    usual = [
        round(float(np.median([t.prosody[name] for t in measured if name in t.prosody] or [0])), 4) for name in DELIVERY
    ]
    features = [delivery_of(turn.prosody, usual) for script in own for turn in script]
    delivery = fit_logistic(features, laughs_in(own), balanced=False)
    heard = (logit_of(delivery, delivery_of(turn.prosody, usual)) for script in held_out for turn in script)
    both = fit_logistic(list(zip(logits, heard, strict=True)), laughs_in(held_out), balanced=False)
    return {"usual delivery": usual, "delivery": delivery, "both": both}
