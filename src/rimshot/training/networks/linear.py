"""Fitting the small linear models that a card holds."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.optimize import minimize
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression


def fit_logistic(features: ArrayLike, labels: ArrayLike, *, balanced: bool = True) -> list[float]:
    """Return weights for `logit_of`. If `balanced`, both classes count the same."""
    table = np.asarray(features, float)
    centre = table.mean(0)
    spread = table.std(0) + 1e-9
    fit = LogisticRegression(class_weight="balanced" if balanced else None, max_iter=1000)
    weights = fit.fit((table - centre) / spread, labels).coef_[0] / spread
    return [round(float(weight), 5) for weight in (*weights, fit.intercept_[0] - weights @ centre)]


def fit_ranker(groups: Sequence[tuple[NDArray[np.float64], Sequence[bool]]]) -> list[float]:
    """Return weights under which, by softmax, the right rows of each table of features come first."""
    usable = [(table, np.array(right)) for table, right in groups if any(right)]
    spread = np.concatenate([table - table.mean(0) for table, _ in usable]).std(0) + 1e-9

    def loss(weights: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        total = float(weights @ weights)
        slope = 2 * weights
        for table, right in usable:
            chances = softmax(table / spread @ weights) + 1e-12
            total -= np.log(chances[right].sum())
            among_right = np.where(right, chances, 0) / chances[right].sum()
            slope = slope + (chances - among_right) @ table / spread
        return total, slope

    return [round(float(weight), 5) for weight in minimize(loss, np.zeros(len(spread)), jac=True).x / spread]
