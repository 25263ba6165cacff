"""Reading a script, and timing its lines by the words that were heard."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import groupby

import numpy as np

from rimshot.dialogue.events import Word
from rimshot.dialogue.labels import speaker_and_words, without_notes
from rimshot.files.documents import paragraphs_of
from rimshot.files.formats import format_of
from rimshot.files.source import open_source
from rimshot.language.words import spoken_words

_LEAST_MATCHED = 0.3
_AD_LIB_WORDS = 4
_FASTEST_WORD = 0.1
_CHARACTER = re.compile(r"(?!(?:INT|EXT|FADE|CUT|ACT|SCENE)\b)[A-Z][A-Z\d.'’#& -]{0,30}(?:\s*\([^()]*\))*")


@dataclass(frozen=True, slots=True)
class Line:
    speaker: str | None
    text: str


@dataclass(frozen=True, slots=True)
class TimedLine:
    speaker: str | None
    words: tuple[Word, ...]


def out_of_screenplay(text: str) -> str:
    r"""Return a screenplay's speeches as "NAME: words", without scene headings and action. Other text is unchanged.

    >>> out_of_screenplay("INT. BAR\n\nAna enters.\n\n  ANA\n Hello,\n Ben.\n\n  BEN (V.O.)\n Hi.")
    'ANA: Hello, Ben.\nBEN (V.O.): Hi.'
    """
    paragraphs = [[line.strip() for line in part.strip().split("\n")] for part in re.split(r"\n\s*\n", text)]
    is_speech = [len(lines) > 1 and bool(_CHARACTER.fullmatch(lines[0])) for lines in paragraphs]
    if sum(is_speech) < max(2, len(paragraphs) / 4):
        return text
    speeches = zip(paragraphs, is_speech, strict=True)
    # A paragraph with no words may be a mark of laughter.
    kept = (lines for lines, spoken in speeches if spoken or not re.search(r"\w", lines[0]))
    return "\n".join(f"{name}: {' '.join(words)}" if words else name for name, *words in kept)


def read_script(text: str) -> list[Line]:
    """Read lines such as "Rachel: Guess what?", without stage directions. A paragraph keeps its speaker.

    >>> read_script("[Scene: a cafe]\\nRachel: (grinning) Guess what?\\nGo on!")
    [Line(speaker='Rachel', text='Guess what?'), Line(speaker='Rachel', text='Go on!')]
    """
    lines, speaker = [], None
    for raw in out_of_screenplay(text).splitlines():
        named, words = speaker_and_words(without_notes(raw).replace(" :", ":") + " \0")
        speaker = named or (speaker if raw.strip() else None)
        if spoken_words(words):
            lines.append(Line(speaker, words.removesuffix("\0").strip()))
    return lines


def read_script_file(path: str | os.PathLike[str], encoding: str | None = None) -> list[Line]:
    """Read a script from a text file or a document."""
    with open_source(path, encoding) as source:
        paragraphs = paragraphs_of(source, format_of(source))
    return read_script("\n".join(("\n" if part.spaced else "") + "\n".join(part.lines) for part in paragraphs))


def _key(word: str) -> str:
    return "".join(spoken_words(word)).replace("'", "") or word


def time_script(lines: Sequence[Line], heard: Sequence[Word]) -> list[TimedLine] | None:
    """Return the lines that were spoken, and as speakerless lines what else was said. None if the two do not match."""
    written = [(number, word) for number, line in enumerate(lines) for word in line.text.split()]
    matcher = SequenceMatcher(None, [_key(word) for _, word in written], [_key(w.text) for w in heard], autojunk=False)
    steps = matcher.get_opcodes()
    times, is_matched = np.full(len(written), np.nan), np.zeros(len(written), bool)
    ad_libs = []
    for tag, first, stop, heard_first, heard_stop in steps:
        moments = [word.time for word in heard[heard_first:heard_stop]]
        if tag == "equal":
            times[first:stop], is_matched[first:stop] = moments, True
        elif len(moments) >= _AD_LIB_WORDS + 2 * (stop - first):
            ad_libs.append(TimedLine(None, tuple(heard[heard_first:heard_stop])))
        elif tag == "replace" and stop - first <= 2 * len(moments) + 2:  # misheard
            times[first:stop] = np.interp(np.linspace(0, 1, stop - first), np.linspace(0, 1, len(moments)), moments)
    if is_matched.sum() < max(_LEAST_MATCHED * min(len(heard), len(written)), 1):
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
