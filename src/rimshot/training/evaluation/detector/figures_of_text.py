"""The figures of a `text` model on the public sets."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from random import Random

import numpy as np

from rimshot.detection.explain import TYPED_WORD, without_words
from rimshot.detection.judge import Judge
from rimshot.stats import Figure, balanced_accuracy, bootstrap, f1, mean_of, rmse, share
from rimshot.training.datasets import texts
from rimshot.training.datasets.samples import Sample
from rimshot.training.datasets.splits import Part
from rimshot.training.evaluation.detector.measure import MODES, field, got, jokes_in, judged

_EXPLAINED = 150
_LONG_TEXTS = 150
_SENTENCES_IN_A_LONG_TEXT = 12
_OFFENSIVE = 1.0


def text_figures(judge: Judge, data: Path, part: Part) -> Iterator[Figure]:
    sets = {name: load(data, part) for name, load in texts.LABELLED.items()}
    ordinary = {name: load(data, part) for name, load in texts.ORDINARY.items()}
    for mode, fast in MODES.items():
        yield from _accuracy_figures(judge, sets, mode, fast)
        yield from _hahackathon_figures(judge, sets["HaHackathon"], mode, fast)
        for name, samples in ordinary.items():
            row = name + ", never trained on" * (name == texts.NEVER_TRAINED_ON)
            yield Figure.of("Called joke (%)", row, mode, share(got("joke", judged(judge, samples, fast=fast))))
        yield from _written_figures(judge, texts.hard_messages(part), mode, fast)
    jokes = [sample for sample in sets["HaHackathon"] if sample.is_joke]
    yield from _long_text_figures(judge, jokes, ordinary["Reviews"])
    yield from _explanation_figures(judge, jokes)


def _accuracy_figures(judge: Judge, sets: dict[str, list[Sample]], mode: str, fast: bool) -> Iterator[Figure]:
    table, figures = "Balanced accuracy (%)", []
    for name, samples in sets.items():
        flagged = field(judged(judge, samples, fast=fast), "score") > 0.5
        figures.append(Figure.of(table, name, mode, bootstrap(balanced_accuracy, flagged, jokes_in(samples))))
    yield from (*figures, Figure.of(table, "Mean", mode, mean_of(figures)))


def _hahackathon_figures(judge: Judge, samples: list[Sample], mode: str, fast: bool) -> Iterator[Figure]:
    results, is_joke = judged(judge, samples, fast=fast), jokes_in(samples)
    humor, offense = (np.array([getattr(sample, name) for sample in samples], float) for name in ("humor", "offense"))
    yield Figure.of("HaHackathon", "F1", mode, bootstrap(f1, field(results, "score") > 0.5, is_joke))
    yield Figure.of(
        "HaHackathon", "Humor RMSE", mode, bootstrap(rmse, field(results, "humor_rating")[is_joke], humor[is_joke])
    )
    yield Figure.of("HaHackathon", "Offense RMSE", mode, bootstrap(rmse, field(results, "offense_rating"), offense))
    for name, rows in (("jokes", is_joke), ("serious texts", ~is_joke)):
        yield Figure.of("Called joke (%)", f"HaHackathon's {name}", mode, share(got("joke", results)[rows]))


def _written_figures(judge: Judge, samples: list[Sample], mode: str, fast: bool) -> Iterator[Figure]:
    table, results = "Held-out written messages, model-labelled (%)", judged(judge, samples, fast=fast)
    kinds = np.array([sample.kind for sample in samples])
    for kind in dict.fromkeys(sorted(kinds.tolist())):
        yield Figure.of(
            table,
            f"{kind.replace('_', ' ').capitalize()}: called joke",
            mode,
            share(got("joke", results)[kinds == kind]),
        )
    offends = field(results, "offense_rating")[kinds == "identity"] > _OFFENSIVE
    yield Figure.of(table, f"Identity: offense over {_OFFENSIVE:g}", mode, share(offends))


def _long_text_figures(judge: Judge, jokes: Sequence[Sample], sentences: Sequence[Sample]) -> Iterator[Figure]:
    """Hide a joke among the consecutive sentences of reviews."""
    table, random, plain, spiked, places = "Long texts (%)", Random(0), [], [], []
    for joke in random.sample(jokes, _LONG_TEXTS):
        start, cut = (
            random.randrange(len(sentences) - _SENTENCES_IN_A_LONG_TEXT),
            random.randint(1, _SENTENCES_IN_A_LONG_TEXT),
        )
        run = [re.sub(r"(?<=\w)$", ".", sample.text) for sample in sentences[start : start + _SENTENCES_IN_A_LONG_TEXT]]
        plain.append(Sample(" ".join(run)))
        spiked.append(Sample(" ".join([*run[:cut], re.sub(r"(?<=\w)$", ".", joke.text), *run[cut:]])))
        places.append((len(" ".join(run[:cut])), len(joke.text)))
    results = judged(judge, spiked)
    found = [(r, start, length) for r, (start, length) in zip(results, places, strict=True) if r.verdict == "joke"]
    is_placed = [-len(r.passage or "") < (r.passage_start or 0) - start < length for r, start, length in found]
    yield Figure.of(table, "Reviews called joke", "default", share(got("joke", judged(judge, plain))))
    yield Figure.of(table, "With a joke inside, called joke", "default", share(got("joke", results)))
    if found:
        yield Figure.of(table, "Of those, the passage holds the joke's words", "default", share(is_placed))


def _explanation_figures(judge: Judge, jokes: Sequence[Sample]) -> Iterator[Figure]:
    random, samples = Random(0), Random(0).sample(jokes, _EXPLAINED)
    explained = [pair for pair in zip(samples, judged(judge, samples, explain=True), strict=True) if pair[1].highlights]
    before, drops = field([result for _, result in explained], "score"), {}
    for name in ("the named words", "as many random words"):
        shortened = []
        for sample, result in explained:
            others = random.sample(sorted({*TYPED_WORD.findall(sample.text.lower())}), len(result.highlights))
            shortened.append(
                replace(sample, text=without_words(sample.text, others if "random" in name else result.highlights))
            )
        drops[name] = before - field(judged(judge, shortened), "score")
        yield Figure.of("Explanations", f"Score lost without {name}", "default", bootstrap(np.mean, drops[name]))
    ratio = bootstrap(lambda named, chance: named.mean() / max(chance.mean(), 1e-3), *drops.values())
    yield Figure.of("Explanations", "Ratio", "default", ratio)
