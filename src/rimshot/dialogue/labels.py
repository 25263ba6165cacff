"""What a label or a caption means: speech, a laugh, applause, another sound or nothing."""

import html
import re
from typing import Literal

from rimshot.dialogue.events import Annotation, Span, Utterance

Kind = Literal["speech", "laughter", "applause", "sound", "silence"]

UNTRANSCRIBED = "<speech>"

_LAUGH = r"(?:laugh\w*|chuckl\w*|giggl\w*|lol)"
_BARE_LAUGH = re.compile(
    r"(?:(?:audience|canned|crowd|far|small|big) )?(?:laugh(?:ter|s|ing)?|chuckles?|giggles?|LAUGH)[ ?()]*",
    re.IGNORECASE,
)
_SILENCE = re.compile(r"sp|(?i:sil[be]?|silence|pau|pause|h#|<p:>|[<\[(]sil(?:ence)?[>\])]|_|#)|")
_SOUND = re.compile(r"(?:music|noise|cough|door ?bell|phone rings?|ring(?:ing)?|non-?verbal|nonspeech)", re.IGNORECASE)
# A note stays within its paragraph, so that a stray bracket or a smiley swallows no speech.
NOTE = re.compile(
    r"\[(?:[^\[\]\n]|\n(?!\s*\n)){0,1000}\]|(?<![:;])\((?:[^()\n]|\n(?!\s*\n)){0,1000}\)|\{[^{}\n]*\}|<(?![\s\d])[^<>\n]*>"
    rf"|\*\*(?i:{_LAUGH}|applause)\*\*|♪[^♪]{{0,200}}♪|^\s*♪.*|♪",
    re.MULTILINE,
)
_SPEAKER = re.compile(r"\s*(?:>>\s*)?([^\W\d_][\w.'’-]*(?: [\w.'’#&-]+){0,2}):\s+(?=\S)")


def kind_of(label: str) -> Kind:
    """Return what a whole label, or the name of a tier, stands for.

    >>> [kind_of(label) for label in ("<Laughter>", "(door slams)", "sil", "I laugh a lot")]
    ['laughter', 'sound', 'silence', 'speech']
    """
    label = label.strip()
    if _SILENCE.fullmatch(label):
        return "silence"
    is_note = not re.search(r"\w", NOTE.sub("", label)) and label != UNTRANSCRIBED
    if _BARE_LAUGH.fullmatch(label) or (is_note and re.search(rf"\b{_LAUGH}\b", label, re.IGNORECASE)):
        return "laughter"
    if label.lower() in ("applause", "clapping") or (is_note and re.search("applau|clap", label, re.IGNORECASE)):
        return "applause"
    return "sound" if _SOUND.fullmatch(label) or (is_note and NOTE.search(label)) else "speech"


def speaker_and_words(line: str) -> tuple[str | None, str]:
    """Split "Rachel: Guess what?". Words such as "Here's the thing:" are no name, since a name has capitals."""
    found = _SPEAKER.match(line)
    if found and all(not part[0].islower() for part in found[1].replace(" and ", " ").split()):
        return found[1], line[found.end() :]
    return None, line


def without_notes(text: str) -> str:
    return " ".join(NOTE.sub(" ", text).split())


def add_label(
    annotation: Annotation, span: Span, label: str, speaker: str | None = None, kind: Kind | None = None
) -> None:
    """Add what one label says. A laugh marked inside speech cuts it there, in proportion to its letters."""
    label = html.unescape(label)
    match kind or kind_of(label):
        case "laughter":
            annotation.laughs = annotation.laughs or []
            annotation.laughs.append(span)
        case "applause":
            annotation.applause = annotation.applause or []
            annotation.applause.append(span)
        case "sound":
            annotation.sounds.append(span)
        case "speech":
            named, text = (speaker, label) if speaker else speaker_and_words(label)
            marks = [note for note in NOTE.finditer(text) if kind_of(note[0]) == "laughter"]
            edges = zip([0, *(mark.end() for mark in marks)], [*(mark.start() for mark in marks), None], strict=True)
            parts = [without_notes(text[first:stop]) for first, stop in edges]
            start, letters = span.start, sum(map(len, parts))
            for number, part in enumerate(parts):
                end = start + span.length * len(part) / letters if letters else span.end
                if part or not marks:
                    annotation.utterances.append(Utterance(start, end, named, part or None))
                if number < len(marks):
                    add_label(annotation, Span(end, end), "", kind="laughter")
                start = end
