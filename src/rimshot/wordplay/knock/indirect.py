"""Wordplay where the name is not in the last line: a sound-alike in its place (type 2), or a reply (type 3)."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from rimshot.language.lists import lines_of
from rimshot.language.phones import from_arpabet
from rimshot.language.search import Lexicon
from rimshot.language.sound_matcher import SoundMatcher
from rimshot.language.word_filter import is_obscene

_LONGEST_STAND_IN = 4
_LEFT_OVER_COST = 0.5
_MOST_READINGS = 12


@dataclass(frozen=True, slots=True)
class IndirectReading:
    """Words that `said`, the name or the name with "who", may be heard as, with the evidence for it."""

    said: tuple[str, ...]
    words: tuple[str, ...]
    features: tuple[float, ...]


def stand_ins(name: Sequence[str], line: Sequence[str], matcher: SoundMatcher) -> list[IndirectReading]:
    """Return the stretches of the line whose beginning sounds most like the name, best first."""
    said = matcher.say(name)
    entries, stretches = _stretches([matcher.variants(word) for word in line])
    matches = Lexicon(entries).search(said, matcher.costs)
    matches = matches[matches.end == len(said)]
    left_over = np.array([stretches[entry][2] for entry in matches.entry])
    readings: dict[tuple[str, ...], IndirectReading] = {}
    for at in np.argsort(matches.cost + _LEFT_OVER_COST * left_over, kind="stable"):
        start, stop, spare = stretches[matches.entry[at]]
        cost = float(matches.cost[at])
        words = tuple(line[start:stop])
        features = (cost, len(said), matcher.similarity(cost, said), start == 0, min(spare, 3))
        readings.setdefault(words, IndirectReading(tuple(name), words, features))
    return list(readings.values())[:_MOST_READINGS]


def _stretches(variants: Sequence[list[str]]) -> tuple[list[str], list[tuple[int, int, int]]]:
    """Return the sounds of each few words in a row, and for each its start, stop and count of sounds left over.

    Sounds are left over because the name may end inside the last word: "Beef", "before".
    """
    entries = []
    stretches = []
    for start in range(len(variants)):
        heads = [""]  # ways to say the words before the last
        for stop in range(start + 1, min(start + _LONGEST_STAND_IN, len(variants)) + 1):
            for sound in variants[stop - 1]:
                for length in range(1, len(sound) + 1):
                    for head in heads:
                        entries.append(head + sound[:length])
                        stretches.append((start, stop, len(sound) - length))
            heads = [head + sound for head in heads[:2] for sound in variants[stop - 1]]
    return entries, stretches


@cache
def _exclamations() -> tuple[list[list[str]], Lexicon]:
    """Return rows of an exclamation, its sounds and words for what it means, and a lexicon of the sounds."""
    rows = [line.split("\t") for line in lines_of("exclamations.tsv")[1:]]
    return rows, Lexicon([from_arpabet(sound) for _, sound, _ in rows])


def replies(name: Sequence[str], line: Sequence[str], matcher: SoundMatcher) -> list[IndirectReading]:
    """Return what the line might be answering: ways to hear the name, with or without "who"."""
    english = matcher.english
    question = (*name, "who")
    said = matcher.say(question)
    name_end = len(matcher.say(name))
    content = [word for word in line if english.is_content_word(word)]
    line_lemmas = {english.lemma(word) for word in content}
    line_vectors = english.meanings(content)

    def closeness_to_line(meaning: Sequence[str]) -> float:
        words = [word for word in meaning if english.is_content_word(word)]
        if any(english.lemma(word) in line_lemmas for word in words):
            return 1.0
        return float((english.meanings(words) @ line_vectors.T).max(initial=0))

    def reading(
        words: tuple[str, ...], meaning: Sequence[str], end: int, cost: float, *, is_exclamation: bool
    ) -> IndirectReading:
        closeness = closeness_to_line(meaning)
        similarity = matcher.similarity(cost, said[:end])
        includes_who = end > name_end
        features = (similarity, closeness, similarity * closeness, includes_who, is_exclamation, len(words))
        return IndirectReading(question if includes_who else tuple(name), words, features)

    readings = []
    rows, lexicon = _exclamations()
    matches = lexicon.search(said, matcher.costs)
    for entry, end, cost in zip(matches.entry.tolist(), matches.end.tolist(), matches.cost.tolist(), strict=True):
        if end in (name_end, len(said)):
            exclamation, _, meaning = rows[entry]
            readings.append(reading((exclamation,), meaning.split(), end, cost, is_exclamation=True))
    for phrase in matcher.phrases(said, ends=[name_end], most=_MOST_READINGS):
        words = matcher.words_in(phrase)
        is_the_name = phrase.end == name_end and english.repeats(words, name)
        if not is_the_name and "who" not in words and not any(is_obscene(word, english) for word in words):
            readings.append(reading(words, words, phrase.end, phrase.cost, is_exclamation=False))
    return readings
