"""`evaluate pun`: the tasks of SemEval-2017 task 7, and false alarms on ordinary sentences."""

import logging
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random

import numpy as np

from rimshot.language.english import English
from rimshot.language.words import spoken_words
from rimshot.models.in_use import ModelChoice, Models
from rimshot.stats import Evaluation, Figure, balanced_accuracy, bootstrap, f1, share
from rimshot.tasks import MEASURABLE
from rimshot.training.datasets import sentences
from rimshot.training.datasets.files import data_folder
from rimshot.training.datasets.splits import key_of, overlap_filter
from rimshot.training.datasets.wordplay import PunText, semeval_puns
from rimshot.training.evaluation.missing import left_out_if_missing
from rimshot.training.recipes.pun import PunSettings, is_target, place_of, read_pun_data, train_on
from rimshot.wordplay.pun.checker import PunChecker

_FOLDS = 5
_ORDINARY = 1000
_log = logging.getLogger(__name__)


def evaluate(
    *, data: str | os.PathLike[str] | None = None, model: ModelChoice = None, quick: bool = False
) -> Evaluation:
    """Measure a model on what it never trained on and, unless `quick`, cross-validate its recipe."""
    folder = data_folder(data)
    models = Models.of(model, MEASURABLE["pun"].models)
    english = models.load(English, "language")
    checker = models.load(PunChecker, "pun", english)
    homographic = [(pun, checker) for pun in semeval_puns(folder, "homographic")]
    figures = list(_figures(homographic, "Homographic, never trained on"))
    ordinary = {"Tatoeba and Common Voice": sentences.everyday_sentences, "Chat lines": sentences.chat_lines}
    notes: list[str] = []
    for name, read in ordinary.items():
        with left_out_if_missing(f"false alarms on ordinary sentences ({name})", notes):
            flagged = [bool(checker.check(text).is_pun) for text in Random(0).sample(read(folder, "test"), _ORDINARY)]
            figures.append(Figure.of("Ordinary sentences (%)", name, "flagged", share(flagged)))
    if not quick:
        with left_out_if_missing("the heterographic puns, whose cross-validation trains on further sets", notes):
            figures += _figures(_cross_validated(folder, english), "Heterographic, cross-validated")
    return Evaluation.of("pun", checker.name, figures, notes)


def _cross_validated(data: Path, english: English) -> list[tuple[PunText, PunChecker]]:
    """Return each text with a model trained without it, and without any pun on the same word."""
    texts = semeval_puns(data, "heterographic")
    others = read_pun_data(data, seed=0)
    is_free = overlap_filter(data)
    groups = sorted({pun.word or key_of(pun.text) for pun in texts})
    fold_of = {group: number % _FOLDS for number, group in enumerate(Random(0).sample(groups, len(groups)))}
    folds = [fold_of[pun.word or key_of(pun.text)] for pun in texts]
    checkers = []
    for fold in range(_FOLDS):
        _log.info("Training fold %d of %d", fold + 1, _FOLDS)
        rest = [pun for pun, its in zip(texts, folds, strict=True) if its != fold and is_free(pun.text)]
        checkers.append(PunChecker(train_on(rest, others, english, PunSettings(), seed=0), english))
    return [(pun, checkers[fold]) for pun, fold in zip(texts, folds, strict=True)]


def _figures(cases: Sequence[tuple[PunText, PunChecker]], name: str) -> Iterator[Figure]:
    flagged = []
    located = []
    targeted = []
    for pun, checker in cases:
        location = checker.locate(pun.text)
        words = spoken_words(pun.text)
        flagged.append(location is not None and location.score > 0.5)
        if pun.is_pun:
            located.append(location is not None and place_of(pun, [location.words[location.at]]) is not None)
        if pun.target:
            at = place_of(pun, words)
            targeted.append(at is not None and is_target(pun, checker.target(words, at)[0], checker.english))
    table = f"{name} (%)"
    is_pun = np.array([pun.is_pun for pun, _ in cases])
    yield Figure.of(table, "Detection F1", "Rimshot", bootstrap(f1, flagged, is_pun))
    yield Figure.of(table, "Balanced accuracy", "Rimshot", bootstrap(balanced_accuracy, flagged, is_pun))
    yield Figure.of(table, "Location", "Rimshot", share(located))
    if targeted:
        yield Figure.of(table, "Target word, given the pun", "Rimshot", share(targeted))
