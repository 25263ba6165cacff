"""`tell_pun`: twisting a familiar phrase so that it holds a word."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from rimshot.commands import COMMANDS
from rimshot.errors import RimshotError, checked_count
from rimshot.language.english import English
from rimshot.language.phones import is_vowel, syllable_count
from rimshot.language.sound_matcher import LONGEST_SOUND, SoundMatcher
from rimshot.language.word_filter import WordFilter
from rimshot.language.words import spoken_words
from rimshot.models.in_use import ModelChoice, Models
from rimshot.wordplay.blends import letters_around
from rimshot.wordplay.matchers import matcher_for_puns
from rimshot.wordplay.pun.phrasebook import HostPart, Phrasebook

MOST_PUNS = 100

_BLEND_COST_FACTOR = 1.6
_START_KEPT_PENALTY = 2.0
_END_KEPT_PENALTY = 1.0
_PAIR_PENALTY = 0.7
_FUNCTION_WORD_PENALTY = 1.5
_SYLLABLE_PENALTY = 2.0
_REPEAT_PENALTY = 0.8
_RHYME_COST = 3.8
_RELATED = 0.45
_PHRASES_PER_HOST = 4
# With about this many other words, a phrase is still known by what is left of it.
_BEST_CONTEXT_WORDS = 4


@dataclass(frozen=True, slots=True)
class Pun:
    """An invented pun.

    Attributes:
        text: The twisted phrase.
        reading: The familiar phrase that it is heard as.
    """

    text: str
    reading: str


@dataclass(frozen=True, slots=True, order=True)
class _Twist:
    """A word or two of some phrases, and what takes their place. The lower the penalty, the better the pun."""

    penalty: float
    host: str
    replacement: str

    def applied(self, phrase: str) -> str:
        return re.sub(rf"(?<![\w']){self.host}(?![\w'])", lambda _: self.replacement, phrase, flags=re.IGNORECASE)


@lru_cache(maxsize=2)
def _phrasebook(matcher: SoundMatcher) -> Phrasebook:
    return Phrasebook(matcher)


def _twists(word: str, said: str, phrasebook: Phrasebook, english: English) -> Iterator[_Twist]:
    """Yield the ways to put a word, pronounced as `said`, in place of a host or a part of one."""
    words = spoken_words(word)
    highest_penalty = 2.2 + 1.35 * len(said)
    for part, cost in phrasebook.parts_like(said):
        penalty = _penalty(part, cost, said, english)
        if penalty > highest_penalty or _is_built_on(part.host, words, english):
            continue
        if part.is_whole:
            yield _Twist(penalty, part.host, word)
            continue
        before, after = _rest_of(part, "".join(words), english)
        # Enough of the host must be left to know it by, and more if the sounds differ.
        fewest_letters = 2 if cost == 0 else 3
        if len(before + after) >= fewest_letters:
            yield _Twist(penalty, part.host, "-".join(filter(None, [before, word, after])))


def _penalty(part: HostPart, cost: float, said: str, english: English) -> float:
    penalty = cost
    if not part.is_whole:
        kept = _START_KEPT_PENALTY if part.first > 0 else 0.0
        if part.stop < len(part.sound):
            kept += _END_KEPT_PENALTY
        penalty = _BLEND_COST_FACTOR * cost + kept
    elif _rhyme(part.phones) == _rhyme(said):
        penalty = min(cost, _RHYME_COST)
    host_words = part.host.split()
    if len(host_words) == 2:
        penalty += _PAIR_PENALTY
    if not any(map(english.is_content_word, host_words)):
        penalty += _FUNCTION_WORD_PENALTY
    return penalty + _SYLLABLE_PENALTY * abs(syllable_count(part.phones) - syllable_count(said))


def _rhyme(sound: str) -> str:
    first_vowel = next((at for at, phone in enumerate(sound) if is_vowel(phone)), 0)
    return sound[first_vowel:]


def _is_built_on(host: str, words: list[str], english: English) -> bool:
    """Neither "sunshine" nor "sunny" is a pun on "sun"."""
    stem = english.lemma(words[-1])
    rests = [rest for rest in (host.removeprefix(stem), host.removesuffix(stem)) if rest != host]
    is_compound = any(len(rest) > 2 and rest in english.numbers for rest in rests)
    if is_compound or english.repeats(host.split(), words):
        return True
    return stem[:-1] in host and bool((english.meanings(host.split()) @ english.meanings(words).T).max() > _RELATED)


def _rest_of(part: HostPart, letters: str, english: English) -> tuple[str, str]:
    """Return the host's letters before and after the part that `letters` replace."""
    if part.first == 0 and part.host.startswith(letters):
        return "", part.host.removeprefix(letters)
    return letters_around(part.host, part.first, part.stop, part.sound, english.pronouncer)


def _best_phrases(host: str, phrasebook: Phrasebook) -> list[str]:
    def distance_from_best_length(phrase: str) -> int:
        return abs(phrase.count(" ") - host.count(" ") - _BEST_CONTEXT_WORDS)

    return sorted(phrasebook.phrases[host], key=distance_from_best_length)[:_PHRASES_PER_HOST]


def _ranked_puns(word: str, matcher: SoundMatcher) -> list[Pun]:
    """Give each host its best twist, in a few of its phrases."""
    english = matcher.english
    word_filter = WordFilter(english)
    phrasebook = _phrasebook(matcher)
    words = spoken_words(word)
    twists = [twist for said in matcher.pronunciations(words, 2) for twist in _twists(word, said, phrasebook, english)]
    best_twists: dict[str, _Twist] = {}
    for twist in sorted(twists):
        best_twists.setdefault(twist.host, twist)

    def is_usable(phrase: str) -> bool:
        phrase_words = spoken_words(phrase)
        return not word_filter.objection(phrase_words) and not english.repeats(phrase_words, words)

    ranked = []
    for twist in best_twists.values():
        for repeats, phrase in enumerate(filter(is_usable, _best_phrases(twist.host, phrasebook))):
            ranked.append((twist.penalty + _REPEAT_PENALTY * repeats, Pun(twist.applied(phrase), phrase)))
    return [pun for _, pun in sorted(ranked, key=lambda entry: entry[0])]


def tell_pun(word: str, n: int = 5, *, model: ModelChoice = None) -> list[Pun]:
    """Return familiar phrases twisted to hold `word`, best first. The list is empty if none fits.

    Args:
        word: One English word, or a short name.
        n: The most puns, from 1 to 100.
        model: A `pun`, `knock` or `language` folder made by `train`, or several, in place of the shipped ones.

    >>> tell_pun("thyme", 1)[0].text.count("thyme")
    1
    """
    checked_count(n, MOST_PUNS)
    matcher = matcher_for_puns(Models.of(model, COMMANDS["tell_pun"].models))
    word = " ".join(word[:200].split())
    if not 0 < len(matcher.say(spoken_words(word))) <= LONGEST_SOUND:
        raise RimshotError("Give one English word, or a short name, to make puns on.")
    by_phrase: dict[str, Pun] = {}
    for pun in _ranked_puns(word, matcher):
        by_phrase.setdefault(pun.reading, pun)
    return list(by_phrase.values())[:n]
