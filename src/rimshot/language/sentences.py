"""Stretches of a text, by their characters."""

import re
from collections.abc import Iterator

Span = tuple[int, int]

_SENTENCE = re.compile(r"\S.*?(?:(?<![.?!])[.?!]++[\"'”’)]*+(?=\s|\Z)|(?=\n[ \t\r]*\n)|\Z)", re.DOTALL)
_WORD = re.compile(r"\S+")
_FEWEST_WORDS = 6


def _sentences(text: str, longest: int) -> Iterator[tuple[int, int, int]]:
    """Yield each sentence's start, end and count of words. An overlong one is cut in even thirds of `longest`."""
    for sentence in _SENTENCE.finditer(text):
        words = [word.span() for word in _WORD.finditer(text, *sentence.span())]
        step = len(words) if len(words) <= longest else longest // 3
        for first in range(0, len(words), step):
            piece = words[first : first + step]
            yield piece[0][0], piece[-1][1], len(piece)


def windows(text: str, longest: int) -> list[Span]:
    """Return where a joke could be in a long text: each sentence, each pair, and each run of up to `longest` words.

    Every word is in at least one.

    >>> text = "One two three four five six. Seven. Eight nine ten eleven twelve."
    >>> [text[start:end] for start, end in windows(text, 7)]
    ['One two three four five six.', 'One two three four five six. Seven.', 'Seven. Eight nine ten eleven twelve.']
    """
    sentences = list(_sentences(text, longest))
    spans = []
    covered = 0  # the end of the last long run
    for first, (start, _, _) in enumerate(sentences):
        runs = _runs(sentences[first : first + longest], longest)
        ends = [end for end, words in runs if words >= _FEWEST_WORDS][:2]
        # A long run starts at the last sentence of the one before, or after it.
        second_is_uncovered = len(runs) > 1 and runs[1][0] > covered
        if start >= covered or second_is_uncovered:
            covered = runs[-1][0]
            ends.append(covered)
        spans += [(start, end) for end in dict.fromkeys(ends)]
    return spans


def _runs(sentences: list[tuple[int, int, int]], longest: int) -> list[tuple[int, int]]:
    """Return the end and the count of words of the first sentence, the first two and so on, up to `longest` words."""
    runs = []
    words = 0
    for _, end, count in sentences:
        words += count
        if words > longest:
            break
        runs.append((end, words))
    return runs
