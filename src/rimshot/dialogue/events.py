"""Stretches of a recording. Times are seconds from the start of its file."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace


@dataclass(frozen=True, slots=True, order=True)
class Span:
    """A stretch of a recording, from `start` to `end` in seconds."""

    start: float
    end: float

    @property
    def length(self) -> float:
        return self.end - self.start


@dataclass(frozen=True, slots=True)
class Word:
    """A word as written, and the moment in the middle of it."""

    text: str
    time: float


@dataclass(frozen=True, slots=True)
class Utterance:
    """Speech before the labelling rule has cut it. `words` has the text's words, where their times are known."""

    start: float
    end: float
    speaker: str | None = None
    text: str | None = None
    words: tuple[Word, ...] = ()

    def saying(self, words: Sequence[Word]) -> "Utterance":
        return replace(self, text=" ".join(word.text for word in words) or None, words=tuple(words))


@dataclass(slots=True)
class Annotation:
    """What a file says of a recording. `laughs` is None if it does not mark laughter, and likewise `applause`.

    A laugh of no length is a mark in the text, such as "[laughter]". `sounds` are other non-verbal stretches.
    """

    utterances: list[Utterance] = field(default_factory=list)
    laughs: list[Span] | None = None
    applause: list[Span] | None = None
    sounds: list[Span] = field(default_factory=list)


def spans_in(annotation: Annotation) -> list[Span | Utterance]:
    return [*annotation.utterances, *(annotation.laughs or ()), *(annotation.applause or ()), *annotation.sounds]


def merged(spans: Iterable[Span], bridge: float = 0.0) -> list[Span]:
    """Return spans in order, joined where they overlap or lie within `bridge` seconds."""
    joined: list[Span] = []
    for span in sorted(spans):
        if joined and span.start - joined[-1].end <= bridge:
            joined[-1] = Span(joined[-1].start, max(joined[-1].end, span.end))
        else:
            joined.append(span)
    return joined


def touching(spans: Sequence[Span], start: float, end: float) -> Sequence[Span]:
    """Return those of some `merged` spans that reach past `start` and begin no later than `end`."""
    return spans[bisect_right(spans, start, key=lambda s: s.end) : bisect_right(spans, end, key=lambda s: s.start)]


def seconds_within(spans: Sequence[Span], start: float, end: float) -> float:
    return sum(min(span.end, end) - max(span.start, start) for span in touching(spans, start, end))


def without(span: Span, holes: Sequence[Span]) -> list[Span]:
    """Return what is left of a span outside some `merged` holes.

    >>> without(Span(0, 9), [Span(2, 3), Span(8, 12)])
    [Span(start=0, end=2), Span(start=3, end=8)]
    """
    pieces = []
    start = span.start
    for hole in touching(holes, span.start, span.end):
        pieces.append(Span(start, hole.start))
        start = hole.end
    return [piece for piece in (*pieces, Span(start, span.end)) if piece.length > 0]
