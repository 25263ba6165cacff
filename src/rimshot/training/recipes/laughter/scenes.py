"""Simulated shows to train on: speech, laughter and other sounds, in rooms, through poor microphones."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.signal import fftconvolve, lfilter, resample_poly

from rimshot.speech.audio import RATE, Samples
from rimshot.speech.frames import moving_maximum, moving_mean
from rimshot.speech.laughter.detector import APPLAUSE, LAUGHTER, SPEECH
from rimshot.speech.laughter.features import BAND_EDGES, BANDS, LEVEL_REACH, levelled, mel_power

FRAMES = 400
UNKNOWN = np.float32(-1)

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


class Stage:
    """Each pool holds lists of clips from one source. Sources are drawn evenly, however much each has."""

    def __init__(self, pools: dict[str, list[list[Clip]]], noises: Sequence[Samples]) -> None:
        self._pools, self._noises = pools, noises

    def scene(self, random: np.random.Generator) -> tuple[Samples, Samples]:
        """Return features, and for every second frame the labels of laughter, applause and speech."""
        layers = np.zeros((4, FRAMES, BANDS), np.float32)
        active = np.zeros((4, FRAMES), np.float32)
        other = 3

        def place(pool: str, layer: int, at: int, decibels: float, longest: int = FRAMES) -> int:
            # Any sound may fade or be cut off, so that how it ends does not tell what it is.
            fade = 0 if pool == "speech" else int(random.choice([2, 8, longest // 3, longest // 2]))
            sources = self._pools[pool]
            clips = sources[random.integers(len(sources))]
            clip = clips[random.integers(len(clips))]
            first = int(random.integers(max(len(clip.power) - longest, 0) + 1))
            length = min(len(clip.power) - first, longest)
            ramp = np.arange(1, length + 1, dtype=np.float32)
            shape = (np.minimum(ramp / 4, 1) * np.minimum(ramp[::-1] / max(fade, 2), 1)) ** 2
            inside = slice(max(-at, 0), min(length, FRAMES - at))
            there = slice(at + inside.start, at + max(inside.stop, inside.start))
            gains = np.float32(10 ** (decibels / 10)) * _colouring(random, 4)
            layers[layer, there] += (clip.power[first : first + length] * shape[:, None])[inside] * gains
            active[layer, there] = np.maximum(
                active[layer, there], (clip.active[first:][:length] * (shape > 0.05))[inside]
            )
            return at + length

        at = -int(random.integers(100))
        room_level = random.uniform(-42, -20)
        has_speech, laugh_level = random.random() < 0.85, random.uniform(-32, 4)
        while at < FRAMES:
            if has_speech:
                at = place("speech", SPEECH, at, random.uniform(-3, 3), int(random.integers(30, 220)))
            draw, length = random.random(), int(random.integers(25, 200))
            onset = min(at + int(random.integers(-30, 25)), FRAMES - 1)
            if draw < 0.33:
                place("audience", LAUGHTER, onset, laugh_level + random.uniform(-4, 4), length)
            elif draw < 0.45:
                for _ in range(random.integers(1, 5)):
                    place(
                        "laugher",
                        LAUGHTER,
                        onset + int(random.integers(-15, 1)),
                        laugh_level - random.uniform(0, 6),
                        length,
                    )
            if 0.27 < draw < 0.33 or 0.45 < draw < 0.55:
                place("applause", APPLAUSE, onset, laugh_level + random.uniform(-3, 6), length + 60)
            at += (
                int(length * random.uniform(0.3, 1.2)) if draw < 0.55 or not has_speech else int(random.integers(3, 90))
            )
        if random.random() < (0.2 if has_speech else 0.45):
            place("music", other, 0, random.uniform(-25, -3) if has_speech else random.uniform(-10, 5))
        for _ in range(random.poisson(0.8)):
            place(
                "clatter",
                other,
                int(random.integers(-50, FRAMES)),
                random.uniform(-28, 3),
                int(random.integers(15, 250)),
            )
        if "room" in self._pools and random.random() < 0.4:
            for at in range(-20, FRAMES, 60):
                place("room", other, at, room_level, 120)
        if random.random() < 0.3:  # people chatting
            level = random.uniform(-45, -26)
            for _ in range(8):
                place("speech", other, int(random.integers(-100, FRAMES - 50)), level)
        noise = self._noises[int(random.integers(len(self._noises)))]
        noise = noise[random.integers(len(noise) - FRAMES) :][:FRAMES] * _colouring(random, 7)
        layers[other] += noise * np.float32(10 ** (random.uniform(-55, -14) / 10))
        return _recorded(layers.sum(0), random), _labels(layers, active)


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
    near[:2] *= faintness > _TOO_FAINT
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
