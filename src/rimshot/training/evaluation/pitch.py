"""`evaluate pitch`: frame errors against a laryngograph, beside the tracker that the paper used."""

import os

import numpy as np
from numpy.typing import NDArray

from rimshot.speech.audio import samples_of
from rimshot.speech.pitch.tracker import track_pitch
from rimshot.stats import Evaluation, Figure, bootstrap
from rimshot.training.datasets.files import data_folder
from rimshot.training.datasets.speech import pitch_references
from rimshot.training.datasets.splits import Part

_REFERENCE_STEP = 0.015
_STEP = 0.01
_KINDS = ("Wrong voicing or F0 20% off", "  voice missed", "  voice invented", "  F0 20% off")


def frame_errors(reference: NDArray[np.floating], f0: NDArray[np.floating], first_time: float) -> list[int]:
    """Count each of `_KINDS`, taking for each reference frame the nearest frame of a 10 ms track."""
    nearest = np.round((np.arange(len(reference)) * _REFERENCE_STEP - first_time) / _STEP + 1e-6).astype(int)
    found = f0[nearest.clip(0, len(f0) - 1)]
    missed = (reference > 0) & (found == 0)
    invented = (reference == 0) & (found > 0)
    off = (reference > 0) & (found > 0) & (np.abs(found - reference) > 0.2 * reference)
    return [int(errors.sum()) for errors in (missed | invented | off, missed, invented, off)]


def evaluate(*, data: str | os.PathLike[str] | None = None, part: Part = "test") -> Evaluation:
    sentences = pitch_references(data_folder(data), part)
    frames = [len(reference) for _, reference, _ in sentences]
    trackers = {
        "Rimshot": [
            frame_errors(reference, track_pitch(samples_of(path)), _STEP / 2) for path, reference, _ in sentences
        ],
        "Snack": [frame_errors(reference, snack, 0.006) for _, reference, snack in sentences],
    }
    figures = []
    for tracker, errors in trackers.items():
        for kind, counts in zip(_KINDS, np.transpose(errors), strict=True):
            estimate = bootstrap(lambda wrong, total: wrong.sum() / total.sum(), counts, frames)
            figures.append(Figure.of("Frames of the FDA sentences (%)", kind, tracker, estimate))
    return Evaluation.of("pitch", "none", figures, part=part)
