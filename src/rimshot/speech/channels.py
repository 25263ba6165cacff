"""Telling a speaker's own voice from the others' voices that bleed into their microphone."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from rimshot.speech.audio import Samples
from rimshot.speech.frames import moving_maximum, moving_mean
from rimshot.speech.laughter import detector
from rimshot.speech.prosody import STEP

Frames = NDArray[np.intp]

_SMOOTHING = 0.12
_SYLLABLE_REACH = 0.5
# All in dB.
_SYLLABLE_DEPTH = 6
_BLEED = 6
_LEAST_CONTRAST = 10
_LEAST_RISE = 2
_USUAL_IMBALANCE = 25

_FEWEST_FRAMES = 5


def own_frames(loudness: Sequence[Samples], speech: Sequence[Samples]) -> NDArray[np.bool_]:
    """Tell for each channel and each of the detector's frames whether its sound may be its own speaker's.

    `loudness` has each channel's contour in dB, and `speech` its probability of speech. A microphone's gain is
    unknown, so two channels are compared by how their difference moves as the speakers take turns.
    """
    levels = np.array([_smoothed(contour) for contour in loudness])
    reach = round(_SYLLABLE_REACH / detector.STEP)
    # Between syllables, a channel holds mostly echo and noise.
    is_clear = [
        (chance > 0.5) & (level > moving_maximum(level, reach) - _SYLLABLE_DEPTH)
        for level, chance in zip(levels, speech, strict=True)
    ]
    # Only a channel that holds speech can be where bleed comes from.
    is_idle = [moving_maximum(chance, reach) < 0.5 for chance in speech]
    is_own = np.ones(levels.shape, bool)
    for one, other in combinations(range(len(levels)), 2):
        clear = is_clear[one] | is_clear[other]
        balance, margin = _balance(levels[one][clear], levels[other][clear], len(levels) - 2)
        lead = levels[one] - levels[other] - balance
        is_own[one] &= (lead > -margin) | is_idle[other]
        is_own[other] &= (lead < margin) | is_idle[one]
    return is_own


def _smoothed(contour: Samples) -> Samples:
    """Average power, not decibels, so that a short pause takes after the words around it."""
    power = moving_mean(10 ** (contour / 10), round(_SMOOTHING / STEP))
    level: Samples = 10 * np.log10(power[:: round(detector.STEP / STEP)])
    return level


def _balance(one: Samples, other: Samples, further_speakers: int) -> tuple[float, float]:
    """Return the difference in level that favours neither speaker, and how far beyond it a sound is bleed.

    Unless both are heard to speak, the gains are taken to be equal.
    """
    equal_gains = 0.0, _BLEED
    if len(one) < 2 * _FEWEST_FRAMES:
        return equal_gains
    leads = one - other
    others_turns, ones_turns = _two_groups(leads, np.argsort(leads))
    # Further speakers reach both microphones more alike, so their turns lie between those of these two.
    for _ in range(further_speakers):
        others_turns = _outer_group(leads, others_turns, side=0)
        ones_turns = _outer_group(leads, ones_turns, side=1)
    low = float(np.median(leads[others_turns]))
    high = float(np.median(leads[ones_turns]))
    if high - low < _LEAST_CONTRAST:
        return equal_gains
    balance = (low + high) / 2
    one_rises = np.median(one[ones_turns]) - np.median(one[others_turns]) >= _LEAST_RISE
    other_rises = np.median(other[others_turns]) - np.median(other[ones_turns]) >= _LEAST_RISE
    # A channel that never leads must at least grow louder in its own turns, or a lone speaker has only moved.
    if (low > 0 and not other_rises) or (high < 0 and not one_rises):
        return equal_gains
    # A noise gate that opens on a lone speaker's loudest words makes both channels rise together.
    if abs(balance) > _USUAL_IMBALANCE and not (one_rises and other_rises):
        return equal_gains
    return balance, min(_BLEED, (high - low) / 4)


def _two_groups(leads: Samples, frames: Frames) -> tuple[Frames, Frames]:
    """Cut frames, which are in order of their leads, into the two most distinct groups (Otsu's method)."""
    count = len(frames)
    cuts = np.arange(_FEWEST_FRAMES, count - _FEWEST_FRAMES + 1)
    sums = np.cumsum(leads[frames] - leads[frames].mean(), dtype=np.float64)[cuts - 1]
    cut = cuts[np.argmax(sums**2 / (cuts * (count - cuts)))]
    return frames[:cut], frames[cut:]


def _outer_group(leads: Samples, frames: Frames, side: int) -> Frames:
    """Return the lower (0) or upper (1) `side` of frames that fall into two groups, or else all of them."""
    if len(frames) < 2 * _FEWEST_FRAMES:
        return frames
    groups = _two_groups(leads, frames)
    is_split = np.median(leads[groups[1]]) - np.median(leads[groups[0]]) >= _BLEED
    return groups[side] if is_split else frames
