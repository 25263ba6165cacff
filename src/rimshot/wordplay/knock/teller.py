"""`tell_knock_knock`: name, then sound-alike, then a sentence that starts with it."""

import re
import secrets
import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from rimshot.commands import COMMANDS
from rimshot.errors import RimshotError, checked_count
from rimshot.inputs import column_of
from rimshot.language.english import english
from rimshot.language.lists import first_names, lines_of
from rimshot.language.ngrams import START
from rimshot.language.search import Lexicon
from rimshot.language.taste import Taste
from rimshot.language.topics import nouns_about, topic_closeness
from rimshot.language.words import spoken_words
from rimshot.models.in_use import ModelChoice, Models
from rimshot.tables.table import text_of
from rimshot.wordplay.knock.checker import Checker
from rimshot.wordplay.knock.completion import Completion, completions
from rimshot.wordplay.knock.form import five_lines
from rimshot.wordplay.knock.openings import Opening, openings_for

MOST_JOKES = 100

_OPENING_WORDS = 9000
_SENTENCE_WORDS = 2200
_OPENINGS_TRIED = 16
_LINES_JUDGED = 4
_LEAST_SENSE = 1.85
_LEAST_NATURAL = -7.5
_ENOUGH_OPENINGS = 3
_LEAST_MISUSE = -1.0
_LEAST_CLOSENESS = 0.45
_DOORSTEP = "door open outside inside cold come me you your let please tonight today"
_SENTENCE = re.compile(r"[^.!?\n]+[.!?]*")


@dataclass(frozen=True, slots=True)
class KnockKnockJoke:
    """`reading` is what the name is heard as, `heard` the last line with that in place, and `text` all five lines."""

    name: str
    punchline: str
    reading: str
    heard: str
    text: str


class _Teller:
    def __init__(
        self, checker: Checker, block: tuple[str, ...], topic: str | None, corpus: list[str] | None, seed: int
    ) -> None:
        self.ear, self._judge, self._seed = checker.ear, checker.judge, seed
        self._english, self.taste = checker.ear.english, Taste(block)
        self._allowed = _allowed_words(block)
        self._choices = np.flatnonzero(self._allowed[:_SENTENCE_WORDS])
        self._bonus = np.float32(0.6) * np.isin(self._choices, self._english.numbered(_DOORSTEP.split()))
        if topic is not None:
            self._bonus += 2 * (topic_closeness(topic, self._english)[self._choices] > 0.5)
        self._own_sentences: dict[str, list[str]] | None = None
        if corpus is not None:
            self._own_sentences = {}
            for sentence in dict.fromkeys(found.strip(' "“”') for text in corpus for found in _SENTENCE.findall(text)):
                if 2 <= len(words := spoken_words(sentence)) <= 16:
                    self._own_sentences.setdefault(words[0], []).append(sentence)

    def jokes(self, name: str, most: int) -> list[tuple[float, KnockKnockJoke]]:
        """Return a name's jokes with their quality, best first, and different openings before repeated ones."""
        words = spoken_words(name)
        if self.taste.objection_to_name(words):
            return []
        random = np.random.default_rng([self._seed, zlib.crc32(" ".join(words).encode())])
        ranked: list[tuple[float, KnockKnockJoke]] = []
        tried = fruitful = 0
        for opening in openings_for(words, self.ear, self._allowed):
            if lines := self._lines(opening, words, random, _LINES_JUDGED + most):
                judged = (self._judged(name, words, opening, line) for line in lines)
                found = sorted(filter(None, judged), key=lambda joke: -joke[0])
                ranked += [(quality - 2 * repeats, joke) for repeats, (quality, joke) in enumerate(found)]
                tried, fruitful = tried + 1, fruitful + bool(found)
                if tried >= _OPENINGS_TRIED + most or fruitful >= _ENOUGH_OPENINGS + most // 2:
                    break
        different = {joke.punchline: (quality, joke) for quality, joke in sorted(ranked, key=lambda joke: joke[0])}
        return sorted(different.values(), key=lambda joke: -joke[0])[:most]

    def _lines(self, opening: Opening, name: list[str], random: np.random.Generator, most: int) -> list[Completion]:
        """Return fit endings, no two of which differ only in their last words."""
        if self._own_sentences is None:
            numbers = self._english.numbered(opening.words)
            endings = completions(numbers, self._choices, self._bonus, self._english, random, 2)
        else:
            endings = [
                Completion(tuple(words[len(opening.words) :]), "?" if "?" in sentence else ".", -0.2 * len(words))
                for sentence in self._own_sentences.get(opening.words[0], ())
                if tuple((words := spoken_words(sentence))[: len(opening.words)]) == opening.words
            ]
        different: dict[tuple[str, ...], Completion] = {}
        for ending in sorted(endings, key=lambda ending: -ending.score):
            ways = [*opening.words, *ending.words], [*name, *ending.words], [*name, "who"]
            if len(different) < most and ending.score > _LEAST_NATURAL and not any(map(self.taste.objection, ways)):
                different.setdefault(ending.words[:2], ending)
        return list(different.values())

    def _judged(
        self, name: str, words: list[str], opening: Opening, ending: Completion
    ) -> tuple[float, KnockKnockJoke] | None:
        sense = self._judge.makes_sense(" ".join([*opening.words, *ending.words]))
        numbers = [START, *self._english.numbered([*opening.words, *ending.words])]
        attested = float(np.mean([self._english.ngrams.has(numbers[at : at + 3]) for at in range(len(numbers) - 2)]))
        if sense + 2 * attested < _LEAST_SENSE and self._own_sentences is None:
            return None
        line = " ".join(filter(None, [*words, opening.tail, *ending.words]))
        misuse = self._judge.misuses_name(line, " ".join(words))
        if misuse < _LEAST_MISUSE and self._own_sentences is None:
            return None
        written, mark = self._english.written, "?" if ending.mark == "?" else "!"
        punchline = f"{name}{'-' * bool(opening.tail)}{opening.tail} {written(ending.words)}".rstrip() + mark
        heard = written([*opening.words, *ending.words])
        text = five_lines(name, punchline)
        joke = KnockKnockJoke(name, punchline, written(opening.words), heard[0].upper() + heard[1:] + mark, text)
        return opening.quality + 0.5 * ending.score + sense + 2 * attested + 0.3 * min(misuse, 2), joke


@lru_cache(maxsize=8)
def _allowed_words(block: tuple[str, ...]) -> NDArray[np.bool_]:
    """Return which numbered words a joke may use: common, fit, and more than a letter or an abbreviation."""
    # Delicate words are harmless in a name, but a sentence made at random may hurt with them.
    language, taste = english(), Taste([*block, *lines_of("delicate.txt")])
    allowed = np.zeros(len(language.words), bool)
    for word, number in islice(language.numbers.items(), _OPENING_WORDS):
        is_real = (
            word in ("a", "i") or (number < 700 and len(word) > 1) or (len(word) > 2 and bool(language.senses(word)))
        )
        is_name = language.is_proper[number] and not word.startswith("i'") and word != "i"
        allowed[number] = is_real and not is_name and not taste.objection([word])
    return allowed


def _tidy(name: str) -> str:
    """Return a name as a joke spells it. Other characters could hide what the word check must see."""
    tidy = " ".join(name.strip(" \t\n.!?").replace("’", "'").split())
    if (
        len(tidy) > 60
        or not re.fullmatch(r"[^\W\d_]+(?:(?:[ '-]|\. )[^\W\d_]+)*", tidy)
        or not "".join(spoken_words(tidy)).isascii()
    ):
        raise RimshotError("A name is 1 to 60 Latin letters, with spaces, hyphens or apostrophes between them.")
    return (tidy[0].upper() + tidy[1:]) if not tidy.isupper() else tidy.capitalize()


def _names(topic: str | None, seed: int) -> Iterator[tuple[str, float]]:
    """Yield names to try, each with a bonus for being on the topic."""
    random = np.random.default_rng(seed)
    if topic is None:
        yield from ((str(name), 0.0) for name in random.permutation(first_names()))
        return
    nouns = nouns_about(topic, english(), least=_LEAST_CLOSENESS)
    noise = 0.04 * random.standard_normal(len(nouns))
    for at in np.argsort([-closeness for _, closeness in nouns] + noise):
        if nouns[at][0].isalpha():
            yield nouns[at][0].capitalize(), 6 * nouns[at][1]


def tell_knock_knock(
    name: str | None = None,
    *,
    topic: str | None = None,
    n: int = 1,
    seed: int | None = None,
    block: Iterable[str] = (),
    corpus: Iterable[str] | None = None,
    model: ModelChoice = None,
) -> list[KnockKnockJoke]:
    """Invent up to `n` jokes that are fit for children, best first: on a name, on a topic, or on anything.

    The list is empty if there is no good joke; `nearby_names` then has suggestions. `block` adds unfit words
    and phrases. With a `corpus` of texts, the last lines are its sentences. Without a `seed`, a name or topic
    gives the same jokes each time and neither gives new ones.

    >>> tell_knock_knock("Lettuce")[0].reading
    'let us'
    """
    checked_count(n, MOST_JOKES)
    if seed is None:
        seed = secrets.randbits(32) if name is None and topic is None else 0
    texts = None if corpus is None else [*map(text_of, column_of(corpus, "corpus"))]
    teller = _teller(block, topic, texts, seed % 2**32, model)
    if name is not None:
        return [joke for _, joke in teller.jokes(_tidy(name), n)]
    found: dict[str, tuple[float, KnockKnockJoke]] = {}
    for candidate, bonus in _names(topic, seed % 2**32):
        for quality, joke in teller.jokes(candidate, 1):
            if all(other.reading != joke.reading for _, other in found.values()):
                found.setdefault(english().lemma(candidate.lower()), (quality + bonus, joke))
        if len(found) >= 3 * n:
            break
    return [joke for _, joke in sorted(found.values(), key=lambda joke: -joke[0])[:n]]


def _teller(
    block: Iterable[str], topic: str | None, corpus: list[str] | None, seed: int, model: ModelChoice
) -> _Teller:
    blocked = tuple(map(text_of, column_of(block, "block")))
    models = Models.of(model, COMMANDS["tell_knock_knock"].models)
    return _Teller(models.load(Checker, "knock"), blocked, topic, corpus, seed)


def nearby_names(name: str, n: int = 3, *, block: Iterable[str] = (), model: ModelChoice = None) -> list[str]:
    """Return up to `n` first names that sound most like `name` and do give a joke."""
    teller = _teller(block, None, None, 0, model)
    ear = teller.ear
    matches = _name_lexicon().search(ear.say(spoken_words(_tidy(name))), ear.costs)
    order = np.argsort(matches.cost - ear.costs.reward * matches.end, kind="stable")
    others: Sequence[str] = list(dict.fromkeys(first_names()[entry] for entry in matches.entry[order]))[:40]
    return list(islice((other for other in others if other != _tidy(name) and teller.jokes(other, 1)), n))


@cache
def _name_lexicon() -> Lexicon:
    return Lexicon([english().pronouncer.say(spoken_words(name)) for name in first_names()])
