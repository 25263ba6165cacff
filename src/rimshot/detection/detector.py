"""`detect`: from texts to verdicts."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, overload

import numpy as np

from rimshot.commands import COMMANDS
from rimshot.detection.classifier import NOT_ENGLISH, JokeClassifier, Passages, Verdict, Verdicts
from rimshot.detection.cuts import DIGITS, checked_rate
from rimshot.detection.explain import carrying_words, reasons_for
from rimshot.detection.head import Floats
from rimshot.inputs import fault_in, in_batches, paired
from rimshot.language.english import English
from rimshot.language.words import words_of
from rimshot.models.in_use import ModelChoice, Models
from rimshot.system import core_count

BEST_RATING = 5.0

_BATCH_ROWS = 4096
_BATCH_CHARACTERS = 600_000
_TITLE_CHARACTERS = 500
# People rated the humor only of jokes, so below this score a rating fades toward 0.
_PLAINLY_SERIOUS = 0.04


@dataclass(frozen=True, slots=True)
class Detection:
    """Whether a text is a joke.

    Attributes:
        verdict: `joke` is confident enough to act on, and `unsure` is for a person to review.
        score: The probability of a joke, where half of all texts are jokes.
        incongruity: How poorly the text suits the title, from 0 to 1. None without a title.
        subjectivity: How much more the text sounds like a review than a seller's description, from 0 to 1.
        humor_rating: How funny people would find it, from 0 to 5.
        offense_rating: How offensive they would find it, from 0 to 5.
        reasons: Why a verdict was held at `unsure` and, with `explain`, the evidence for a joke.
        highlights: With `explain`, the words that the score rests on.
        passage: In a long text, the likeliest joke.
        passage_start: The character at which that passage starts.
        model: The name of the model that judged it.
        error: Why the text could not be judged. The results are then None.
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


@dataclass(frozen=True, slots=True)
class Detector:
    """Judges texts with one caller's options, which are those of `detect`.

    A text with a title goes to the `questions` model, and any other to the `text` model. A `classifier`, such as
    one that is being trained or measured, judges every text in their place.
    """

    models: Models
    classifier: JokeClassifier | None = None
    fast: bool = False
    explain: bool = False
    false_alarms: float | None = None
    jobs: int | None = None

    def detect(self, pairs: Iterable[Sequence[object]]) -> list[Detection]:
        """Judge (text, title) pairs, a batch at a time so that a long column needs little working memory."""
        results = []
        for batch in in_batches(pairs, _BATCH_ROWS, _BATCH_CHARACTERS):
            results += self._judge_batch(batch)
        return results

    def _classifier_for(self, *, is_titled: bool) -> JokeClassifier:
        if self.classifier is not None:
            return self.classifier
        if is_titled:
            return self.models.load(JokeClassifier, "questions")
        if "questions" in self.models.chosen and "text" not in self.models.chosen:
            # A user who trained on questions without titles means that model for such texts.
            questions = self.models.load(JokeClassifier, "questions")
            if questions.trained_without_titles:
                return questions
        return self.models.load(JokeClassifier, "text")

    def _judge_batch(self, batch: list[Sequence[str]]) -> list[Detection]:
        words_of_title = {title: _title_words(title) for title in {title for _, title in batch}}
        texts = [text for text, _ in batch]
        titles = [words_of_title[title] for _, title in batch]
        results: dict[int, Detection] = {}
        for is_titled in (False, True):
            rows = [row for row, title in enumerate(titles) if bool(title) == is_titled]
            if not rows:
                continue
            classifier = self._classifier_for(is_titled=is_titled)
            valid = []
            for row in rows:
                if error := fault_in(texts[row]):
                    results[row] = Detection(
                        None, None, None, None, None, None, (), (), None, None, classifier.name, error
                    )
                else:
                    valid.append(row)
            if valid:
                judged = self._judge_with(classifier, [texts[row] for row in valid], [titles[row] for row in valid])
                results.update(zip(valid, judged, strict=True))
        return [results[row] for row in range(len(batch))]

    def _judge_with(self, classifier: JokeClassifier, texts: list[str], titles: list[list[str]]) -> Iterator[Detection]:
        passages = Passages(texts, titles)
        cuts = classifier.thresholds.cuts(fast=self.fast, false_alarms=self.false_alarms)
        found = classifier.verdicts(passages, cuts, fast=self.fast, jobs=self.jobs)
        scores = found.score.tolist()
        incongruities = _with_nulls(found.scores.modules.incongruity[found.best].round(DIGITS))
        subjectivities = _with_nulls(found.scores.modules.subjectivity[found.best].round(DIGITS))
        humor, offense = map(_with_nulls, self._ratings(classifier, passages, found))
        for row, best in enumerate(found.best.tolist()):
            start, end = passages.spans.get(best, (None, None))
            result = Detection(
                verdict=found.verdict[row],
                score=scores[row],
                incongruity=incongruities[row],
                subjectivity=subjectivities[row],
                humor_rating=humor[row],
                offense_rating=offense[row],
                reasons=found.reasons[row],
                highlights=(),
                passage=None if start is None else texts[row][start:end],
                passage_start=start,
                model=classifier.name,
            )
            if self.explain and result.verdict != "serious" and NOT_ENGLISH not in result.reasons:
                result = self._explained(result, classifier, result.passage or texts[row], titles[row])
            yield result

    def _ratings(self, classifier: JokeClassifier, passages: Passages, found: Verdicts) -> tuple[Floats, Floats]:
        """Return the humor of each text's likeliest joke, and the offense of its worst passage."""
        rated = found.scores
        if classifier.task != "text":  # only a `text` model gives ratings
            rater = self.models.load(JokeClassifier, "text")
            rated = rater.scores(passages.words, passages.titles, fast=self.fast, jobs=self.jobs, rating_only=True)
        humor = rated.ratings[found.best, 0] * np.minimum(found.score / _PLAINLY_SERIOUS, 1)
        offense = np.maximum.reduceat(rated.ratings[:, 1], passages.starts)
        ratings = np.array([humor, offense]).clip(0, BEST_RATING).round(2)
        ratings[:, [NOT_ENGLISH in reasons for reasons in found.reasons]] = np.nan
        return ratings[0], ratings[1]

    def _explained(self, result: Detection, classifier: JokeClassifier, passage: str, title: list[str]) -> Detection:
        english = self.models.load(English, "language")
        highlights = carrying_words(classifier, passage, title, english, fast=self.fast, jobs=self.jobs)
        reasons = reasons_for(passage, highlights, result.incongruity, result.subjectivity, self.models, fast=self.fast)
        return replace(result, reasons=(*result.reasons, *reasons), highlights=highlights)


def _with_nulls(numbers: Floats) -> list[float | None]:
    cells = numbers.astype(object)
    cells[np.isnan(numbers)] = None
    return list(cells)


def _title_words(title: str) -> list[str]:
    """Return no words for a title that is only a product's code."""
    words = words_of(title[:_TITLE_CHARACTERS])
    return words if any(map(str.isalpha, words)) else []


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
    models = Models.of(model, COMMANDS["detect"].models)
    pairs = paired(text, about, ("texts", "titles"))
    if false_alarms is not None:
        checked_rate(false_alarms)
    detector = Detector(models, fast=fast, explain=explain, false_alarms=false_alarms, jobs=core_count(jobs))
    results = detector.detect(pairs)
    return results[0] if isinstance(text, str) else results
