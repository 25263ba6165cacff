"""Annotations with one label a line: WaveSurfer, HTK and ESPS .lab, Audacity, ELAN's export and RTTM."""

import re
from collections.abc import Iterator

from rimshot.clock import seconds_of
from rimshot.dialogue.events import Annotation, Span, Utterance
from rimshot.dialogue.labels import add_label
from rimshot.dialogue.tiers import Tier
from rimshot.errors import RimshotError

_NUMBER = r"\d+(?:[.,]\d*)?(?:e[+-]?\d+)?"
_CLOCK = r"\d+:\d+:\d+[.,]\d+"
SPANS = re.compile(rf"\s*({_NUMBER})\s+({_NUMBER})(?:\s+(.*))?$")
ELAN_EXPORT = re.compile(
    rf"([^\t]+)\t([^\t]*)\t(?:{_CLOCK}\t)?({_NUMBER}|{_CLOCK})\t(?:{_CLOCK}\t)?({_NUMBER}|{_CLOCK})\t(?:.*\t)?([^\t]*)$"
)
_ESPS = re.compile(rf"\s*({_NUMBER})\s+-?\d+(?:\s+(.*))?$")
_HTK_UNITS = 1e7
# No label ends so many seconds into a recording, and none ends so few HTK units in.
_SURELY_HTK = 100_000


def _matches(pattern: re.Pattern[str], text: str, source: str, skip: int = 0) -> Iterator[re.Match[str]]:
    for number, line in enumerate(text.splitlines()[skip:], skip + 1):
        # Audacity puts a label's frequencies on a line that starts with a backslash.
        if line.strip() and not line.startswith(("\\", "#")):
            if not (found := pattern.match(line)):
                raise RimshotError(
                    f"{source}, line {number}, is not a timed label like those before it. Mend that line."
                )
            yield found


def read_spans(text: str, source: str) -> Annotation:
    """Read `start end label`. A stretch with no label was marked by someone, so it is taken for speech."""
    rows = [found.groups("") for found in _matches(SPANS, text, source)]
    is_htk = all((start + end).isdigit() for start, end, _ in rows) and int(rows[-1][1]) >= _SURELY_HTK
    annotation, unit = Annotation(), _HTK_UNITS if is_htk else 1
    for start, end, label in rows:
        span = Span(seconds_of(start) / unit, seconds_of(end) / unit)
        add_label(annotation, span, label, kind=None if label.strip() else "speech")
    return annotation


def read_esps(text: str, source: str) -> Annotation:
    """After a line with just `#`, each line gives the time at which its label ends."""
    annotation, start = Annotation(), 0.0
    for found in _matches(_ESPS, text, source, skip=[line.strip() for line in text.splitlines()].index("#") + 1):
        add_label(annotation, Span(start, start := seconds_of(found[1])), found[2] or "")
    return annotation


def elan_export_tiers(text: str, source: str) -> list[Tier]:
    tiers: dict[str, Tier] = {}
    for found in _matches(ELAN_EXPORT, text, source):
        name, speaker, start, end, label = found.groups()
        tiers.setdefault(name, Tier(name, [], speaker or None)).labels.append(
            (Span(seconds_of(start), seconds_of(end)), label)
        )
    return list(tiers.values())


def read_rttm(text: str, source: str, recording: str | None) -> Annotation:
    """An RTTM file may cover several recordings; then only the lines that name this one count."""
    rows = [fields for fields in map(str.split, text.splitlines()) if fields[:1] == ["SPEAKER"]]
    if len(names := {fields[1] for fields in rows}) > 1:
        if recording not in names:
            raise RimshotError(f"{source} covers {len(names)} recordings, and none is named {recording}.")
        rows = [fields for fields in rows if fields[1] == recording]
    return Annotation(
        [Utterance(float(f[3]), float(f[3]) + float(f[4]), None if f[7] == "<NA>" else f[7]) for f in rows]
    )
