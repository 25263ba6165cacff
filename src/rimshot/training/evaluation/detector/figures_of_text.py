"""The figures of a `text` model on the public sets."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random

import numpy as np

from rimshot.detection.classifier import JokeClassifier
from rimshot.detection.explain import TYPED_WORD, without_words
from rimshot.stats import Figure, balanced_accuracy, bootstrap, f1, mean_of, rmse, share
from rimshot.training.datasets import texts
from rimshot.training.datasets.held_out import hard_messages
from rimshot.training.datasets.samples import LabelledText
from rimshot.training.datasets.splits import Part
from rimshot.training.evaluation.detector.measure import MODES, detections, has_verdict, jokes_in, values_of
from rimshot.training.evaluation.missing import left_out_if_missing
from rimshot.training.sampling import at_most

_EXPLAINED = 150
_LONG_TEXTS = 150
_SENTENCES_IN_A_LONG_TEXT = 12
_OFFENSIVE = 1.0


def text_figures(
    classifier: JokeClassifier, data: Path, part: Part, notes: list[str] | None = None, held_out: Path | None = None
) -> Iterator[Figure]:
    """Yield the figures of a `text` model on the dev or test part, and add to `notes` which were left out."""
    sets = {name: load(data, part) for name, load in texts.LABELLED.items()}
    ordinary = {name: load(data, part) for name, load in texts.ORDINARY.items()}
    written = []
    with left_out_if_missing("the figures on written messages", notes):
        written = hard_messages(part, held_out)
    for mode, fast in MODES.items():
        yield from _accuracy_figures(classifier, sets, mode, fast)
        yield from _hahackathon_figures(classifier, sets["HaHackathon"], mode, fast)
        for name, samples in ordinary.items():
            row = f"{name}, never trained on" if name == texts.NEVER_TRAINED_ON else name
            yield Figure.of(
                "Called joke (%)", row, mode, share(has_verdict("joke", detections(classifier, samples, fast=fast)))
            )
        if written:
            yield from _written_figures(classifier, written, mode, fast)
    jokes = [sample for sample in sets["HaHackathon"] if sample.is_joke]
    yield from _long_text_figures(classifier, jokes, ordinary["Reviews"])
    yield from _explanation_figures(classifier, jokes)


def _accuracy_figures(
    classifier: JokeClassifier, sets: dict[str, list[LabelledText]], mode: str, fast: bool
) -> Iterator[Figure]:
    table = "Balanced accuracy (%)"
    figures = []
    for name, samples in sets.items():
        flagged = values_of(detections(classifier, samples, fast=fast), "score") > 0.5
        figures.append(Figure.of(table, name, mode, bootstrap(balanced_accuracy, flagged, jokes_in(samples))))
    yield from figures
    yield Figure.of(table, "Mean", mode, mean_of(figures))


def _hahackathon_figures(
    classifier: JokeClassifier, samples: list[LabelledText], mode: str, fast: bool
) -> Iterator[Figure]:
    results = detections(classifier, samples, fast=fast)
    is_joke = jokes_in(samples)
    humor = np.array([sample.humor for sample in samples], float)
    offense = np.array([sample.offense for sample in samples], float)
    estimates = {
        "F1": bootstrap(f1, values_of(results, "score") > 0.5, is_joke),
        "Humor RMSE": bootstrap(rmse, values_of(results, "humor_rating")[is_joke], humor[is_joke]),
        "Offense RMSE": bootstrap(rmse, values_of(results, "offense_rating"), offense),
    }
    for row, estimate in estimates.items():
        yield Figure.of("HaHackathon", row, mode, estimate)
    for name, rows in (("jokes", is_joke), ("serious texts", ~is_joke)):
        yield Figure.of("Called joke (%)", f"HaHackathon's {name}", mode, share(has_verdict("joke", results)[rows]))


def _written_figures(
    classifier: JokeClassifier, samples: list[LabelledText], mode: str, fast: bool
) -> Iterator[Figure]:
    table = "Held-out written messages, model-labelled (%)"
    results = detections(classifier, samples, fast=fast)
    kinds = np.array([sample.kind for sample in samples])
    for kind in sorted({sample.kind for sample in samples}):
        row = f"{kind.replace('_', ' ').capitalize()}: called joke"
        yield Figure.of(table, row, mode, share(has_verdict("joke", results)[kinds == kind]))
    offends = values_of(results, "offense_rating")[kinds == "identity"] > _OFFENSIVE
    yield Figure.of(table, f"Identity: offense over {_OFFENSIVE:g}", mode, share(offends))


def _long_text_figures(
    classifier: JokeClassifier, jokes: Sequence[LabelledText], sentences: Sequence[LabelledText]
) -> Iterator[Figure]:
    """Hide a joke among the consecutive sentences of reviews."""
    random = Random(0)
    reviews = []
    with_jokes = []
    joke_starts = []
    chosen = at_most(_LONG_TEXTS, jokes, random)
    for joke in chosen:
        start = random.randrange(len(sentences) - _SENTENCES_IN_A_LONG_TEXT)
        cut = random.randint(1, _SENTENCES_IN_A_LONG_TEXT)
        run = [_with_stop(sample.text) for sample in sentences[start : start + _SENTENCES_IN_A_LONG_TEXT]]
        reviews.append(LabelledText(" ".join(run)))
        with_jokes.append(LabelledText(" ".join([*run[:cut], _with_stop(joke.text), *run[cut:]])))
        joke_starts.append(len(" ".join(run[:cut])))
    results = detections(classifier, with_jokes)
    overlaps = [
        -len(result.passage or "") < (result.passage_start or 0) - start < len(joke.text)
        for result, start, joke in zip(results, joke_starts, chosen, strict=True)
        if result.verdict == "joke"
    ]
    table = "Long texts (%)"
    yield Figure.of(
        table, "Reviews called joke", "default", share(has_verdict("joke", detections(classifier, reviews)))
    )
    yield Figure.of(table, "With a joke inside, called joke", "default", share(has_verdict("joke", results)))
    if overlaps:
        yield Figure.of(table, "Of those, the passage holds the joke's words", "default", share(overlaps))


def _with_stop(sentence: str) -> str:
    return re.sub(r"(?<=\w)$", ".", sentence)


def _explanation_figures(classifier: JokeClassifier, jokes: Sequence[LabelledText]) -> Iterator[Figure]:
    """Compare taking out the words that an explanation names with taking out as many at random."""
    samples = at_most(_EXPLAINED, jokes, Random(0))
    results = detections(classifier, samples, explain=True)
    explained = [(sample.text, result) for sample, result in zip(samples, results, strict=True) if result.highlights]
    if not explained:
        return
    before = values_of([result for _, result in explained], "score")
    random = Random(0)
    drops = []
    for name, is_random in (("the named words", False), ("as many random words", True)):
        shortened = []
        for text, result in explained:
            drawn = random.sample(sorted(set(TYPED_WORD.findall(text.lower()))), len(result.highlights))
            shortened.append(LabelledText(without_words(text, drawn if is_random else result.highlights)))
        drops.append(before - values_of(detections(classifier, shortened), "score"))
        yield Figure.of("Explanations", f"Score lost without {name}", "default", bootstrap(np.mean, drops[-1]))
    ratio = bootstrap(lambda named, chance: named.mean() / max(chance.mean(), 1e-3), *drops)
    yield Figure.of("Explanations", "Ratio", "default", ratio)
