"""`detect`: from texts to verdicts."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from typing import Any, overload

import numpy as np

from rimshot.commands import COMMANDS
from rimshot.detection.cuts import DIGITS, checked_rate
from rimshot.detection.explain import carrying_words, reasons_for
from rimshot.detection.head import Floats
from rimshot.detection.judge import NOT_ENGLISH, Judge, Passages, Verdict, Verdicts
from rimshot.inputs import fault_in, paired
from rimshot.language.words import words_of
from rimshot.models.folder import load_model
from rimshot.models.in_use import ModelChoice, Models
from rimshot.system import core_count
from rimshot.tables.table import text_of

PathLike = str | os.PathLike[str]

BEST_RATING = 5.0

_BATCH_ROWS = 4096
_BATCH_CHARACTERS = 600_000
_TITLE_CHARACTERS = 500
# People rated the humor only of jokes, so below this score a rating fades toward 0.
_PLAINLY_SERIOUS = 0.04


@dataclass(frozen=True, slots=True)
class Detection:
    """Whether a text is a joke. One that cannot be judged has an `error`, and None for its results.

    `score` is the probability of a joke where half of all texts are jokes. `incongruity` is how poorly the text suits
    the title, and `subjectivity` how much more it sounds like a review than a seller's description. The ratings are
    those that people would give, from 0 to 5. `reasons` says why a verdict was held at `unsure`; `explain` adds the
    evidence for a joke, and `highlights`. In a long text, `passage` is the likeliest joke, from `passage_start` on.
    """

    verdict: Verdict | None
    score: float | None
    incongruity: float | None
    subjectivity: float | None
    humor_rating: float | None
    offense_rating: float | None
    reasons: tuple[str, ...]
    highlights: tuple[str, ...]
    passage: str | None
    passage_start: int | None
    model: str
    error: str | None = None


class Detector:
    """The `questions` model for texts with a title, and the `text` model for the rest. Threads may share it."""

    def __init__(self, models: Models) -> None:
        self.models = models

    @cached_property
    def questions(self) -> Judge:
        return self.models.load(Judge, "questions")

    @cached_property
    def text(self) -> Judge:
        return self.models.load(Judge, "text")

    @cached_property
    def untitled(self) -> Judge:
        """A user who trained on questions without titles means that model for them."""
        chosen = self.models.chosen
        if "questions" in chosen and "text" not in chosen and self.questions.trained_without_titles:
            return self.questions
        return self.text

    def stream(
        self,
        pairs: Iterable[Sequence[object]],
        *,
        fast: bool = False,
        explain: bool = False,
        false_alarms: float | None = None,
        jobs: int | None = None,
    ) -> Iterator[Detection]:
        """Judge (text, title) pairs in order, holding only a batch of them at a time."""
        run = _Run(self, fast, explain, None if false_alarms is None else checked_rate(false_alarms), core_count(jobs))
        return (result for batch in _batches(pairs) for result in run.judge(batch))


@dataclass(frozen=True, slots=True)
class _Run:
    detector: Detector
    fast: bool
    explain: bool
    false_alarms: float | None
    jobs: int

    def judge(self, batch: list[tuple[str, str]]) -> Iterator[Detection]:
        title_words = {title: _title_words(title) for title in {title for _, title in batch}}
        errors = [fault_in(text) for text, _ in batch]
        sides: tuple[list[tuple[str, list[str]]], ...] = ([], [])
        for (text, title), error in zip(batch, errors, strict=True):
            if error is None:
                sides[bool(title_words[title])].append((text, title_words[title]))
        judged = [self._results(rows, is_titled=bool(side)) for side, rows in enumerate(sides)]
        for (_, title), error in zip(batch, errors, strict=True):
            is_titled = bool(title_words[title])
            if error is None:
                yield next(judged[is_titled])
            else:
                yield Detection(
                    None, None, None, None, None, None, (), (), None, None, self._judge(is_titled).name, error
                )

    def _judge(self, is_titled: bool) -> Judge:
        return self.detector.questions if is_titled else self.detector.untitled

    def _results(self, rows: list[tuple[str, list[str]]], *, is_titled: bool) -> Iterator[Detection]:
        judge, (texts, titles) = self._judge(is_titled), zip(*rows, strict=True)
        passages, cuts = Passages(texts, titles), judge.thresholds.cuts(fast=self.fast, false_alarms=self.false_alarms)
        found = judge.verdicts(passages, cuts, fast=self.fast, jobs=self.jobs)
        reading = found.scores.reading
        modules = (measure[found.best].round(DIGITS) for measure in (reading.incongruity, reading.subjectivity))
        numbers = map(_with_nulls, (found.score, *modules, *self._ratings(judge, passages, found)))
        places = zip(texts, titles, found.best.tolist(), strict=True)
        for (text, title, best), verdict, held, *values in zip(
            places, found.verdict, found.held, *numbers, strict=True
        ):
            start, end = passages.spans.get(best, (None, None))
            passage = None if start is None else text[start:end]
            result = Detection(verdict, *values, held, (), passage, start, judge.name)  # type: ignore[call-arg]
            is_explained = self.explain and verdict != "serious" and NOT_ENGLISH not in held
            yield self._explained(result, judge, passage or text, title) if is_explained else result

    def _ratings(self, judge: Judge, passages: Passages, found: Verdicts) -> tuple[Floats, Floats]:
        """Return the humor of each text's likeliest joke, and the offense of its worst passage."""
        rated = found.scores
        if judge.task != "text":
            rated = self.detector.text.scores(
                passages.words, passages.titles, fast=self.fast, jobs=self.jobs, rating_only=True
            )
        humor = rated.ratings[found.best, 0] * np.minimum(found.score / _PLAINLY_SERIOUS, 1)
        ratings = (
            np.array([humor, np.maximum.reduceat(rated.ratings[:, 1], passages.starts)]).clip(0, BEST_RATING).round(2)
        )
        ratings[:, [NOT_ENGLISH in held for held in found.held]] = np.nan
        return ratings[0], ratings[1]

    def _explained(self, result: Detection, judge: Judge, passage: str, title: Sequence[str]) -> Detection:
        highlights = carrying_words(judge, passage, title, fast=self.fast, jobs=self.jobs)
        reasons = reasons_for(
            passage, highlights, result.incongruity, result.subjectivity or 0, self.detector.models, fast=self.fast
        )
        return replace(result, reasons=(*result.reasons, *reasons), highlights=highlights)


def _with_nulls(numbers: Floats) -> list[Any]:
    cells = numbers.astype(object)
    cells[np.isnan(numbers)] = None
    return list(cells)


def _title_words(title: str) -> list[str]:
    """A product's code is no title."""
    words = words_of(title[:_TITLE_CHARACTERS])
    return words if any(map(str.isalpha, words)) else []


def _batches(pairs: Iterable[Sequence[object]]) -> Iterator[list[tuple[str, str]]]:
    remaining = iter(pairs)
    while True:
        batch, characters = [], 0
        for text, title in islice(remaining, _BATCH_ROWS):
            batch.append((text_of(text), text_of(title)))
            characters += len(batch[-1][0])
            if characters > _BATCH_CHARACTERS:
                break
        if not batch:
            return
        yield batch


def load_judge(task: str, model: PathLike | None = None) -> Judge:
    return load_model(Judge, task, model)


@overload
def detect(text: str, about: str | None = None, **options: Any) -> Detection: ...


@overload
def detect(
    text: Iterable[str | None], about: str | Iterable[str | None] | None = None, **options: Any
) -> list[Detection]: ...


def detect(  # type: ignore[misc]
    text: str | Iterable[str | None],
    about: str | Iterable[str | None] | None = None,
    *,
    fast: bool = False,
    explain: bool = False,
    false_alarms: float | None = None,
    model: ModelChoice = None,
    jobs: int | None = None,
) -> Detection | list[Detection]:
    """Tell whether a text, or each of several, is a joke.

    Args:
        text: A text, or a column of them.
        about: The title of the product that a question is about: one for all texts, or one for each.
        fast: Use the first stage alone, which is less exact and needs no download.
        explain: Give the evidence for each joke.
        false_alarms: The share of ordinary texts that may be called `joke`, such as 0.01. None takes the model's.
        model: A folder made by `train`, or several. Each replaces the model that its card names.
        jobs: The most cores to use. None takes all that are allowed.

    >>> detect("Will this help me find the meaning of life?", about="Smart speaker").verdict
    'joke'
    >>> [result.verdict for result in detect(["My card has not arrived yet.", ""])]
    ['serious', None]
    """
    detector = Detector(Models.of(model, COMMANDS["detect"].models))
    pairs = paired(text, about, ("texts", "titles"))
    results = list(detector.stream(pairs, fast=fast, explain=explain, false_alarms=false_alarms, jobs=jobs))
    return results[0] if isinstance(text, str) else results
