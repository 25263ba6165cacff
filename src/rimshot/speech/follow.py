"""Following the same joke from night to night, by its words."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import pairwise
from statistics import mean

from rimshot.language.words import spoken_words
from rimshot.speech.results import Listening, Turn, laugh_seconds

_FEWEST_WORDS = 7
_MOST_WORDS = 18
_SET_UP_GAP = 2.5
_LEAST_LIKENESS = 0.7
_LEAST_ENDING_LIKENESS = 0.5
_COMMON_PAIR = 40
_ENDING_WORDS = 4
_LEAST_SHARED_WORDS = 0.4
# A line is likelier to end where a turn does.
_TURN_END_BONUS = 0.05
# A line ends within this many words of where its pairs of words put it.
_SLACK_WORDS = 2
_MOST_WORDS_BEFORE_LAUGH = 3


@dataclass(frozen=True, slots=True)
class Night:
    """One telling of a joke.

    Attributes:
        turn: The turn that ends it.
        time: About when it ends, in seconds.
        for_the_room: Its laugh's length, as a multiple of that recording's mean.
    """

    turn: Turn
    time: float
    for_the_room: float


@dataclass(frozen=True, slots=True)
class FollowedJoke:
    """A line that is spoken in several recordings.

    Attributes:
        text: Its words, on the night of its longest laugh.
        nights: Its telling in each recording, or None where it was not told.
    """

    text: str
    nights: tuple[Night | None, ...]

    @property
    def typical(self) -> float:
        """The mean of `for_the_room` over the nights on which it was told."""
        return mean(night.for_the_room for night in self.nights if night)


class _WordIndex:
    """A recording's words in one row, since the same joke is cut into turns differently each night."""

    def __init__(self, listening: Listening) -> None:
        self.turns = listening.turns
        spoken = [(number, word) for number, turn in enumerate(self.turns) for word in spoken_words(turn.text or "")]
        self.turn_numbers = [number for number, _ in spoken]
        self.words = [word for _, word in spoken]
        self.stops = {number: at + 1 for at, number in enumerate(self.turn_numbers)}
        self._places: dict[tuple[str, ...], list[int]] = {}
        for at in range(len(self.words) - 1):
            self._places.setdefault(tuple(self.words[at : at + 2]), []).append(at)
        laughs = [laugh_seconds(turn) for turn in self.turns if laugh_seconds(turn)]
        self._mean_laugh = mean(laughs) if laughs else 1.0

    def line(self, number: int) -> tuple[int, int]:
        """Return the places of a turn's last words, with its set-up if it is too short to know it by."""
        first = number
        while first and self.stops[number] - self._start(first) < _FEWEST_WORDS:
            if self.turns[first].start - self.turns[first - 1].end > _SET_UP_GAP + laugh_seconds(self.turns[first - 1]):
                break
            first -= 1
        return max(self._start(first), self.stops[number] - _MOST_WORDS), self.stops[number]

    def _start(self, number: int) -> int:
        return next((self.stops[earlier] for earlier in range(number - 1, -1, -1) if earlier in self.stops), 0)

    def find(self, line: Sequence[str]) -> int | None:
        """Return the place where a line ends here, if it is spoken."""
        best_likeness = _LEAST_LIKENESS
        best_stop = None
        for start, stop in self._candidates(line):
            ending = self.words[max(stop - _ENDING_WORDS, 0) : stop]
            if _likeness(line[-_ENDING_WORDS:], ending) < _LEAST_ENDING_LIKENESS:
                continue
            likeness = _likeness(line, self.words[start:stop])
            if self.stops[self.turn_numbers[stop - 1]] == stop:
                likeness += _TURN_END_BONUS
            if likeness > best_likeness:
                best_likeness = likeness
                best_stop = stop
        return best_stop

    def _candidates(self, line: Sequence[str]) -> Iterator[tuple[int, int]]:
        """Yield where a line may start and stop. Pairs of words vote for its place."""
        starts: list[int] = []
        for at, pair in enumerate(pairwise(line)):
            places = self._places.get(pair)
            if places and len(places) <= _COMMON_PAIR:
                starts += [place - at for place in places]
        if len(set(starts)) == len(starts):
            return  # as for most lines, no place has two votes
        for start, count in Counter(starts).most_common(2):
            first = max(start, 0)
            stops = _around(start + len(line))
            # Comparing letters is slow, and most places share only a stock phrase with the line.
            spoken = set(self.words[first : stops.stop])
            if count > 1 and sum(word in spoken for word in line) >= _LEAST_SHARED_WORDS * len(line):
                yield from ((first, stop) for stop in stops if 0 < stop <= len(self.words))

    def night(self, stop: int) -> Night:
        """If the speaker went straight on for more than a few words, the line got no laugh of its own."""
        number = self.turn_numbers[stop - 1]
        turn = self.turns[number]
        first = self._start(number)
        last = self.stops[number]
        time = turn.start + (turn.end - turn.start) * (stop - first) / (last - first)
        seconds = laugh_seconds(turn) if last - stop <= _MOST_WORDS_BEFORE_LAUGH else 0.0
        return Night(turn, round(time, 2), round(seconds / self._mean_laugh, 2))


def _around(place: int) -> range:
    return range(place - _SLACK_WORDS, place + _SLACK_WORDS + 1)


def _likeness(line: Sequence[str], words: Sequence[str]) -> float:
    return SequenceMatcher(None, " ".join(line), " ".join(words), autojunk=False).ratio()


def follow_jokes(listenings: Sequence[Listening]) -> list[FollowedJoke]:
    """Return the lines that are spoken in at least two recordings, those that do best first.

    Args:
        listenings: The results of `listen`, one for each night.
    """
    return sorted(_followed([*map(_WordIndex, listenings)]), key=lambda joke: -joke.typical)


def _followed(shows: Sequence[_WordIndex]) -> Iterator[FollowedJoke]:
    taken: set[tuple[int, int]] = set()
    # The biggest laughs first, so that a joke is known by its punchline.
    lines = [(at, number) for at, show in enumerate(shows) for number in show.stops]
    for at, number in sorted(lines, key=lambda line: -laugh_seconds(shows[line[0]].turns[line[1]])):
        first, stop = shows[at].line(number)
        if (at, stop) in taken or stop - first < _FEWEST_WORDS - 2:
            continue
        stops = [stop if other is shows[at] else other.find(shows[at].words[first:stop]) for other in shows]
        stops = [None if (place, found) in taken else found for place, found in enumerate(stops)]
        if len(stops) - stops.count(None) > 1:
            taken |= {(place, near) for place, found in enumerate(stops) if found for near in _around(found)}
            turns = shows[at].turns[shows[at].turn_numbers[first] : number + 1]
            nights = tuple(show.night(found) if found else None for show, found in zip(shows, stops, strict=True))
            yield FollowedJoke(" ".join(turn.text or "" for turn in turns), nights)
