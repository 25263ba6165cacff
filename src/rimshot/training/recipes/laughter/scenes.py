"""Simulated shows to train on: speech, laughter and other sounds, in rooms, through poor microphones."""

from dataclasses import dataclass

import numpy as np
from scipy.signal import fftconvolve, lfilter, resample_poly

from rimshot.speech.audio import RATE, Samples
from rimshot.speech.frames import moving_maximum, moving_mean
from rimshot.speech.laughter.detector import APPLAUSE, LAUGHTER, SPEECH
from rimshot.speech.laughter.features import BAND_EDGES, BANDS, LEVEL_REACH, levelled, mel_power

FRAMES = 400
UNKNOWN = np.float32(-1)

# The layer after those of laughter, applause and speech.
_OTHER = 3
_TOO_FAINT = 10**-3.1


@dataclass(frozen=True, slots=True)
class Clip:
    """Mel power scaled to a loud level of 1, and whether each frame is in the sound's active part."""

    power: Samples
    active: Samples


def clip_of(samples: Samples, speed: float, random: np.random.Generator, *, depth: float, room: bool) -> Clip:
    """Return a sound at another speed and pitch, perhaps in a room. It is active down to `depth` dB."""
    samples = resample_poly(samples, 20, round(20 * speed)).astype(np.float32)
    dry = moving_mean(mel_power(samples).sum(1), 2)
    active = moving_maximum((dry > np.quantile(dry, 0.95) * 10 ** (-depth / 10)).astype(np.float32), 2)
    if room:
        times = np.arange(int(RATE * random.uniform(0.2, 1.4))) / RATE
        echo = random.standard_normal(len(times)) * 10 ** (-3 * times / times[-1])
        echo *= 10 ** (random.uniform(-10, 10) / 20) / np.linalg.norm(echo)
        samples = (samples + fftconvolve(samples, echo)[: len(samples)]).astype(np.float32)
    power = mel_power(samples)
    return Clip(power / (np.quantile(moving_mean(power.sum(1), 2), 0.9) + np.float32(1e-12)), active)


class SceneSimulator:
    """Each pool holds lists of clips from one source. Sources are drawn evenly, however much each has."""

    def __init__(self, pools: dict[str, list[list[Clip]]], random: np.random.Generator) -> None:
        self._pools = pools
        hiss = mel_power(random.standard_normal(60 * RATE).astype(np.float32))
        tilts = [np.arange(1, BANDS + 1, dtype=np.float32) ** -power for power in (0, 1, 2)]
        self._noises = [hiss / hiss.mean(0) * tilt / tilt.sum() for tilt in tilts]

    def scene(self, random: np.random.Generator) -> tuple[Samples, Samples]:
        """Return features, and for every second frame the labels of laughter, applause and speech."""
        scene = _Scene(self._pools, random)
        has_speech = random.random() < 0.85
        scene.add_performance(has_speech)
        scene.add_background(has_speech)
        scene.add_noise(self._noises[int(random.integers(len(self._noises)))])
        return _recorded(scene.layers.sum(0), random), _labels(scene.layers, scene.active)


class _Scene:
    """The mel power of each kind of sound, and in which frames each is active. Levels are in dB over the speech."""

    def __init__(self, pools: dict[str, list[list[Clip]]], random: np.random.Generator) -> None:
        self._pools = pools
        self._random = random
        self.layers = np.zeros((_OTHER + 1, FRAMES, BANDS), np.float32)
        self.active = np.zeros((_OTHER + 1, FRAMES), np.float32)

    def add_performance(self, has_speech: bool) -> None:
        """Alternate lines with responses: an audience's laugh, a few laughers, applause, or a pause."""
        random = self._random
        level = random.uniform(-32, 4)
        at = -self._between(0, 100)
        while at < FRAMES:
            if has_speech:
                at = self._place("speech", SPEECH, at, random.uniform(-3, 3), self._between(30, 220))
            draw = random.random()
            length = self._between(25, 200)
            onset = min(at + self._between(-30, 25), FRAMES - 1)
            if draw < 0.33:
                self._place("audience", LAUGHTER, onset, level + random.uniform(-4, 4), length)
            elif draw < 0.45:
                for _ in range(self._between(1, 5)):
                    start = onset + self._between(-15, 1)
                    self._place("laugher", LAUGHTER, start, level - random.uniform(0, 6), length)
            if 0.27 < draw < 0.33 or 0.45 < draw < 0.55:
                self._place("applause", APPLAUSE, onset, level + random.uniform(-3, 6), length + 60)
            if draw < 0.55 or not has_speech:
                at += int(length * random.uniform(0.3, 1.2))
            else:
                at += self._between(3, 90)

    def add_background(self, has_speech: bool) -> None:
        """Perhaps add music, clatter, the sound of a room, and people chatting."""
        random = self._random
        if random.random() < (0.2 if has_speech else 0.45):
            self._place("music", _OTHER, 0, random.uniform(-25, -3) if has_speech else random.uniform(-10, 5))
        for _ in range(random.poisson(0.8)):
            self._place("clatter", _OTHER, self._between(-50, FRAMES), random.uniform(-28, 3), self._between(15, 250))
        if "room" in self._pools and random.random() < 0.4:
            level = random.uniform(-42, -20)
            for at in range(-20, FRAMES, 60):
                self._place("room", _OTHER, at, level, 120)
        if random.random() < 0.3:
            level = random.uniform(-45, -26)
            for _ in range(8):
                self._place("speech", _OTHER, self._between(-100, FRAMES - 50), level)

    def add_noise(self, noise: Samples) -> None:
        first = self._between(0, len(noise) - FRAMES)
        gain = np.float32(10 ** (self._random.uniform(-55, -14) / 10))
        self.layers[_OTHER] += noise[first : first + FRAMES] * _colouring(self._random, 7) * gain

    def _place(self, pool: str, layer: int, at: int, decibels: float, longest: int = FRAMES) -> int:
        """Add a stretch of one of a pool's clips from frame `at`, and return the frame where it ends."""
        # Any sound may fade or be cut off, so that how it ends does not tell what it is.
        fade = 2 if pool == "speech" else int(self._random.choice([2, 8, longest // 3, longest // 2]))
        sources = self._pools[pool]
        clips = sources[self._between(0, len(sources))]
        clip = clips[self._between(0, len(clips))]
        first = self._between(0, max(len(clip.power) - longest, 0) + 1)
        length = min(len(clip.power) - first, longest)
        ramp = np.arange(1, length + 1, dtype=np.float32)
        envelope = (np.minimum(ramp / 4, 1) * np.minimum(ramp[::-1] / fade, 1)) ** 2
        gains = np.float32(10 ** (decibels / 10)) * _colouring(self._random, 4)
        power = clip.power[first : first + length] * envelope[:, None] * gains
        active = np.where(envelope > 0.05, clip.active[first : first + length], 0)

        in_clip = slice(max(-at, 0), min(length, FRAMES - at))
        in_scene = slice(at + in_clip.start, at + max(in_clip.stop, in_clip.start))
        self.layers[layer, in_scene] += power[in_clip]
        self.active[layer, in_scene] = np.maximum(self.active[layer, in_scene], active[in_clip])
        return at + length

    def _between(self, low: int, high: int) -> int:
        return int(self._random.integers(low, high))


def _labels(layers: Samples, active: Samples) -> Samples:
    """A sound that is there but buried under the others is neither asked for nor punished."""
    totals = np.array([moving_mean(layer.sum(1), 6) for layer in layers])
    is_audible = totals[:3] > np.array([[0.07], [0.1], [0.1]]) * totals.sum(0)
    is_audible &= totals[:3] > 0.5 * totals[3]
    # A laugh's own gaps and its tail are part of it, as far as a listener is concerned.
    near = np.array([moving_maximum(row, reach) for row, reach in zip(active, (8, 8, 2), strict=False)])
    # A sound that is faint beside the loudest nearby is the murmur of a room, whatever it is made of.
    faintness = totals[:2] / moving_maximum(totals.sum(0), LEVEL_REACH)
    is_audible[:2] &= faintness > 3 * _TOO_FAINT
    near[:2][faintness <= _TOO_FAINT] = 0
    labels: Samples = np.where((active[:3] > 0) & is_audible, np.float32(1), UNKNOWN * near).T[::2]
    return labels


def _colouring(random: np.random.Generator, decibels: float) -> Samples:
    """Return smooth random gains across the bands."""
    knots = random.normal(0, decibels, 6) + np.linspace(1, -1, 6) * random.normal(0, decibels)
    gains = 10 ** (np.interp(np.linspace(0, 5, BANDS), range(6), knots) / 10)
    return np.asarray(gains / gains[:30].mean(), np.float32)


def _recorded(power: Samples, random: np.random.Generator) -> Samples:
    """Pass a scene through a phone: its response, its bandwidth and its automatic gain."""
    power = power * _colouring(random, 3)
    if random.random() < 0.25:
        power[:, BAND_EDGES[1:-1] > random.uniform(3300, 6000)] *= 1e-7
    if random.random() < 0.25:
        power[:, BAND_EDGES[1:-1] < random.uniform(150, 450)] *= 0.02
    if random.random() < 0.3:
        level = lfilter([0.1], [1, -0.9], moving_maximum(power.sum(1), 3)) + 0.02
        power = power * (level[:, None] ** -random.uniform(0.2, 0.6)).astype(np.float32)
    return levelled(power)
