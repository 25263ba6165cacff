"""Transcripts as cues, each with whether it got a laugh. Where a cue ends never depends on the laughs."""

import html
import math
import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from rimshot.dialogue.annotations import read_annotation
from rimshot.dialogue.events import Annotation, Utterance
from rimshot.dialogue.labelling import LONGEST_PAUSE
from rimshot.dialogue.labels import NOTE, UNTRANSCRIBED, kind_of, speaker_and_words, without_notes
from rimshot.dialogue.script import out_of_screenplay, read_script
from rimshot.dialogue.subtitles import CUE, read_subtitles
from rimshot.errors import RimshotError
from rimshot.files.names import names_a_table
from rimshot.files.source import read_text

LONGEST_SENTENCE = 80

# Stands for a laugh mark while a text goes through readers that would cut it there or drop the mark.
_LAUGH = "\ue000"
_PARAGRAPH = "\ue001"
_NOTE = re.compile(r"[\[({<][^\[\](){}<>]{1,60}[\])}>]|\*\*[^*\n]{1,20}\*\*")
_OF_THE_AUDIENCE = re.compile(r"laughter|audience|crowd|canned|track|^\W*(?:lol|laugh)\W*$", re.IGNORECASE)
_SECONDS = re.compile(r"-?\d+\.\d+")
_SITCOM = re.compile(r"^#[^\n]*\n+-?\d+\.\d+ *\n|^\d+\.\d+ *\n\*\*LOL\*\*", re.MULTILINE)
_ANNOTATION = re.compile(
    r"ooTextFile|<ANNOTATION_DOCUMENT|^SPEAKER\s+\S+\s+\d|^#\s*\n\s*[\d.]+\s+-?\d+\s"
    r"|\A\s*[\d.,]+\s+[\d.,]+\s.*\n\s*(?:[\d.,]+\s+[\d.,]+\s|\\)"
    r"|\A[^\n]*\t[\d:.,]+\t[\d:.,]+\t|\A\W*start\W+end\b|\A\s*\{\s*\"",
    re.MULTILINE,
)
_SENTENCE_END = re.compile(r"(?:[?!]|(?<!\.)\.)[\"'”’]*$")
_ABBREVIATION = re.compile(r"\W*(?:Mrs?|Ms|Dr|Prof|St|Jr|Sr|vs|[A-HJ-Z]|(?:\w\.)+\w)\.")
_NAMED_SHARE_OF_A_SCRIPT = 0.25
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


def read_transcript(path: Path, encoding: str | None = None) -> list[Cue]:
    """Read subtitles, an annotation, a sitcom's `.merged` file, a script or running text, by what the file holds."""
    if not (cues := _cues_in(path, encoding)):
        raise RimshotError(f"{path} has no spoken lines. Check that it is the right file.")
    return cues


def _cues_in(path: Path, encoding: str | None) -> list[Cue]:
    if not path.is_file():
        raise RimshotError(f"{path} {'is a folder' if path.is_dir() else 'does not exist'}. Name a transcript.")
    if names_a_table(path.name):
        return _timed_cues(_rejoined(read_annotation(path, encoding=encoding)))
    text = read_text(path, encoding).replace(_LAUGH, " ")
    if not text.strip():
        raise RimshotError(f"{path} is empty. Check the step that made it.")
    if CUE.search(text) or text.startswith("WEBVTT"):
        return _timed_cues(read_subtitles(_NOTE.sub(lambda note: _LAUGH if _is_laugh(note[0]) else note[0], text)))
    if _SITCOM.search(text):
        return _timed_cues(_read_sitcom(text, path))
    if _ANNOTATION.search(text[:2000]):
        return _timed_cues(_rejoined(read_annotation(path, encoding=encoding)))
    return plain_cues(text)


def ends_sentence(text: str) -> bool:
    """
    >>> [ends_sentence(text) for text in ('He said "no."', "Ask Dr.", "And then...")]
    [True, False, False]
    """
    last = text.rpartition(" ")[2]
    return bool(_SENTENCE_END.search(last)) and not _ABBREVIATION.fullmatch(last)


def _is_laugh(label: str) -> bool:
    return kind_of(label) == "laughter"


def _read_sitcom(text: str, path: Path) -> Annotation:
    """Read `# SPEAKER`, then a start, lines of text and an end for each subtitle. A laugh is a time and `**LOL**`."""
    utterances, speaker, start, lines = list[Utterance](), None, None, list[str]()
    for number, line in enumerate(map(str.strip, text.splitlines()), 1):
        if start is None:
            if line.startswith("#"):
                speaker = line[1:].strip() or None
            elif _SECONDS.fullmatch(line):
                start, lines = float(line), []
            elif line:
                raise RimshotError(f"{path}, line {number}, should be a time in seconds or # SPEAKER. Mend that line.")
        elif line == "**LOL**":
            if utterances and start - (last := utterances[-1]).end <= LONGEST_PAUSE + _RISE_OF_A_LAUGH:
                utterances[-1] = replace(last, text=f"{last.text}{_LAUGH}")
            start = None
        elif lines and _SECONDS.fullmatch(line):
            # A caption names whoever is off screen.
            words = re.sub(r"^[A-Z][A-Z .&\d]+:", "", without_notes(" ".join(lines)))
            utterances.append(Utterance(start, float(line), speaker, words))
            start = None
        else:
            lines.append(line)
    if start is not None:
        raise RimshotError(f"{path} ends in the middle of a subtitle. Fetch it again.")
    return Annotation(utterances)


def _rejoined(annotation: Annotation) -> Annotation:
    """Undo the cuts at marks inside a label. The pieces of one label meet at a mark and share a pace."""
    marks, whole = {laugh.start for laugh in annotation.laughs or () if not laugh.length}, list[Utterance]()

    def pace(piece: Utterance) -> float:
        return (piece.end - piece.start) / len(piece.text or " ")

    for before, piece in zip([None, *annotation.utterances], annotation.utterances, strict=False):
        meets = before and before.end == piece.start and piece.start in marks and before.speaker == piece.speaker
        if before and meets and math.isclose(pace(before), pace(piece)):
            whole[-1] = replace(whole[-1], end=piece.end, text=f"{whole[-1].text} {piece.text}")
        else:
            whole.append(piece)
    return replace(annotation, utterances=whole)


def _timed_cues(annotation: Annotation) -> list[Cue]:
    """Give each laugh to the last cue that began before it, unless over a second of silence came between."""
    cues, laughs = [], [laugh.start for laugh in annotation.laughs or ()]
    for utterance in sorted(annotation.utterances, key=lambda utterance: utterance.start):
        marked = (utterance.text or "").replace(UNTRANSCRIBED, "")
        speaker, text = utterance.speaker, _unmarked(marked)
        if re.match(rf"\W*{_LAUGH}", marked):  # it answers the line before
            laughs.append(utterance.start)
            speaker, text = (speaker, text) if speaker else speaker_and_words(text)
        if re.search(r"\w", text) or not marked:
            is_marked = bool(re.search(r"\w", marked.rpartition(_LAUGH)[0]))
            cues.append(Cue(speaker, text, is_marked, utterance.start, utterance.end))
    starts = [cue.start or 0.0 for cue in cues]
    for laugh in laughs:
        if (at := bisect_left(starts, laugh) - 1) >= 0 and laugh - (cues[at].end or 0.0) <= LONGEST_PAUSE:
            cues[at] = replace(cues[at], laughed=True)
    return cues


def _unmarked(text: str) -> str:
    return re.sub(r" (?=[,.?!](?: |$))", "", " ".join(text.replace(_LAUGH, " ").split()))


def plain_cues(text: str) -> list[Cue]:
    """Read a script's lines, or else the sentences of running text."""
    text = html.unescape(text)
    # Within a line, "(laughs)" is a stage direction for the speaker.
    text = "\n".join(_LAUGH if _is_own_line_of_laughter(line) else line for line in text.splitlines())
    text = _NOTE.sub(lambda note: _LAUGH if _is_laugh(note[0]) and _OF_THE_AUDIENCE.search(note[0]) else note[0], text)
    text = out_of_screenplay(text.replace("**", ""))
    lines = [without_notes(line) for line in NOTE.sub(" ", text).splitlines()]
    spoken = [words for line in lines if re.search(r"\w", words := _unmarked(line))]
    named = sum(speaker_and_words(line.replace(" :", ":") + " .")[0] is not None for line in spoken)
    if named >= _NAMED_SHARE_OF_A_SCRIPT * len(spoken):
        return list(_script_cues(lines))
    return list(_sentences(without_notes(re.sub(r"(?<=[\w.?!])[ \t]*\n\s*\n(?=[ \t]*\w)", f" {_PARAGRAPH} ", text))))


def _is_own_line_of_laughter(line: str) -> bool:
    """A bare "laughter" may be the end of a wrapped sentence, so it needs brackets or capitals."""
    return (_is_laugh(line) and not re.match(r"\s*\w", line)) or line.strip() in ("LAUGHTER", "Laughter")


def _script_cues(lines: Sequence[str]) -> Iterator[Cue]:
    marked: list[str] = []
    for line in lines:
        if marked and re.match(rf"\W*{_LAUGH}", line):
            marked[-1] += _LAUGH
        if re.search(r"\w", line):
            marked.append(line.lstrip(f"{_LAUGH} "))
    for said in read_script("\n".join(marked)):
        yield Cue(said.speaker, _unmarked(said.text), _LAUGH in said.text)


def _sentences(text: str) -> Iterator[Cue]:
    """Dashes are dropped, since transcribers set them around a laugh that interrupts."""
    words, laughed_after, paragraph_ends = list[str](), set(), set()
    for token in re.findall(rf"{_LAUGH}|[^\s{_LAUGH}]+", text):
        if token == _LAUGH:
            laughed_after.add(len(words) - 1)
        elif token == _PARAGRAPH:
            paragraph_ends.add(len(words))
        elif re.search(r"\w", token):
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
