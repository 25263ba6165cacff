"""A pitch tracker after RAPT (Talkin 1995): peaks of the normalised cross-correlation, joined by least cost."""

import numpy as np
from numpy.lib.stride_tricks import as_strided, sliding_window_view
from numpy.typing import NDArray

from rimshot.errors import RimshotError
from rimshot.speech.audio import RATE, Samples
from rimshot.speech.frames import moving_maximum, moving_mean

HOP = RATE // 100
REACH = 175
"""No frame's result depends on samples more than this many frames away."""

FLOOR = 55.0
CEILING = 700.0

_DECIMATION = 4
_LOW_RATE = RATE // _DECIMATION
_LOW_HOP = HOP // _DECIMATION
_TAPS = 160
_CANDIDATES = 4
_LOOK_AHEAD = 10
_LOUDNESS_REACH = 150
_FUNDAMENTAL_TAPS = np.hanning(11).astype(np.float32)
_FULL_SCALE = 32768.0

# Chosen on the odd-numbered FDA sentences. Costs are in units of correlation, and levels in dB.
_LAG_WEIGHT = 0.11
_OCTAVE_WEIGHT = 0.04
_LEAST_PERIODIC = 0.66
_JUMP_COST = 1.4
_SWITCH_COST = 0.22
_VOICING_BIAS = 0.25
_QUIET_WEIGHT = 0.012
_ONSET_WEIGHT = 0.013
_MURMUR_WEIGHT = 0.009
_OUT_OF_RANGE_COST = np.float32(9)


def checked_limits(floor: float, ceiling: float) -> tuple[float, float]:
    if not (floor >= 40 and 1.2 * floor <= ceiling <= 1000):
        raise RimshotError("Pitch limits lie between 40 and 1000 Hz, with the ceiling well above the floor.")
    return floor, ceiling


def track_pitch(samples: Samples, *, floor: float = FLOOR, ceiling: float = CEILING) -> Samples:
    """Return F0 in Hz, or 0 where there is no voice, for each 10 ms of samples at `RATE`.

    >>> tone = np.sin(2 * np.pi * 220 * np.arange(RATE) / RATE).astype(np.float32)
    >>> round(float(track_pitch(tone)[50]))
    220
    """
    count = -(-len(samples) // HOP)
    # Both ends are even, because lags are correlated in pairs.
    lags = range(int(_LOW_RATE / ceiling) // 2 * 2 - 2, (int(_LOW_RATE / floor) + 4) // 2 * 2)
    margin = -(-lags.stop // (2 * _LOW_HOP)) + 1
    low = _voice_band(samples, count, margin)
    correlation, energy = _correlations(low, count, margin, lags)
    lag, strength = _peaks(correlation, lags)
    frequency = _LOW_RATE / lag
    cost = np.where((frequency >= floor) & (frequency <= ceiling), 1 - strength, _OUT_OF_RANGE_COST)
    fundamental = np.convolve(low, _FUNDAMENTAL_TAPS, "same").reshape(-1, _LOW_HOP)[margin:][:count]
    strongest = strength.max(0)
    unvoiced = 1 - strongest + _voicing(strongest, energy, np.vecdot(fundamental, fundamental))
    choice = _cheapest_path(np.vstack([cost, unvoiced]), np.log(frequency))
    f0: Samples = np.vstack([frequency, np.zeros(count, np.float32)])[choice, np.arange(count)]
    return f0


def loudness(samples: Samples) -> Samples:
    """Return RMS in dB for each 10 ms, above one step of 16-bit audio as WaveSurfer shows it; 0 for silence."""
    power = _power(samples, -(-len(samples) // HOP)) * np.float32(_FULL_SCALE**2)
    decibels: Samples = 10 * np.log10(np.maximum(power, 1))
    return decibels


def _power(samples: Samples, count: int) -> Samples:
    """Return the variance of the 20 ms around each frame's middle."""
    blocks = np.zeros((count + 1, HOP), np.float32)
    blocks.ravel()[HOP // 2 :][: len(samples)] = samples
    squares = np.vecdot(blocks, blocks)
    sums = blocks @ np.ones(HOP, np.float32)
    power: Samples = (squares[:-1] + squares[1:]) / (2 * HOP) - ((sums[:-1] + sums[1:]) / (2 * HOP)) ** 2
    return power


def _voice_band(samples: Samples, count: int, margin: int) -> Samples:
    """Filter to the first harmonics, favouring the lowest, and decimate, as two matrix products over whole frames."""
    times = np.arange(_TAPS) - (_TAPS - 1) / 2
    kernels = (np.sinc(2 * cut / RATE * times) * np.hanning(_TAPS) for cut in (60, 350, 1000))
    rumble, deep, wide = (kernel / kernel.sum() for kernel in kernels)
    taps = np.zeros(3 * HOP, np.float32)
    taps[HOP : HOP + _TAPS] = 0.8 * deep + 0.2 * wide - rumble
    matrix = np.ascontiguousarray(sliding_window_view(taps, 2 * HOP)[HOP:0:-_DECIMATION].T)
    blocks = np.zeros((count + 2 * margin + 1, HOP), np.float32)
    blocks.ravel()[margin * HOP + _TAPS // 2 :][: len(samples)] = samples
    filtered: Samples = (blocks[:-1] @ matrix[:HOP] + blocks[1:] @ matrix[HOP:]).ravel()
    return filtered


def _correlations(low: Samples, count: int, margin: int, lags: range) -> tuple[Samples, Samples]:
    """Return the correlation of two 20 ms windows that lie a lag apart about each frame, shaped (lags, frames)."""
    origin = margin * _LOW_HOP - _LOW_HOP // 2
    size = low.itemsize
    squares = np.concatenate([[0], np.square(low, dtype=np.float64).cumsum()])
    roots = np.sqrt((squares[2 * _LOW_HOP :] - squares[: -2 * _LOW_HOP]).astype(np.float32) + np.float32(1e-12))

    def shifted(values: Samples, first: int, direction: int, *shape: int) -> Samples:
        """View the values by lag and frame. Each lag moves them one sample further in `direction`."""
        strides = (direction * size, _LOW_HOP * size, size)[: len(shape) + 1]
        return as_strided(values[origin + first :], (len(lags) // 2, *shape), strides, writeable=False)

    correlation = np.empty((len(lags), count), np.float32)
    half = lags.start // 2
    for odd in (0, 1):
        products = np.einsum(
            "lfs,lfs->lf",
            shifted(low, -half, -1, count + 1, _LOW_HOP),
            shifted(low, half + odd, 1, count + 1, _LOW_HOP),
        )
        scale = shifted(roots, -half, -1, count) * shifted(roots, half + odd, 1, count)
        np.divide(products[:, :-1] + products[:, 1:], scale, out=correlation[odd::2])
    return correlation, roots[origin::_LOW_HOP][:count] ** 2 / np.float32(2 * _LOW_HOP)


def _peaks(correlation: Samples, lags: range) -> tuple[Samples, Samples]:
    """Return the lags and strengths of the best peaks. A long lag counts for less, since multiples peak too."""
    inner = correlation[1:-1]
    count = correlation.shape[1]
    periods = np.array(lags[1:-1], np.float32)[:, None]
    favour = 1 - _LAG_WEIGHT * periods / (_LOW_RATE / FLOOR) - _OCTAVE_WEIGHT * np.log2(periods / 16).clip(max=0)
    is_maximum = (inner > correlation[:-2]) & (inner >= correlation[2:])
    ranks = np.ascontiguousarray(np.where(is_maximum, inner * favour, 0).T)
    frames = np.arange(count)
    rows = np.empty((_CANDIDATES, count), np.intp)
    is_peak = np.empty(rows.shape, bool)
    for row, found in zip(rows, is_peak, strict=True):
        ranks.argmax(1, out=row)
        np.greater(ranks[frames, row], 0, out=found)
        ranks[frames, row] = 0
    before, peak, after = (correlation.take((rows + step) * count + frames) for step in range(3))
    # A parabola through three lags places the peak between them.
    offset = (0.5 * (after - before) / np.maximum(2 * peak - before - after, 1e-6)).clip(-0.5, 0.5)
    height = np.minimum(peak + 0.25 * (after - before) * offset, 1)
    strength = np.where(is_peak, height * favour[rows, 0], 0)
    return (rows + lags[1]).astype(np.float32) + offset, strength


def _voicing(strength: Samples, energy: Samples, fundamental: Samples) -> Samples:
    """Return the evidence that each frame is voiced, from how periodic it is and how loud for its neighbourhood.

    The voice sets in a little after the sound does, so the frames just before count too.
    """
    level = 10 * np.log10(energy)
    deep = 10 * np.log10(fundamental + np.float32(1e-14))
    quiet = np.maximum(level - moving_maximum(level, _LOUDNESS_REACH), -50)
    evidence: Samples = (
        0.57 * _earlier(strength, 1)
        + 0.43 * strength
        + _QUIET_WEIGHT * quiet
        + _ONSET_WEIGHT * np.maximum(_earlier(level, 2) - moving_maximum(level, _LOUDNESS_REACH // 4), -45)
        + _MURMUR_WEIGHT * np.maximum(deep - moving_maximum(deep, 6), -30)
        # Noise is periodic for a frame or two by chance, but never for long.
        - np.maximum(_LEAST_PERIODIC - moving_maximum(moving_mean(strength, 2), 3), 0)
        - _VOICING_BIAS
    )
    return evidence


def _earlier(values: Samples, frames: int) -> Samples:
    return np.concatenate([np.full(frames, values[0]), values])[: len(values)]


def _cheapest_path(cost: Samples, log_frequency: Samples) -> NDArray[np.intp]:
    """Choose each frame's state by Viterbi over the frames near it, for all frames at once. The last is unvoiced."""
    moves = np.full((len(cost), len(cost), cost.shape[1] - 1), _SWITCH_COST, np.float32)
    moves[:-1, :-1] = _JUMP_COST * np.abs(log_frequency[:, None, :-1] - log_frequency[None, :, 1:])
    moves[-1, -1] = 0
    forward = cost.copy()
    backward = cost.copy()
    for _ in range(_LOOK_AHEAD):
        forward[:, 1:] = cost[:, 1:] + (forward[:, None, :-1] + moves).min(0)
        backward[:, :-1] = cost[:, :-1] + (backward[None, :, 1:] + moves).min(1)
    return np.asarray((forward + backward - cost).argmin(0))
