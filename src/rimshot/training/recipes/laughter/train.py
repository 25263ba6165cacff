"""The recipe of the `laughter` model: self-training on simulated shows.

The first round's scenes mix labelled clips with speech cut from real shows. Each later round adds the laughter,
applause and room noise that the network so far finds in those shows.
"""

import logging
import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from random import Random

import numpy as np
import torch

from rimshot.models.folder import Model
from rimshot.speech.audio import RATE, Samples, samples_of
from rimshot.training.cards import rebuilt
from rimshot.training.datasets import speech as corpus
from rimshot.training.datasets.files import data_folder
from rimshot.training.networks.weights import weights_of
from rimshot.training.recipes.laughter.network import SoundNetwork, scene_loss
from rimshot.training.recipes.laughter.scenes import Clip, SceneSimulator, clip_of
from rimshot.training.recipes.laughter.sounds import labelled_sounds, sounds_from_shows
from rimshot.training.trainer import Schedule, fit

_DEBIAN_MUSIC = ("/usr/share/asterisk/moh", "/usr/share/games/singularity/music")
_MOST_COPIES = 8
_log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class LaughterSettings:
    schedule: Schedule = field(default=Schedule(epochs=1, batch_size=24, learning_rate=3e-3))
    scenes_per_round: tuple[int, ...] = (28_800, 115_200)
    # A shorter source is repeated toward this length, at other speeds and in other rooms.
    seconds_per_source: float = 1500


def train(
    *,
    data: str | os.PathLike[str] | None = None,
    music: Sequence[str | os.PathLike[str]] = _DEBIAN_MUSIC,
    seed: int = 0,
    settings: LaughterSettings | None = None,
) -> Model:
    """`music` names folders of music without laughter."""
    settings = settings or LaughterSettings()
    folder = data_folder(data)
    _log.info("Reading the sounds")
    labelled = labelled_sounds(folder, [music] if isinstance(music, str | os.PathLike) else music)
    shows = [samples_of(path) for path in corpus.open_mic(folder)]
    random = Random(seed)
    torch.manual_seed(seed)
    network = SoundNetwork()
    for number, scenes in enumerate(settings.scenes_per_round):
        _log.info("Cutting sounds from the stand-up shows")
        found = sounds_from_shows(shows, weights_of(network, "net") if number else None)
        generator = np.random.default_rng(random.getrandbits(64))
        pools = {}
        for pool in labelled | found:
            sources = labelled.get(pool, []) + found.get(pool, [])
            pools[pool] = [_variants(pool, clips, settings.seconds_per_source, generator) for clips in sources]
        loss = partial(scene_loss, SceneSimulator(pools, generator))
        seeds = [random.getrandbits(64) for _ in range(scenes)]
        fit("laughter", network, loss, [seeds], settings.schedule, seed=seed)

    weights = weights_of(network, "net")
    card = rebuilt("laughter", corpus.LAUGHTER_SOURCES, settings, seed).card(weights)
    return Model(card, {"network": {name: weight.astype(np.float16) for name, weight in weights.items()}})


def _variants(pool: str, clips: list[Samples], seconds: float, random: np.random.Generator) -> list[Clip]:
    fastest = 1.55 if pool == "speech" else 1.25
    depth = 26 if pool == "speech" else 17
    copies = int(np.clip(seconds * RATE / sum(map(len, clips)), 1, _MOST_COPIES))
    variants = []
    for clip in clips * copies:
        speed = random.uniform(0.8, fastest) if random.random() < 0.7 else 1.0
        variants.append(clip_of(clip, speed, random, depth=depth, room=random.random() < 0.6))
    return variants
