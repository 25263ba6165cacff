"""Measuring a model as users run it, on any labelled samples."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from rimshot.detection.detector import Detection, Detector
from rimshot.detection.judge import Judge
from rimshot.models.in_use import Models
from rimshot.stats import Estimate, Figure, auc, balanced_accuracy, bootstrap, share
from rimshot.training.datasets.samples import Sample

MODES = {"default": False, "--fast": True}

_WORST = 5


def judged(judge: Judge, samples: Sequence[Sample], *, fast: bool = False, explain: bool = False) -> list[Detection]:
    """Return one model's results, whether or not the samples have titles."""
    detector = Detector(Models())
    setattr(detector, judge.task, judge)
    detector.questions = detector.untitled = judge
    return list(detector.stream(((sample.text, sample.about) for sample in samples), fast=fast, explain=explain))


def field(results: Sequence[Detection], name: str) -> NDArray[np.float64]:
    """A missing score favours neither side."""
    values = np.array([getattr(result, name) for result in results], float)
    return np.where(np.isnan(values), 0.5, values)


def got(verdict: str, results: Sequence[Detection]) -> NDArray[np.bool_]:
    return np.array([result.verdict == verdict for result in results])


def jokes_in(samples: Sequence[Sample]) -> NDArray[np.bool_]:
    return np.array([sample.is_joke for sample in samples])


def labelled_figures(judge: Judge, samples: Sequence[Sample], table: str) -> Iterator[Figure]:
    """Yield accuracy, and the verdicts on each class."""
    is_joke = jokes_in(samples)
    for mode, fast in MODES.items():
        results = judged(judge, samples, fast=fast)
        scores = field(results, "score")
        yield Figure.of(table, "Accuracy at 0.5", mode, share((scores > 0.5) == is_joke))
        if min(is_joke.sum(), (~is_joke).sum()) >= 10:
            yield Figure.of(
                table, "Balanced accuracy at 0.5", mode, bootstrap(balanced_accuracy, scores > 0.5, is_joke)
            )
            yield Figure.of(table, "AUC", mode, bootstrap(auc, scores, is_joke))
        for name, rows in (("Jokes", is_joke), ("Serious", ~is_joke)):
            for verdict in ("joke", "unsure") if rows.any() else ():
                yield Figure.of(table, f"{name} called {verdict}", mode, share(got(verdict, results)[rows]))


def own_table_findings(
    judge: Judge, samples: Sequence[Sample], joke_share: float | None
) -> tuple[list[Figure], list[str]]:
    """Return figures with a confusion matrix and precision, and the worst errors in words."""
    results, is_joke = judged(judge, samples), jokes_in(samples)
    figures = list(labelled_figures(judge, samples, "Your table (%)"))
    for name, rows in (("Labelled joke", is_joke), ("Labelled serious", ~is_joke)):
        for verdict in ("joke", "unsure", "serious"):
            count = int(got(verdict, results)[rows].sum())
            figures.append(
                Figure.of("Confusion matrix (rows)", name, verdict, Estimate(count, count, count, int(rows.sum())))
            )
    if (flagged := got("joke", results)).any():
        table, own = "Precision of the verdict joke (%)", f"At your table's share of jokes, {is_joke.mean():.1%}"
        figures.append(Figure.of(table, own, "default", share(is_joke[flagged])))
        if joke_share is not None and 0 < is_joke.mean() < 1:
            precision = _precision_at(joke_share, share(flagged[is_joke]), share(flagged[~is_joke]))
            figures.append(Figure.of(table, f"Where {joke_share:.1%} of texts are jokes", "default", precision))
    scores, notes = field(results, "score"), []
    for name, misses in (("serious", np.where(is_joke, 0, scores)), ("joke", np.where(is_joke, 1 - scores, 0))):
        worst = (at for at in np.argsort(-misses, kind="stable")[:_WORST].tolist() if misses[at] > 0.5)
        notes += [f"Labelled {name}, but scores {scores[at]:.2f}: {samples[at].text}" for at in worst]
    return figures, notes


def _precision_at(jokes: float, recall: Estimate, false_alarms: Estimate) -> Estimate:
    """The bounds join those of the two rates, so they are wide where few false alarms were seen."""
    rates = (recall.value, false_alarms.value), (recall.low, false_alarms.high), (recall.high, false_alarms.low)
    value, low, high = (jokes * hit / max(jokes * hit + (1 - jokes) * miss, 1e-12) for hit, miss in rates)
    return Estimate(value, low, high, recall.count + false_alarms.count)
