"""Steps 2 and 3: the words that a name may be heard as, where it stands in the last line (type 1)."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher

import numpy as np
from numpy.typing import NDArray

from rimshot.language.ear import Ear
from rimshot.language.english import UNKNOWN_PENALTY
from rimshot.language.ngrams import NAME, NAMES, START, UNKNOWN
from rimshot.language.phones import with_glides
from rimshot.language.taste import is_obscene

# "What are" is how people write what "what're" would explain.
_RARE_CONTRACTION = re.compile(r"(?!you|we|they)\w+'re")
_WORDS_BEFORE = 4
_WORDS_AFTER = 3
_RESCORED = 36
_NGRAM_WEIGHT = 0.6
_OTHER_WAY_COST = 0.5
_PLAINLY_MEANT = 1.0
_WORTH_A_SEARCH = 1.5


@dataclass(frozen=True, slots=True)
class Hearing:
    """`line[start:stop]` heard as `words`, at a `cost` in sound."""

    start: int
    stop: int
    words: tuple[str, ...]
    cost: float

    def applied(self, line: Sequence[str]) -> list[str]:
        return [*line[: self.start], *self.words, *line[self.stop :]]


def locate(name: Sequence[str], line: Sequence[str], ear: Ear) -> tuple[int, int] | None:
    """Return where the name stands in the line: as it is, inflected, or opening a made-up word."""
    english, letters = ear.english, "".join(name).replace("'", "")
    opening = None
    for start in range(len(line)):
        for stop in range(start + 1, min(start + len(name) + 2, len(line)) + 1):
            written = "".join(line[start:stop]).replace("'", "")
            if written == letters and (stop - start <= len(name) or not all(map(english.is_word, line[start:stop]))):
                return start, stop
            if len(written) > len(letters):
                last = line[stop - 1]
                is_form = english.lemma(last) == english.lemma(name[-1]) or written == f"{letters}s"
                if written.startswith(letters) and (is_form or not english.is_word(last)):
                    opening = opening or (start, stop)
                break
    return opening


def ways_to_say(name: Sequence[str], written: Sequence[str], ear: Ear) -> list[str]:
    """Return one or two pronunciations of the name as it is written in the line. Tellers bend names to suit."""
    pronouncer, usual = ear.english.pronouncer, ear.say(written)
    if ear.by_letters:
        return [usual]
    letters, whole = "".join(name).replace("'", ""), "".join(written).replace("'", "")
    if len(whole) > len(letters) and whole.startswith(letters) and written[-1] not in pronouncer.dictionary:
        others = [ear.say([*name, whole[len(letters) :]])]
    else:
        others = [ear.say(written[:-1]) + sound for sound in pronouncer.variants(written[-1])[1:]]
        if whole.isascii() and whole.isalpha() and not ear.english.is_word(written[-1]):
            others.append("".join(pronouncer.by_letter(whole)))
    others.append(with_glides(usual))
    farthest = max(others, key=lambda other: ear.cost(other, usual), default=usual)
    return [usual, farthest] if ear.cost(farthest, usual) > _WORTH_A_SEARCH else [usual]


def hearings_of(name: Sequence[str], line: Sequence[str], span: tuple[int, int], ear: Ear) -> list[Hearing]:
    """Return what the span, alone or run into the next word, may be heard as; by sound and n-grams, best first."""
    english, (start, stop) = ear.english, span
    following = ear.say(line[stop : stop + 1])
    before = english.numbered(line[:start])
    costs: dict[tuple[int, tuple[str, ...]], float] = {}
    for way, said in enumerate(ways_to_say(name, line[start:stop], ear)):
        for phrase in ear.phrases(said + following, before=before, ends=[len(said)], most=80):
            words, end = tuple(english.words[number] for number in phrase.words), stop + (phrase.end > len(said))
            if end > stop and words[-1] == line[stop]:
                words, end = words[:-1], stop
            if words and not english.repeats(words, line[start:stop]) and not any(map(_RARE_CONTRACTION.match, words)):
                costs[end, words] = min(costs.get((end, words), np.inf), phrase.cost + way * _OTHER_WAY_COST)
    # A clean joke must not be explained with a dirty word that merely sounds near.
    hearings = [
        Hearing(start, end, words, cost)
        for (end, words), cost in costs.items()
        if cost <= _PLAINLY_MEANT or not any(map(is_obscene, words))
    ]
    if not hearings:
        return []
    ranks = [hearing.cost for hearing in hearings] - _NGRAM_WEIGHT * ngram_fit(hearings, line, stop + 3, ear)
    return [hearings[at] for at in np.argsort(ranks, kind="stable")]


def ngram_fit(hearings: Sequence[Hearing], line: Sequence[str], until: int, ear: Ear) -> NDArray[np.float64]:
    """Return the trigram log probability of the line, from each hearing's start up to the word `until`."""
    numbered = ear.english.numbered
    context = [START, START, *numbered(line[: hearings[0].start])][-2:]
    runs = [[*context, *numbered([*hearing.words, *line[hearing.stop : until]])] for hearing in hearings]
    earlier, last, word = np.array([run[at : at + 3] for run in runs for at in range(len(run) - 2)]).T
    logs = ear.english.ngrams.log_probability(earlier, last, word) - UNKNOWN_PENALTY * (word == UNKNOWN)
    return np.bincount(np.repeat(np.arange(len(runs)), [len(run) - 2 for run in runs]), logs).astype(np.float64)


@dataclass(frozen=True, slots=True)
class Candidates:
    """Hearings with a row of `features` each, and how well the line reads as written and with a person's name."""

    hearings: list[Hearing]
    features: NDArray[np.float64]
    as_written: float
    as_person: float


FEATURES = ("cost", "fluency", "ngram fit", "words", "runs on", "keeps next", "rarest", "spelling")


def candidates_for(name: Sequence[str], line: Sequence[str], span: tuple[int, int], ear: Ear) -> Candidates:
    """Describe the likeliest hearings for ranking, with the sentence model's view of each."""
    english, (start, stop) = ear.english, span
    hearings, until = hearings_of(name, line, span, ear)[:_RESCORED], stop + _WORDS_AFTER
    after = english.numbered(line[stop:until])
    person = NAMES if line[stop - 1].endswith("'s") else NAME
    continuations = [english.numbered([*hearing.words, *line[hearing.stop : until]]) for hearing in hearings]
    continuations += [english.numbered(line[start:stop]) + after, [person, *after]]
    before = english.numbered(line[:start][-_WORDS_BEFORE:])
    *fluency, as_written, as_person = english.fluency(before, continuations, ends=until >= len(line)).tolist()
    fits = ngram_fit(hearings, line, until, ear).tolist() if hearings else []
    features = [
        [
            hearing.cost,
            fluent,
            fit,
            len(hearing.words),
            hearing.stop > stop,
            hearing.stop > stop and hearing.words[-1].endswith(line[stop]),
            english.log_frequency[english.numbered(hearing.words)].min(),
            _spelling_likeness(hearing, line),
        ]
        for hearing, fluent, fit in zip(hearings, fluency, fits, strict=True)
    ]
    return Candidates(hearings, np.array(features, float).reshape(-1, len(FEATURES)), as_written, as_person)


def _spelling_likeness(hearing: Hearing, line: Sequence[str]) -> float:
    return SequenceMatcher(None, "".join(hearing.words), "".join(line[hearing.start : hearing.stop])).ratio()
