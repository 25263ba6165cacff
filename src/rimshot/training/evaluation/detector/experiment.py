"""The experiment of Ziser, Kravi & Carmel 2020: four baselines and their system, on two training sets."""

import logging
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from random import Random

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression

from rimshot.detection.modules import Modules
from rimshot.models.base import MINILM
from rimshot.stats import Figure, bootstrap, share
from rimshot.training.datasets.questions import paper_questions
from rimshot.training.datasets.splits import Part
from rimshot.training.networks.adapter import AdaptedEncoder
from rimshot.training.recipes.detector.classifier import Classifier
from rimshot.training.recipes.detector.examples import Example, examples_of
from rimshot.training.recipes.detector.linear import fit_tfidf

Scorer = Callable[[Sequence[Example]], NDArray[np.floating]]

_SETS = {"unbiased": False, "biased": True}
_BASELINES = ("Title only", "TF-IDF", "Frozen embeddings", "Classifier without modules")
_SYSTEM = "The paper's system"
_MUTED = {"incongruity": (0, 1), "subjectivity": (1, 0)}
_EPOCHS = 2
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
    for module in _MUTED:
        gain = right[_SYSTEM].astype(int) - right[module]
        yield Figure.of(table, f"Points lost if {module} is muted", column, bootstrap(np.mean, gain))
    best = max(_BASELINES, key=lambda name: right[name].sum())
    reduction = bootstrap(lambda ours, theirs: 1 - ours.sum() / theirs.sum(), ~right[_SYSTEM], ~right[best])
    yield Figure.of(table, "Error reduction on the best baseline", column, reduction)


def _systems(train: list[Example], modules: Modules) -> dict[str, Scorer]:
    is_joke = [example.joke > 0.5 for example in train]
    by_title = fit_tfidf([example.about for example in train], is_joke)
    by_text = fit_tfidf([example.text for example in train], is_joke)
    frozen = AdaptedEncoder(MINILM)

    def embedded(examples: Sequence[Example]) -> NDArray[np.float32]:
        return frozen.encode([(example.text, example.about) for example in examples])

    def fitted(modules: Modules | None) -> Classifier:
        epochs = [Random(number).sample(train, len(train)) for number in range(_EPOCHS)]
        return Classifier(MINILM, modules).fit("experiment", epochs, learning_rate=1.5e-3)

    def scorer(classifier: Classifier, heard: tuple[int, int] = (1, 1)) -> Scorer:
        return lambda test: classifier.answers(test, heard=heard)[:, 0]

    by_embedding = LogisticRegression(max_iter=1000).fit(embedded(train), is_joke)
    system = fitted(modules)
    baselines: list[Scorer] = [
        lambda test: by_title([example.about for example in test]),
        lambda test: by_text([example.text for example in test]),
        lambda test: by_embedding.predict_proba(embedded(test))[:, 1],
        scorer(fitted(None)),
    ]
    muted = {module: scorer(system, heard) for module, heard in _MUTED.items()}
    return dict(zip(_BASELINES, baselines, strict=True)) | {_SYSTEM: scorer(system)} | muted
