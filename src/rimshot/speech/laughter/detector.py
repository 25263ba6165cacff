"""The detector at run time: a small convolutional network over mel bands."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from rimshot.dialogue.events import Span
from rimshot.models.folder import Model, Weights
from rimshot.models.linear import sigmoid
from rimshot.speech.audio import RATE, Samples, Track
from rimshot.speech.frames import moving_mean, runs
from rimshot.speech.laughter import features

LAUGHTER, APPLAUSE, SPEECH = range(3)
DILATIONS = (1, 2, 4, 8, 16)
HOP = 2 * features.HOP
STEP = HOP / RATE

_DOUBT_UNDER_SPEECH = 2.0
_MARGIN = features.LEVEL_REACH // 2 + sum(DILATIONS) + 8


@dataclass(frozen=True, slots=True)
class EventLimits:
    """An event reaches `peak`, lasts while over `hold` with gaps of up to `bridge`, and is `shortest` s or more."""

    peak: float
    hold: float
    bridge: float
    shortest: float


LIMITS = {
    LAUGHTER: EventLimits(peak=0.5, hold=0.22, bridge=0.3, shortest=0.44),
    APPLAUSE: EventLimits(peak=0.8, hold=0.5, bridge=0.6, shortest=1.0),
    SPEECH: EventLimits(peak=0.55, hold=0.3, bridge=0.12, shortest=0.12),
}


def network_logits(weights: Weights, levelled: Samples) -> Samples:
    """Return logits of laughter, applause and speech for every second frame of features."""
    states = levelled[..., None]
    for layer, stride in (("first", 1), ("second", 2)):
        patches = sliding_window_view(np.pad(states, ((1, 1), (1, 1), (0, 0))), (3, 3), (0, 1))[::stride, ::2]
        states = np.tensordot(patches, weights[f"net.{layer}.weight"], ((2, 3, 4), (1, 2, 3)))
        states = np.maximum(states + weights[f"net.{layer}.bias"], 0)
    states = states.reshape(len(states), -1) @ weights["net.merge.weight"].T + weights["net.merge.bias"]
    for number, dilation in enumerate(DILATIONS):
        padded = np.pad(np.maximum(states, 0), ((dilation, dilation), (0, 0)))
        taps = np.concatenate([padded[tap * dilation :][: len(states)] for tap in range(3)], axis=1)
        states = states + taps @ weights[f"net.context.{number}.weight"].T + weights[f"net.context.{number}.bias"]
    logits: Samples = np.maximum(states, 0) @ weights["net.output.weight"].T + weights["net.output.bias"]
    return logits


class SoundDetector:
    def __init__(self, model: Model) -> None:
        self.name = str(model.card["name"])
        self._weights = {name: weight.astype(np.float32) for name, weight in model.parts["network"].items()}

    def chances(self, track: Track) -> Samples:
        """Return the probabilities of laughter, applause and speech for every `STEP` seconds."""
        return track.frames(self.chances_in, hop=HOP, margin=_MARGIN)

    def chances_in(self, samples: Samples) -> Samples:
        logits = network_logits(self._weights, features.levelled(features.mel_power(samples)))
        # A laugh cuts a turn, so under speech it must be clear to count.
        logits[:, LAUGHTER] -= _DOUBT_UNDER_SPEECH * sigmoid(logits[:, SPEECH])
        return sigmoid(logits).astype(np.float32)


def events(chances: Samples, kind: int) -> list[Span]:
    """Return the stretches of one kind of sound, in seconds from the first frame."""
    limits = LIMITS[kind]
    reach = 1 if kind == SPEECH else 2
    chance = moving_mean(np.pad(chances[:, kind], reach, "edge"), reach)[reach:-reach]
    spans = []
    for first, stop in runs(chance > limits.hold, bridge=round(limits.bridge / STEP)):
        shortest: float = round(limits.shortest / STEP)
        if stop == len(chance):
            shortest /= 2  # the recording cuts it off, so it may have been longer
        if stop - first >= shortest and chance[first:stop].max() > limits.peak:
            spans.append(Span(first * STEP, stop * STEP))
    return spans
