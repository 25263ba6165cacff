"""Writing jokes on one name: a sound-alike of it, then a sentence that starts with that."""

import re
import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from rimshot.language.english import English
from rimshot.language.lists import lines_of
from rimshot.language.ngrams import START
from rimshot.language.topics import topic_closeness
from rimshot.language.word_filter import WordFilter
from rimshot.language.words import spoken_words
from rimshot.wordplay.knock.checker import KnockChecker
from rimshot.wordplay.knock.completion import Completion, completions
from rimshot.wordplay.knock.form import five_lines
from rimshot.wordplay.knock.openings import Opening, openings_for

# How many of the commonest words an opening may use, and the rest of a line.
_OPENING_WORDS = 9000
_SENTENCE_WORDS = 2200
# A word this common is real even if WordNet lacks it, as it lacks grammar words.
_VERY_COMMON = 700
_OPENINGS_TRIED = 16
_ENOUGH_OPENINGS = 3
_LINES_JUDGED = 4
_LEAST_SENSE = 1.85
_LEAST_NATURAL = -7.5
_LEAST_MISUSE = -1.0
_SAME_OPENING_PENALTY = 2
_DOORSTEP_WORDS = "door open outside inside cold come me you your let please tonight today"
_DOORSTEP_BONUS = 0.6
_ON_TOPIC = 0.5
_TOPIC_BONUS = 2
_SENTENCE = re.compile(r"[^.!?\n]+[.!?]*")


@dataclass(frozen=True, slots=True)
class KnockKnockJoke:
    """An invented joke.

    Attributes:
        name: Who is at the door.
        punchline: The last line.
        reading: What the name is heard as.
        heard: The last line with that reading in place of the name.
        text: All five lines.
    """

    name: str
    punchline: str
    reading: str
    heard: str
    text: str


@dataclass(frozen=True, slots=True)
class RankedJoke:
    """A joke, with a quality that compares it with others."""

    joke: KnockKnockJoke
    quality: float


def best_first(jokes: Iterable[RankedJoke]) -> list[RankedJoke]:
    return sorted(jokes, key=lambda ranked: -ranked.quality)


class JokeWriter:
    """Writes jokes with one caller's options. Last lines are generated or, given a `corpus`, taken from it."""

    def __init__(
        self, checker: KnockChecker, block: tuple[str, ...], topic: str | None, corpus: list[str] | None, seed: int
    ) -> None:
        self.english = checker.english
        self.matcher = checker.matcher
        self._judge = checker.judge
        self._seed = seed
        self._filter = WordFilter(self.english, block)
        self._allowed = _allowed_words(self.english, block)
        self._choices = np.flatnonzero(self._allowed[:_SENTENCE_WORDS])
        self._bonus = np.zeros(len(self._choices), np.float32)
        self._bonus[np.isin(self._choices, self.english.numbered(_DOORSTEP_WORDS.split()))] = _DOORSTEP_BONUS
        if topic is not None:
            self._bonus[topic_closeness(topic, self.english)[self._choices] > _ON_TOPIC] += _TOPIC_BONUS
        self._corpus = None if corpus is None else _sentences_by_first_word(corpus)

    def jokes(self, name: str, most: int) -> list[RankedJoke]:
        """Return a name's jokes, best first, and different openings before repeated ones."""
        name_words = spoken_words(name)
        if self._filter.objection_to_name(name_words):
            return []
        random = np.random.default_rng([self._seed, zlib.crc32(" ".join(name_words).encode())])
        jokes = []
        tried = 0
        successful = 0
        for opening in openings_for(name_words, self.matcher, self._allowed):
            endings = self._endings(opening, name_words, random, _LINES_JUDGED + most)
            if not endings:
                continue
            found = best_first(filter(None, (self._judged(name, name_words, opening, ending) for ending in endings)))
            for repeats, ranked in enumerate(found):
                jokes.append(RankedJoke(ranked.joke, ranked.quality - _SAME_OPENING_PENALTY * repeats))
            tried += 1
            if found:
                successful += 1
            if tried >= _OPENINGS_TRIED + most or successful >= _ENOUGH_OPENINGS + most // 2:
                break
        # Worst first, so that the best joke with each punchline is the one that stays.
        by_punchline = {ranked.joke.punchline: ranked for ranked in sorted(jokes, key=lambda ranked: ranked.quality)}
        return best_first(by_punchline.values())[:most]

    def _endings(self, opening: Opening, name: list[str], random: np.random.Generator, most: int) -> list[Completion]:
        """Return natural endings that pass the word filter, no two of which start with the same two words."""
        if self._corpus is None:
            numbers = self.english.numbered(opening.words)
            endings = completions(numbers, self._choices, self._bonus, self.english, random)
        else:
            endings = _corpus_endings(opening.words, self._corpus.get(opening.words[0], []))
        different: dict[tuple[str, ...], Completion] = {}
        for ending in sorted(endings, key=lambda ending: -ending.score):
            if len(different) == most or ending.score <= _LEAST_NATURAL:
                break
            spoken_lines = ([*opening.words, *ending.words], [*name, *ending.words], [*name, "who"])
            if not any(map(self._filter.objection, spoken_lines)):
                different.setdefault(ending.words[:2], ending)
        return list(different.values())

    def _judged(self, name: str, name_words: list[str], opening: Opening, ending: Completion) -> RankedJoke | None:
        """Return the joke, unless it was generated and makes no sense as heard or makes sense as written."""
        is_generated = self._corpus is None
        heard = [*opening.words, *ending.words]
        sense = self._judge.makes_sense(" ".join(heard))
        attested = self._share_of_known_trigrams(heard)
        if is_generated and sense + 2 * attested < _LEAST_SENSE:
            return None
        written = " ".join(filter(None, [*name_words, opening.tail, *ending.words]))
        misuse = self._judge.misuses_name(written, " ".join(name_words))
        if is_generated and misuse < _LEAST_MISUSE:
            return None
        quality = opening.quality + 0.5 * ending.score + sense + 2 * attested + 0.3 * min(misuse, 2)
        return RankedJoke(self._joke(name, opening, ending), quality)

    def _share_of_known_trigrams(self, words: list[str]) -> float:
        numbers = [START, *self.english.numbered(words)]
        return float(np.mean([self.english.ngrams.has(numbers[at : at + 3]) for at in range(len(numbers) - 2)]))

    def _joke(self, name: str, opening: Opening, ending: Completion) -> KnockKnockJoke:
        written = self.english.written
        mark = "?" if ending.mark == "?" else "!"
        start = f"{name}-{opening.tail}" if opening.tail else name
        punchline = f"{start} {written(ending.words)}".rstrip() + mark
        heard = written([*opening.words, *ending.words])
        return KnockKnockJoke(
            name=name,
            punchline=punchline,
            reading=written(opening.words),
            heard=heard[0].upper() + heard[1:] + mark,
            text=five_lines(name, punchline),
        )


def _sentences_by_first_word(corpus: list[str]) -> dict[str, list[str]]:
    sentences = (found.strip(' "“”') for text in corpus for found in _SENTENCE.findall(text))
    by_first_word: dict[str, list[str]] = {}
    for sentence in dict.fromkeys(sentences):
        words = spoken_words(sentence)
        if 2 <= len(words) <= 16:
            by_first_word.setdefault(words[0], []).append(sentence)
    return by_first_word


def _corpus_endings(opening: tuple[str, ...], sentences: list[str]) -> list[Completion]:
    """Return the rest of each sentence that starts with the opening. Shorter ones score higher."""
    endings = []
    for sentence in sentences:
        words = tuple(spoken_words(sentence))
        if words[: len(opening)] == opening:
            mark = "?" if "?" in sentence else "."
            endings.append(Completion(words[len(opening) :], mark, -0.2 * len(words)))
    return endings


@lru_cache(maxsize=8)
def _allowed_words(english: English, block: tuple[str, ...]) -> NDArray[np.bool_]:
    """Return which numbered words a joke may use: common, fit, and more than a letter or an abbreviation."""
    # Delicate words are harmless in a name, but a sentence made at random may hurt with them.
    word_filter = WordFilter(english, [*block, *lines_of("delicate.txt")])
    allowed = np.zeros(len(english.words), bool)
    for word, number in islice(english.numbers.items(), _OPENING_WORDS):
        is_name = english.is_proper[number] and word != "i" and not word.startswith("i'")
        allowed[number] = _is_real(word, number, english) and not is_name and not word_filter.objection([word])
    return allowed


def _is_real(word: str, number: int, english: English) -> bool:
    if len(word) == 1:
        return word in ("a", "i")
    return number < _VERY_COMMON or (len(word) > 2 and bool(english.senses(word)))
