"""The sounds that scenes are made of: labelled clips, and stretches cut from unlabelled stand-up shows."""

import logging
import os
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from faster_whisper.vad import get_vad_model
from numpy.typing import NDArray

from rimshot.errors import Fix, RimshotError
from rimshot.models.folder import Weights
from rimshot.models.linear import sigmoid
from rimshot.speech.audio import RATE, Samples, samples_of
from rimshot.speech.frames import moving_maximum, moving_mean, runs
from rimshot.speech.laughter.detector import HOP, network_logits
from rimshot.speech.laughter.features import levelled, mel_power
from rimshot.training.checkpoints import cached_arrays, checkpoint_path
from rimshot.training.datasets import speech as corpus

# For each pool, such as "speech", the clips of each of its sources.
Sounds = dict[str, list[list[Samples]]]

_MUSIC_FORMATS = (".wav", ".ogg", ".mp3", ".flac")
_MUSIC_INTRO_SECONDS = 20
_MUSIC_SECONDS = 50
_POOL_OF = {"audience_laugh": "audience", "solo_laugh": "laugher", "applause": "applause"}
_VAD_HOP = 512
# In the detector's frames.
_SHORTEST_SPEECH = 40
_SHORTEST_SOUND = 16
_GAP_WITHIN_SPEECH = 4
_log = logging.getLogger(__name__)


def labelled_sounds(data: Path, music: Sequence[str | os.PathLike[str]]) -> Sounds:
    files = [path for folder in music for path in sorted(Path(folder).glob("*.*"))]
    tunes = [_after_the_intro(path) for path in files if path.suffix.lower() in _MUSIC_FORMATS]
    if not tunes:
        raise RimshotError(
            "This needs music to learn from.", "Name a folder with {} (see docs/data.md).", Fix("music", "DIR")
        )
    sounds: Sounds = {"speech": [[samples_of(path) for path in corpus.read_speech(data, "train")]], "music": [tunes]}
    by_label = defaultdict(list)
    for path, label in corpus.sound_clips(data, "train"):
        if label != "laugh_applause_mix":  # in which nothing marks which moment is which
            by_label[label].append(samples_of(path))
    for label, clips in by_label.items():
        sounds.setdefault(_POOL_OF.get(label, "clatter"), []).append(clips)
    # One person's clapping is clatter. Many at once are applause.
    sounds["applause"].append(_crowds(by_label["clap"]))
    return sounds


def _after_the_intro(path: Path) -> Samples:
    """Return a stretch from within a tune, or all of one that is too short to have such a stretch."""
    samples = samples_of(path, end=_MUSIC_INTRO_SECONDS + _MUSIC_SECONDS)
    return samples[-_MUSIC_SECONDS * RATE :]


def _crowds(claps: Sequence[Samples]) -> list[Samples]:
    random = np.random.default_rng(0)
    crowds: list[Samples] = [np.zeros(6 * RATE, np.float32) for _ in range(8)]
    for crowd in crowds:
        for at in random.integers(len(claps), size=30):
            crowd += np.resize(np.roll(claps[at], random.integers(10**6)), len(crowd)) * random.random()
    return crowds


def sounds_from_shows(shows: Sequence[Samples], weights: Weights | None) -> Sounds:
    """Cut real speech from the shows and, given a detector's `weights`, real laughter, applause and room noise."""
    found: dict[str, list[Samples]] = defaultdict(list)
    for show in shows:
        for pool, mask in _masks(show, weights).items():
            shortest = _SHORTEST_SPEECH if pool == "speech" else _SHORTEST_SOUND
            for first, stop in runs(mask, bridge=_GAP_WITHIN_SPEECH if pool == "speech" else 0):
                if stop - first >= shortest:
                    found[pool].append(show[first * HOP : stop * HOP])
    _log.info(", ".join(f"{sum(map(len, clips)) / RATE / 60:.1f} min of {pool}" for pool, clips in found.items()))
    # The shows' speech counts as two sources, so that it is drawn twice as often as read speech.
    return {pool: [clips, clips] if pool == "speech" else [clips] for pool, clips in found.items()}


def _masks(show: Samples, weights: Weights | None) -> dict[str, NDArray[np.bool_]]:
    """Loud, unbroken speech is speech whatever the detector says, which teaches it that shouting is not laughing."""
    voice = cached_arrays(checkpoint_path("voice", _voice_chances, show), lambda: _voice_chances(show))["chances"]
    is_voice = voice > 0.9
    power = mel_power(show)
    level = moving_mean(power.sum(1), 5)[::2]
    is_speech = is_voice & (level > 0.02 * np.median(level[is_voice] if is_voice.any() else level))
    if weights is None:
        return {"speech": is_speech}

    chances = sigmoid(network_logits(weights, levelled(power)))
    laughter, applause, speech = (moving_mean(column, 2) for column in chances.T)
    is_clear = (moving_maximum(voice, 2) < 0.5) & (speech < 0.3)
    # A quiet room would be scaled up with the rest, and teach that any hush is a laugh.
    stands_out = level > 20 * np.quantile(level, 0.03)
    # Speech just after a laugh has the rest of that laugh under it.
    near_laugh = np.roll(moving_maximum((is_clear & (laughter > 0.5)).astype(np.float32), 30), 22)
    return {
        "speech": is_speech & (near_laugh == 0),
        "audience": is_clear & stands_out & (laughter > 0.8) & (applause < 0.3),
        "applause": is_clear & (applause > 0.7) & (laughter < 0.3),
        "room": is_clear & ~stands_out & (laughter < 0.5),
    }


def _voice_chances(show: Samples) -> Weights:
    """Return the Silero detector's probability of speech for each of our frames."""
    chances = get_vad_model()(np.pad(show, (0, -len(show) % _VAD_HOP))).ravel()
    centres = np.arange(0, len(show), HOP) + HOP / 2
    return {"chances": np.interp(centres / _VAD_HOP - 0.5, np.arange(len(chances)), chances).astype(np.float32)}
