"""Reading SRT and WebVTT."""

import re

from rimshot.clock import seconds_of
from rimshot.dialogue.events import Annotation, Span
from rimshot.dialogue.labels import add_label

_TIME = r"(?:\d+:)?\d+:\d+(?:[.,]\d+)?"
CUE = re.compile(rf"^[ \t]*({_TIME})[ \t]*-->[ \t]*({_TIME}).*$", re.MULTILINE)
_VOICE = re.compile(r"<v(?:\.[^\s>]*)?\s+([^>]*)>")
_MARKUP = re.compile(r"</?(?:[biuvc]|font|ruby|rt|lang)(?:[\s.][^>]*)?>|<[\d:.]+>|\{\\[^}]*\}", re.IGNORECASE)
_NEW_SPEAKER = re.compile(r"^\s*(?:[-–—](?![-\d])|>>|&gt;&gt;)|(?=<v[\s.])|^(?=[A-Z][A-Z. ]{1,20}: )", re.MULTILINE)
_ROLLING = re.compile(r"<[\d:.]+><c>")


def read_subtitles(text: str) -> Annotation:
    """Two speakers in one cue share its time in proportion to their letters."""
    annotation, cues = Annotation(), list(CUE.finditer(text))
    # Automatic captions roll: each cue shows the line before it again.
    is_rolling, last_line = bool(_ROLLING.search(text)), ""
    for cue, stop in zip(cues, [*(later.start() for later in cues[1:]), len(text)], strict=True):
        body = text[cue.end() : stop].split("\n\n")[0]
        lines = [line for line in re.sub(r"\n\d+\n$", "", body).splitlines() if _MARKUP.sub("", line).strip()]
        plain = [" ".join(_MARKUP.sub("", line).split()) for line in lines]
        if is_rolling and lines:
            lines, last_line = lines[plain[0] == last_line :], plain[-1]
        parts = [(_VOICE.search(part), _MARKUP.sub("", part).strip()) for part in _NEW_SPEAKER.split(_unstyled(lines))]
        start, end = seconds_of(cue[1]), seconds_of(cue[2])
        pace = (end - start) / max(sum(len(words) for _, words in parts), 1)
        for voice, words in parts:
            if words:
                add_label(
                    annotation, Span(start, start := start + pace * len(words)), words, voice and voice[1].strip()
                )
    return annotation


def _unstyled(lines: list[str]) -> str:
    return re.sub(r"</?[ib]>", "", "\n".join(lines))
