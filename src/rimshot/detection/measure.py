"""Measuring a detector as users run it."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random

import numpy as np
from numpy.typing import NDArray

from rimshot.corpora import questions as corpus
from rimshot.corpora.questions import Question
from rimshot.corpora.splits import Part
from rimshot.detection.detector import Detection, Detector
from rimshot.stats import Figure, auc, bootstrap, share

_MODES = {"default": False, "--fast": True}


def _judge(detector: Detector, questions: Sequence[Question], fast: bool) -> list[Detection]:
    return list(detector.stream(((question.text, question.about) for question in questions), fast=fast))


def _field(results: Sequence[Detection], name: str) -> NDArray[np.float64]:
    """A missing score favours neither side."""
    values = np.array([getattr(result, name) for result in results], float)
    return np.where(np.isnan(values), 0.5, values)


def _got(verdict: str, results: Sequence[Detection]) -> NDArray[np.bool_]:
    return np.array([result.verdict == verdict for result in results])


def labelled_figures(detector: Detector, questions: Sequence[Question], table: str) -> Iterator[Figure]:
    """Yield accuracy, and the verdicts on each class."""
    is_joke = np.array([question.is_joke for question in questions])
    for mode, fast in _MODES.items():
        results = _judge(detector, questions, fast)
        yield Figure.of(table, "Accuracy at 0.5", mode, share((_field(results, "score") > 0.5) == is_joke))
        for name, rows in (("Jokes", is_joke), ("Serious", ~is_joke)):
            for verdict in ("joke", "unsure") if rows.any() else ():
                yield Figure.of(table, f"{name} called {verdict}", mode, share(_got(verdict, results)[rows]))


def model_figures(detector: Detector, data: Path, part: Part) -> Iterator[Figure]:
    """Yield every figure of a `questions` model on the dev or test part."""
    unbiased = corpus.paper_questions(data, part)
    yield from labelled_figures(detector, unbiased, "The paper's unbiased set (%)")
    yield from _ordinary_figures(detector, data, part)
    yield from _written_figures(detector, part)
    yield from _module_figures(detector, unbiased, corpus.reviews_and_descriptions(data, part))


def _ordinary_figures(detector: Detector, data: Path, part: Part) -> Iterator[Figure]:
    sets = {
        "The biased set's serious": corpus.ordinary_questions(data, part),
        "Appliances, no titles": corpus.appliance_questions(data, part),
    }
    for mode, fast in _MODES.items():
        for name, questions in sets.items():
            results = _judge(detector, questions, fast)
            for verdict in ("joke", "unsure"):
                yield Figure.of("Ordinary questions (%)", f"{name}: {verdict}", mode, share(_got(verdict, results)))


def _written_figures(detector: Detector, part: Part) -> Iterator[Figure]:
    table = "Held-out written questions, model-labelled (%)"
    hard = corpus.hard_questions(part)
    is_danger = np.array([question.kind == "danger" for question in hard])
    for mode, fast in _MODES.items():
        mocked = _got("joke", _judge(detector, hard, fast))
        sensible, absurd = (_judge(detector, side, fast) for side in corpus.title_pairs(part))
        crosses = (_field(sensible, "score") < 0.5) & (_field(absurd, "score") > 0.5)
        yield Figure.of(table, "Hard serious called joke", mode, share(mocked))
        yield Figure.of(table, "Reports of danger called joke", mode, share(mocked[is_danger]))
        yield Figure.of(table, "Absurd title takes the score over 0.5", mode, share(crosses))
        yield Figure.of(table, "Sensible title called joke", mode, share(_got("joke", sensible)))


def _module_figures(detector: Detector, unbiased: list[Question], sentences: list[Question]) -> Iterator[Figure]:
    def figure(row: str, field: str, questions: list[Question], is_positive: list[bool]) -> Figure:
        scores = _field(_judge(detector, questions, fast=True), field)
        return Figure.of("The modules (%)", row, "AUC", bootstrap(auc, scores, is_positive))

    random = Random(0)
    for name, is_joke in (("serious questions", False), ("jokes", True)):
        own = [question for question in unbiased if question.is_joke == is_joke]
        swapped = [Question(q.text, random.choice([o.about for o in own if o.about != q.about])) for q in own]
        is_swapped = [False] * len(own) + [True] * len(swapped)
        yield figure(f"Incongruity: swapped or own title, {name}", "incongruity", own + swapped, is_swapped)
    toys = [sentence for sentence in sentences if sentence.department.startswith("toys")]
    for name, subset in (("all", sentences), ("same products", toys)):
        is_review = [sentence.kind == "review" for sentence in subset]
        yield figure(f"Subjectivity: review or description, {name}", "subjectivity", subset, is_review)
