"""The experiment of Ziser, Kravi & Carmel 2020: four baselines and their system, on two training sets."""

import logging
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from random import Random

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression

from rimshot.detection.head import JOKE
from rimshot.detection.modules import Modules
from rimshot.models.hub import DEFAULT_BASE
from rimshot.stats import Figure, bootstrap, share
from rimshot.training.datasets.questions import paper_questions
from rimshot.training.datasets.splits import Part
from rimshot.training.networks.adapter import AdaptedEncoder, token_count
from rimshot.training.recipes.detector.classifier import Classifier, classifier_loss
from rimshot.training.recipes.detector.examples import Example, examples_of
from rimshot.training.recipes.detector.tfidf import fit_tfidf
from rimshot.training.trainer import Schedule, fit

System = Callable[[Sequence[Example]], NDArray[np.floating]]

_SETS = {"unbiased": False, "biased": True}
_BASELINES = ("Title only", "TF-IDF", "Frozen embeddings", "Classifier without modules")
_SYSTEM = "The paper's system"
# In the order of their scores.
_MODULES = ("incongruity", "subjectivity")
_SCHEDULE = Schedule(epochs=2, batch_size=32, learning_rate=1.5e-3)
_log = logging.getLogger(__name__)


def experiment_figures(modules: Modules, data: Path, part: Part) -> Iterator[Figure]:
    """Train every system on the paper's data alone, and test each on both sets."""
    tests = {name: examples_of(paper_questions(data, part, biased=biased)) for name, biased in _SETS.items()}
    for trained_on, biased in _SETS.items():
        _log.info("Training the experiment's systems on the %s set", trained_on)
        systems = _systems(examples_of(paper_questions(data, "train", biased=biased)), modules)
        for tested_on, test in tests.items():
            is_joke = np.array([example.joke > 0.5 for example in test])
            right = {name: (score(test) > 0.5) == is_joke for name, score in systems.items()}
            yield from _figures(right, f"Trained on the {trained_on} set (%)", f"{tested_on} test")


def _figures(right: dict[str, NDArray[np.bool_]], table: str, column: str) -> Iterator[Figure]:
    for name in (*_BASELINES, _SYSTEM):
        yield Figure.of(table, name, column, share(right[name]))
    for module in _MODULES:
        gain = right[_SYSTEM].astype(int) - right[module]
        yield Figure.of(table, f"Points lost if {module} is muted", column, bootstrap(np.mean, gain))
    best = max(_BASELINES, key=lambda name: right[name].sum())
    reduction = bootstrap(lambda ours, theirs: 1 - ours.sum() / theirs.sum(), ~right[_SYSTEM], ~right[best])
    yield Figure.of(table, "Error reduction on the best baseline", column, reduction)


def _systems(train: list[Example], modules: Modules) -> dict[str, System]:
    is_joke = [example.joke > 0.5 for example in train]
    by_title = fit_tfidf([example.about for example in train], is_joke)
    by_text = fit_tfidf([example.text for example in train], is_joke)
    frozen = AdaptedEncoder(DEFAULT_BASE, rank=0)

    def embedded(examples: Sequence[Example]) -> NDArray[np.float32]:
        return frozen.encode([(example.text, example.about) for example in examples])

    def fitted(modules: Modules | None) -> Classifier:
        epochs = [Random(number).sample(train, len(train)) for number in range(_SCHEDULE.epochs)]
        classifier = Classifier(DEFAULT_BASE, modules)
        fit("experiment", classifier, classifier_loss, classifier.rows(epochs), _SCHEDULE, seed=0, length=token_count)
        return classifier

    def scorer(classifier: Classifier, muted: int | None = None) -> System:
        return lambda test: classifier.predict(test, muted=muted)[:, JOKE]

    by_embedding = LogisticRegression(max_iter=1000).fit(embedded(train), is_joke)
    system = fitted(modules)
    baselines: list[System] = [
        lambda test: by_title([example.about for example in test]),
        lambda test: by_text([example.text for example in test]),
        lambda test: by_embedding.predict_proba(embedded(test))[:, 1],
        scorer(fitted(None)),
    ]
    muted = {module: scorer(system, number) for number, module in enumerate(_MODULES)}
    return dict(zip(_BASELINES, baselines, strict=True)) | {_SYSTEM: scorer(system)} | muted
