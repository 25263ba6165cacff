"""The recipe of the `rewrite` model.

1. Distil the reader and the rater from large teachers (`distil.py`).
2. Fit the few numbers around them, on dev parts and through the int8 graphs that users run.
3. Penalise the replacements that would otherwise turn up in every other headline.
"""

import os
from collections import Counter
from pathlib import Path
from random import Random
from typing import Any

import numpy as np

from rimshot.headlines.model import FEATURES, EditGrader, Floats, RewriteModel
from rimshot.headlines.rewriter import Rewriter
from rimshot.headlines.slots import slot_of
from rimshot.models.folder import Model, Weights
from rimshot.models.in_use import ModelChoice, Models
from rimshot.tasks import TRAINABLE
from rimshot.training.cards import rebuilt
from rimshot.training.datasets import headlines as corpus
from rimshot.training.datasets.files import data_folder
from rimshot.training.datasets.written import written_headlines
from rimshot.training.networks.linear import fit_ranker
from rimshot.training.recipes.rewrite.distil import RewriteSettings, train_networks
from rimshot.training.sampling import at_most
from rimshot.wordplay.matchers import matcher_for_puns

_HARMLESS_DECLINED = 0.085
_RANKED = 400
_SLOTS_FOR_MEAN_GRADES = 8
# The share of all rewrites above which a word is overused, and how much of the excess a round takes off.
_FAIR_SHARE = 0.0035
_OVERUSE_STEP = 0.55


def train(
    *,
    data: str | os.PathLike[str] | None = None,
    model: ModelChoice = None,
    seed: int = 0,
    settings: RewriteSettings | None = None,
) -> Model:
    """`model` names the language tables and the phone costs to build on, in place of the shipped ones."""
    matcher = matcher_for_puns(Models.of(model, TRAINABLE["rewrite"].models))
    settings = settings or RewriteSettings()
    provenance = rebuilt("rewrite", corpus.SOURCES, settings, seed, settings.base)
    folder = data_folder(data)
    parts = train_networks(folder, settings, seed, matcher.english)

    def loaded(card: dict[str, Any], penalties: Floats, mean_grades: Floats) -> RewriteModel:
        draft = Model(card, parts | _word_priors(penalties, mean_grades))
        return RewriteModel(draft, EditGrader(draft), matcher)

    card = provenance.card(parts["adapter"] | parts["replacements"])
    neutral = {"weights": {"proposal": [0] * len(FEATURES)}, "thresholds": {"tragedy": 1}}
    unfitted = loaded(card | neutral, np.zeros(1, "f4"), np.zeros(1, "f4"))
    card["weights"] = {"proposal": _proposal_weights(unfitted, folder)}
    card["thresholds"] = {"tragedy": _tragedy_threshold(unfitted, folder)}
    parts["head"] = _calibrated_head(unfitted, parts["head"], folder)

    mean_grades = _mean_grades(unfitted, folder, seed)
    penalties = np.zeros(len(unfitted.words), np.float32)
    for number in range(settings.overuse_rounds):
        fitted = loaded(card, penalties, mean_grades)
        penalties = penalties + _overuse(fitted, folder, settings.overuse_headlines, seed + number)
    return Model(card, parts | _word_priors(penalties, mean_grades))


def _word_priors(penalties: Floats, mean_grades: Floats) -> dict[str, Weights]:
    """Return them under the names that a model folder of format 1 uses."""
    return {"tastes": {"habits": penalties, "charms": mean_grades}}


def _tragedy_threshold(model: RewriteModel, data: Path) -> float:
    kinds = corpus.tragedy_labels(data, "dev")
    harmless = [model.analyse(headline).tragedy for headline, kind in kinds.items() if kind == "harmless"]
    return round(float(np.quantile(harmless, 1 - _HARMLESS_DECLINED)), 5)


def _proposal_weights(model: RewriteModel, data: Path) -> list[float]:
    """Learn from people's edits what a sound-alike, or a play on another word, adds to a word's chance."""
    groups = []
    for edit in corpus.humicroedit(data, "dev"):
        features = model.proposals(slot_of(edit)).features
        rows = np.argsort(-features[:, 0] - 8 * features[:, 1])[:_RANKED]
        chosen = model.numbers.get(edit.replacement.lower())
        groups.append((features[rows].astype(float), list(rows == chosen)))
    return fit_ranker(groups)


def _calibrated_head(model: RewriteModel, head: Weights, data: Path) -> Weights:
    """Rescale the rater's head by the line that best maps its grades to people's."""
    edits = corpus.humicroedit(data, "dev")
    slope, shift = np.polyfit([model.grade(edit) for edit in edits], [edit.grade for edit in edits], 1).tolist()
    return {"head.weight": slope * head["head.weight"], "head.bias": slope * head["head.bias"] + shift}


def _mean_grades(model: RewriteModel, data: Path, seed: int) -> Floats:
    """Return each replacement's mean grade over a few slots, less that of all replacements."""
    slots = [slot_of(edit) for edit in at_most(_SLOTS_FOR_MEAN_GRADES, corpus.humicroedit(data, "train"), Random(seed))]
    grades = np.array([np.mean([model.grade(slot.filled(word)) for slot in slots]) for word in model.words], "f4")
    return np.asarray(grades - grades.mean())


def _overuse(model: RewriteModel, data: Path, count: int, seed: int) -> Floats:
    """Rewrite plain news, and return a penalty for each word by how far it exceeds its fair share."""
    # The real headlines are from the web, and the written ones are in the style of the wires.
    wires = [sample.text for sample in written_headlines(data) if sample.kind == "harmless"]
    headlines = at_most(count, corpus.real_headlines(data, "train"), Random(seed)) + at_most(count, wires, Random(seed))
    rewriter = Rewriter(model, n=2)
    lemma = model.english.lemma
    uses = Counter(lemma(found.replacement.lower()) for text in headlines for found in rewriter(text).rewrites)
    shares = np.array([uses[lemma(word)] for word in model.words], np.float32) / max(uses.total(), 1)
    return np.asarray(_OVERUSE_STEP * np.log(np.maximum(shares / _FAIR_SHARE, 1)))
