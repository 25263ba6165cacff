"""The pages of `listen`: one for a recording, and one for several."""

import base64
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from rimshot.reports.page import render
from rimshot.speech.follow import FollowedJoke
from rimshot.speech.prosody import STEP, Contours
from rimshot.speech.results import Listening, laugh_seconds

_FRAMES_PER_POINT = 4
_LOWEST_PITCH, _STEPS_PER_OCTAVE = 40, 50
_BEST_LINES = 10
_DRY_STRETCHES = 3


def recording_page(listening: Listening, contours: Contours, playback: str) -> str:
    count = len(contours.f0) // _FRAMES_PER_POINT * _FRAMES_PER_POINT
    f0, level = contours.f0[:count:_FRAMES_PER_POINT], contours.level[:count].reshape(-1, _FRAMES_PER_POINT).max(1)
    pitch = _STEPS_PER_OCTAVE * np.log2(np.maximum(f0 / _LOWEST_PITCH, 1))
    timeline = {
        "start": listening.start,
        "duration": listening.duration,
        "step": STEP * _FRAMES_PER_POINT,
        "lowestPitch": _LOWEST_PITCH,
        "stepsPerOctave": _STEPS_PER_OCTAVE,
        "loudest": float(level.max(initial=1)),
        **{
            name: base64.b64encode(values.clip(0, 255).astype(np.uint8).tobytes()).decode()
            for name, values in (("pitch", pitch), ("level", level))
        },
        **{
            name: [(span.start, span.end) for span in getattr(listening, name)]
            for name in ("laughs", "applause", "turns")
        },
    }
    return render(
        "recording.html",
        title=Path(listening.file).name,
        listening=listening,
        playback=playback,
        timeline=timeline,
        best=listening.best_lines()[:_BEST_LINES],
        longest=max(map(laugh_seconds, listening.turns), default=0) or 1,
        dry=listening.dry_stretches()[:_DRY_STRETCHES],
        laugh_seconds=laugh_seconds,
    )


def nights_page(listenings: Sequence[Listening], pages: Sequence[str], jokes: Sequence[FollowedJoke]) -> str:
    return render(
        "nights.html",
        title=f"{len(listenings)} recordings",
        nights=[
            (Path(listening.file).stem, page, listening) for listening, page in zip(listenings, pages, strict=True)
        ],
        jokes=[joke for joke in jokes if joke.typical],
        has_words=any(turn.text for listening in listenings for turn in listening.turns),
    )
