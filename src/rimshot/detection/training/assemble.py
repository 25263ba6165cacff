"""Putting trained parts together as a calibrated model with its card."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from rimshot import __version__
from rimshot.corpora.questions import Question
from rimshot.detection.cuts import Thresholds
from rimshot.detection.stages import Stages
from rimshot.detection.training.calibrate import fit_thresholds
from rimshot.detection.training.classifier import Classifier
from rimshot.models.base import describe_base
from rimshot.models.folder import Model, Weights
from rimshot.models.optimise import digest_of, weights_of


def assemble(
    modules: Weights,
    classifier: Classifier,
    first_stage: Weights,
    *,
    labelled: Sequence[Question],
    ordinary: Sequence[Question],
    false_alarms: float,
    earlier: Thresholds | None = None,
    **provenance: Any,
) -> Model:
    """Calibrate on held-out `labelled` and `ordinary` questions. `provenance` goes into the card."""
    parts = {
        "modules": modules,
        "first_stage": first_stage,
        "adapter": {name: weight.astype(np.float16) for name, weight in classifier.encoder.adapter().items()},
        "head": weights_of(classifier.head, "head"),
    }
    card = {
        "task": "questions",
        "name": f"questions-{digest_of(parts['adapter'] | first_stage)[:8]}",
        "rimshot": __version__,
        "base": describe_base(classifier.encoder.name),
        **provenance,
    }
    stages = Stages(Model(card, parts))
    thresholds = fit_thresholds(stages, labelled, ordinary, false_alarms=false_alarms, earlier=earlier)
    return Model(card | {"thresholds": asdict(thresholds)}, parts)
