"""The features that decide whether wordplay makes a joke. Checking and training share them."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from rimshot.language.ear import Ear
from rimshot.wordplay.knock.hearings import Candidates
from rimshot.wordplay.knock.judge import Judge, excerpt

JUDGED_HEARINGS = 7


def judged_features(
    candidates: Candidates, line: Sequence[str], rank_weights: Sequence[float], judge: Judge
) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
    """Return the hearings in their first order, and for the top ones, that rank and the judge's view."""
    ranks = candidates.features @ np.array(rank_weights)
    order = np.argsort(-ranks, kind="stable")
    top = [(ranks[at], candidates.hearings[at]) for at in order[:JUDGED_HEARINGS]]
    features = [(rank, judge.makes_sense(excerpt(hearing.applied(line), hearing.start))) for rank, hearing in top]
    return order, np.array(features).reshape(-1, 2)


def fails_as_written(
    candidates: Candidates, best: int, sense: float, name: Sequence[str], line: Sequence[str], judge: Judge
) -> list[float]:
    """Return the evidence that the line needs the hearing `best`, whose `sense` the judge gave."""
    hearing = candidates.hearings[best]
    cost, fluency = candidates.features[best, :2]
    written = excerpt(line, hearing.start)
    return [
        judge.misuses_name(written, " ".join(name)),
        sense,
        judge.makes_sense(written),
        float(np.clip(fluency - max(candidates.as_written, candidates.as_person), -10, 10)),
        float(np.clip(fluency - candidates.as_written, -10, 20)),
        min(cost, 15),
        hearing.start == 0,
    ]


def works_as_heard(heard: Sequence[str], start: int, sense: float, ear: Ear) -> list[float]:
    """Return the evidence that a line is English and not a heap of words."""
    english, words = ear.english, excerpt(heard, start).split()
    numbers = english.numbered(words)
    # Against the words' own frequencies, so that rare words are no fault.
    order = float(english.fluency([], [numbers], ends=False)[0] - english.log_frequency[numbers].sum())
    unknown = sum(not english.is_word(word) and word not in english.pronouncer.dictionary for word in words)
    unseen = sum(not english.ngrams.has(numbers[at : at + 2]) for at in range(len(numbers) - 1))
    # A few odd words may be a title or a catchphrase, and many in a row are not.
    length = min(len(words), 8)
    return [
        sense,
        order / len(words),
        float(np.clip(order, -10, 10)),
        unknown,
        unseen / len(words),
        length,
        sense * length,
    ]
