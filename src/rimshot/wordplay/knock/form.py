"""Step 1: reading the five lines of a knock-knock joke, however they were typed."""

import html
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher

from rimshot.language.words import spoken_words

_KNOCK = r"\bk?nock+(?:[\W_]{0,8}k?nock+)+(?![a-z])"
_WHOS_THERE = r"\bwho\W{0,2}(?:s|se|is)?\W{1,4}(?:there|their|dere|that|at the door)\b"
_OPENING = re.compile(rf"{_KNOCK}(?P<between>.{{0,60}}?){_WHOS_THERE}", re.IGNORECASE | re.DOTALL)
_SPEAKER = re.compile(r"([^\W_]+(?: [^\W_]+)?):[^\w:]*$")
_TOKEN = re.compile(r"[^\W_]+(?:['’][^\W_]+)*")
_SENTENCE_END = re.compile(r"[.!?\n…]")
_LONGEST_NAME = 12
_LIKE_ENOUGH = 0.66


@dataclass(frozen=True, slots=True)
class Form:
    """The third and fifth lines as typed. `fault` says what is missing from a text that is not in form."""

    name: str | None = None
    punchline: str | None = None
    fault: str | None = None


def five_lines(name: str, punchline: str) -> str:
    return f"Knock, knock.\nWho's there?\n{name}.\n{name} who?\n{punchline}"


def read_form(text: str) -> Form:
    """Read the first round that has a last line. The rounds before it are the build-up.

    >>> read_form("A: knock knock B: who is there A: ice cream B: ice cream who A: ice cream for help")
    Form(name='ice cream', punchline='ice cream for help', fault=None)
    """
    text = html.unescape(text)
    openings = list(_OPENING.finditer(text))
    if not openings:
        has_knock = re.search(_KNOCK, text, re.IGNORECASE)
        return Form(fault='nobody asks "Who\'s there?"' if has_knock else 'it does not open with "Knock, knock"')
    form = Form()
    for opening, end in zip(openings, [*(later.start() for later in openings[1:]), len(text)], strict=True):
        before = text[max(0, opening.start() - 40) : opening.start()], opening["between"]
        speakers = [found[1] for part in before if (found := _SPEAKER.search(part))]
        rest = text[opening.end() : end]
        for label in [*speakers, *(speaker.split()[-1] for speaker in speakers)]:
            rest = re.sub(rf"(?<!\w){re.escape(label)}:", "\n", rest, flags=re.IGNORECASE)
        if (form := _read_exchange(rest)).fault is None:
            break
    return form


def _read_exchange(text: str) -> Form:
    """Find the name by its echo, which needs no punctuation."""
    tokens = [token for token, _ in zip(_TOKEN.finditer(text), range(2 * _LONGEST_NAME + 2), strict=False)]
    words = ["".join(spoken_words(token[0])).replace("'", "") for token in tokens]
    if not words:
        return Form(fault="nobody gives a name")
    splits = []
    for echo in range(1, min(len(words), _LONGEST_NAME + 1)):
        name = "".join(words[:echo])
        ends_sentence = bool(_SENTENCE_END.search(text, tokens[echo - 1].end(), tokens[echo].start()))
        for who in range(echo + 1, len(words)):
            if words[who] in ("who", "whom"):
                likeness = SequenceMatcher(None, name, "".join(words[echo:who])).ratio()
                if likeness >= _LIKE_ENOUGH or (ends_sentence and likeness >= _LIKE_ENOUGH / 2):
                    splits.append((likeness, -who, echo))
        if words[:echo] == words[echo : 2 * echo]:  # the echo without its "who"
            splits.append((_LIKE_ENOUGH, 1 - 2 * echo, echo))
    if not splits:
        return Form(fault='the name is not asked back with "who?"')
    _, who, echo = max(splits)
    name = " ".join(text[tokens[0].start() : tokens[echo - 1].end()].split())
    after = text[tokens[-who].end() :]
    if not (first := _TOKEN.search(after)):
        return Form(name, fault="there is no last line")
    return Form(name, " ".join(after[first.start() :].split()).rstrip('"”'))


def split_jokes(lines: Iterable[str]) -> Iterator[str]:
    """Gather a file's lines into texts: a whole joke, of one line or several, or a line that belongs to none."""
    gathered: list[str] = []
    for line in lines:
        starts = [opening.start() for opening in _OPENING.finditer(line)][1:]
        for start, end in zip([0, *starts], [*starts, len(line)], strict=True):
            piece = line[start:end].strip()
            knocks = re.search(_KNOCK, piece, re.IGNORECASE)
            # A round that has its name but no last line is a build-up; any other is broken off by a new knock.
            if gathered and (len(gathered) > 40 or (knocks and read_form("\n".join(gathered)).name is None)):
                yield "\n".join(gathered)
                gathered = []
            gathered.append(piece)
            if (len(gathered) == 1 and not knocks) or read_form("\n".join(gathered)).fault is None:
                yield "\n".join(gathered)
                gathered = []
    if gathered:
        yield "\n".join(gathered)
