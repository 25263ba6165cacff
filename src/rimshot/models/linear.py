"""Small linear models over a few features, kept in a card as lists of numbers."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray


def sigmoid(logits: ArrayLike) -> NDArray[np.float64]:
    return 0.5 + 0.5 * np.tanh(np.asarray(logits, np.float64) / 2)


def logit_of(weights: Sequence[float], features: Sequence[float]) -> float:
    """Apply weights whose last is the bias."""
    return float(np.dot(weights, [*features, 1.0]))
