"""Steps 2 and 3: the words that a name may be heard as, where it stands in the last line (type 1)."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher

import numpy as np
from numpy.typing import NDArray

from rimshot.language.english import UNKNOWN_PENALTY, English
from rimshot.language.ngrams import NAME, POSSESSIVE_NAME, START, UNKNOWN
from rimshot.language.phones import with_glides
from rimshot.language.sound_matcher import SoundMatcher
from rimshot.language.word_filter import is_obscene

FEATURES = ("cost", "fluency", "ngram fit", "words", "runs on", "keeps next", "rarest", "spelling")

# People write "what are", so "what're" is no reading to offer.
_RARE_CONTRACTION = re.compile(r"(?!you|we|they)\w+'re")
_WORDS_BEFORE = 4
_WORDS_AFTER = 3
_RESCORED = 36
_NGRAM_WEIGHT = 0.6
_SECOND_PRONUNCIATION_COST = 0.5
# A clean joke must not be explained with an obscene word that merely sounds near.
_HIGHEST_OBSCENE_COST = 1.0
# A second pronunciation is searched only if it is further than this from the first.
_LEAST_DIFFERENCE = 1.5


@dataclass(frozen=True, slots=True)
class Reading:
    """`line[start:stop]` heard as `words`, at a `cost` in sound."""

    start: int
    stop: int
    words: tuple[str, ...]
    cost: float

    def applied(self, line: Sequence[str]) -> list[str]:
        return [*line[: self.start], *self.words, *line[self.stop :]]


@dataclass(frozen=True, slots=True)
class Candidates:
    """Readings with a row of `FEATURES` each, and how well the line reads as written and with a person's name."""

    readings: list[Reading]
    features: NDArray[np.float64]
    as_written: float
    as_person: float


def _letters_of(words: Sequence[str]) -> str:
    return "".join(words).replace("'", "")


def locate(name: Sequence[str], line: Sequence[str], english: English) -> tuple[int, int] | None:
    """Return where the name stands in the line: as it is, or else inflected or opening a made-up word."""
    letters = _letters_of(name)
    inexact = None
    for start in range(len(line)):
        for stop in range(start + 1, min(start + len(name) + 2, len(line)) + 1):
            words = line[start:stop]
            written = _letters_of(words)
            if written == letters:
                # A name that is split into real words ("Justin", "just in") has a sound-alike in its place.
                is_split = len(words) > len(name) and all(map(english.is_word, words))
                if not is_split:
                    return start, stop
            if len(written) > len(letters):
                is_inflected = english.lemma(words[-1]) == english.lemma(name[-1]) or written == f"{letters}s"
                is_made_up = not english.is_word(words[-1])
                if inexact is None and written.startswith(letters) and (is_inflected or is_made_up):
                    inexact = (start, stop)
                break
    return inexact


def name_pronunciations(name: Sequence[str], written: Sequence[str], matcher: SoundMatcher) -> list[str]:
    """Return the usual pronunciation of the name as the line writes it, and any that a teller might bend it to."""
    usual = matcher.say(written)
    if matcher.by_letters:
        return [usual]
    pronouncer = matcher.english.pronouncer
    letters = _letters_of(name)
    whole = _letters_of(written)
    if len(whole) > len(letters) and whole.startswith(letters) and written[-1] not in pronouncer.dictionary:
        others = [matcher.say([*name, whole.removeprefix(letters)])]
    else:
        others = [matcher.say(written[:-1]) + sound for sound in pronouncer.variants(written[-1])[1:]]
        if whole.isascii() and whole.isalpha() and not matcher.english.is_word(written[-1]):
            others.append("".join(pronouncer.by_letter(whole)))
    others.append(with_glides(usual))
    farthest = max(others, key=lambda other: matcher.cost(other, usual))
    return [usual, farthest] if matcher.cost(farthest, usual) > _LEAST_DIFFERENCE else [usual]


def readings_of(
    name: Sequence[str], line: Sequence[str], span: tuple[int, int], matcher: SoundMatcher
) -> list[Reading]:
    """Return what the span, alone or run into the next word, may be heard as; by sound and n-grams, best first."""
    english = matcher.english
    start, stop = span
    next_word = matcher.say(line[stop : stop + 1])
    before = english.numbered(line[:start])
    costs: dict[tuple[int, tuple[str, ...]], float] = {}
    for number, said in enumerate(name_pronunciations(name, line[start:stop], matcher)):
        for phrase in matcher.phrases(said + next_word, before=before, ends=[len(said)], most=80):
            words = matcher.words_in(phrase)
            end = stop + 1 if phrase.end > len(said) else stop
            if end > stop and words[-1] == line[stop]:  # the next word was heard as itself
                words = words[:-1]
                end = stop
            if words and not english.repeats(words, line[start:stop]) and not any(map(_RARE_CONTRACTION.match, words)):
                cost = phrase.cost + number * _SECOND_PRONUNCIATION_COST
                costs[end, words] = min(costs.get((end, words), np.inf), cost)
    readings = [
        Reading(start, end, words, cost)
        for (end, words), cost in costs.items()
        if cost <= _HIGHEST_OBSCENE_COST or not any(is_obscene(word, english) for word in words)
    ]
    fits = _ngram_fits(readings, line, stop + _WORDS_AFTER, english)
    ranks = np.array([reading.cost for reading in readings]) - _NGRAM_WEIGHT * fits
    return [readings[at] for at in np.argsort(ranks, kind="stable")]


def _ngram_fits(readings: Sequence[Reading], line: Sequence[str], until: int, english: English) -> NDArray[np.float64]:
    """Return the trigram log probability of the line, from each reading's start up to the word `until`."""
    if not readings:
        return np.zeros(0)
    context = [START, START, *english.numbered(line[: readings[0].start])][-2:]
    runs = [context + english.numbered([*reading.words, *line[reading.stop : until]]) for reading in readings]
    earlier, last, word = np.array([run[at : at + 3] for run in runs for at in range(len(run) - 2)]).T
    logs = english.ngrams.log_probability(earlier, last, word)
    logs[word == UNKNOWN] -= UNKNOWN_PENALTY
    run_of_trigram = np.repeat(np.arange(len(runs)), [len(run) - 2 for run in runs])
    return np.bincount(run_of_trigram, logs).astype(np.float64)


def candidates_for(
    name: Sequence[str], line: Sequence[str], span: tuple[int, int], matcher: SoundMatcher
) -> Candidates:
    """Describe the likeliest readings for ranking, with the sentence model's view of each."""
    english = matcher.english
    start, stop = span
    until = stop + _WORDS_AFTER
    readings = readings_of(name, line, span, matcher)[:_RESCORED]

    before = english.numbered(line[:start][-_WORDS_BEFORE:])
    after = english.numbered(line[stop:until])
    person = POSSESSIVE_NAME if line[stop - 1].endswith("'s") else NAME
    continuations = [english.numbered([*reading.words, *line[reading.stop : until]]) for reading in readings]
    continuations.append(english.numbered(line[start:stop]) + after)
    continuations.append([person, *after])
    *fluencies, as_written, as_person = english.fluency(before, continuations, ends=until >= len(line)).tolist()

    fits = _ngram_fits(readings, line, until, english).tolist()
    features = [
        [
            reading.cost,
            fluency,
            fit,
            len(reading.words),
            reading.stop > stop,
            reading.stop > stop and reading.words[-1].endswith(line[stop]),
            english.log_frequency[english.numbered(reading.words)].min(),
            _spelling_likeness(reading, line),
        ]
        for reading, fluency, fit in zip(readings, fluencies, fits, strict=True)
    ]
    return Candidates(readings, np.array(features, float).reshape(-1, len(FEATURES)), as_written, as_person)


def _spelling_likeness(reading: Reading, line: Sequence[str]) -> float:
    return SequenceMatcher(None, "".join(reading.words), "".join(line[reading.start : reading.stop])).ratio()
