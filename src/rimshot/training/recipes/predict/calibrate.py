"""Turning a trained scorer into a `predict` model, through the same int8 path that users run."""

from rimshot.models.folder import Model, Weights
from rimshot.predict.predictor import Predictor
from rimshot.training.cards import Provenance
from rimshot.training.evaluation.predict.measure import Scripts, laughs_in, logits_for
from rimshot.training.networks.linear import fit_logistic


def uncalibrated_predictor(provenance: Provenance, parts: dict[str, Weights]) -> Model:
    return Model(provenance.card(parts["adapter"]) | {"weights": {"words": [1, 0]}}, parts)


def calibrated_predictor(provenance: Provenance, parts: dict[str, Weights], held_out: Scripts) -> Model:
    model = uncalibrated_predictor(provenance, parts)
    logits = logits_for(Predictor(model), held_out)
    weights = fit_logistic(logits[:, None], laughs_in(held_out), balanced=False)
    return Model(model.card | {"weights": {"words": weights}}, parts)
