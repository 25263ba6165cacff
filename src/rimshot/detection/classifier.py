"""One model's verdicts on a batch of texts."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from rimshot.detection.cuts import DIGITS, Cuts, Thresholds
from rimshot.detection.head import Floats
from rimshot.detection.stages import Scores, Stages, Words
from rimshot.language.sentences import Span, windows
from rimshot.language.words import bare, words_of
from rimshot.models.folder import Model
from rimshot.models.linear import sigmoid

PASSAGE_WORDS = 64
NOT_ENGLISH = "not readable as English"
MAY_BE_DANGER = "may report a danger"

# The cut on danger in a long text's other passages. The card's is so low that any long text would reach it somewhere.
_DANGER_ELSEWHERE = 0.3

Verdict = Literal["joke", "unsure", "serious"]


class Passages:
    """Texts as the passages that are judged. Nearly every text is one passage.

    Attributes:
        words: Each passage's words, and `titles` those of its title.
        spans: For a passage of a long text, its characters there.
        starts: The number of each text's first passage, and `lengths` each text's count of words.
    """

    def __init__(self, texts: Sequence[str], titles: Words) -> None:
        self.words: list[list[str]] = []
        self.titles: list[Sequence[str]] = []
        self.spans: dict[int, Span] = {}
        starts = []
        lengths = []
        for text, title in zip(texts, titles, strict=True):
            words = words_of(text)
            starts.append(len(self.words))
            lengths.append(len(words))
            if len(words) <= PASSAGE_WORDS:
                self.words.append(words or [""])
                self.titles.append(title)
            else:
                self._add_long_text(text, title)
        self.starts = np.array(starts, np.intp)
        self.lengths = np.array(lengths)

    def _add_long_text(self, text: str, title: Sequence[str]) -> None:
        for start, end in windows(text, PASSAGE_WORDS):
            words = words_of(text[start:end]) or [""]
            # A stretch with no spaces in it may hold any number of words.
            for first in range(0, len(words), 2 * PASSAGE_WORDS):
                self.spans[len(self.words)] = (start, end)
                self.words.append(words[first : first + 2 * PASSAGE_WORDS])
                self.titles.append(title)

    def likeliest(self, merits: Floats) -> NDArray[np.intp]:
        """Return each text's passage of the highest merit."""
        if not self.spans:
            return self.starts
        text_of_passage = np.repeat(np.arange(len(self.starts)), np.diff([*self.starts, len(self.words)]))
        best: NDArray[np.intp] = np.lexsort((-merits, text_of_passage))[self.starts]
        return best


@dataclass(frozen=True, slots=True)
class Verdicts:
    """Columns with a row for each text, and the `scores` of all their passages.

    `reasons` says why a verdict was held at `unsure`, and `best` is the passage that decided it.
    """

    verdict: list[Verdict]
    score: Floats
    reasons: list[tuple[str, ...]]
    best: NDArray[np.intp]
    scores: Scores


class JokeClassifier:
    """A loaded `questions` or `text` model. Threads may share it."""

    def __init__(self, model: Model) -> None:
        self.name = str(model.card["name"])
        self.task = str(model.card["task"])
        self.thresholds = Thresholds.of(model.card)
        self.stages = Stages(model)
        self.trained_without_titles = bool(model.card.get("trained_without_titles"))

    def scores(
        self, words: Sequence[list[str]], titles: Words, *, fast: bool, jobs: int | None, rating_only: bool = False
    ) -> Scores:
        """Score passages. With `rating_only`, the second stage sees only those that may offend."""
        if self.task == "text":
            words = [bare(passage) or [""] for passage in words]
        thresholds = replace(self.thresholds, settle_below=math.inf) if rating_only else self.thresholds
        return self.stages.score(words, titles, thresholds, fast=fast, jobs=jobs)

    def verdicts(self, passages: Passages, cuts: Cuts, *, fast: bool, jobs: int | None) -> Verdicts:
        """A text is as much a joke as its likeliest passage, less what so many tries would find by chance."""
        scores = self.scores(passages.words, passages.titles, fast=fast, jobs=jobs)
        is_english = scores.modules.english > 0
        best = passages.likeliest(np.where(is_english, scores.logit, -np.inf))
        log_tries = np.log(np.maximum(passages.lengths / PASSAGE_WORDS, 1))
        is_readable = is_english[best] & (np.add.reduceat(scores.modules.english, passages.starts) > 0)
        score = np.where(is_readable, sigmoid(scores.logit[best] - log_tries).round(DIGITS), 0.5)
        is_alarming = scores.danger[best] > self.thresholds.danger_above
        is_alarming |= np.maximum.reduceat(scores.danger, passages.starts) > _DANGER_ELSEWHERE
        rows = zip(score.tolist(), is_readable.tolist(), is_alarming.tolist(), strict=True)
        decisions = [_decide(cuts, *row) for row in rows]
        verdicts = [verdict for verdict, _ in decisions]
        reasons = [reasons for _, reasons in decisions]
        return Verdicts(verdicts, score, reasons, best, scores)


def _decide(cuts: Cuts, score: float, is_readable: bool, is_alarming: bool) -> tuple[Verdict, tuple[str, ...]]:
    """Return a verdict, and any reason why it was held at `unsure`."""
    if not is_readable:
        return "unsure", (NOT_ENGLISH,)
    if score <= cuts.unsure:
        return "serious", ()
    if score <= cuts.joke:
        return "unsure", ()
    if is_alarming:
        return "unsure", (MAY_BE_DANGER,)
    return "joke", ()
