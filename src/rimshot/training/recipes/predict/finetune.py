"""Fine-tuning laugh prediction on a user's recordings, and learning from their delivery."""

from dataclasses import asdict
from random import Random

import numpy as np

from rimshot.errors import RimshotError
from rimshot.models.base import Base
from rimshot.models.folder import Model
from rimshot.models.linear import logit_of
from rimshot.predict.predictor import DELIVERY, Predictor, delivery_of
from rimshot.stats import Figure
from rimshot.training.cards import base_for_finetuning, finetuned
from rimshot.training.evaluation.predict.measure import Scripts, laughs_in, logits_for, prediction_figures, scores_for
from rimshot.training.networks.adapter import token_count
from rimshot.training.networks.linear import fit_logistic
from rimshot.training.networks.scorer import Scorer, log_loss
from rimshot.training.recipes.predict.calibrate import calibrated_predictor
from rimshot.training.recipes.predict.examples import line_examples, scored_rows
from rimshot.training.trainer import Schedule, fit

FEWEST_PER_CLASS = 20

_HELD_OUT_SHARE = 0.25
_FEWEST_RECORDINGS = 8
_ADAPTER = Schedule(epochs=2, batch_size=32, learning_rate=2e-4)
_NEW_ADAPTER = Schedule(epochs=4, batch_size=32, learning_rate=1e-3)


def finetune(start: Model, scripts: Scripts, seed: int) -> Model:
    """Return a model whose card has its figures on held-out turns, before and after."""
    train, held_out = _split(scripts, seed)
    source = f"{len(laughs_in(scripts))} turns of {len(scripts)} recordings"
    base = base_for_finetuning(start)
    keeps_adapter = base == Base.of(start.card)
    schedule = _ADAPTER if keeps_adapter else _NEW_ADAPTER
    provenance = finetuned(start, base, source, schedule.epochs, seed)
    scorer = Scorer(base.folder(), seed, start=start.parts if keeps_adapter else None)
    rows = scored_rows(scorer, [example for turn, example in line_examples(train) if turn.text])
    fit("predict_adapter", scorer, log_loss, [rows], schedule, seed=seed, length=token_count)
    model = calibrated_predictor(provenance, scorer.parts(), held_out)

    figures = _figures("before training", start, held_out)
    figures += _figures("after training, and calibrating on them", model, held_out)
    if any(turn.prosody for script in train for turn in script):
        weights = model.card["weights"] | _delivery_weights(Predictor(model), train, held_out)
        model = Model(model.card | {"weights": weights}, model.parts)
        figures += _figures("the same, with the delivery", model, held_out)
    return Model(model.card | {"figures": [asdict(figure) for figure in figures]}, model.parts)


def _figures(stage: str, model: Model, held_out: Scripts) -> list[Figure]:
    return list(prediction_figures(f"Held-out turns: {stage}", scores_for(Predictor(model), held_out), held_out))


def _split(scripts: Scripts, seed: int) -> tuple[Scripts, Scripts]:
    """Hold out whole recordings where there are enough, or else the end of each."""
    laughs, others = _class_counts(scripts)
    if min(laughs, others) < FEWEST_PER_CLASS:
        raise RimshotError(
            f"Training needs {FEWEST_PER_CLASS} turns with a laugh and {FEWEST_PER_CLASS} without, and got "
            f"{laughs} and {others}. Add recordings whose laughs are marked."
        )
    splits: list[tuple[Scripts, Scripts]] = []
    if len(scripts) >= _FEWEST_RECORDINGS:
        shuffled = Random(seed).sample(scripts, len(scripts))
        count = round(len(scripts) * _HELD_OUT_SHARE)
        splits.append((shuffled[count:], shuffled[:count]))
    cuts = [(script, round(len(script) * (1 - _HELD_OUT_SHARE))) for script in scripts]
    splits.append(([script[:cut] for script, cut in cuts], [script[cut:] for script, cut in cuts]))
    for train, held_out in splits:
        if min(*_class_counts(train), *_class_counts(held_out)) >= 2:
            return train, held_out
    raise RimshotError("The laughs are too unevenly spread to hold some out. Add recordings.")


def _class_counts(scripts: Scripts) -> tuple[int, int]:
    """Return how many turns got a laugh, and how many got none."""
    laughs = laughs_in(scripts)
    count = int(np.count_nonzero(laughs))
    return count, len(laughs) - count


def _delivery_weights(predictor: Predictor, train: Scripts, held_out: Scripts) -> dict[str, list[float]]:
    """Learn the delivery on one part, and on the other how to weigh it against the words."""
    turns = [turn for script in train for turn in script]
    usual = []
    for name in DELIVERY:
        values = [turn.prosody[name] for turn in turns if name in turn.prosody]
        usual.append(round(float(np.median(values)), 4) if values else 0.0)
    delivery = fit_logistic([delivery_of(turn.prosody, usual) for turn in turns], laughs_in(train), balanced=False)
    by_delivery = [logit_of(delivery, delivery_of(turn.prosody, usual)) for script in held_out for turn in script]
    features = np.column_stack([logits_for(predictor, held_out), by_delivery])
    both = fit_logistic(features, laughs_in(held_out), balanced=False)
    return {"usual delivery": usual, "delivery": delivery, "both": both}
