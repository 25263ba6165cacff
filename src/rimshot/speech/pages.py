"""The pages of `listen`: one for a recording, and one for several."""

import base64
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from rimshot.dialogue.events import Span
from rimshot.reports.page import render
from rimshot.speech.audio import Samples
from rimshot.speech.follow import follow_jokes
from rimshot.speech.prosody import STEP, Contours
from rimshot.speech.results import Listening, Turn, laugh_seconds
from rimshot.tables.table import count_of

FRAMES_PER_POINT = 4

_LOWEST_PITCH = 40
_STEPS_PER_OCTAVE = 50
_BEST_LINES = 10
_DRY_STRETCHES = 3


def recording_page(listening: Listening, contours: Contours, playback: str) -> str:
    count = len(contours.f0) // FRAMES_PER_POINT * FRAMES_PER_POINT
    f0 = contours.f0[:count:FRAMES_PER_POINT]
    level = contours.level[:count].reshape(-1, FRAMES_PER_POINT).max(1)
    pitch = _STEPS_PER_OCTAVE * np.log2(np.maximum(f0 / _LOWEST_PITCH, 1))
    timeline = {
        "start": listening.start,
        "duration": listening.duration,
        "step": STEP * FRAMES_PER_POINT,
        "lowestPitch": _LOWEST_PITCH,
        "stepsPerOctave": _STEPS_PER_OCTAVE,
        "loudest": float(level.max(initial=1)),
        "pitch": _as_bytes(pitch),
        "level": _as_bytes(level),
        "laughs": _times(listening.laughs),
        "applause": _times(listening.applause),
        "turns": _times(listening.turns),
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


def _as_bytes(values: Samples) -> str:
    return base64.b64encode(values.clip(0, 255).astype(np.uint8).tobytes()).decode()


def _times(spans: Sequence[Span | Turn]) -> list[tuple[float, float]]:
    return [(span.start, span.end) for span in spans]


def nights_page(nights: Sequence[tuple[Listening, str | None]]) -> str:
    """Each night is a result and its own page, which one that failed lacks."""
    listenings = [listening for listening, _ in nights]
    stems = Counter(Path(listening.file).stem for listening in listenings)
    rows = [
        {
            "name": Path(page or listening.file).stem,
            "page": page,
            "listening": listening,
            # Where the name alone does not say which recording it is.
            "shows_file": stems[Path(listening.file).stem] > 1 or page != f"{Path(listening.file).stem}.html",
        }
        for listening, page in nights
    ]
    return render(
        "nights.html",
        title=count_of(len(nights), "recording"),
        nights=rows,
        jokes=[joke for joke in follow_jokes(listenings) if joke.typical],
        has_words=any(turn.text for listening in listenings for turn in listening.turns),
    )
