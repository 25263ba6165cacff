"""How the general detector does on a source that it never saw."""

import logging
from collections.abc import Iterator
from pathlib import Path
from random import Random

import numpy as np
from numpy.typing import NDArray

from rimshot.detection.head import JOKE
from rimshot.models.hub import DEFAULT_BASE
from rimshot.stats import Figure, balanced_accuracy, bootstrap, mean_of
from rimshot.training.datasets import texts
from rimshot.training.datasets.splits import Part
from rimshot.training.networks.adapter import token_count
from rimshot.training.recipes.detector.classifier import Classifier, classifier_loss
from rimshot.training.recipes.detector.examples import examples_of
from rimshot.training.recipes.detector.mixture import Sources, balanced_epoch, labelled_sources
from rimshot.training.recipes.detector.tfidf import fit_tfidf
from rimshot.training.trainer import Schedule, fit

TABLE = "Balanced accuracy with the source left out of training (%)"
# Each tested set, with the other sources that come from the same place.
LEFT_OUT = {
    "HaHackathon": (),
    "ColBERT": (),
    "Sarcasm": ("Onion or Not", "Unfun"),
    "Product questions": ("Written questions", "Appliance questions"),
}

_SHARE_OF_AN_EPOCH = 0.27
_SCHEDULE = Schedule(epochs=1, batch_size=48, learning_rate=7e-4)
_log = logging.getLogger(__name__)


def transfer_figures(data: Path, part: Part) -> Iterator[Figure]:
    """Train a second stage, without a teacher, and TF-IDF for each source left out."""
    sources = labelled_sources(data, Random(0))
    figures = [figure for name in LEFT_OUT for figure in left_out_figures(sources, name, data, part)]
    yield from figures
    for system in dict.fromkeys(figure.column for figure in figures):
        yield Figure.of(TABLE, "Mean", system, mean_of([figure for figure in figures if figure.column == system]))


def left_out_figures(sources: Sources, name: str, data: Path, part: Part) -> Iterator[Figure]:
    _log.info("Training without %s", name)
    others = {source: examples for source, examples in sources.items() if source not in (name, *LEFT_OUT[name])}
    train = balanced_epoch(others, Random(0), _SHARE_OF_AN_EPOCH)
    test = examples_of(texts.LABELLED[name](data, part), "text")
    classifier = Classifier(DEFAULT_BASE)
    fit("left_out", classifier, classifier_loss, classifier.rows([train]), _SCHEDULE, seed=0, length=token_count)
    tfidf = fit_tfidf([example.text for example in train], [example.joke > 0.5 for example in train])
    # Scores are for an even mix, and the training mix is mostly serious.
    cut = np.mean([example.joke for example in train])
    is_joke = [example.joke > 0.5 for example in test]
    systems: dict[str, NDArray[np.floating]] = {
        "Rimshot": classifier.predict(test)[:, JOKE],
        "TF-IDF": tfidf([example.text for example in test]),
    }
    for system, scores in systems.items():
        yield Figure.of(TABLE, name, system, bootstrap(balanced_accuracy, scores > cut, is_joke))
