"""Reading SRT, WebVTT and YouTube's SBV."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from rimshot.clock import seconds_of
from rimshot.dialogue.events import Annotation, Span
from rimshot.dialogue.labels import STYLE_TAG, add_label, as_spoken, kind_of, without_invisibles
from rimshot.dialogue.speakers import is_name, speakers_and_words
from rimshot.errors import RimshotError

_TIME = r"(?:\d+:)?\d+:\d+(?:[.,]\d+)?"
_TIMING = re.compile(rf"[ \t]*({_TIME})(?:[ \t]*--?>[ \t]*|,(?=\d+:\d\d:\d\d\.\d+$))({_TIME})(?:\s.*)?")
_DAMAGED_TIMING = re.compile(r"\s*[\d.,-]{0,4}\d:\d[\d:., ]{0,20}--?>")
_VOICE = re.compile(r"<v(?:\.[^\s>]*)?\s+([^>]*)>")
_MARKUP = re.compile(
    rf"{STYLE_TAG}|{_VOICE.pattern}|</?(?:[biuvc]|ruby|rt|lang)(?:\.[^\s>]*)?>"
    r"|<lang [\w-]+>|<\d+:[\d:.]+>|\{\\[^}]*\}"
)
_CHANGE_OF_SPEAKER = re.compile(r"\s*(?:[-–—](?![-\d])|>>|&gt;&gt;)")
# A voice, a diariser's label or a dash after a full stop may change the speaker within a line.
_CHANGE_WITHIN_LINE = re.compile(r"(?=<v[\s.])|(?=\[SPEAKER_\d+\])|(?<=[.?!] )(?=>>|&gt;&gt;|- ?[A-Z])")
_ROLLING = re.compile(r"<[\d:.]+><c>")
_NO_CUE = re.compile(r"(?:NOTE|STYLE|REGION)(?:\s|$)")


@dataclass(frozen=True, slots=True)
class _Subtitle:
    span: Span
    lines: list[str]


@dataclass(slots=True)
class _SpeakerWords:
    """What one speaker says in a subtitle."""

    speaker: str | None
    words: str


def read_subtitles(text: str, name: str = "The subtitle file") -> Annotation:
    """Two speakers in one subtitle share its time in proportion to their letters."""
    text = without_invisibles(text)
    subtitles = list(_subtitles(text, name))
    if _ROLLING.search(text):
        subtitles = list(_unrolled(subtitles))
    if _has_names_above(subtitles):
        subtitles = [_Subtitle(each.span, [f"<v {_plain(each.lines[0])}>", *each.lines[1:]]) for each in subtitles]
    labels = iter(speakers_and_words([_plain(line) for subtitle in subtitles for line in subtitle.lines]))
    annotation = Annotation()
    before: _SpeakerWords | None = None
    for subtitle in subtitles:
        parts = _parts(subtitle.lines, list(islice(labels, len(subtitle.lines))))
        if parts and before and _goes_on(before, subtitle):
            parts[0].speaker = parts[0].speaker or before.speaker
        before = parts[-1] if parts else None
        pace = subtitle.span.length / max(sum(len(part.words) for part in parts), 1)
        start = subtitle.span.start
        for part in parts:
            end = start + pace * len(part.words)
            # Said by someone, "Music" and "Pause" are words.
            is_word = part.speaker is not None and part.words[0].isalnum() and kind_of(part.words) != "laughter"
            add_label(annotation, Span(start, end), part.words, part.speaker, "speech" if is_word else None)
            start = end
    return annotation


def _subtitles(text: str, name: str) -> Iterator[_Subtitle]:
    lines = text.splitlines()
    timings = {}
    for at, line in enumerate(lines):
        timing = _TIMING.fullmatch(line)
        if timing:
            timings[at] = Span(seconds_of(timing[1]), seconds_of(timing[2]))
        elif _DAMAGED_TIMING.match(line):
            raise RimshotError(f"{name}, line {at + 1}, should be like 00:00:01,000 --> 00:00:02,500. Mend that line.")
    is_webvtt = text.lstrip().startswith("WEBVTT")
    stops = [*timings, len(lines)][1:]
    for (at, span), stop in zip(timings.items(), stops, strict=True):
        body = lines[at + 1 : stop]
        if stop < len(lines):
            body = _without_identifier(body, is_webvtt)
        blocks = re.split(r"\n\s*\n", "\n".join(body))
        kept = [blocks[0], *(block for block in blocks[1:] if not (is_webvtt and _NO_CUE.match(block)))]
        pieces = (piece for line in "\n".join(kept).splitlines() for piece in _CHANGE_WITHIN_LINE.split(line))
        yield _Subtitle(span, [piece for piece in pieces if _plain(piece) or _VOICE.search(piece)])


def _without_identifier(body: list[str], is_webvtt: bool) -> list[str]:
    """Drop the number or name of the next subtitle."""
    filled = [at for at, line in enumerate(body) if line.strip()]
    if not filled:
        return body
    last = filled[-1]
    follows_blank = last > 0 and not body[last - 1].strip()
    touches_next = last == len(body) - 1
    is_number = body[last].strip().isdigit()
    is_title = is_webvtt and follows_blank and touches_next
    return body[:last] if is_title or (is_number and last > 0 and (follows_blank or touches_next)) else body


def _unrolled(subtitles: list[_Subtitle]) -> Iterator[_Subtitle]:
    """Automatic captions roll: each subtitle shows the line before it again."""
    last_line = ""
    for subtitle in subtitles:
        if subtitle.lines:
            is_repeat = _plain(subtitle.lines[0]) == last_line
            yield _Subtitle(subtitle.span, subtitle.lines[1:] if is_repeat else subtitle.lines)
            last_line = _plain(subtitle.lines[-1])


def _has_names_above(subtitles: list[_Subtitle]) -> bool:
    """A meeting's transcript may give the speaker on the first line of every subtitle."""
    names = [_plain(subtitle.lines[0]) for subtitle in subtitles if len(subtitle.lines) > 1]
    if len(names) < len(subtitles) or len(set(names)) == len(names):
        return False
    return all(is_name(name.replace(",", "")) and not name.endswith((".", ",")) for name in names)


def _goes_on(before: _SpeakerWords, subtitle: _Subtitle) -> bool:
    """Tell whether a subtitle opens in the middle of the sentence before it."""
    breaks_off = re.search(r"(?:[\w,]|\.\.\.|…)$", before.words) is not None
    return breaks_off and _plain(subtitle.lines[0]).lstrip(".… ")[:1].islower()


def _plain(line: str) -> str:
    return " ".join(_MARKUP.sub("", line).split())


def _parts(lines: list[str], labels: list[tuple[str | None, str]]) -> list[_SpeakerWords]:
    parts: list[_SpeakerWords] = []
    for line, (speaker, words) in zip(lines, labels, strict=True):
        voice = _VOICE.search(line)
        change = _CHANGE_OF_SPEAKER.match(_plain(line))
        if voice:
            speaker = voice[1].strip()
            words = _plain(line)
        if change and (voice or not speaker):
            words = words[change.end() :]
        if speaker or change or not parts:
            parts.append(_SpeakerWords(speaker, words))
        else:
            parts[-1].words += f"\n{words}"
    for part in parts:
        part.words = (as_spoken(part.words) if part.speaker else part.words).strip()
    return [part for part in parts if part.words]
