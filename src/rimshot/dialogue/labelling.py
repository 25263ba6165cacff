"""The turns of Purandare & Litman 2006, section 3, and which of them are humorous."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from rimshot.dialogue.events import Span, Utterance, Word, merged, seconds_within, touching, without

MULTI = "MULTI"
LONGEST_PAUSE = 1.0

_SHORTEST_PIECE = 0.2
_SHORTEST_OVERLAP = 0.3
_ROUNDING = 0.002


@dataclass(frozen=True, slots=True)
class TurnAndLaugh:
    """A turn, and the laugh that follows it if it is humorous."""

    utterance: Utterance
    laugh: Span | None


def label_turns(
    utterances: Sequence[Utterance], laughs: Sequence[Span], sounds: Sequence[Span] = (), speech: Sequence[Span] = ()
) -> list[TurnAndLaugh]:
    """Cut utterances at laughs and overlaps, and give each laugh to the turn that it follows.

    A laugh labels nothing after a silence of over a second, after one of the non-verbal `sounds`, or after
    another laugh. `speech`, where the voice is known to sound, helps to share out the words of a cut turn.

    >>> lines = [Utterance(0, 2, "Ross", "You got a job?"), Utterance(2, 5, "Rachel", "I am trained for nothing!")]
    >>> [turn.laugh is not None for turn in label_turns(lines, [Span(5.2, 7)])]
    [False, True]
    """
    laughs = merged(laughs)
    sounds = merged(sounds)
    speech = merged(speech)
    shared = _overlaps(utterances)
    multi = [piece for span in shared for piece in without(span, laughs) if piece.length >= _SHORTEST_OVERLAP]
    holes = merged([*laughs, *multi])
    turns = []
    together: dict[Span, list[Word]] = {piece: [] for piece in multi}
    for utterance in utterances:
        whole = Span(utterance.start, utterance.end)
        alone = [piece for piece in without(whole, holes) if _is_turn(piece, whole, speech)]
        pieces = sorted(
            [*alone, *(piece for piece in touching(multi, whole.start, whole.end) if piece.start < whole.end)]
        )
        for piece, words in zip(pieces, _shared_words(utterance, pieces, speech), strict=True):
            if piece in together:
                together[piece] += words
            elif words or not utterance.text:
                turns.append(replace(utterance, start=piece.start, end=piece.end).saying(words))
    turns += [Utterance(piece.start, piece.end, MULTI).saying(words) for piece, words in together.items()]
    turns.sort(key=lambda turn: (turn.start, turn.end))
    following = dict(_laughed_at(turns, laughs, sounds))
    return [TurnAndLaugh(turn, following.get(number)) for number, turn in enumerate(turns)]


def _overlaps(utterances: Sequence[Utterance]) -> list[Span]:
    """Return where two named speakers talk at once."""
    spans = []
    sounding: list[Utterance] = []
    for utterance in sorted((u for u in utterances if u.speaker), key=lambda u: u.start):
        sounding = [other for other in sounding if other.end > utterance.start]
        spans += [Span(utterance.start, min(o.end, utterance.end)) for o in sounding if o.speaker != utterance.speaker]
        sounding.append(utterance)
    return merged(spans)


def _is_turn(piece: Span, whole: Span, speech: Sequence[Span]) -> bool:
    """A sliver is none, nor is the silence for which a subtitle outlasts its laugh."""
    if piece.length >= whole.length - _ROUNDING:
        return True
    is_voiced = seconds_within(speech, whole.start, whole.end) > 0
    return (seconds_within(speech, piece.start, piece.end) if is_voiced else piece.length) >= _SHORTEST_PIECE


def _shared_words(utterance: Utterance, pieces: Sequence[Span], speech: Sequence[Span]) -> list[list[Word]]:
    """Give each word to the nearest piece. Words without times are spread over the pieces by their letters."""
    shares: list[list[Word]] = [[] for _ in pieces]
    if not pieces:
        return shares
    words = utterance.words
    texts = (utterance.text or "").split()
    if texts and not words:
        weights = [seconds_within(speech, piece.start, piece.end) + 0.01 * piece.length for piece in pieces]
        edges = np.cumsum([0, *weights])
        letters = np.array([len(text) + 1 for text in texts])
        middles = (letters.cumsum() - letters / 2) / letters.sum() * edges[-1]
        times = np.interp(middles, np.repeat(edges, 2)[1:-1], [time for p in pieces for time in (p.start, p.end)])
        words = tuple(map(Word, texts, times.tolist()))
    for word in words:
        distances = [max(piece.start - word.time, word.time - piece.end) for piece in pieces]
        shares[distances.index(min(distances))].append(word)
    return shares


def _laughed_at(
    turns: Sequence[Utterance], laughs: Sequence[Span], sounds: Sequence[Span]
) -> Iterator[tuple[int, Span]]:
    by_end = sorted(range(len(turns)), key=lambda number: turns[number].end)
    ends = [turns[number].end for number in by_end]
    sound_starts = [sound.start for sound in sounds]
    earlier = -1.0
    for laugh in laughs:
        place = bisect_right(ends, laugh.start + _ROUNDING) - 1
        if place >= 0:
            end = ends[place]
            # A sound that starts with the laugh, as applause may, does not come between.
            sounds_before_end = bisect_left(sound_starts, end - _ROUNDING)
            has_sound = bisect_left(sound_starts, laugh.start - _SHORTEST_PIECE) > sounds_before_end
            if laugh.start - end <= LONGEST_PAUSE + _ROUNDING and not has_sound and earlier < end - _ROUNDING:
                yield by_end[place], laugh
        earlier = laugh.start
