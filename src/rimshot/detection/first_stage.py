"""The first stage: a convolution over three words at a time, distilled from the encoder's classifier."""

import numpy as np

from rimshot.detection.head import Floats, head_logits
from rimshot.detection.modules import Reading
from rimshot.models.folder import Weights
from rimshot.models.packing import table_rows


def first_stage_logits(weights: Weights, reading: Reading) -> Floats:
    """Return the logits of joke and of danger, shaped (texts, 2)."""
    words = reading.words
    # What each distinct word adds to every filter as the word before, the word itself and the word after.
    cues = table_rows(weights, "cue", words.numbers).astype(np.float64)
    before, itself, after = (
        (cues @ weights["window.weight"][:, :, tap].T.astype(np.float64)).astype(np.float32) for tap in range(3)
    )
    itself += weights["window.bias"]
    pooled = np.empty((len(words.lengths), 2 * itself.shape[1]), np.float32)
    for rows, places in words.by_length():
        features = itself[places]
        features[:, 1:] += before[places[:, :-1]]
        features[:, :-1] += after[places[:, 1:]]
        np.maximum(features, 0, out=features)
        pooled[rows] = np.concatenate([features.max(1), features.mean(1)], axis=1)
    return head_logits(weights, "head", pooled, reading.scores())
