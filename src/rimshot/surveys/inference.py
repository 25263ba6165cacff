"""Means and their differences, where the same raters and the same items come up again and again.

Answers that share a rater or an item are not independent. The variance here is the two-way cluster jackknife:
that of leaving out each rater, plus that of leaving out each item, less that of leaving out each rater's answers to
one item, which both counted. It is never taken to be less than either of the first two.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import stats

# Where all n answers are alike the jackknife sees no doubt, but the truth may lie 3/n away (the rule of three).
_LEAST_ERROR_IN_ANSWERS = 1.5


@dataclass(frozen=True, slots=True)
class Contrast:
    """A value with its 95% interval, and the two-sided `p` of its being zero. One item alone gives neither."""

    value: float
    low: float | None = None
    high: float | None = None
    p: float | None = None


def contrast(
    values: NDArray[np.float64], signs: NDArray[np.int_], raters: NDArray[np.int_], items: NDArray[np.int_]
) -> Contrast:
    """Return the mean of the values whose sign is 1, less that of any whose sign is -1. Those with 0 are ignored."""
    values, signs, raters, items = (column[signs != 0] for column in (values, signs, raters, items))
    groups = [(sign, signs == sign) for sign in (1, -1) if sign in signs]
    value = float(sum(sign * values[chosen].mean() for sign, chosen in groups))

    def jackknife(clusters: NDArray[np.int_]) -> tuple[float, int] | None:
        """Return a variance and its degrees of freedom, unless one cluster holds a whole group."""
        numbers = np.unique(clusters, return_inverse=True)[1]
        without = np.zeros(numbers.max() + 1)
        for sign, chosen in groups:
            left = chosen.sum() - np.bincount(numbers, chosen)
            if not left.all():
                return None
            without += sign * (values[chosen].sum() - np.bincount(numbers, values * chosen)) / left
        freedom = len(without) - 1
        return float(((without - value) ** 2).sum() * freedom / len(without)), freedom

    by_item = jackknife(items)
    by_rater = jackknife(raters)
    by_both = jackknife(raters * (items.max() + 1) + items)
    if by_item is None or by_both is None:
        return Contrast(value)
    variance, freedom = by_item
    if by_rater is not None:
        variance = max(by_rater[0] + by_item[0] - by_both[0], by_rater[0], by_item[0])
        freedom = min(by_rater[1], by_item[1])
    error = max(variance**0.5, _LEAST_ERROR_IN_ANSWERS / min(chosen.sum() for _, chosen in groups))
    margin = float(stats.t.isf(0.025, freedom) * error)
    p = float(2 * stats.t.sf(abs(value) / error, freedom))
    return Contrast(value, value - margin, value + margin, p)


def holm(p_values: Sequence[float | None]) -> list[float | None]:
    """Adjust p-values so that a family of tests errs no more often than one test does (Holm 1979).

    >>> holm([0.04, None, 0.01, 0.03])
    [0.06, None, 0.03, 0.06]
    """
    ranked = sorted((p, at) for at, p in enumerate(p_values) if p is not None)
    adjusted = list(p_values)
    floor = 0.0
    for rank, (p, at) in enumerate(ranked):
        floor = min(1.0, max(floor, p * (len(ranked) - rank)))
        adjusted[at] = floor
    return adjusted
