"""The features of Purandare & Litman 2006, section 5, and those that performers ask for."""

import re
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from rimshot.dialogue.events import Span, Utterance
from rimshot.language.english import English
from rimshot.language.phones import syllable_count
from rimshot.language.words import spoken_words
from rimshot.speech.audio import RATE, Samples, Track
from rimshot.speech.frames import runs
from rimshot.speech.pitch import tracker
from rimshot.speech.results import Prosody, Response

STEP = tracker.HOP / RATE

_PAUSE_DEPTH = 20
_SHORTEST_PAUSE = 0.2
_SHORTEST_PHRASE = 0.15
_FEWEST_FRAMES = 3
_WORD_SLACK = 0.1


@dataclass(frozen=True, slots=True)
class Contours:
    """F0 in Hz and RMS in dB for every `STEP` seconds from `start`."""

    f0: Samples
    level: Samples
    start: float

    @classmethod
    def of(cls, track: Track, start: float, floor: float, ceiling: float) -> "Contours":
        pitch = partial(tracker.track_pitch, floor=floor, ceiling=ceiling)
        f0 = track.frames(pitch, hop=tracker.HOP, margin=tracker.REACH, block=3000)
        return cls(f0, track.frames(tracker.loudness, hop=tracker.HOP, margin=1, block=3000), start)

    def during(self, span: Span | Utterance) -> tuple[Samples, Samples]:
        frames = slice(round((span.start - self.start) / STEP), round((span.end - self.start) / STEP))
        return self.f0[frames], self.level[frames]


def _rounded(value: float | None, digits: int = 2) -> float | None:
    return None if value is None else round(float(value), digits)


def _summary(name: str, values: Samples) -> dict[str, Any]:
    """Return the five statistics that the paper takes of a contour, ignoring zeros."""
    kept = values[values > 0].astype(np.float64)
    statistics = {"mean": np.mean, "max": np.max, "min": np.min, "range": np.ptp, "std": partial(np.std, ddof=1)}
    return {
        f"{name}_{statistic}": _rounded(compute(kept)) if len(kept) >= _FEWEST_FRAMES else None  # type: ignore[operator]
        for statistic, compute in statistics.items()
    }


def syllables_in(text: str, english: English) -> int:
    """Count an English text's syllables. A number counts as its digits spoken one by one.

    >>> from rimshot.models.in_use import Models
    >>> syllables_in("I am trained for nothing!", Models().load(English, "language"))
    6
    """
    return syllable_count(english.pronouncer.say(spoken_words(text)))


def prosody_of(turn: Utterance, contours: Contours, pause_before: float | None, english: English | None) -> Prosody:
    """Measure a turn's delivery. Without `english`, syllables are not counted, and there is no tempo."""
    f0, level = contours.during(turn)
    pitch = _summary("f0", f0)
    energy = _summary("rms", level)
    duration = turn.end - turn.start
    # Between percentiles, since one frame an octave off would add twelve semitones.
    low, high = np.percentile(f0[f0 > 0], [10, 90]) if pitch["f0_mean"] else (None, None)
    # The end of a line may have been spoken under the laugh that cut the turn short.
    within = " ".join(
        word.text for word in turn.words if turn.start - _WORD_SLACK <= word.time <= turn.end + _WORD_SLACK
    )
    syllables = 0 if english is None else syllables_in(within, english)
    return Prosody(
        **pitch,
        **energy,
        duration=round(duration, 3),
        internal_silence=_rounded(float(np.mean(f0 == 0)), 4) if energy["rms_mean"] else None,
        tempo=_rounded(syllables / duration) if syllables else None,
        words=len(re.findall(r"[^\W_]+(?:['’][^\W_]+)*", turn.text)) if turn.text else None,
        f0_range_semitones=_rounded(12 * np.log2(high / low)) if high and low else None,
        pause_before=_rounded(pause_before),
        pause_before_last_phrase=_rounded(_last_pause(f0, level)) if energy["rms_mean"] else None,
    )


def _last_pause(f0: Samples, level: Samples) -> float | None:
    """Return the length of the last pause inside a turn, or None if it is all one phrase."""
    is_sound = (f0 > 0) | (level > np.percentile(level, 95) - _PAUSE_DEPTH)
    phrases = [
        run
        for run in runs(is_sound, bridge=round(_SHORTEST_PAUSE / STEP) - 1)
        if run[1] - run[0] >= _SHORTEST_PHRASE / STEP
    ]
    return (phrases[-1][0] - phrases[-2][1]) * STEP if len(phrases) > 1 else None


def response_to(turn: Utterance, laugh: Span, contours: Contours) -> Response:
    """A laugh that is only a mark in the text has nothing to measure."""
    if not laugh.length:
        return Response(None, None, None)
    return Response(
        _rounded(max(laugh.start - turn.end, 0)),
        _rounded(laugh.length),
        _summary("rms", contours.during(laugh)[1])["rms_mean"],
    )
