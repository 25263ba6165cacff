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

# The cut for the joke itself is so low that any long text would reach it somewhere.
_DANGER_ELSEWHERE = 0.3

Verdict = Literal["joke", "unsure", "serious"]


class Passages:
    """Texts as the passages that are judged. Nearly every text is one passage."""

    def __init__(self, texts: Sequence[str], titles: Words) -> None:
        self.words: list[list[str]] = []
        self.titles: list[Sequence[str]] = []
        self.spans: dict[int, Span] = {}
        starts, lengths = [], []
        for text, title in zip(texts, titles, strict=True):
            starts.append(len(self.words))
            lengths.append(len(words := words_of(text)))
            if len(words) <= PASSAGE_WORDS:
                self.words.append(words or [""])
                self.titles.append(title)
                continue
            for start, end in windows(text, PASSAGE_WORDS):
                # A stretch with no spaces in it may hold any number of words.
                words = words_of(text[start:end]) or [""]
                for first in range(0, len(words), 2 * PASSAGE_WORDS):
                    self.spans[len(self.words)] = start, end
                    self.words.append(words[first : first + 2 * PASSAGE_WORDS])
                    self.titles.append(title)
        self.starts, self.lengths = np.array(starts, np.intp), np.array(lengths)

    def likeliest(self, merits: Floats) -> NDArray[np.intp]:
        """Return each text's passage of the highest merit."""
        if not self.spans:
            return self.starts
        owner = np.repeat(np.arange(len(self.starts)), np.diff([*self.starts, len(self.words)]))
        best: NDArray[np.intp] = np.lexsort((-merits, owner))[self.starts]
        return best


@dataclass(frozen=True, slots=True)
class Verdicts:
    """Columns, a row for each text. `best` is the passage that decided it."""

    verdict: list[Verdict]
    score: Floats
    held: list[tuple[str, ...]]
    best: NDArray[np.intp]
    scores: Scores


class Judge:
    """A loaded `questions` or `text` model. Threads may share it."""

    def __init__(self, model: Model) -> None:
        self.name, self.task = str(model.card["name"]), str(model.card["task"])
        self.thresholds, self.stages = Thresholds.of(model.card), Stages(model)
        self.trained_without_titles = bool(model.card.get("trained_without_titles"))

    def scores(
        self, words: Sequence[list[str]], titles: Words, *, fast: bool, jobs: int, rating_only: bool = False
    ) -> Scores:
        read = [bare(passage) or [""] for passage in words] if self.task == "text" else words
        thresholds = replace(self.thresholds, settle_below=math.inf) if rating_only else self.thresholds
        return self.stages.score(read, titles, thresholds, fast=fast, jobs=jobs)

    def verdicts(self, passages: Passages, cuts: Cuts, *, fast: bool, jobs: int) -> Verdicts:
        """A text is as much a joke as its likeliest passage, less what so many tries would find by chance."""
        scores = self.scores(passages.words, passages.titles, fast=fast, jobs=jobs)
        is_english = scores.reading.english > 0
        best = passages.likeliest(np.where(is_english, scores.logit, -np.inf))
        tries = np.log(np.maximum(passages.lengths / PASSAGE_WORDS, 1))
        is_readable = is_english[best] & (np.add.reduceat(scores.reading.english, passages.starts) > 0)
        score = np.where(is_readable, sigmoid(scores.logit[best] - tries).round(DIGITS), 0.5)
        is_alarming = scores.danger[best] > self.thresholds.danger_above
        is_alarming |= np.maximum.reduceat(scores.danger, passages.starts) > _DANGER_ELSEWHERE
        is_joke = is_readable & (score > cuts.joke)
        kinds = np.where(is_joke & ~is_alarming, 2, ~is_readable | (score > cuts.unsure))
        names: tuple[Verdict, ...] = ("serious", "unsure", "joke")
        notes = (), (NOT_ENGLISH,), (MAY_BE_DANGER,)
        held = ~is_readable + 2 * (is_joke & is_alarming)
        return Verdicts([names[at] for at in kinds.tolist()], score, [notes[at] for at in held.tolist()], best, scores)
