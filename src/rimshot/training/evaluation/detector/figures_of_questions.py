"""The figures of a `questions` model on the public sets."""

from collections.abc import Iterator
from pathlib import Path
from random import Random

import numpy as np

from rimshot.detection.classifier import JokeClassifier
from rimshot.stats import Figure, auc, bootstrap, share
from rimshot.training.datasets import questions as corpus
from rimshot.training.datasets.held_out import hard_questions, title_pairs
from rimshot.training.datasets.samples import LabelledText
from rimshot.training.datasets.splits import Part
from rimshot.training.evaluation.detector.measure import MODES, detections, has_verdict, labelled_figures, values_of
from rimshot.training.evaluation.missing import left_out_if_missing


def question_figures(
    classifier: JokeClassifier, data: Path, part: Part, notes: list[str] | None = None, held_out: Path | None = None
) -> Iterator[Figure]:
    """Yield the figures of a `questions` model on the dev or test part, and add to `notes` which were left out."""
    unbiased = corpus.paper_questions(data, part)
    yield from labelled_figures(classifier, unbiased, "The paper's unbiased set (%)")
    yield from _ordinary_figures(classifier, data, part, notes)
    with left_out_if_missing("the figures on written questions", notes):
        yield from _written_figures(classifier, part, held_out)
    sentences = []
    with left_out_if_missing("the subjectivity module's figures", notes):
        sentences = corpus.reviews_and_descriptions(data, part)
    yield from _module_figures(classifier, unbiased, sentences)


def _ordinary_figures(classifier: JokeClassifier, data: Path, part: Part, notes: list[str] | None) -> Iterator[Figure]:
    sets = {"The biased set's serious": corpus.ordinary_questions(data, part)}
    with left_out_if_missing("false alarms on questions about appliances", notes):
        sets["Appliances, no titles"] = corpus.appliance_questions(data, part)
    for mode, fast in MODES.items():
        for name, questions in sets.items():
            results = detections(classifier, questions, fast=fast)
            for verdict in ("joke", "unsure"):
                yield Figure.of(
                    "Ordinary questions (%)", f"{name}: {verdict}", mode, share(has_verdict(verdict, results))
                )


def _written_figures(classifier: JokeClassifier, part: Part, held_out: Path | None) -> Iterator[Figure]:
    table = "Held-out written questions, model-labelled (%)"
    hard = hard_questions(part, held_out)
    sides = title_pairs(part, held_out)
    is_danger = np.array([question.kind == "danger" for question in hard])
    for mode, fast in MODES.items():
        called_joke = has_verdict("joke", detections(classifier, hard, fast=fast))
        sensible, absurd = (detections(classifier, side, fast=fast) for side in sides)
        crosses = (values_of(sensible, "score") < 0.5) & (values_of(absurd, "score") > 0.5)
        yield Figure.of(table, "Hard serious called joke", mode, share(called_joke))
        yield Figure.of(table, "Reports of danger called joke", mode, share(called_joke[is_danger]))
        yield Figure.of(table, "Absurd title takes the score over 0.5", mode, share(crosses))
        yield Figure.of(table, "Sensible title called joke", mode, share(has_verdict("joke", sensible)))


def _module_figures(
    classifier: JokeClassifier, unbiased: list[LabelledText], sentences: list[LabelledText]
) -> Iterator[Figure]:
    def figure(row: str, name: str, questions: list[LabelledText], is_positive: list[bool]) -> Figure:
        scores = values_of(detections(classifier, questions, fast=True), name)
        return Figure.of("The modules (%)", row, "AUC", bootstrap(auc, scores, is_positive))

    random = Random(0)
    for name, is_joke in (("serious questions", False), ("jokes", True)):
        real = [question for question in unbiased if question.is_joke == is_joke]
        swapped = []
        for question in real:
            other_titles = [other.about for other in real if other.about != question.about]
            swapped.append(LabelledText(question.text, random.choice(other_titles)))
        is_swapped = [False] * len(real) + [True] * len(swapped)
        yield figure(f"Incongruity: swapped or own title, {name}", "incongruity", real + swapped, is_swapped)
    if not sentences:
        return
    toys = [sentence for sentence in sentences if sentence.department.startswith("toys")]
    for name, subset in (("all", sentences), ("same products", toys)):
        is_review = [sentence.kind == "review" for sentence in subset]
        yield figure(f"Subjectivity: review or description, {name}", "subjectivity", subset, is_review)
