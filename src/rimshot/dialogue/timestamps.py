"""Taking out the times that transcription programs write among a transcript's lines."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from rimshot.dialogue.layout import ScriptRow
from rimshot.dialogue.speakers import could_be_name, is_name

# Video editors add a number of frames.
_CLOCK = r"\d{1,2}(?::\d{1,2}){1,3}(?:[.,;]\d+)?"
_STAMP = rf"(?P<time>{_CLOCK})(?: ?(?:-->|[-–—]) ?{_CLOCK})?"
_NAME = r"\[?(?P<name>[^\[\]:\d][^\[\]:]{0,50}?)\]?"
# Where a time stands in a row that has no speech, and in one that has.
_APART_FROM_WORDS = [
    re.compile(_STAMP),
    re.compile(rf"{_NAME}(?: [-–—|])?\s+{_STAMP}:?"),
    re.compile(rf"{_STAMP}(?: [-–—|])?\s+{_NAME}:?"),
]
_BEFORE_WORDS = [
    re.compile(rf"{_NAME}(?: [-–—|])?\s+{_STAMP}:\s+(?P<words>.+)"),
    re.compile(rf"{_NAME}:\s+{_STAMP}\s+(?P<words>.+)"),
    re.compile(rf"{_STAMP}(?: [-–—|])?\s+(?P<words>.+)"),
]
_FEWEST_LATE_STAMPS = 3
# Times start again where a file holds several episodes.
_SHARE_IN_ORDER = 0.8


def without_timestamps(rows: Sequence[ScriptRow]) -> list[ScriptRow]:
    """Drop times that stand in the same place again and again, and that run on as a recording's do.

    >>> rows = [ScriptRow(text) for text in ("Ana 0:03", "When?", "Ben 0:09", "At 10:30")]
    >>> [row.text for row in without_timestamps(rows)]
    ['Ana:', 'When?', 'Ben:', 'At 10:30']
    """
    texts = [row.text for row in rows]
    stamps: dict[int, re.Match[str]] = {}
    for pattern in [*_APART_FROM_WORDS, *_BEFORE_WORDS]:
        found = {at: stamp for at, stamp in enumerate(map(pattern.fullmatch, texts)) if stamp and at not in stamps}
        if "name" in pattern.groupindex:
            found = _with_names(found)
        if _are_of_a_recording(list(found.values())):
            stamps |= _without_strays(found)

    kept: list[ScriptRow] = []
    spaced = False
    for at, row in enumerate(rows):
        text = _unstamped(stamps[at]) if at in stamps else row.text
        is_subtitle_number = text.isdigit() and at + 1 in stamps and "-->" in rows[at + 1].text
        # A name under a time opens a turn.
        spaced = spaced or row.spaced or (at - 1 in stamps and not _unstamped(stamps[at - 1]) and is_name(text))
        if text and not is_subtitle_number:
            kept.append(replace(row, text=text, spaced=spaced, continues=row.continues and not spaced))
            spaced = False
    return kept


def _with_names(stamps: dict[int, re.Match[str]]) -> dict[int, re.Match[str]]:
    """Keep the rows that name a speaker. "0:03 Thank you" only looks like one, as does "At 10:30" below a name."""
    names = [stamp["name"] for stamp in stamps.values()]
    has_capitals = sum(is_name(name) and not name.endswith((".", ",")) for name in names) > len(names) / 2
    named: dict[int, re.Match[str]] = {}
    for at, stamp in stamps.items():
        is_below_name = at - 1 in named and stamp.re in _APART_FROM_WORDS
        if has_capitals and not is_below_name and could_be_name(stamp["name"]):
            named[at] = stamp
    return named


def _are_of_a_recording(stamps: Sequence[re.Match[str]]) -> bool:
    """Tell them from times of day that are spoken, as in "9:00 wake up"."""
    if len(stamps) < 2:
        return False
    times = [*map(_time_of, stamps)]
    steps_on = sum(earlier <= later for earlier, later in pairwise(times))
    if steps_on < _SHARE_IN_ORDER * (len(times) - 1):
        return False
    starts_at_zero = re.match(r"0+:", stamps[0]["time"]) is not None
    has_seconds = stamps[0]["time"].count(":") > 1
    stands_apart = stamps[0].re in _APART_FROM_WORDS and len(stamps) >= _FEWEST_LATE_STAMPS
    return starts_at_zero or has_seconds or stands_apart


def _without_strays(stamps: dict[int, re.Match[str]]) -> dict[int, re.Match[str]]:
    """A time that is out of order between two others is spoken, and a wrapped row happens to open with it."""
    places = list(stamps)
    kept = dict(stamps)
    for around in zip(places, places[1:], places[2:], strict=False):
        before, time, after = (_time_of(stamps[at]) for at in around)
        if before <= after and not before <= time <= after:
            del kept[around[1]]
    return kept


def _time_of(stamp: re.Match[str]) -> int:
    """Return a number that puts times in order."""
    total = 0
    for part in re.findall(r"(?:^|:)(\d+)", stamp["time"]):
        total = 60 * total + int(part)
    return total


def _unstamped(stamp: re.Match[str]) -> str:
    parts = stamp.groupdict()
    label = f"{parts['name']}:" if "name" in parts else ""
    return f"{label} {parts.get('words', '')}".strip()
