"""Annotations with one label a line: WaveSurfer, HTK and ESPS .lab, Audacity and RTTM."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from rimshot.clock import seconds_of
from rimshot.dialogue.events import Annotation, Span, Utterance
from rimshot.dialogue.labels import Kind, add_label
from rimshot.dialogue.recording_names import listed_name
from rimshot.dialogue.tiers import joined
from rimshot.dialogue.time_units import HTK_UNITS, SECONDS, in_seconds, units_per_second
from rimshot.errors import RimshotError
from rimshot.files.timed_lines import NUMBER, TIMED_LABEL, is_remark

_ESPS = re.compile(rf"\s*({NUMBER})\s+-?\d+(?:\s+(.*))?$")
# HTK puts a score after a label, and then perhaps more labels with theirs.
_SCORED = re.compile(r"(\S+)\s+([-+]?\d+(?:\.\d*)?(?:[eE][-+]?\d+)?)(\s.*)?")

_NOT_GIVEN = "<NA>"
_RTTM_FIELDS = 8
# By subtype. Breathing is part of speaking, and any other subtype is a sound.
_RTTM_SOUNDS: dict[str, Kind] = {
    "laugh": "laughter",
    "laughter": "laughter",
    "applause": "applause",
    "breath": "silence",
    "lipsmack": "silence",
    "lip-smack": "silence",
}


def _matches(pattern: re.Pattern[str], text: str, source: str, skip: int = 0) -> Iterator[re.Match[str]]:
    for number, line in enumerate(text.split("\n")[skip:], skip + 1):
        if is_remark(line):
            continue
        found = pattern.match(line)
        if not found:
            raise RimshotError(f"{source}, line {number}, is not a timed label like those before it. Mend that line.")
        yield found


def read_spans(text: str, source: str, duration: float | None) -> Annotation:
    """Read `start end label`. A stretch with no label was marked by someone, so it is taken for speech."""
    rows = [found.groups("") for found in _matches(TIMED_LABEL, text, source)]
    spans = [Span(seconds_of(start), seconds_of(end)) for start, end, _ in rows]
    is_whole = all((start + end).isdigit() for start, end, _ in rows)
    unit = units_per_second(spans, source, duration) if is_whole else SECONDS
    labels = _without_scores([label.strip() for _, _, label in rows], is_htk=unit == HTK_UNITS)
    annotation = Annotation()
    for span, label in zip(in_seconds(spans, unit), labels, strict=True):
        add_label(annotation, span, label, kind=None if label else "speech")
    return annotation


def _without_scores(labels: Sequence[str], *, is_htk: bool) -> list[str]:
    """Words may hold a number too, as "Route 66" does, so a score must look like one or be on every line."""
    matches = [_SCORED.fullmatch(label) for label in labels]
    scored = [found for found in matches if found]
    is_on_every_line = len(scored) == sum(1 for label in labels if label)
    if is_htk:
        are_scores = is_on_every_line or any(not found[2].isdigit() for found in scored)
    else:
        are_scores = is_on_every_line and not any(found[2].isdigit() or found[3] for found in scored)
    return [found[1] if found and are_scores else label for label, found in zip(labels, matches, strict=True)]


def read_esps(text: str, source: str) -> Annotation:
    """After a line with just `#`, each line gives the time at which its label ends."""
    header_lines = [line.strip() for line in text.split("\n")].index("#") + 1
    annotation = Annotation()
    start = 0.0
    for found in _matches(_ESPS, text, source, skip=header_lines):
        end = seconds_of(found[1])
        add_label(annotation, Span(start, end), found[2] or "")
        start = end
    return annotation


def _rttm_rows(text: str) -> list[list[str]]:
    rows = [line.split() for line in text.split("\n")]
    return [row for row in rows if row and row[0].upper() in ("SPEAKER", "LEXEME", "NON-LEX", "NON-SPEECH")]


def rttm_recordings(text: str) -> set[str]:
    return {row[1] for row in _rttm_rows(text)}


def read_rttm(text: str, source: str, recording: str | None) -> Annotation:
    """Read speakers' turns and sounds, or words if there are no turns. A file may cover several recordings."""
    rows = _rttm_rows(text)
    name = listed_name((row[1] for row in rows), recording, source)
    annotation = Annotation()
    words = []
    for row in rows:
        if row[1] != name:
            continue
        if len(row) < _RTTM_FIELDS - 1:
            raise RimshotError(f"{source} has a line with too few fields ({' '.join(row)}). Mend that line.")
        kind, _, _, start, length, spelling, subtype, speaker = [*row, _NOT_GIVEN][:_RTTM_FIELDS]
        if kind.upper() != "SPEAKER" and _NOT_GIVEN in (start, length):
            continue
        # A star marks a time that is only roughly known.
        begin = seconds_of(start.rstrip("*"))
        span = Span(begin, begin + seconds_of(length.rstrip("*")))
        utterance = Utterance(span.start, span.end, None if speaker == _NOT_GIVEN else speaker)
        match kind.upper():
            case "SPEAKER":
                annotation.utterances.append(utterance)
            case "LEXEME":
                words.append(replace(utterance, text=spelling))
            case _:
                sound = _RTTM_SOUNDS.get(subtype.lower()) or _RTTM_SOUNDS.get(spelling.lower().strip("[]{}<>()%"))
                add_label(annotation, span, "", kind=sound or "sound")
    if not annotation.utterances:
        annotation.utterances = joined(sorted(words, key=lambda word: word.start), keep_text=True)
    return annotation
