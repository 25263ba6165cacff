"""What a label or a caption means: speech, a laugh, applause, another sound or nothing."""

import html
import re
from typing import Literal

from rimshot.dialogue.events import Annotation, Span, Utterance
from rimshot.dialogue.speakers import SOUND_WORD
from rimshot.dialogue.speakers import speaker_and_words as speaker_and_words

Kind = Literal["speech", "laughter", "applause", "sound", "silence"]

UNTRANSCRIBED = "<speech>"

_LAUGH = r"(?:laugh\w*|chuckl\w*|giggl\w*|lol)"
_BARE_LAUGH = re.compile(
    r"(?:(?:audience|canned|crowd|far|small|big) )?(?:laugh(?:ter|s|ing)?|chuckles?|giggles?|LAUGH)[ ?()]*",
    re.IGNORECASE,
)
_SILENCE = re.compile(r"sp|(?i:sil[be]?|silence|pau|pause|h#|<p:>|[<\[(]sil(?:ence)?[>\])]|_|#)|")
_SOUND = re.compile(r"(?:music|noise|cough|door ?bell|phone rings?|ring(?:ing)?|non-?verbal|nonspeech)", re.IGNORECASE)

STYLE_TAG = r"</?(?i:[biu]|em|strong|br|p|div|span|font)(?:\s+[\w-]+=[^<>\n]*)?\s*/?>"


def _in_brackets(opening: str, closing: str) -> str:
    """A note stays within its paragraph. A smiley neither opens nor closes one, and "1)" closes none from above."""
    opens = rf"(?<![:;=])(?<![:;=][-'^])\{opening}"
    closes = rf"(?<!\s[:;=])(?<![:;=][-'^])\{closing}"
    inside = rf"[^\{opening}\{closing}\n]"
    return rf"{opens}(?:{inside}{{0,1000}}|(?:{inside}|\n(?!\s*\n)){{0,1000}}(?<!\s[\da-z])){closes}"


NOTE = re.compile(
    "|".join(
        [
            r"\[\[[^\[\]]{0,1000}\]\]",  # Fountain's
            _in_brackets("[", "]"),
            _in_brackets("(", ")"),
            r"\{[^{}\n]*\}",
            # Other angle brackets are speech: "costs <$5 or >$9", "press <Enter>".
            STYLE_TAG,
            rf"</?(?:[^\W\d]+[ _-]){{0,2}}(?i:{SOUND_WORD})(?:[ _-][^\W\d]+){{0,2}}/?>",
            r"^[ \t]*<[^\W\d][\w :-]{0,60}>[ \t]*$",
            rf"\*\*(?i:{_LAUGH}|applause)\*\*",
            r"\A\s*[♪♫][^♪♫\n]*\n[^♪♫\n]*[♪♫]\s*\Z|[♪♫][^♪♫\n]{0,200}[♪♫]|^[ \t]*[♪♫].*|[♪♫]",
        ]
    ),
    re.MULTILINE,
)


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


def without_invisibles(text: str) -> str:
    """Drop what does not show, such as a mark of direction or a terminal's colour code, and make spaces plain."""
    return re.sub(r"[\0\u00ad\u200b\u200e\u200f\u202a-\u202e\ufeff]|\x1b\[[\d;]*m", "", text).replace("\xa0", " ")


def without_notes(text: str) -> str:
    return " ".join(NOTE.sub(" ", text).split())


def as_spoken(words: str) -> str:
    """Return a named speaker's words with what they sing as speech. Lyrics under no name are background music."""
    return re.sub("[♪♫]", " ", words)


def add_label(
    annotation: Annotation, span: Span, label: str, speaker: str | None = None, kind: Kind | None = None
) -> None:
    """Add what one label says. A laugh marked inside speech cuts it there, in proportion to its letters."""
    label = html.unescape(label)
    match kind or kind_of(label):
        case "laughter":
            _add_laugh(annotation, span)
        case "applause":
            annotation.applause = annotation.applause or []
            annotation.applause.append(span)
        case "sound":
            annotation.sounds.append(span)
        case "speech":
            if not speaker:
                speaker, label = speaker_and_words(label)
            _add_speech(annotation, span, as_spoken(label) if speaker else label, speaker)


def _add_laugh(annotation: Annotation, span: Span) -> None:
    annotation.laughs = annotation.laughs or []
    annotation.laughs.append(span)


def _add_speech(annotation: Annotation, span: Span, text: str, speaker: str | None) -> None:
    marks = [note for note in NOTE.finditer(text) if kind_of(note[0]) == "laughter"]
    firsts = [0, *(mark.end() for mark in marks)]
    stops = [*(mark.start() for mark in marks), len(text)]
    parts = [without_notes(text[first:stop]) for first, stop in zip(firsts, stops, strict=True)]
    letters = sum(map(len, parts))
    start = span.start
    for number, part in enumerate(parts):
        end = start + span.length * len(part) / letters if letters else span.end
        if part or not marks:
            annotation.utterances.append(Utterance(start, end, speaker, part or None))
        if number < len(marks):
            _add_laugh(annotation, Span(end, end))
        start = end
