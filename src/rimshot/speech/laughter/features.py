"""What the detector hears: mel bands, levelled against the loudest sound nearby."""

from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from rimshot.speech.audio import RATE, Samples
from rimshot.speech.frames import moving_maximum, moving_mean

HOP = RATE // 50
BANDS = 48
LEVEL_REACH = 250
BAND_EDGES = 700 * np.expm1(np.linspace(np.log1p(90 / 700), np.log1p(7000 / 700), BANDS + 2))

_WINDOW = 512
_FLOOR = 3e-7


@cache
def _filters() -> Samples:
    frequencies = np.fft.rfftfreq(_WINDOW, 1 / RATE)
    edges = sliding_window_view(BAND_EDGES, 3)
    return np.column_stack([np.interp(frequencies, band, [0, 1, 0]) for band in edges]).astype(np.float32)


def mel_power(samples: Samples) -> Samples:
    """Return the power in each band for every 20 ms, shaped (frames, BANDS)."""
    lead = (_WINDOW - HOP) // 2
    windows = sliding_window_view(np.pad(samples, (lead, _WINDOW)), _WINDOW)[::HOP][: -(-len(samples) // HOP)]
    spectrum = np.fft.rfft(windows * np.hanning(_WINDOW).astype(np.float32))
    return np.asarray((spectrum.real**2 + spectrum.imag**2) @ _filters(), np.float32)


def levelled(power: Samples) -> Samples:
    """Return log power against the loudest moment within five seconds, so that a recording's gain is irrelevant."""
    loudest = moving_maximum(moving_mean(power.sum(1), 5), LEVEL_REACH) + np.float32(1e-14)
    return np.asarray((np.log10(power / loudest[:, None] + np.float32(_FLOOR)) + 3.5) / 1.5, np.float32)
