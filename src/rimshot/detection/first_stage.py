"""The first stage: a convolution over three words at a time, distilled from the encoder's classifier."""

import numpy as np

from rimshot.detection.head import Floats, head_logits
from rimshot.detection.modules import ModuleScores
from rimshot.models.folder import Weights
from rimshot.models.packing import table_rows


def first_stage_logits(weights: Weights, modules: ModuleScores) -> Floats:
    """Return a row of outputs for each text, in the order that `head.py` names."""
    words = modules.words
    # What each distinct word adds to every filter as the word before, the word itself and the word after.
    vectors = table_rows(weights, "cue", words.numbers).astype(np.float64)
    filters = weights["window.weight"].astype(np.float64)
    before, itself, after = ((vectors @ filters[:, :, place].T).astype(np.float32) for place in range(3))
    itself += weights["window.bias"]
    pooled = np.empty((len(words.lengths), 2 * itself.shape[1]), np.float32)
    for rows, places in words.by_length():
        features = itself[places]
        features[:, 1:] += before[places[:, :-1]]
        features[:, :-1] += after[places[:, 1:]]
        np.maximum(features, 0, out=features)
        pooled[rows] = np.concatenate([features.max(1), features.mean(1)], axis=1)
    return head_logits(weights, "head", pooled, modules.scores())
