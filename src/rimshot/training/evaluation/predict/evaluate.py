"""`evaluate predict`: held-out episodes, unseen shows and talks, or a user's own turns."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from rimshot.predict.predictor import Predictor, load_predictor
from rimshot.predict.segments import as_written
from rimshot.stats import Evaluation, Figure
from rimshot.training.datasets import sitcoms
from rimshot.training.datasets.files import data_folder
from rimshot.training.datasets.splits import Part
from rimshot.training.evaluation.missing import left_out_if_missing
from rimshot.training.evaluation.predict.measure import Scripts, by_recording, laughs_in, prediction_figures, scores_for
from rimshot.training.recipes.predict import recipe
from rimshot.training.recipes.predict.train import uncalibrated
from rimshot.turns.corpus import read_turns

PathLike = str | os.PathLike[str]


def evaluate(
    *,
    data: PathLike | None = None,
    table: PathLike | Iterable[PathLike] | None = None,
    model: PathLike | None = None,
    part: Part = "test",
    quick: bool = False,
) -> Evaluation:
    """Unless `quick`, also train a model on Friends alone, to test it on another show."""
    predictor = load_predictor(model)
    if table is not None:
        scripts = by_recording(read_turns(table, cut_at_laughs=False))
        return Evaluation.of(
            "predict", predictor.name, prediction_figures("Your turns", scores_for(predictor, scripts), scripts)
        )
    folder = data_folder(data)
    friends, big_bang = (recipe.whole_turns(sitcoms.episodes(folder, show, part)) for show in recipe.SHOWS)
    sets = {
        "Friends": friends,
        "The Big Bang Theory": big_bang,
        "Seinfeld, never trained on": recipe.whole_turns(sitcoms.episodes(folder, "seinfeld")),
    }
    notes: list[str] = []
    with left_out_if_missing("the figures on TED talks", notes):
        sets["TED sentences, never trained on"] = recipe.whole_turns(sitcoms.talks(folder))
    figures = [
        f for name, scripts in sets.items() for f in prediction_figures(name, scores_for(predictor, scripts), scripts)
    ]
    figures += _baseline_figures(folder, friends)
    if not quick:
        alone = Predictor(uncalibrated(recipe.train_on_friends_alone(folder).parts()))
        figures += prediction_figures(
            "The Big Bang Theory, trained on Friends alone", scores_for(alone, big_bang), big_bang
        )
    return Evaluation.of("predict", predictor.name, figures, notes, part=part)


def _baseline_figures(data: Path, test: Scripts) -> Iterator[Figure]:
    """A long turn has more room for a laugh, so length alone is the baseline to beat."""
    train = recipe.whole_turns(sitcoms.episodes(data, "friends", "train"))
    known, unseen = ([as_written(turn) for script in part for turn in script] for part in (train, test))
    words = make_pipeline(
        TfidfVectorizer(ngram_range=(1, 2), token_pattern=r"[\w']+|[?!.]"), LogisticRegression(max_iter=500)
    )
    yield from prediction_figures(
        "Friends, by TF-IDF", words.fit(known, laughs_in(train)).predict_proba(unseen)[:, 1], test
    )
    known_sizes, sizes = (np.log1p([[len(line.split())] for line in lines]) for lines in (known, unseen))
    by_length = LogisticRegression().fit(known_sizes, laughs_in(train)).predict_proba(sizes)[:, 1]
    yield from prediction_figures("Friends, by length alone", by_length, test)
