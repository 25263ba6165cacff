"""`train laughter`: learn from simulated shows, label real ones with the result, and learn again."""

import logging
import os
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import torch
from faster_whisper.vad import get_vad_model
from torch import nn

from rimshot.errors import RimshotError
from rimshot.models.folder import Model, Weights
from rimshot.models.linear import sigmoid
from rimshot.speech.audio import RATE, Samples, samples_of
from rimshot.speech.frames import moving_maximum, moving_mean, runs
from rimshot.speech.laughter.detector import DILATIONS, HOP, network_logits
from rimshot.speech.laughter.features import BANDS, levelled, mel_power
from rimshot.training.datasets import speech as corpus
from rimshot.training.datasets.files import data_folder
from rimshot.training.networks.adapter import PRECISION
from rimshot.training.recipes.laughter.scenes import Clip, Stage, clip_of
from rimshot.training.trainer import checkpoint_path, digest_of, optimise, remembered, weights_of

_DEBIAN_MUSIC = ("/usr/share/asterisk/moh", "/usr/share/games/singularity/music")
_WIDTH = 96
_BATCH = 24
_STEPS = (1200, 4800)
_VAD_HOP = 512
_POOL_OF = {"audience_laugh": "audience", "solo_laugh": "laugher", "applause": "applause", "clap": "applause"}
_log = logging.getLogger(__name__)

Sounds = dict[str, list[list[Samples]]]


class _Network(nn.Module):
    """The torch twin of `network_logits`."""

    def __init__(self) -> None:
        super().__init__()
        self.first = nn.Conv2d(1, 16, 3, (1, 2), 1)
        self.second = nn.Conv2d(16, 32, 3, (2, 2), 1)
        self.merge = nn.Linear(32 * BANDS // 4, _WIDTH)
        self.context = nn.ModuleList(nn.Linear(3 * _WIDTH, _WIDTH) for _ in DILATIONS)
        self.output = nn.Linear(_WIDTH, 3)

    def forward(self, features: torch.Tensor) -> torch.Tensor:
        states = self.second(self.first(features[:, None].contiguous(memory_format=torch.channels_last)).relu()).relu()
        states = self.merge(states.permute(0, 2, 3, 1).flatten(2))
        for layer, dilation in zip(self.context, DILATIONS, strict=True):
            padded = nn.functional.pad(states.relu(), (0, 0, dilation, dilation))
            states = states + layer(
                torch.cat([padded[:, tap * dilation :][:, : states.shape[1]] for tap in range(3)], 2)
            )
        logits: torch.Tensor = self.output(states.relu())
        return logits


def train(
    *,
    data: str | os.PathLike[str] | None = None,
    music: Sequence[str | os.PathLike[str]] = _DEBIAN_MUSIC,
    seed: int = 0,
) -> Model:
    """`music` names folders of music without laughter."""
    folder = data_folder(data)
    _log.info("Reading the sounds")
    sounds, shows = _labelled_sounds(folder, music), [samples_of(path) for path in corpus.open_mic(folder)]
    voices = [_voice_chances(show) for show in shows]
    torch.manual_seed(seed)
    network, weights = _Network(), None
    for steps in _STEPS:
        _log.info("Gathering sounds from the stand-up shows")
        gathered = _gathered(shows, voices, weights)
        weights = _fit(
            network, {pool: sounds.get(pool, []) + gathered.get(pool, []) for pool in sounds | gathered}, steps, seed
        )
    assert weights is not None
    card = {
        "task": "laughter",
        "name": f"laughter-{digest_of(weights)[:8]}",
        "training_data": corpus.LAUGHTER_SOURCES,
        "recipe": {"command": "rimshot train laughter", "steps": _STEPS},
        "seed": seed,
    }
    return Model(card, {"network": {name: weight.astype(np.float16) for name, weight in weights.items()}})


def _labelled_sounds(data: Path, music: Sequence[str | os.PathLike[str]]) -> Sounds:
    tunes = [
        path
        for folder in music
        for path in sorted(Path(folder).glob("*.*"))
        if path.suffix in (".wav", ".ogg", ".mp3", ".flac")
    ]
    if not tunes:
        raise RimshotError("This needs music to learn from. Name a folder with --music DIR (see docs/data.md).")
    by_label: dict[str, list[Samples]] = {}
    for path, label in corpus.sound_clips(data, "train"):
        by_label.setdefault(label, []).append(samples_of(path))
    sounds: Sounds = {
        "speech": [[samples_of(path) for path in corpus.read_speech(data, "train")]],
        "music": [[samples_of(path, start=20, end=70) for path in tunes]],
    }
    del by_label["laugh_applause_mix"]  # which moment is which is not marked
    claps, random = by_label.pop("clap"), np.random.default_rng(0)
    # One person's clapping is clatter. Many at once are applause.
    by_label["clap"] = [np.zeros(6 * RATE, np.float32) for _ in range(8)]
    for crowd in by_label["clap"]:
        for at in random.integers(len(claps), size=30):
            crowd += np.resize(np.roll(claps[at], random.integers(10**6)), len(crowd)) * random.random()
    for label, clips in (by_label | {"one clap": claps}).items():
        sounds.setdefault(_POOL_OF.get(label, "clatter"), []).append(clips)
    return sounds


def _voice_chances(show: Samples) -> Samples:
    """Return the Silero detector's probability of speech for each of our frames."""

    def compute() -> Weights:
        chances = get_vad_model()(np.pad(show, (0, -len(show) % _VAD_HOP))).ravel()
        frames = (np.arange(-(-len(show) // HOP)) + 0.5) * HOP / _VAD_HOP - 0.5
        return {"chances": np.interp(frames, np.arange(len(chances)), chances).astype(np.float32)}

    return remembered(checkpoint_path("voice", digest_of({"show": show})), compute)["chances"]


def _gathered(shows: Sequence[Samples], voices: Sequence[Samples], weights: Weights | None) -> Sounds:
    """Cut real speech from the shows and, once there is a detector, real laughter and applause.

    Loud, unbroken speech counts as speech whatever the detector says, which teaches it that shouting is not laughing.
    """
    found: dict[str, list[Samples]] = {"speech": [], "audience": [], "applause": [], "room": []}
    for show, voice in zip(shows, voices, strict=True):
        power = mel_power(show)
        level = moving_mean(power.sum(1), 5)[::2]
        is_loud = level > 0.02 * np.median(level[voice > 0.9] if (voice > 0.9).any() else level)
        # A quiet room would be scaled up with the rest, and teach that any hush is a laugh.
        stands_out = level > 20 * np.quantile(level, 0.03)
        masks = {"speech": (voice > 0.9) & is_loud}
        if weights is not None:
            laughter, applause, speech = (
                moving_mean(c, 2) for c in sigmoid(network_logits(weights, levelled(power))).T
            )
            is_clear = (moving_maximum(voice, 2) < 0.5) & (speech < 0.3)
            masks["audience"] = is_clear & stands_out & (laughter > 0.8) & (applause < 0.3)
            masks["applause"] = is_clear & (applause > 0.7) & (laughter < 0.3)
            masks["room"] = is_clear & ~stands_out & (laughter < 0.5)
            # Speech just after a laugh has the rest of that laugh under it.
            laughed = np.roll(moving_maximum((is_clear & (laughter > 0.5)).astype(np.float32), 30), 22)
            masks["speech"] &= laughed == 0
        for pool, mask in masks.items():
            shortest = 40 if pool == "speech" else 16
            found[pool] += [
                show[a * HOP : b * HOP] for a, b in runs(mask, bridge=4 * (pool == "speech")) if b - a >= shortest
            ]
    _log.info(", ".join(f"{sum(map(len, clips)) / RATE / 60:.1f} min of {pool}" for pool, clips in found.items()))
    return {pool: [clips] * (2 if pool == "speech" else 1) for pool, clips in found.items() if clips}


def _variants(pool: str, clips: Sequence[Samples], random: np.random.Generator) -> Iterator[Clip]:
    """Yield about half an hour of a source at other speeds and in other rooms."""
    slowest, fastest = (0.8, 1.55) if pool == "speech" else (0.8, 1.25)
    copies = int(np.clip(1500 * RATE / sum(map(len, clips)), 1, 8))
    for clip in list(clips) * copies:
        speed = random.uniform(slowest, fastest) if random.random() < 0.7 else 1.0
        yield clip_of(clip, speed, random, depth=26 if pool == "speech" else 17, room=random.random() < 0.6)


def _fit(network: _Network, sounds: Sounds, steps: int, seed: int) -> Weights:
    random = np.random.default_rng(seed)
    pools = {pool: [list(_variants(pool, clips, random)) for clips in sources] for pool, sources in sounds.items()}
    hiss = mel_power(random.standard_normal(60 * RATE).astype(np.float32))
    tilts = [np.arange(1, BANDS + 1, dtype=np.float32) ** -power for power in (0, 1, 2)]
    stage = Stage(pools, [hiss / hiss.mean(0) * tilt / tilt.sum() for tilt in tilts])

    def loss_of(step: int) -> torch.Tensor:
        random = np.random.default_rng([seed, steps, step])
        features, labels = (
            torch.tensor(np.array(part)) for part in zip(*(stage.scene(random) for _ in range(_BATCH)), strict=True)
        )
        with torch.autocast("cpu", torch.bfloat16, enabled=torch.bfloat16 == PRECISION):
            logits = network(features)
        return 3 * nn.functional.binary_cross_entropy_with_logits(
            logits.float(), labels.clamp(0.005, 0.99), labels >= 0
        )

    sizes = {pool: [sum(map(len, clips)) for clips in sources] for pool, sources in sounds.items()}
    checkpoint = checkpoint_path("laughter", digest_of(weights_of(network, "net")), sizes, steps, seed)
    optimise(network, range(steps), loss_of, learning_rate=3e-3, checkpoint=checkpoint)
    return {name: weight.copy() for name, weight in weights_of(network, "net").items()}
