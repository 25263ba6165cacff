"""Transcripts as cues, each with whether it got a laugh. Where a cue ends never depends on the laughs."""

import math
import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from rimshot.dialogue.annotations import read_annotation
from rimshot.dialogue.events import Annotation, Utterance
from rimshot.dialogue.labelling import LONGEST_PAUSE
from rimshot.dialogue.labels import UNTRANSCRIBED, kind_of, speaker_and_words, without_notes
from rimshot.dialogue.layout import is_laugh_line
from rimshot.dialogue.screenplay import Speech
from rimshot.dialogue.speeches import SECTION_BREAK, lines_of, running_text, script_in
from rimshot.dialogue.subtitles import read_subtitles
from rimshot.errors import RimshotError
from rimshot.files.documents import Paragraph, paragraphs_in, paragraphs_of
from rimshot.files.formats import DOCUMENTS, Format, format_of, format_of_text
from rimshot.files.source import Source, open_source

LONGEST_SENTENCE = 80

_READ_AS_TEXT = DOCUMENTS - {"docx", "pdf"} | {"subtitles", "sitcom", "text"}
# Stands for a laugh mark while a text goes through readers that would cut it there or drop the mark.
_LAUGH = "\ue000"
_MARK = re.compile(r"[\[({<][^\[\](){}<>\n]{1,60}[\])}>]|\*\*[^*\n]{1,20}\*\*")
_OF_THE_AUDIENCE = re.compile(r"laughter|audience|crowd|canned|track|^\W*(?:lol|laugh)\W*$", re.IGNORECASE)
_SECONDS = re.compile(r"-?\d+\.\d+")
_SENTENCE_END = re.compile(r"(?:[?!]|(?<!\.)\.)[\"'”’]*$")
_ABBREVIATION = re.compile(r"\W*(?:Mrs?|Ms|Dr|Prof|St|Jr|Sr|vs|[A-HJ-Z]|(?:\w\.)+\w)\.")
# A `.merged` file times a laugh by its loudest moment within three seconds, not by its start.
_RISE_OF_A_LAUGH = 3.0


@dataclass(frozen=True, slots=True)
class Cue:
    """A subtitle, a script's line or a sentence. `laughed` says that a laugh came during it or right after.

    The times are seconds, where the file has them. They give laughs away, since a subtitle lingers through one.
    """

    speaker: str | None
    text: str
    laughed: bool
    start: float | None = None
    end: float | None = None


@dataclass(frozen=True, slots=True)
class Transcript:
    """`unspoken` counts the lines of titles, headings and action, which have no cue."""

    cues: list[Cue]
    unspoken: int = 0


def read_transcript(path: Path, encoding: str | None = None) -> list[Cue]:
    """Read subtitles, an annotation, a sitcom's `.merged` file, a script or running text, by what the file holds."""
    with open_source(path, encoding) as source:
        return transcript_of(source, format_of(source)).cues


def transcript_of(source: Source, format: Format) -> Transcript:
    """Read a file that is open. `format` is what `format_of` gave."""
    if format in ("docx", "pdf"):
        transcript = _written(paragraphs_of(source, format), format)
    elif format in _READ_AS_TEXT:
        text = source.read_text()
        if not text.strip():
            raise RimshotError(f"{source.name} is empty. Check the step that made it.")
        transcript = _from_text(text, format, source.name)
    else:
        transcript = Transcript(_timed_cues(_rejoined(read_annotation(source.path, encoding=source.chosen_encoding))))
    if not transcript.cues:
        raise RimshotError(f"{source.name} has no spoken lines. Check that it is the right file.")
    return transcript


def transcript_in(text: str) -> Transcript:
    """Read a text that has no file, such as one that was pasted."""
    text = text.removeprefix("\ufeff")
    format = format_of_text(text)
    if format == "json":  # or a script that opens with a note in brackets
        format = "text"
    if format not in _READ_AS_TEXT:
        raise RimshotError("The script is an annotation with times. Give it to the command or to Python as a file.")
    transcript = _from_text(text, format, "The script")
    if text.strip() and not transcript.cues:
        raise RimshotError("The script has no spoken lines. Check that it is the right text.")
    return transcript


def ends_sentence(text: str) -> bool:
    """
    >>> [ends_sentence(text) for text in ('He said "no."', "Ask Dr.", "And then...")]
    [True, False, False]
    """
    last = text.rpartition(" ")[2]
    return bool(_SENTENCE_END.search(last)) and not _ABBREVIATION.fullmatch(last)


def _from_text(text: str, format: Format, name: str) -> Transcript:
    text = text.replace(_LAUGH, " ").replace(SECTION_BREAK, " ")
    if format == "subtitles":
        marked = _MARK.sub(lambda note: _LAUGH if _is_laugh(note[0]) else note[0], text)
        return Transcript(_timed_cues(read_subtitles(marked, name)))
    if format == "sitcom":
        return Transcript(_timed_cues(_read_sitcom(text, name)))
    return _written(paragraphs_in(text, format, name), format)


def _is_laugh(label: str) -> bool:
    return kind_of(label) == "laughter"


def _read_sitcom(text: str, name: str) -> Annotation:
    """Read `# SPEAKER`, then a start, lines of text and an end for each subtitle. A laugh is a time and `**LOL**`."""
    utterances: list[Utterance] = []
    lines: list[str] = []
    speaker = None
    start = None
    for number, line in enumerate(map(str.strip, text.splitlines()), 1):
        if start is None:
            if line.startswith("#"):
                speaker = line[1:].strip() or None
            elif _SECONDS.fullmatch(line):
                start = float(line)
                lines = []
            elif line:
                raise RimshotError(f"{name}, line {number}, should be a time in seconds or # SPEAKER. Mend that line.")
        elif line == "**LOL**":
            if utterances and start - utterances[-1].end <= LONGEST_PAUSE + _RISE_OF_A_LAUGH:
                utterances[-1] = replace(utterances[-1], text=f"{utterances[-1].text}{_LAUGH}")
            start = None
        elif lines and _SECONDS.fullmatch(line):
            # A caption names whoever is off screen.
            words = re.sub(r"^[A-Z][A-Z .&\d]+:", "", without_notes(" ".join(lines)))
            utterances.append(Utterance(start, float(line), speaker, words))
            start = None
        else:
            lines.append(line)
    if start is not None:
        raise RimshotError(f"{name} ends in the middle of a subtitle. Fetch it again.")
    return Annotation(utterances)


def _rejoined(annotation: Annotation) -> Annotation:
    """Undo the cuts at marks inside a label. The pieces of one label meet at a mark and share a pace."""
    marks = {laugh.start for laugh in annotation.laughs or () if not laugh.length}

    def pace(piece: Utterance) -> float:
        return (piece.end - piece.start) / len(piece.text or " ")

    def were_one(before: Utterance, piece: Utterance) -> bool:
        meets = before.end == piece.start and piece.start in marks
        return meets and before.speaker == piece.speaker and math.isclose(pace(before), pace(piece))

    whole: list[Utterance] = []
    for at, piece in enumerate(annotation.utterances):
        if at and were_one(annotation.utterances[at - 1], piece):
            whole[-1] = replace(whole[-1], end=piece.end, text=f"{whole[-1].text} {piece.text}")
        else:
            whole.append(piece)
    return replace(annotation, utterances=whole)


def _timed_cues(annotation: Annotation) -> list[Cue]:
    """Give each laugh to the last cue that began before it, unless over a second of silence came between."""
    cues = []
    laughs = [laugh.start for laugh in annotation.laughs or ()]
    for utterance in sorted(annotation.utterances, key=lambda utterance: utterance.start):
        marked = (utterance.text or "").replace(UNTRANSCRIBED, "")
        speaker = utterance.speaker
        text = _unmarked(marked)
        if _opens_with_laugh(marked):  # it answers the line before
            laughs.append(utterance.start)
            if not speaker:
                speaker, text = speaker_and_words(text)
        if _has_words(text) or not marked:
            is_marked = _has_words(marked.rpartition(_LAUGH)[0])
            cues.append(Cue(speaker, text, is_marked, utterance.start, utterance.end))
    starts = [cue.start or 0.0 for cue in cues]
    for laugh in laughs:
        at = bisect_left(starts, laugh) - 1
        if at >= 0 and laugh - (cues[at].end or 0.0) <= LONGEST_PAUSE:
            cues[at] = replace(cues[at], laughed=True)
    return cues


def _has_words(text: str) -> bool:
    return re.search(r"\w", text) is not None


def _opens_with_laugh(text: str) -> bool:
    return re.match(rf"\W*{_LAUGH}", text) is not None


def _unmarked(text: str) -> str:
    return re.sub(r" (?=[,.?!](?: |$))", "", " ".join(text.replace(_LAUGH, " ").split()))


def _marked(text: str) -> str:
    """Within a line, "(laughs)" is a stage direction for the speaker."""
    return _MARK.sub(lambda note: _LAUGH if _is_laugh(note[0]) and _OF_THE_AUDIENCE.search(note[0]) else note[0], text)


def _written(paragraphs: Sequence[Paragraph], format: Format) -> Transcript:
    """Read a script's lines, or else the sentences of running text."""
    script = script_in(paragraphs)
    if not script.is_running_text:
        return Transcript(_script_cues(script.speeches), script.unspoken)
    text, unspoken = running_text(paragraphs, is_wrapped=format not in DOCUMENTS or format == "pdf")
    text = _marked("\n".join(_LAUGH if is_laugh_line(line) else line for line in text.splitlines()))
    text = re.sub(r"(?<=[\w.?!])\n\n+(?=\w)", f"\n\n{SECTION_BREAK}\n\n", text)
    return Transcript(list(_sentences(without_notes(text))), unspoken)


def _script_cues(speeches: Sequence[Speech]) -> list[Cue]:
    cues: list[Cue] = []
    for speech in speeches:
        for number, line in enumerate(lines_of(Speech(speech.speaker, [_marked(speech.text)]))):
            text = _unmarked(line)
            # "Ben: ..." is a line too.
            is_line = _has_words(text) or (bool(text) and speech.speaker is not None and number == 0)
            if cues and _opens_with_laugh(line) and (number > 0 or not is_line or speech.speaker is None):
                cues[-1] = replace(cues[-1], laughed=True)
                line = line.lstrip(f"{_LAUGH} ")
            if is_line:
                cues.append(Cue(speech.speaker, text, _LAUGH in line))
    return cues


def _sentences(text: str) -> Iterator[Cue]:
    """Dashes are dropped, since transcribers set them around a laugh that interrupts."""
    words: list[str] = []
    laughed_after = set()
    paragraph_ends = set()
    for token in re.findall(rf"{_LAUGH}|[^\s{_LAUGH}]+", text):
        if token == _LAUGH:
            laughed_after.add(len(words) - 1)
        elif token == SECTION_BREAK:
            paragraph_ends.add(len(words))
        elif _has_words(token):
            words.append(token)
        elif words:
            words[-1] += token.strip("-–—")
    first = 0
    for stop, word in enumerate(words, 1):
        if (
            stop == len(words)
            or stop in paragraph_ends
            or stop - first == LONGEST_SENTENCE
            or (ends_sentence(word) and not words[stop].islower())
        ):
            yield Cue(None, " ".join(words[first:stop]), not laughed_after.isdisjoint(range(first, stop)))
            first = stop
