"""Step 1: reading the five lines of a knock-knock joke, however they were typed."""

import html
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import islice

from rimshot.language.words import spoken_words

_KNOCK = r"\bk?nock+(?:[\W_]{0,8}k?nock+)+(?![a-z])"
_WHOS_THERE = r"\bwho\W{0,2}(?:s|se|is)?\W{1,4}(?:there|their|dere|that|at the door)\b"
_OPENING = re.compile(rf"{_KNOCK}(?P<between>.{{0,60}}?){_WHOS_THERE}", re.IGNORECASE | re.DOTALL)
_SPEAKER = re.compile(r"([^\W_]+(?: [^\W_]+)?):[^\w:]*$")
_TOKEN = re.compile(r"[^\W_]+(?:['’][^\W_]+)*")
_SENTENCE_END = re.compile(r"[.!?\n…]")
_LONGEST_NAME = 12
_LIKE_ENOUGH = 0.66
_MOST_LINES = 40


@dataclass(frozen=True, slots=True)
class ParsedJoke:
    """The third and fifth lines as typed. `fault` says what is missing from a text that is not in form."""

    name: str | None = None
    punchline: str | None = None
    fault: str | None = None


def five_lines(name: str, punchline: str) -> str:
    return f"Knock, knock.\nWho's there?\n{name}.\n{name} who?\n{punchline}"


def parse_joke(text: str) -> ParsedJoke:
    """Read the first round that has a last line. The rounds before it are the build-up.

    >>> parse_joke("A: knock knock B: who is there A: ice cream B: ice cream who A: ice cream for help")
    ParsedJoke(name='ice cream', punchline='ice cream for help', fault=None)
    """
    text = html.unescape(text)
    openings = list(_OPENING.finditer(text))
    if not openings:
        fault = 'nobody asks "Who\'s there?"' if _has_knock(text) else 'it does not open with "Knock, knock"'
        return ParsedJoke(fault=fault)
    ends = [later.start() for later in openings[1:]] + [len(text)]
    for opening, end in zip(openings, ends, strict=True):
        exchange = text[opening.end() : end]
        for label in _speaker_labels(text, opening):
            exchange = re.sub(rf"(?<!\w){re.escape(label)}:", "\n", exchange, flags=re.IGNORECASE)
        joke = _parse_exchange(exchange)
        if joke.fault is None:
            break
    return joke


def _has_knock(text: str) -> bool:
    return re.search(_KNOCK, text, re.IGNORECASE) is not None


def _speaker_labels(text: str, opening: re.Match[str]) -> list[str]:
    """Return the labels before the first two lines. Of one with two words, the last alone may be the label."""
    before_knock = text[max(0, opening.start() - 40) : opening.start()]
    matches = [_SPEAKER.search(part) for part in (before_knock, opening["between"])]
    labels = [match[1] for match in matches if match]
    return labels + [label.split()[-1] for label in labels]


def _parse_exchange(text: str) -> ParsedJoke:
    """Read what follows "Who's there?". The name is known by its echo, which needs no punctuation."""
    tokens = list(islice(_TOKEN.finditer(text), 2 * _LONGEST_NAME + 2))
    if not tokens:
        return ParsedJoke(fault="nobody gives a name")
    echoes = list(_possible_echoes(text, tokens))
    if not echoes:
        return ParsedJoke(fault='the name is not asked back with "who?"')
    # Take the closest echo. Of equals, take the one that ends first, and then the one with the longest name.
    echo = max(echoes, key=lambda echo: (echo.likeness, -echo.last, echo.first))
    name = " ".join(text[tokens[0].start() : tokens[echo.first - 1].end()].split())
    after = text[tokens[echo.last].end() :]
    first_word = _TOKEN.search(after)
    if first_word is None:
        return ParsedJoke(name, fault="there is no last line")
    return ParsedJoke(name, " ".join(after[first_word.start() :].split()).rstrip('"”'))


@dataclass(frozen=True, slots=True)
class _Echo:
    """The fourth line, "NAME who?", by its first and last word, and how like the words before it the name is."""

    first: int
    last: int
    likeness: float


def _possible_echoes(text: str, tokens: list[re.Match[str]]) -> Iterator[_Echo]:
    words = ["".join(spoken_words(token[0])).replace("'", "") for token in tokens]
    for first in range(1, min(len(words), _LONGEST_NAME + 1)):
        name = "".join(words[:first])
        starts_sentence = _SENTENCE_END.search(text, tokens[first - 1].end(), tokens[first].start())
        least_likeness = _LIKE_ENOUGH / 2 if starts_sentence else _LIKE_ENOUGH
        for last in range(first + 1, len(words)):
            if words[last] in ("who", "whom"):
                likeness = SequenceMatcher(None, name, "".join(words[first:last])).ratio()
                if likeness >= least_likeness:
                    yield _Echo(first, last, likeness)
        if words[:first] == words[first : 2 * first]:  # the echo without its "who"
            yield _Echo(first, 2 * first - 1, _LIKE_ENOUGH)


def split_jokes(lines: Iterable[str]) -> Iterator[str]:
    """Gather a file's lines into texts: a whole joke, of one line or several, or a line that belongs to none.

    Args:
        lines: The lines, such as those of an open file. One line may hold several jokes.
    """
    gathered: list[str] = []
    for piece in _pieces(lines):
        has_knock = _has_knock(piece)
        # A round that has its name but no last line is a build-up. A new knock breaks off any other.
        is_broken_off = bool(gathered) and has_knock and parse_joke("\n".join(gathered)).name is None
        if is_broken_off or len(gathered) > _MOST_LINES:
            yield "\n".join(gathered)
            gathered = []
        is_stray = not gathered and not has_knock
        gathered.append(piece)
        if is_stray or parse_joke("\n".join(gathered)).fault is None:
            yield "\n".join(gathered)
            gathered = []
    if gathered:
        yield "\n".join(gathered)


def _pieces(lines: Iterable[str]) -> Iterator[str]:
    """Yield each line, cut before any second or later opening in it."""
    for line in lines:
        cuts = [opening.start() for opening in _OPENING.finditer(line)][1:]
        for start, end in zip([0, *cuts], [*cuts, len(line)], strict=True):
            yield line[start:end].strip()
