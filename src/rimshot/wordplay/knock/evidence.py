"""The features that decide whether wordplay makes a joke. Checking and training share them."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from rimshot.language.english import English
from rimshot.wordplay.knock.judge import SenseJudge, excerpt
from rimshot.wordplay.knock.readings import Candidates

_JUDGED_READINGS = 7


def judged_features(
    candidates: Candidates, line: Sequence[str], rank_weights: Sequence[float], judge: SenseJudge
) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
    """Return the order of the readings by their first score, and for the top ones, that score and their sense."""
    scores = candidates.features @ np.array(rank_weights)
    order = np.argsort(-scores, kind="stable")
    features = []
    for at in order[:_JUDGED_READINGS]:
        reading = candidates.readings[at]
        features.append((scores[at], judge.makes_sense(excerpt(reading.applied(line), reading.start))))
    return order, np.array(features).reshape(-1, 2)


def fails_as_written(
    candidates: Candidates, best: int, sense: float, name: Sequence[str], line: Sequence[str], judge: SenseJudge
) -> list[float]:
    """Return the evidence that the line needs the reading `best`, whose `sense` the judge gave."""
    reading = candidates.readings[best]
    cost, fluency = candidates.features[best, :2]
    written = excerpt(line, reading.start)
    return [
        judge.misuses_name(written, " ".join(name)),
        sense,
        judge.makes_sense(written),
        float(np.clip(fluency - max(candidates.as_written, candidates.as_person), -10, 10)),
        float(np.clip(fluency - candidates.as_written, -10, 20)),
        min(cost, 15),
        reading.start == 0,
    ]


def works_as_heard(heard: Sequence[str], start: int, sense: float, english: English) -> list[float]:
    """Return the evidence that a line is an English sentence, not random words."""
    words = excerpt(heard, start).split()
    numbers = english.numbered(words)
    # Measured against the words' own frequencies, so that rare words are no fault.
    word_order = float(english.fluency([], [numbers], ends=False)[0] - english.log_frequency[numbers].sum())
    unknown_words = sum(not english.is_word(word) and word not in english.pronouncer.dictionary for word in words)
    unseen_pairs = sum(not english.ngrams.has(numbers[at : at + 2]) for at in range(len(numbers) - 1))
    # The judge's doubt counts for more in a long line, since a short one may be a title or a catchphrase.
    length = min(len(words), 8)
    return [
        sense,
        word_order / len(words),
        float(np.clip(word_order, -10, 10)),
        unknown_words,
        unseen_pairs / len(words),
        length,
        sense * length,
    ]
