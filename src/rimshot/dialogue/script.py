"""Reading a script, and timing its lines by the words that were heard."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import groupby

import numpy as np

from rimshot.dialogue.events import Word
from rimshot.dialogue.speeches import lines_of, script_in
from rimshot.dialogue.subtitles import read_subtitles
from rimshot.errors import RimshotError
from rimshot.files.documents import Paragraph, paragraphs_in, paragraphs_of
from rimshot.files.formats import format_of
from rimshot.files.source import open_source
from rimshot.language.words import spoken_words

_LEAST_MATCHED = 0.3
_AD_LIB_WORDS = 4
_FASTEST_WORD = 0.1


@dataclass(frozen=True, slots=True)
class Line:
    speaker: str | None
    text: str


@dataclass(frozen=True, slots=True)
class TimedLine:
    speaker: str | None
    words: tuple[Word, ...]


def read_script(text: str) -> list[Line]:
    r"""Read a screenplay, or lines such as "Rachel: Guess what?", without stage directions.

    >>> read_script("[Scene: a cafe]\nRachel: (grinning) Guess what?\nGo on!")
    [Line(speaker='Rachel', text='Guess what?'), Line(speaker='Rachel', text='Go on!')]
    """
    return _lines_in(paragraphs_in(text, "text", "The script"))


def read_script_file(path: str | os.PathLike[str], encoding: str | None = None) -> list[Line]:
    """Read a script from a text file, a document or subtitles."""
    with open_source(path, encoding) as source:
        format = format_of(source)
        if format in ("xlsx", "parquet"):
            raise RimshotError(f"{source.name} is a table. Give the script as text or as a document.")
        if format == "subtitles":
            utterances = read_subtitles(source.read_text(), source.name).utterances
            return [Line(utterance.speaker, utterance.text) for utterance in utterances if utterance.text]
        return _lines_in(paragraphs_of(source, format))


def _lines_in(paragraphs: Sequence[Paragraph]) -> list[Line]:
    speeches = script_in(paragraphs).speeches
    return [Line(speech.speaker, text) for speech in speeches for text in lines_of(speech) if re.search(r"\w", text)]


def _key(word: str) -> str:
    return "".join(spoken_words(word)).replace("'", "") or word


def time_script(lines: Sequence[Line], heard: Sequence[Word]) -> list[TimedLine] | None:
    """Return the lines that were spoken, and as speakerless lines what else was said. None if the two do not match."""
    written = [(number, word) for number, line in enumerate(lines) for word in line.text.split()]
    matcher = SequenceMatcher(None, [_key(word) for _, word in written], [_key(w.text) for w in heard], autojunk=False)
    times = np.full(len(written), np.nan)
    matched = 0
    ad_libs = []
    for tag, first, stop, heard_first, heard_stop in matcher.get_opcodes():
        moments = [word.time for word in heard[heard_first:heard_stop]]
        if tag == "equal":
            times[first:stop] = moments
            matched += stop - first
        elif len(moments) >= _AD_LIB_WORDS + 2 * (stop - first):
            ad_libs.append(TimedLine(None, tuple(heard[heard_first:heard_stop])))
        elif tag == "replace" and stop - first <= 2 * len(moments) + 2:  # misheard
            times[first:stop] = np.interp(np.linspace(0, 1, stop - first), np.linspace(0, 1, len(moments)), moments)
    if matched < max(_LEAST_MATCHED * min(len(heard), len(written)), 1):
        return None
    timed = []
    for number, group in groupby(range(len(written)), key=lambda at: written[at][0]):
        places = np.array(list(group))
        known = places[~np.isnan(times[places])]
        # One stray common word does not show that a long line was spoken.
        if len(known) >= max(1, len(places) / 3):
            beyond = (places - places.clip(known[0], known[-1])) * _FASTEST_WORD
            moments = (np.interp(places, known, times[known]) + beyond).tolist()
            timed.append(TimedLine(lines[number].speaker, tuple(map(Word, (written[at][1] for at in places), moments))))
    return sorted(timed + ad_libs, key=lambda line: line.words[0].time)
