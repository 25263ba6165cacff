"""The recipe of the `predict` model.

1. Train a large teacher on sitcom turns, and on their sentences without speakers.
2. Take its soft labels, for those and for variants of the turns.
3. Train the encoder's adapter on these, and calibrate it on the dev episodes.
"""

import logging
import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from random import Random

from rimshot.errors import Fix, RimshotError
from rimshot.models.folder import Model
from rimshot.models.hub import DEFAULT_BASE
from rimshot.models.in_use import Models
from rimshot.models.linear import sigmoid
from rimshot.predict.segments import KEPT_TOKENS
from rimshot.training.cards import rebuilt
from rimshot.training.datasets import sitcoms
from rimshot.training.datasets.files import data_folder
from rimshot.training.evaluation.predict.measure import by_recording
from rimshot.training.networks.adapter import LARGE_TEACHER, STUDENT_RANK, token_count
from rimshot.training.networks.scorer import Scorer, log_loss
from rimshot.training.recipes.predict.calibrate import calibrated_predictor
from rimshot.training.recipes.predict.examples import (
    SHOWS,
    LineExample,
    scored_rows,
    sitcom_examples,
    variants,
    whole_turns,
)
from rimshot.training.recipes.predict.finetune import finetune
from rimshot.training.sampling import at_most
from rimshot.training.trainer import Schedule, fit
from rimshot.turns.corpus import read_turns

PathLike = str | os.PathLike[str]

_TEACHER_TRUST = 0.75
_log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class PredictSettings:
    base: str = DEFAULT_BASE
    teacher: str = LARGE_TEACHER
    teacher_schedule: Schedule = field(default=Schedule(epochs=1, batch_size=96, learning_rate=2.5e-4))
    adapter_schedule: Schedule = field(default=Schedule(epochs=3, batch_size=256, learning_rate=8e-4))
    sentences_for_teacher: int = 40_000
    variants: int = 220_000


def train(
    *,
    data: PathLike | None = None,
    table: PathLike | Iterable[PathLike] | None = None,
    model: PathLike | None = None,
    seed: int = 0,
    settings: PredictSettings | None = None,
) -> Model:
    """Rebuild the shipped model or, given a `table` of anything that `study` reads, fine-tune one."""
    if table is None:
        if model is not None:
            raise RimshotError(
                "A model to start from goes with your own turns.",
                "Name them with {}.",
                Fix("table", "FILE"),
            )
        return _rebuild(data_folder(data), settings or PredictSettings(), seed)
    if settings is not None:
        raise RimshotError("Settings are for a rebuild, not for your own turns. Leave them out.")
    scripts = by_recording(read_turns(table, cut_at_laughs=False))
    return finetune(Models.of(model, ["predict"]).read("predict"), scripts, seed)


def _rebuild(data: Path, settings: PredictSettings, seed: int) -> Model:
    provenance = rebuilt("predict", sitcoms.SOURCES, settings, seed, settings.base)
    _log.info("Training the teacher and taking its labels")
    examples = _labelled_by_teacher(data, settings, seed)
    _log.info("Training the adapter")
    student = Scorer(settings.base, seed, rank=STUDENT_RANK)
    rows = scored_rows(student, examples)
    fit("predict_adapter", student, log_loss, [rows], settings.adapter_schedule, seed=seed, length=token_count)
    dev = whole_turns([path for show in SHOWS for path in sitcoms.episodes(data, show, "dev")])
    return calibrated_predictor(provenance, student.parts(), dev)


def _labelled_by_teacher(data: Path, settings: PredictSettings, seed: int) -> list[LineExample]:
    random = Random(seed)
    turns, sentences = sitcom_examples(data)
    teacher = Scorer(settings.teacher, seed)
    rows = scored_rows(teacher, turns * 2 + at_most(settings.sentences_for_teacher, sentences, random))
    fit("predict_teacher", teacher, log_loss, [rows], settings.teacher_schedule, seed=seed, length=token_count)

    known = turns + sentences
    pairs = [segments for segments, _ in known] + variants(turns, settings.variants, random)
    chances = sigmoid(teacher.scores(teacher.encoder.tokenize.many(pairs, KEPT_TOKENS))).tolist()
    for row, (_, laughed) in enumerate(known):
        chances[row] = _TEACHER_TRUST * chances[row] + (1 - _TEACHER_TRUST) * laughed
    return list(zip(pairs, chances, strict=True))
