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
    sentences, spans, covered = list(_sentences(text, longest)), [], 0
    for first, (start, _, _) in enumerate(sentences):
        runs, words = [], 0
        for _, end, count in sentences[first : first + longest]:
            if (words := words + count) > longest:
                break
            runs.append((end, words))
        ends = [end for end, words in runs if words >= _FEWEST_WORDS][:2]
        # Long runs overlap by a sentence or so, which is enough for a story.
        if start >= covered or (runs[-1][0] > covered and len(runs) > 1 and runs[1][0] > covered):
            ends.append(covered := runs[-1][0])
        spans += [(start, end) for end in dict.fromkeys(ends)]
    return spans
