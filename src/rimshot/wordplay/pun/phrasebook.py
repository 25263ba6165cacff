"""Familiar phrases, indexed by the sounds in them that a pun could replace."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from rimshot.language.lists import familiar_phrases
from rimshot.language.phones import is_vowel
from rimshot.language.search import Lexicon
from rimshot.language.sound_matcher import SoundMatcher

_LONGEST_HOST = 14
_PARTS_CONSIDERED = 1200


@dataclass(frozen=True, slots=True)
class HostPart:
    """The phones `sound[first:stop]` of a `host`, which is one word of some phrases or two in a row."""

    host: str
    sound: str
    first: int
    stop: int

    @property
    def phones(self) -> str:
        return self.sound[self.first : self.stop]

    @property
    def is_whole(self) -> bool:
        return self.phones == self.sound


class Phrasebook:
    """Finds the parts of phrases that sound like a word. `phrases` lists the phrases that hold each host."""

    def __init__(self, matcher: SoundMatcher) -> None:
        self._costs = matcher.costs
        self.phrases: dict[str, list[str]] = {}
        for phrase in familiar_phrases():
            words = re.findall("[a-z']+", phrase.lower())
            pairs = [pair for pair in map(" ".join, pairwise(words)) if pair in phrase.lower()]
            for host in dict.fromkeys(words + pairs):
                self.phrases.setdefault(host, []).append(phrase)
        variants = {host: matcher.variants(host) for host in self.phrases if " " not in host}
        # The fields of each `HostPart`. There are so many that plain tuples shorten the first call.
        self._parts: list[tuple[str, str, int, int]] = []
        for host in self.phrases:
            if host in variants:
                sound = variants[host][0]
                self._parts += [(host, sound, first, stop) for first, stop in _spans(sound)]
            else:
                one, other = host.split()
                sounds = [variants[one][0] + variant for variant in variants[other]]
                self._parts += [(host, sound, 0, len(sound)) for sound in sounds]
        self._lexicon = Lexicon([sound[first:stop] for _, sound, first, stop in self._parts])

    def parts_like(self, said: str) -> Iterator[tuple[HostPart, float]]:
        """Yield the parts that sound most like all of `said`, each with its cost, closest first."""
        matches = self._lexicon.search(said, self._costs, beam=2500)
        matches = matches[matches.end == len(said)]
        for row in np.argsort(matches.cost, kind="stable")[:_PARTS_CONSIDERED]:
            yield HostPart(*self._parts[matches.entry[row]]), float(matches.cost[row])


def _spans(sound: str) -> Iterator[tuple[int, int]]:
    """Yield the whole, and each part that has a syllable and leaves one."""
    yield 0, len(sound)
    vowels = [at for at, phone in enumerate(sound) if is_vowel(phone)]
    if len(vowels) < 2 or len(sound) > _LONGEST_HOST:
        return
    inner_consonants = [at for at in range(vowels[0] + 1, vowels[-1]) if at not in vowels]
    for first in (0, *inner_consonants):
        stops = list(range(first + 2, vowels[-1] + 1))
        if first > 0:
            stops.append(len(sound))
        for stop in stops:
            if any(first <= vowel < stop for vowel in vowels):
                yield first, stop
