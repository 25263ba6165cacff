"""`train rewrite`: rebuild the shipped model."""

import os
from collections import Counter
from pathlib import Path
from random import Random
from typing import Any

import numpy as np

from rimshot import __version__
from rimshot.headlines.networks import FEATURES, Floats, Networks
from rimshot.headlines.rewriter import Rewriter
from rimshot.headlines.slots import slot_of
from rimshot.language.english import english
from rimshot.models.base import MINILM, describe_base
from rimshot.models.folder import Model, Weights
from rimshot.training.datasets import headlines as corpus
from rimshot.training.datasets.files import data_folder
from rimshot.training.datasets.samples import written
from rimshot.training.networks.adapter import TEACHER
from rimshot.training.networks.linear import fit_ranker
from rimshot.training.recipes.rewrite.recipe import train_networks
from rimshot.training.trainer import digest_of

_HARMLESS_DECLINED = 0.085
_RANKED = 400
_CHARM_SLOTS = 8
_CURBING_ROUNDS = 8
_CURBING_HEADLINES = 500
_FAIR_SHARE = 0.0035
_CURBING_STEP = 0.55


def train(*, data: str | os.PathLike[str] | None = None, seed: int = 0) -> Model:
    folder = data_folder(data)
    return calibrated_model(folder, train_networks(folder, seed), seed)


def calibrated_model(data: Path, parts: dict[str, Weights], seed: int) -> Model:
    """Fit the few numbers around the networks, on dev parts and through the int8 graphs that users run."""
    card: dict[str, Any] = {
        "task": "rewrite",
        "name": f"rewrite-{digest_of(parts['adapter'] | parts['replacements'])[:8]}",
        "rimshot": __version__,
        "base": describe_base(MINILM),
        "training_data": corpus.SOURCES,
        "recipe": {"command": "rimshot train rewrite", "teacher": TEACHER},
        "seed": seed,
        "weights": {"proposal": [1] + [0] * (len(FEATURES) - 1)},
        "thresholds": {"tragedy": 1},
    }
    networks = Networks(Model(card, parts | {"tastes": dict.fromkeys(("habits", "charms"), np.zeros(1))}))
    kinds = corpus.tragedy_labels(data, "dev")
    harmless = [networks.read(headline).tragedy for headline, kind in kinds.items() if kind == "harmless"]
    card["thresholds"] = {"tragedy": round(float(np.quantile(harmless, 1 - _HARMLESS_DECLINED)), 5)}
    card["weights"] = {"proposal": _proposal_weights(networks, data)}
    edits = corpus.humicroedit(data, "dev")
    slope, shift = np.polyfit([*map(networks.grade, edits)], [edit.grade for edit in edits], 1).tolist()
    head = {
        "head.weight": slope * parts["head"]["head.weight"],
        "head.bias": slope * parts["head"]["head.bias"] + shift,
    }
    tastes = {"habits": np.zeros(len(networks.words), np.float32), "charms": _charms(networks, data, seed)}
    model = Model(card, parts | {"head": head, "tastes": tastes})
    for number in range(_CURBING_ROUNDS):
        tastes["habits"] += _overuse(Networks(model), data, seed + number)
    return model


def _overuse(networks: Networks, data: Path, seed: int) -> Floats:
    """Rewrite plain news, and return how far each word exceeds its fair share. Left alone, it is all hair."""
    rewriter, uses = Rewriter(networks, n=2), Counter[str]()
    # The real headlines are from the web, and the written ones are in the style of the wires.
    wires = [sample.text for sample in written("tragedy_headlines.tsv") if sample.kind == "harmless"]
    pools = corpus.real_headlines(data, "train"), wires
    for headline in (text for pool in pools for text in Random(seed).sample(pool, _CURBING_HEADLINES)):
        uses.update(english().lemma(found.replacement.lower()) for found in rewriter(headline).rewrites)
    shares = np.array([uses[english().lemma(word)] for word in networks.words], np.float32) / uses.total()
    return np.asarray(_CURBING_STEP * np.log(np.maximum(shares / _FAIR_SHARE, 1)))


def _proposal_weights(networks: Networks, data: Path) -> list[float]:
    """Learn from people's edits what a sound-alike, or a play on another word, adds to a word's chance."""
    groups = []
    for edit in corpus.humicroedit(data, "dev"):
        features = networks.proposals(slot_of(edit)).features
        rows = np.argsort(-features[:, 0] - 8 * features[:, 1])[:_RANKED]
        groups.append((features[rows].astype(float), list(rows == networks.numbers.get(edit.replacement.lower()))))
    return fit_ranker(groups)


def _charms(networks: Networks, data: Path, seed: int) -> Floats:
    slots = [*map(slot_of, Random(seed).sample(corpus.humicroedit(data, "train"), _CHARM_SLOTS))]
    grades = np.array([np.mean([networks.grade(slot.filled(word)) for slot in slots]) for word in networks.words], "f4")
    return np.asarray(grades - grades.mean())
