"""Following the same joke from night to night, by its words."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from statistics import mean

from rimshot.language.words import spoken_words
from rimshot.speech.results import Listening, Turn, laugh_seconds

_FEWEST_WORDS = 7
_MOST_WORDS = 18
_SET_UP_GAP = 2.5
_LEAST_LIKENESS = 0.7
_LEAST_ENDING_LIKENESS = 0.5
_COMMON_PAIR = 40


@dataclass(frozen=True, slots=True)
class Night:
    """One telling: the turn that ends it, about when, and its laugh as a multiple of that room's mean laugh."""

    turn: Turn
    time: float
    for_the_room: float


@dataclass(frozen=True, slots=True)
class FollowedJoke:
    """`nights` has an entry for each recording, None where the joke was not told."""

    text: str
    nights: tuple[Night | None, ...]

    @property
    def typical(self) -> float:
        return mean(night.for_the_room for night in self.nights if night)


class _Show:
    """A recording's words in one row, since the same joke is cut into turns differently each night."""

    def __init__(self, listening: Listening) -> None:
        self.turns = listening.turns
        spoken = [(number, word) for number, turn in enumerate(self.turns) for word in spoken_words(turn.text or "")]
        self.owners, self.words = [number for number, _ in spoken], [word for _, word in spoken]
        self.stops = {number: at + 1 for at, number in enumerate(self.owners)}
        self._places: dict[tuple[str, ...], list[int]] = {}
        for at in range(len(self.words) - 1):
            self._places.setdefault(tuple(self.words[at : at + 2]), []).append(at)
        self._mean_laugh = mean([*filter(None, map(laugh_seconds, self.turns))] or [1.0])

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
        """Return the place where a line ends here, if it is spoken. Pairs of words vote for its place."""
        votes = Counter(
            place - at
            for at in range(len(line) - 1)
            if len(places := self._places.get(tuple(line[at : at + 2]), ())) <= _COMMON_PAIR
            for place in places
        )
        wanted, ending = " ".join(line), " ".join(line[-4:])
        best, best_stop = _LEAST_LIKENESS, None
        for start, count in votes.most_common(2):
            for stop in range(start + len(line) - 2, start + len(line) + 3) if count > 1 else ():
                if 0 < stop <= len(self.words):
                    # A line is likelier to end where a turn does.
                    likeness = _likeness(wanted, self.words[max(start, 0) : stop]) + 0.05 * (
                        self.stops[self.owners[stop - 1]] == stop
                    )
                    if (
                        likeness > best
                        and _likeness(ending, self.words[max(stop - 4, 0) : stop]) >= _LEAST_ENDING_LIKENESS
                    ):
                        best, best_stop = likeness, stop
        return best_stop

    def night(self, stop: int) -> Night:
        """If the speaker went straight on for more than a few words, the line got no laugh of its own."""
        turn = self.turns[self.owners[stop - 1]]
        first, last = self._start(self.owners[stop - 1]), self.stops[self.owners[stop - 1]]
        time = turn.start + (turn.end - turn.start) * (stop - first) / (last - first)
        return Night(turn, round(time, 2), round((last - stop <= 3) * laugh_seconds(turn) / self._mean_laugh, 2))


def _likeness(text: str, words: Sequence[str]) -> float:
    return SequenceMatcher(None, text, " ".join(words), autojunk=False).ratio()


def follow_jokes(listenings: Sequence[Listening]) -> list[FollowedJoke]:
    """Return the lines that are spoken in at least two recordings, those that do best first."""
    return sorted(_followed([*map(_Show, listenings)]), key=lambda joke: -joke.typical)


def _followed(shows: Sequence[_Show]) -> Iterator[FollowedJoke]:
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
            taken |= {(place, found + near) for place, found in enumerate(stops) if found for near in range(-2, 3)}
            turns = shows[at].turns[shows[at].owners[first] : number + 1]
            nights = tuple(show.night(found) if found else None for show, found in zip(shows, stops, strict=True))
            yield FollowedJoke(" ".join(turn.text or "" for turn in turns), nights)
