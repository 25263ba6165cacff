"""`detect`: from texts to verdicts."""

import math
import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, repeat
from typing import Literal, overload

import numpy as np

from rimshot.detection.cuts import DIGITS, Cuts, Thresholds
from rimshot.detection.stages import Stages
from rimshot.errors import RimshotError
from rimshot.inputs import column_of, fault_in
from rimshot.language.words import passages, words_of
from rimshot.models.folder import Model, load_model
from rimshot.system import core_count
from rimshot.tables.table import text_of

PASSAGE_WORDS = 64
NOT_ENGLISH = "not readable as English"
MAY_BE_DANGER = "may report a danger"

_BATCH_ROWS = 4096
_BATCH_CHARACTERS = 600_000
_TITLE_CHARACTERS = 500

Verdict = Literal["joke", "unsure", "serious"]


@dataclass(frozen=True, slots=True)
class Detection:
    """Whether a text is a joke. One that cannot be judged has an `error`, and None for its results.

    `score` is the probability of a joke where half of all texts are jokes. `incongruity` is how poorly the
    text suits the title, and `subjectivity` how much more it sounds like a review than a seller's
    description. `reasons` says why a verdict was held at `unsure` whatever the score.
    """

    verdict: Verdict | None
    score: float | None
    incongruity: float | None
    subjectivity: float | None
    reasons: tuple[str, ...]
    model: str
    error: str | None = None


class Detector:
    """A loaded model. Threads may share it."""

    def __init__(self, model: Model) -> None:
        self.name = str(model.card["name"])
        self.thresholds = Thresholds.of(model.card)
        self.stages = Stages(model)

    def stream(
        self,
        pairs: Iterable[Sequence[object]],
        *,
        fast: bool = False,
        false_alarms: float | None = None,
        jobs: int | None = None,
    ) -> Iterator[Detection]:
        """Judge (text, title) pairs in order, holding only a batch of them at a time."""
        cuts, jobs = self.thresholds.cuts(fast=fast, false_alarms=false_alarms), core_count(jobs)
        return (result for batch in _batches(pairs) for result in self._judge(batch, cuts, fast, jobs))

    def _judge(self, batch: list[tuple[str, str]], cuts: Cuts, fast: bool, jobs: int) -> Iterator[Detection]:
        title_words = {title: words_of(title[:_TITLE_CHARACTERS]) for title in {title for _, title in batch}}
        errors = [fault_in(text) for text, _ in batch]
        texts: list[Sequence[str]] = []
        titles: list[Sequence[str]] = []
        starts = []
        for (text, title), error in zip(batch, errors, strict=True):
            if error is None:
                starts.append(len(texts))
                for passage in passages(words_of(text), PASSAGE_WORDS):
                    texts.append(passage or [""])
                    titles.append(title_words[title])
        judged = self._verdicts(texts, titles, starts, cuts, fast, jobs)
        for error in errors:
            yield next(judged) if error is None else Detection(None, None, None, None, (), self.name, error)

    def _verdicts(
        self,
        texts: list[Sequence[str]],
        titles: list[Sequence[str]],
        starts: list[int],
        cuts: Cuts,
        fast: bool,
        jobs: int,
    ) -> Iterator[Detection]:
        """A text is as much a joke as its likeliest passage. `starts` gives each text's first passage."""
        scores = self.stages.score(texts, titles, self.thresholds, fast=fast, jobs=jobs)
        reading = scores.reading
        owner = np.repeat(np.arange(len(starts)), np.diff([*starts, len(texts)]))
        is_english = reading.english > 0
        best = np.lexsort((-np.where(is_english, scores.joke, 0.5), owner))[starts]
        columns = (
            is_english[best],
            scores.joke[best],
            np.maximum.reduceat(scores.danger, starts) > self.thresholds.danger_above,
            reading.incongruity[best].round(DIGITS),
            reading.subjectivity[best].round(DIGITS),
        )
        for readable, score, alarming, incongruity, subjectivity in zip(*(c.tolist() for c in columns), strict=True):
            verdict: Verdict = "joke" if score > cuts.joke else "unsure" if score > cuts.unsure else "serious"
            reasons: tuple[str, ...] = ()
            if not readable:
                verdict, score, reasons = "unsure", 0.5, (NOT_ENGLISH,)
            elif alarming and verdict == "joke":
                verdict, reasons = "unsure", (MAY_BE_DANGER,)
            incongruity = None if math.isnan(incongruity) else incongruity
            yield Detection(verdict, score, incongruity, subjectivity, reasons, self.name)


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


def load_detector(model: str | os.PathLike[str] | None = None) -> Detector:
    return load_model(Detector, "questions", model)


@overload
def detect(  # type: ignore[overload-overlap]
    text: str,
    about: str | None = None,
    *,
    fast: bool = False,
    false_alarms: float | None = None,
    model: str | os.PathLike[str] | None = None,
    jobs: int | None = None,
) -> Detection: ...


@overload
def detect(
    text: Iterable[str | None],
    about: str | Iterable[str | None] | None = None,
    *,
    fast: bool = False,
    false_alarms: float | None = None,
    model: str | os.PathLike[str] | None = None,
    jobs: int | None = None,
) -> list[Detection]: ...


def detect(
    text: str | Iterable[str | None],
    about: str | Iterable[str | None] | None = None,
    *,
    fast: bool = False,
    false_alarms: float | None = None,
    model: str | os.PathLike[str] | None = None,
    jobs: int | None = None,
) -> Detection | list[Detection]:
    """Tell whether a text, or each of several, is a joke.

    `about` is the product's title: one for all texts, or one for each. `fast` uses the first stage alone,
    which needs no download. `false_alarms` is the share of ordinary questions that may be called `joke`.
    `model` names a folder made by `train`, and `jobs` limits the cores used.

    >>> detect("Will this help me find the meaning of life?", about="Smart speaker").verdict
    'joke'
    >>> [result.verdict for result in detect(["Is it dishwasher safe?", ""], about="Glass teapot")]
    ['serious', None]
    """
    texts = column_of(text, "text")
    titles = (
        repeat(about, len(texts))
        if isinstance(about, str) or not isinstance(about, Iterable)
        else column_of(about, "about")
    )
    if isinstance(titles, list) and len(titles) != len(texts):
        raise RimshotError(f"Got {len(texts)} texts and {len(titles)} titles. Give one title, or one for each.")
    pairs = zip(texts, titles, strict=True)
    results = list(load_detector(model).stream(pairs, fast=fast, false_alarms=false_alarms, jobs=jobs))
    return results[0] if isinstance(text, str) else results
