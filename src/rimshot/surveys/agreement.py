"""When raters agree enough, and how well they do (Ziser, Kravi & Carmel 2020)."""

import numpy as np
from numpy.typing import NDArray

FIRST_RATERS = 3
MOST_VOTES = 7
AGREEING_PERCENT = 70


def is_agreed(jokes: int, serious: int) -> bool:
    return jokes + serious >= FIRST_RATERS and 100 * max(jokes, serious) >= AGREEING_PERCENT * (jokes + serious)


def votes_wanted(jokes: int, serious: int) -> int:
    """Return the fewest further votes that could finish a question, so that none is asked for in vain.

    >>> [votes_wanted(*votes) for votes in [(0, 0), (3, 0), (2, 1), (3, 1), (2, 2), (3, 3), (4, 3)]]
    [3, 0, 1, 0, 3, 1, 0]
    """
    behind, ahead = sorted((jokes, serious))
    more = 0
    while ahead + behind + more < MOST_VOTES and not is_agreed(ahead + more, behind):
        more += 1
    return more


def fleiss_kappa(counts: NDArray[np.int_]) -> float:
    """Return Fleiss's kappa of votes shaped (items, categories), with as many votes on each item.

    It is NaN if every vote is the same, since chance then explains them all.

    >>> fleiss_kappa(np.array([[3, 0], [0, 3]]))
    1.0
    """
    raters = counts[0].sum()
    observed = ((counts * (counts - 1)).sum(axis=1) / (raters * (raters - 1))).mean()
    by_chance = ((counts.sum(axis=0) / counts.sum()) ** 2).sum()
    return float((observed - by_chance) / (1 - by_chance)) if by_chance < 1 else float("nan")
