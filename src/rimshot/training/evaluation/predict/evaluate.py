"""`evaluate predict`: held-out episodes, unseen shows and talks, or a user's own turns."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from rimshot.models.hub import DEFAULT_BASE
from rimshot.models.in_use import Models
from rimshot.predict.predictor import Predictor
from rimshot.predict.segments import as_written
from rimshot.stats import Evaluation, Figure
from rimshot.training.cards import Provenance, runnable_base
from rimshot.training.datasets import sitcoms
from rimshot.training.datasets.files import data_folder
from rimshot.training.datasets.splits import Part
from rimshot.training.evaluation.missing import left_out_if_missing
from rimshot.training.evaluation.predict.measure import Scripts, by_recording, laughs_in, prediction_figures, scores_for
from rimshot.training.networks.adapter import token_count
from rimshot.training.networks.scorer import Scorer, log_loss
from rimshot.training.recipes.predict.calibrate import uncalibrated_predictor
from rimshot.training.recipes.predict.examples import SHOWS, scored_rows, sitcom_examples, whole_turns
from rimshot.training.trainer import Schedule, fit
from rimshot.turns.corpus import read_turns

PathLike = str | os.PathLike[str]

_FRIENDS_ALONE = Schedule(epochs=2, batch_size=64, learning_rate=1.5e-3)


def evaluate(
    *,
    data: PathLike | None = None,
    table: PathLike | Iterable[PathLike] | None = None,
    model: PathLike | None = None,
    part: Part = "test",
    quick: bool = False,
) -> Evaluation:
    """Unless `quick`, also train a model on Friends alone, to test it on another show."""
    predictor = Models.of(model, ["predict"]).load(Predictor, "predict")
    if table is not None:
        scripts = by_recording(read_turns(table, cut_at_laughs=False))
        return Evaluation.of("predict", predictor.name, _figures("Your turns", predictor, scripts))
    folder = data_folder(data)
    friends, big_bang = (whole_turns(sitcoms.episodes(folder, show, part)) for show in SHOWS)
    sets = {
        "Friends": friends,
        "The Big Bang Theory": big_bang,
        "Seinfeld, never trained on": whole_turns(sitcoms.episodes(folder, "seinfeld")),
    }
    notes: list[str] = []
    with left_out_if_missing("the figures on TED talks", notes):
        sets["TED sentences, never trained on"] = whole_turns(sitcoms.talks(folder))
    figures = [figure for name, scripts in sets.items() for figure in _figures(name, predictor, scripts)]
    figures += _baseline_figures(folder, friends)
    if not quick:
        alone = _trained_on_friends_alone(folder)
        figures += _figures("The Big Bang Theory, trained on Friends alone", alone, big_bang)
    return Evaluation.of("predict", predictor.name, figures, notes, part=part)


def _figures(row: str, predictor: Predictor, scripts: Scripts) -> Iterator[Figure]:
    return prediction_figures(row, scores_for(predictor, scripts), scripts)


def _trained_on_friends_alone(data: Path) -> Predictor:
    """Return a model, with no teacher, to which The Big Bang Theory is an unseen show."""
    provenance = Provenance("predict", sitcoms.SOURCES, recipe={}, seed=0, base=runnable_base(DEFAULT_BASE))
    turns, _ = sitcom_examples(data, ["friends"])
    scorer = Scorer(DEFAULT_BASE, seed=0)
    fit("predict_friends", scorer, log_loss, [scored_rows(scorer, turns)], _FRIENDS_ALONE, seed=0, length=token_count)
    return Predictor(uncalibrated_predictor(provenance, scorer.parts()))


def _baseline_figures(data: Path, test: Scripts) -> Iterator[Figure]:
    """A long turn has more room for a laugh, so length alone is the baseline to beat."""
    train = whole_turns(sitcoms.episodes(data, "friends", "train"))
    known, unseen = ([as_written(turn) for script in part for turn in script] for part in (train, test))
    words = make_pipeline(
        TfidfVectorizer(ngram_range=(1, 2), token_pattern=r"[\w']+|[?!.]"), LogisticRegression(max_iter=500)
    )
    by_words = words.fit(known, laughs_in(train)).predict_proba(unseen)[:, 1]
    yield from prediction_figures("Friends, by TF-IDF", by_words, test)
    known_sizes, sizes = (np.log1p([[len(line.split())] for line in lines]) for lines in (known, unseen))
    by_length = LogisticRegression().fit(known_sizes, laughs_in(train)).predict_proba(sizes)[:, 1]
    yield from prediction_figures("Friends, by length alone", by_length, test)
