"""The recipe of the `rewrite` model.

1. Distil the reader and the rater from large teachers (`distil.py`).
2. Fit the few numbers around them, on dev parts and through the int8 graphs that users run.
3. Penalise the replacements that would otherwise turn up in every other headline.
"""

import os
from collections import Counter
from pathlib import Path
from random import Random

import numpy as np

from rimshot.headlines.networks import FEATURES, Floats, Networks
from rimshot.headlines.rewriter import Rewriter
from rimshot.headlines.slots import slot_of
from rimshot.language.english import english
from rimshot.models.folder import Model, Weights
from rimshot.training.cards import rebuilt
from rimshot.training.datasets import headlines as corpus
from rimshot.training.datasets.files import data_folder
from rimshot.training.datasets.written import written_headlines
from rimshot.training.networks.linear import fit_ranker
from rimshot.training.recipes.rewrite.distil import RewriteSettings, train_networks
from rimshot.training.sampling import at_most

_HARMLESS_DECLINED = 0.085
_RANKED = 400
_SLOTS_FOR_MEAN_GRADES = 8
# The share of all rewrites above which a word is overused, and how much of the excess a round takes off.
_FAIR_SHARE = 0.0035
_OVERUSE_STEP = 0.55


def train(
    *, data: str | os.PathLike[str] | None = None, seed: int = 0, settings: RewriteSettings | None = None
) -> Model:
    settings = settings or RewriteSettings()
    provenance = rebuilt("rewrite", corpus.SOURCES, settings, seed, settings.base)
    folder = data_folder(data)
    parts = train_networks(folder, settings, seed)

    card = provenance.card(parts["adapter"] | parts["replacements"])
    neutral = {"weights": {"proposal": [0] * len(FEATURES)}, "thresholds": {"tragedy": 1}}
    networks = Networks(Model(card | neutral, parts | _word_priors(np.zeros(1, "f4"), np.zeros(1, "f4"))))
    card["weights"] = {"proposal": _proposal_weights(networks, folder)}
    card["thresholds"] = {"tragedy": _tragedy_threshold(networks, folder)}
    parts["head"] = _calibrated_head(networks, parts["head"], folder)

    mean_grades = _mean_grades(networks, folder, seed)
    penalties = np.zeros(len(networks.words), np.float32)
    for number in range(settings.overuse_rounds):
        networks = Networks(Model(card, parts | _word_priors(penalties, mean_grades)))
        penalties = penalties + _overuse(networks, folder, settings.overuse_headlines, seed + number)
    return Model(card, parts | _word_priors(penalties, mean_grades))


def _word_priors(penalties: Floats, mean_grades: Floats) -> dict[str, Weights]:
    """Return them under the names that a model folder of format 1 uses."""
    return {"tastes": {"habits": penalties, "charms": mean_grades}}


def _tragedy_threshold(networks: Networks, data: Path) -> float:
    kinds = corpus.tragedy_labels(data, "dev")
    harmless = [networks.read(headline).tragedy for headline, kind in kinds.items() if kind == "harmless"]
    return round(float(np.quantile(harmless, 1 - _HARMLESS_DECLINED)), 5)


def _proposal_weights(networks: Networks, data: Path) -> list[float]:
    """Learn from people's edits what a sound-alike, or a play on another word, adds to a word's chance."""
    groups = []
    for edit in corpus.humicroedit(data, "dev"):
        features = networks.proposals(slot_of(edit)).features
        rows = np.argsort(-features[:, 0] - 8 * features[:, 1])[:_RANKED]
        chosen = networks.numbers.get(edit.replacement.lower())
        groups.append((features[rows].astype(float), list(rows == chosen)))
    return fit_ranker(groups)


def _calibrated_head(networks: Networks, head: Weights, data: Path) -> Weights:
    """Rescale the rater's head by the line that best maps its grades to people's."""
    edits = corpus.humicroedit(data, "dev")
    slope, shift = np.polyfit([networks.grade(edit) for edit in edits], [edit.grade for edit in edits], 1).tolist()
    return {"head.weight": slope * head["head.weight"], "head.bias": slope * head["head.bias"] + shift}


def _mean_grades(networks: Networks, data: Path, seed: int) -> Floats:
    """Return each replacement's mean grade over a few slots, less that of all replacements."""
    slots = [slot_of(edit) for edit in at_most(_SLOTS_FOR_MEAN_GRADES, corpus.humicroedit(data, "train"), Random(seed))]
    grades = np.array([np.mean([networks.grade(slot.filled(word)) for slot in slots]) for word in networks.words], "f4")
    return np.asarray(grades - grades.mean())


def _overuse(networks: Networks, data: Path, count: int, seed: int) -> Floats:
    """Rewrite plain news, and return a penalty for each word by how far it exceeds its fair share."""
    # The real headlines are from the web, and the written ones are in the style of the wires.
    wires = [sample.text for sample in written_headlines(data) if sample.kind == "harmless"]
    headlines = at_most(count, corpus.real_headlines(data, "train"), Random(seed)) + at_most(count, wires, Random(seed))
    rewriter = Rewriter(networks, n=2)
    lemma = english().lemma
    uses = Counter(lemma(found.replacement.lower()) for text in headlines for found in rewriter(text).rewrites)
    shares = np.array([uses[lemma(word)] for word in networks.words], np.float32) / max(uses.total(), 1)
    return np.asarray(_OVERUSE_STEP * np.log(np.maximum(shares / _FAIR_SHARE, 1)))
