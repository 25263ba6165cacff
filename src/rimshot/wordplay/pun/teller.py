"""`tell_pun`: twisting a familiar phrase so that it holds a word."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

import numpy as np

from rimshot.commands import COMMANDS
from rimshot.errors import RimshotError, checked_count
from rimshot.language.ear import LONGEST_SOUND, Ear
from rimshot.language.english import English
from rimshot.language.lists import familiar_phrases
from rimshot.language.phones import syllable_count
from rimshot.language.search import Lexicon
from rimshot.language.taste import Taste
from rimshot.language.words import spoken_words
from rimshot.models.in_use import ModelChoice, Models
from rimshot.wordplay.blends import letters_around
from rimshot.wordplay.ears import ear_of

MOST_PUNS = 100

_LONGEST_HOST = 14
_BLEND_PENALTY = 1.0
_PAIR_PENALTY = 0.7
_FUNCTION_WORD_PENALTY = 1.5
_SYLLABLE_PENALTY = 2.0
_REPEAT_PENALTY = 0.8
_RHYME_COST = 3.8
_SLOTS_CONSIDERED = 1200
_PHRASES_PER_HOST = 4


@dataclass(frozen=True, slots=True)
class Pun:
    """A twisted phrase, and the familiar one that it is heard as."""

    text: str
    reading: str


@dataclass(frozen=True, slots=True)
class _Slot:
    """The phones `sound[first:stop]` of a `host`, which is one word of some phrases or two in a row."""

    host: str
    sound: str
    first: int
    stop: int


class _Phrasebook:
    def __init__(self, ear: Ear) -> None:
        self.phrases: dict[str, list[str]] = {}
        for phrase in familiar_phrases():
            words = re.findall("[a-z']+", phrase.lower())
            pairs = [pair for pair in map(" ".join, pairwise(words)) if pair in phrase.lower()]
            for host in dict.fromkeys(words + pairs):
                self.phrases.setdefault(host, []).append(phrase)
        sounds = {host: ear.sounds(host) for host in self.phrases if " " not in host}
        self.slots: list[tuple[str, str, int, int]] = []
        for host in self.phrases:
            if host in sounds:
                self.slots += [(host, sound, *span) for sound in sounds[host][:1] for span in _spans(sound)]
            else:
                one, other = host.split()
                self.slots += [(host, a + b, 0, len(a + b)) for a in sounds[one][:1] for b in sounds[other]]
        self.lexicon = Lexicon([sound[first:stop] for _, sound, first, stop in self.slots])


def _spans(sound: str) -> Iterator[tuple[int, int]]:
    """Yield the whole, and each part that has a syllable and leaves one."""
    yield 0, len(sound)
    vowels = [at for at, phone in enumerate(sound) if syllable_count(phone)]
    if len(vowels) > 1 and len(sound) <= _LONGEST_HOST:
        for first in (0, *range(vowels[0] + 1, vowels[-1])):
            for stop in (*range(first + 2, vowels[-1] + 1), *([len(sound)] if first else [])):
                if first not in vowels[1:] and any(first <= vowel < stop for vowel in vowels):
                    yield first, stop


@lru_cache(maxsize=2)
def _phrasebook(ear: Ear) -> _Phrasebook:
    return _Phrasebook(ear)


def _twists(word: str, said: str, ear: Ear) -> Iterator[tuple[float, str, str]]:
    """Yield a penalty, a host, and what takes its place."""
    english, book, words = ear.english, _phrasebook(ear), spoken_words(word)
    matches = book.lexicon.search(said, ear.costs, beam=2500)
    matches = matches[matches.end == len(said)]
    for row in np.argsort(matches.cost, kind="stable")[:_SLOTS_CONSIDERED]:
        slot, cost = _Slot(*book.slots[matches.entry[row]]), float(matches.cost[row])
        hosts, replaced = slot.host.split(), slot.sound[slot.first : slot.stop]
        is_blend, is_grammar = replaced != slot.sound, not any(map(english.is_content_word, hosts))
        if not is_blend and _rhyme(replaced) == _rhyme(said):
            cost = min(cost, _RHYME_COST)
        penalty = (
            cost * (1 + 0.6 * is_blend)
            + _BLEND_PENALTY * (2 * bool(slot.first) + (slot.stop < len(slot.sound)))
            + _PAIR_PENALTY * (len(hosts) - 1)
            + _FUNCTION_WORD_PENALTY * is_grammar
            + _SYLLABLE_PENALTY * abs(syllable_count(replaced) - syllable_count(said))
        )
        if penalty <= 2.2 + 1.35 * len(said) and not _is_built_on(slot.host, words, english):
            before, after = _rest_of(slot, "".join(words), english) if is_blend else ("", "")
            if not is_blend or len(before + after) > 2 - (cost == 0):
                yield penalty, slot.host, "-".join(filter(None, [before, word, after]))


def _rhyme(sound: str) -> str:
    return sound[next((at for at, phone in enumerate(sound) if syllable_count(phone)), 0) :]


def _is_built_on(host: str, words: list[str], english: English) -> bool:
    """Neither "sunshine" nor "sunny" is a pun on "sun"."""
    stem = english.lemma(words[-1])
    is_compound = any(
        len(rest) > 2 and rest in english.numbers
        for rest in (host.removeprefix(stem), host.removesuffix(stem))
        if rest != host
    )
    is_related = (english.meanings(host.split()) @ english.meanings(words).T).max() > 0.45
    return english.repeats(host.split(), words) or is_compound or bool(stem[:-1] in host and is_related)


def _rest_of(slot: _Slot, letters: str, english: English) -> tuple[str, str]:
    if not slot.first and slot.host.startswith(letters):
        return "", slot.host.removeprefix(letters)
    return letters_around(slot.host, slot.first, slot.stop, slot.sound, english.pronouncer)


def tell_pun(word: str, n: int = 5, *, model: ModelChoice = None) -> list[Pun]:
    """Return up to `n` familiar phrases twisted to hold `word`, best first. The list is empty if none fits.

    >>> tell_pun("thyme", 1)[0].text.count("thyme")
    1
    """
    checked_count(n, MOST_PUNS)
    models = Models.of(model, COMMANDS["tell_pun"].models)
    # Both kinds of model hold costs of mishearing. A user's pun model means its own.
    ear = models.load(ear_of, "pun" if "pun" in models.chosen else "knock")
    word = " ".join(word[:200].split())
    taste = Taste()
    if not 0 < len(ear.say(spoken_words(word))) <= LONGEST_SOUND:
        raise RimshotError("Give one English word, or a short name, to make puns on.")
    ranked, uses = [], Counter[str]()
    for penalty, host, twist in sorted(t for said in ear.ways(spoken_words(word), 2) for t in _twists(word, said, ear)):
        # In a phrase of five words or so, enough is left to know it by.
        phrases = sorted(
            _phrasebook(ear).phrases[host], key=lambda phrase: abs(phrase.count(" ") - host.count(" ") - 4)
        )
        for phrase in phrases[: _PHRASES_PER_HOST * (host not in uses)]:
            words = spoken_words(phrase)
            if not taste.objection(words) and not ear.english.repeats(words, spoken_words(word)):
                text = re.sub(rf"(?<![\w']){host}(?![\w'])", twist.replace("\\", r"\\"), phrase, flags=re.IGNORECASE)
                ranked.append((penalty + _REPEAT_PENALTY * uses[host], Pun(text, phrase)))
                uses[host] += 1
    best: dict[str, Pun] = {}
    for _, pun in sorted(ranked, key=lambda entry: entry[0]):
        best.setdefault(pun.reading, pun)
    return list(best.values())[:n]
