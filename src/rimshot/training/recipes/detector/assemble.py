"""Putting trained parts together as a calibrated model with its card."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from rimshot import __version__
from rimshot.detection.cuts import Thresholds
from rimshot.detection.stages import Stages
from rimshot.models.base import MINILM, describe_base
from rimshot.models.folder import Model, Weights
from rimshot.training.datasets.samples import Sample
from rimshot.training.recipes.detector.calibrate import fit_thresholds
from rimshot.training.trainer import digest_of


def assemble(
    task: str,
    parts: dict[str, Weights],
    *,
    labelled: Sequence[Sample],
    ordinary: Sequence[Sample],
    false_alarms: float,
    earlier: Thresholds | None = None,
    **provenance: Any,
) -> Model:
    """Calibrate on held-out `labelled` and `ordinary` texts. `provenance` goes into the card."""
    card = {
        "task": task,
        "name": f"{task}-{digest_of(parts['adapter'] | parts['first_stage'])[:8]}",
        "rimshot": __version__,
        "base": describe_base(MINILM),
        **provenance,
    }
    stages = Stages(Model(card, parts))
    thresholds = fit_thresholds(task, stages, labelled, ordinary, false_alarms=false_alarms, earlier=earlier)
    return Model(card | {"thresholds": asdict(thresholds)}, parts)
