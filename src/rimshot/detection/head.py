"""The small network that ends every part of the detector."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from rimshot.models.folder import Weights

Floats = NDArray[np.float64]

JOKE, DANGER, HUMOR, OFFENSE = range(4)
"""A stage's outputs: two logits and, in a `text` model, two ratings."""


def head_logits(weights: Weights, name: str, representation: NDArray[Any], scores: NDArray[Any]) -> Floats:
    """Apply one hidden layer, with two `scores` given to the output as well.

    Matrix products round differently for different numbers of rows. In double precision that stays far
    below the digits that a result shows.
    """

    def layer(part: str, inputs: NDArray[Any]) -> Floats:
        joined = np.concatenate([inputs, scores], axis=1, dtype=np.float64)
        outputs: Floats = joined @ weights[f"{name}.{part}.weight"].T + weights[f"{name}.{part}.bias"]
        return outputs

    return layer("output", np.maximum(layer("hidden", representation), 0))
