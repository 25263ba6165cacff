"""Measuring a model as users run it, on any labelled samples."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from rimshot.detection.classifier import JokeClassifier
from rimshot.detection.detector import Detection, Detector
from rimshot.models.in_use import Models
from rimshot.stats import Estimate, Figure, auc, balanced_accuracy, bootstrap, share
from rimshot.training.datasets.samples import LabelledText

MODES = {"default": False, "--fast": True}

_WORST = 5
_FEWEST_FOR_AUC = 10


def detections(
    classifier: JokeClassifier, samples: Sequence[LabelledText], *, fast: bool = False, explain: bool = False
) -> list[Detection]:
    """Return one model's results, whether or not the samples have titles."""
    detector = Detector(Models(), classifier, fast=fast, explain=explain)
    return detector.detect((sample.text, sample.about) for sample in samples)


def values_of(results: Sequence[Detection], field: str) -> NDArray[np.float64]:
    """Return one field of each result. A missing score favours neither side."""
    values = np.array([getattr(result, field) for result in results], float)
    return np.where(np.isnan(values), 0.5, values)


def has_verdict(verdict: str, results: Sequence[Detection]) -> NDArray[np.bool_]:
    return np.array([result.verdict == verdict for result in results])


def jokes_in(samples: Sequence[LabelledText]) -> NDArray[np.bool_]:
    return np.array([sample.is_joke for sample in samples])


def labelled_figures(classifier: JokeClassifier, samples: Sequence[LabelledText], table: str) -> Iterator[Figure]:
    """Yield accuracy, and the verdicts on each class."""
    is_joke = jokes_in(samples)
    classes = {name: rows for name, rows in (("Jokes", is_joke), ("Serious", ~is_joke)) if rows.any()}
    for mode, fast in MODES.items():
        results = detections(classifier, samples, fast=fast)
        scores = values_of(results, "score")
        yield Figure.of(table, "Accuracy at 0.5", mode, share((scores > 0.5) == is_joke))
        if min(is_joke.sum(), (~is_joke).sum()) >= _FEWEST_FOR_AUC:
            balanced = bootstrap(balanced_accuracy, scores > 0.5, is_joke)
            yield Figure.of(table, "Balanced accuracy at 0.5", mode, balanced)
            yield Figure.of(table, "AUC", mode, bootstrap(auc, scores, is_joke))
        for name, rows in classes.items():
            for verdict in ("joke", "unsure"):
                yield Figure.of(table, f"{name} called {verdict}", mode, share(has_verdict(verdict, results)[rows]))


def table_findings(
    classifier: JokeClassifier, samples: Sequence[LabelledText], joke_share: float | None
) -> tuple[list[Figure], list[str]]:
    """Return the figures of a user's table, with a confusion matrix and precision, and the worst errors in words."""
    results = detections(classifier, samples)
    is_joke = jokes_in(samples)
    figures = [
        *labelled_figures(classifier, samples, "Your table (%)"),
        *_confusion_matrix(results, is_joke),
        *_precision_figures(has_verdict("joke", results), is_joke, joke_share),
    ]
    return figures, list(_worst_errors(samples, values_of(results, "score")))


def _confusion_matrix(results: Sequence[Detection], is_joke: NDArray[np.bool_]) -> Iterator[Figure]:
    for name, rows in (("Labelled joke", is_joke), ("Labelled serious", ~is_joke)):
        for verdict in ("joke", "unsure", "serious"):
            count = int(has_verdict(verdict, results)[rows].sum())
            yield Figure.of("Confusion matrix (rows)", name, verdict, Estimate(count, count, count, int(rows.sum())))


def _precision_figures(
    flagged: NDArray[np.bool_], is_joke: NDArray[np.bool_], joke_share: float | None
) -> Iterator[Figure]:
    if not flagged.any():
        return
    table = "Precision of the verdict joke (%)"
    yield Figure.of(table, f"At your table's share of jokes, {is_joke.mean():.1%}", "default", share(is_joke[flagged]))
    if joke_share is not None and 0 < is_joke.mean() < 1:
        precision = _precision_at(joke_share, share(flagged[is_joke]), share(flagged[~is_joke]))
        yield Figure.of(table, f"Where {joke_share:.1%} of texts are jokes", "default", precision)


def _precision_at(joke_share: float, recall: Estimate, false_alarms: Estimate) -> Estimate:
    """The bounds join those of the two rates, so they are wide where few false alarms were seen."""

    def precision(hit_rate: float, false_alarm_rate: float) -> float:
        hits = joke_share * hit_rate
        return hits / max(hits + (1 - joke_share) * false_alarm_rate, 1e-12)

    return Estimate(
        value=precision(recall.value, false_alarms.value),
        low=precision(recall.low, false_alarms.high),
        high=precision(recall.high, false_alarms.low),
        count=recall.count + false_alarms.count,
    )


def _worst_errors(samples: Sequence[LabelledText], scores: NDArray[np.float64]) -> Iterator[str]:
    is_joke = jokes_in(samples)
    for label, errors in (("serious", np.where(is_joke, 0, scores)), ("joke", np.where(is_joke, 1 - scores, 0))):
        for at in np.argsort(-errors, kind="stable")[:_WORST].tolist():
            if errors[at] > 0.5:
                yield f"Labelled {label}, but scores {scores[at]:.2f}: {samples[at].text}"
