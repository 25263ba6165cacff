"""Telling a speaker's own voice from the others' voices that bleed into their microphone."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from rimshot.speech.audio import RATE, Samples, Track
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
# A microphone that is late and yet louder by more than this is only delayed, as a wireless one is.
_LOUDEST_BLEED = 15

_FEWEST_FRAMES = 5

# In samples. Sound takes the shortest delay to go 17 cm, and the longest to go 5 m.
_SHORTEST_DELAY = 8
_LONGEST_DELAY = 240
_DELAY_WINDOW = 4096
_MOST_DELAY_WINDOWS = 200
_LEAST_AGREEMENT = 0.9


def speaker_frames(
    tracks: Sequence[Track], loudness: Sequence[Samples], speech: Sequence[Samples]
) -> NDArray[np.bool_]:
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
    is_speaker = np.ones(levels.shape, bool)
    for one, other in combinations(range(len(levels)), 2):
        clear = is_clear[one] | is_clear[other]
        lead = levels[one] - levels[other]
        found = _balance(levels[one][clear], levels[other][clear], len(levels) - 2)
        balance, margin = found or (_lone_balance(tracks[one], tracks[other], lead, np.flatnonzero(clear)), _BLEED)
        lead -= balance
        is_speaker[one] &= (lead > -margin) | is_idle[other]
        is_speaker[other] &= (lead < margin) | is_idle[one]
    return is_speaker


def _smoothed(contour: Samples) -> Samples:
    """Average power, not decibels, so that a short pause takes after the words around it."""
    power = moving_mean(10 ** (contour / 10), round(_SMOOTHING / STEP))
    level: Samples = 10 * np.log10(power[:: round(detector.STEP / STEP)])
    return level


def _balance(one: Samples, other: Samples, further_speakers: int) -> tuple[float, float] | None:
    """Return the difference in level that favours neither speaker, and how far beyond it a sound is bleed.

    Return None unless both are heard to speak.
    """
    if len(one) < 2 * _FEWEST_FRAMES:
        return None
    leads = one - other
    others_turns, ones_turns = _two_groups(leads, np.argsort(leads))
    # Further speakers reach both microphones more alike, so their turns lie between those of these two.
    for _ in range(further_speakers):
        others_turns = _outer_group(leads, others_turns, side=0)
        ones_turns = _outer_group(leads, ones_turns, side=1)
    low = float(np.median(leads[others_turns]))
    high = float(np.median(leads[ones_turns]))
    if high - low < _LEAST_CONTRAST:
        return None
    balance = (low + high) / 2
    one_rises = np.median(one[ones_turns]) - np.median(one[others_turns]) >= _LEAST_RISE
    other_rises = np.median(other[others_turns]) - np.median(other[ones_turns]) >= _LEAST_RISE
    # A channel that never leads must at least grow louder in its own turns, or a lone speaker has only moved.
    if (low > 0 and not other_rises) or (high < 0 and not one_rises):
        return None
    # A noise gate that opens on a lone speaker's loudest words makes both channels rise together.
    if abs(balance) > _USUAL_IMBALANCE and not (one_rises and other_rises):
        return None
    return balance, min(_BLEED, (high - low) / 4)


def _lone_balance(one: Track, other: Track, lead: Samples, frames: Frames) -> float:
    """Return a balance that gives a lone voice to the microphone that it reaches first, or else 0 for equal gains."""
    if len(frames) < 2 * _FEWEST_FRAMES:
        return 0.0
    usual_lead = float(np.median(lead[frames]))
    spread = frames[:: -(-len(frames) // _MOST_DELAY_WINDOWS)]
    delays = np.array([_delay(one, other, round(frame * detector.STEP * RATE)) for frame in spread])
    if np.mean(delays >= _SHORTEST_DELAY) >= _LEAST_AGREEMENT and usual_lead > -_LOUDEST_BLEED:
        return usual_lead - _LOUDEST_BLEED
    if np.mean(delays <= -_SHORTEST_DELAY) >= _LEAST_AGREEMENT and usual_lead < _LOUDEST_BLEED:
        return usual_lead + _LOUDEST_BLEED
    return 0.0


def _delay(one: Track, other: Track, middle: int) -> int:
    """Return by how many samples the sound around `middle` reaches `other` later (GCC-PHAT)."""
    first = middle - _DELAY_WINDOW // 2
    window = np.hanning(_DELAY_WINDOW)
    spectra = [np.fft.rfft(window * track.read(first, first + _DELAY_WINDOW)) for track in (one, other)]
    phases = np.exp(1j * np.angle(spectra[1] * spectra[0].conj()))
    delays = np.arange(-_LONGEST_DELAY, _LONGEST_DELAY + 1)
    return int(delays[np.abs(np.fft.irfft(phases)[delays]).argmax()])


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
