"""From stretches of speech to utterances."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from rimshot.dialogue.events import Span, Utterance, Word, merged, touching, without
from rimshot.dialogue.labelling import LONGEST_PAUSE

if TYPE_CHECKING:
    from rimshot.dialogue.script import TimedLine

_LONGEST_TURN = 12.0
_SHORTEST_SPEECH = 0.12
_SHORTEST_TURN = 0.25
_WORD_REACH = 0.5
_OVERHANG = 2.0
_BREATH = 0.3


def split_at_pauses(spans: Sequence[Span], fits: Callable[[Sequence[Span]], bool]) -> list[list[Span]]:
    """Group spans by cutting at the longest pause until each group `fits`.

    Unlike filling groups from the start, this makes a group depend only on the spans near it.
    """
    groups = []
    waiting = [list(spans)] if spans else []
    while waiting:
        group = waiting.pop()
        if len(group) == 1 or fits(group):
            groups.append(group)
        else:
            cut = 1 + int(np.argmax([round(later.start - span.end, 3) for span, later in pairwise(group)]))
            waiting += [group[cut:], group[:cut]]
    return groups


def outside(speech: Sequence[Span], holes: Sequence[Span]) -> list[Span]:
    return [piece for span in speech for piece in without(span, holes) if piece.length >= _SHORTEST_SPEECH]


def utterances_in(speech: Sequence[Span], laughs: Sequence[Span], speaker: str | None) -> list[Utterance]:
    """Join speech into utterances that end at a laugh or a long pause. A long one is cut at its longest pauses."""

    def is_one_turn(group: Sequence[Span]) -> bool:
        return group[-1].end - group[0].start <= _LONGEST_TURN

    stretches: list[list[Span]] = []
    for span in speech:
        last = stretches[-1][-1].end if stretches else -np.inf
        if span.start - last > LONGEST_PAUSE or touching(laughs, last, span.start):
            stretches.append([])
        stretches[-1].append(span)
    groups = (group for stretch in stretches for group in split_at_pauses(stretch, is_one_turn))
    return [Utterance(g[0].start, g[-1].end, speaker) for g in groups if g[-1].end - g[0].start >= _SHORTEST_TURN]


def with_overhang(utterances: Sequence[Utterance], speech: Sequence[Span]) -> list[Span]:
    """Return the speech of the utterances, with what runs on from them under a laugh, so that lines are heard whole."""
    reaches = merged(Span(u.start - _OVERHANG, u.end + _OVERHANG) for u in utterances)
    phrases = merged(speech, _BREATH)
    runs = {span for u in utterances for span in touching(phrases, u.start, u.end - 1e-3)}
    return [
        Span(max(span.start, reach.start), min(span.end, reach.end))
        for run in sorted(runs)
        for span in touching(speech, run.start, run.end)
        for reach in touching(reaches, span.start, span.end - 1e-3)
    ]


def with_words(utterances: Sequence[Utterance], words: Sequence[Word]) -> list[Utterance]:
    """Give each word to the utterance that it falls in, the shortest of several, or else to the nearest."""
    utterances = sorted(utterances, key=lambda u: u.start)
    starts = np.array([u.start for u in utterances])
    ends = np.array([u.end for u in utterances])
    shares: list[list[Word]] = [[] for _ in utterances]
    for word in words:
        distance = np.maximum(np.maximum(starts - word.time, word.time - ends), 0)
        shares[int((distance + 1e-6 * (ends - starts)).argmin())].append(word)
    return [u.saying(share) for u, share in zip(utterances, shares, strict=True)]


def scripted(lines: Sequence[TimedLine], speech: Sequence[Span], speaker: str | None) -> list[Utterance]:
    """Bound each line by the speech around its words, meeting the next line in the longest pause between them."""
    speech = merged(speech)
    edges = [-np.inf]
    for line, later in pairwise(lines):
        between = Span(line.words[-1].time, later.words[0].time)
        pause = max(without(between, speech), key=lambda span: span.length, default=between)
        edges.append(max(edges[-1], (pause.start + pause.end) / 2))
    utterances = []
    for line, (earliest, latest) in zip(lines, pairwise([*edges, np.inf]), strict=True):
        low = max(earliest, line.words[0].time - _WORD_REACH)
        high = min(latest, line.words[-1].time + _WORD_REACH)
        spoken = [Span(max(span.start, low), min(span.end, high)) for span in touching(speech, low, high)]
        # A silence of over a second is no part of a turn, even in the middle of a line.
        pieces = merged((span for span in spoken if span.length > 0), LONGEST_PAUSE)
        cuts = [-np.inf, *((piece.end + later.start) / 2 for piece, later in pairwise(pieces)), np.inf]
        for piece, (first, stop) in zip(pieces, pairwise(cuts), strict=False):
            words = [word for word in line.words if first <= word.time < stop]
            if words:
                utterances.append(Utterance(piece.start, piece.end, line.speaker or speaker).saying(words))
    return utterances
