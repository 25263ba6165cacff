"""`tell_knock_knock` and `nearby_names`: choosing the names to write jokes on."""

import re
import secrets
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import islice

import numpy as np

from rimshot.commands import COMMANDS
from rimshot.errors import RimshotError, checked_count
from rimshot.inputs import column_of
from rimshot.language.english import English
from rimshot.language.lists import first_names
from rimshot.language.search import Lexicon
from rimshot.language.topics import nouns_about
from rimshot.language.words import spoken_words
from rimshot.models.in_use import ModelChoice, Models
from rimshot.tables.table import text_of
from rimshot.wordplay.knock.checker import KnockChecker
from rimshot.wordplay.knock.writer import JokeWriter, KnockKnockJoke, RankedJoke, best_first

__all__ = ["KnockKnockJoke", "nearby_names", "tell_knock_knock"]

MOST_JOKES = 100

_NAME = re.compile(r"[^\W\d_]+(?:(?:[ '-]|\. )[^\W\d_]+)*")
_LEAST_CLOSENESS = 0.45
_CLOSENESS_WEIGHT = 6
_CLOSENESS_NOISE = 0.04
_FOUND_PER_JOKE = 3
_NEARBY_NAMES_TRIED = 40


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
    """Invent jokes that are fit for children, best first: on a name, on a topic, or on anything.

    The list is empty if there is no good joke; `nearby_names` then has suggestions.

    Args:
        name: Who is at the door. None tries many names.
        topic: Choose names on this topic or, with a name, steer the last line toward it.
        n: The most jokes, from 1 to 100.
        seed: Another seed gives other jokes. Without one, a name or topic gives the same jokes each time, and a
            call with neither gives new ones.
        block: More words and phrases never to use.
        corpus: Texts whose sentences are to be the last lines.
        model: A `knock` or `language` folder made by `train`, or both, in place of the shipped ones.

    >>> tell_knock_knock("Lettuce")[0].reading
    'let us'
    """
    checked_count(n, MOST_JOKES)
    if seed is None:
        seed = secrets.randbits(32) if name is None and topic is None else 0
    seed %= 2**32
    texts = None if corpus is None else [*map(text_of, column_of(corpus, "corpus"))]
    writer = _writer(block, topic, texts, seed, model)
    if name is None:
        jokes = _jokes_on_names(writer, _names(topic, seed, writer.english), _FOUND_PER_JOKE * n)
    else:
        jokes = writer.jokes(_tidy(name), n)
    return [ranked.joke for ranked in jokes[:n]]


def nearby_names(name: str, n: int = 3, *, block: Iterable[str] = (), model: ModelChoice = None) -> list[str]:
    """Return the first names that sound most like `name` and do give a joke.

    Args:
        name: A name for which `tell_knock_knock` may have found no joke.
        n: The most names.
        block: More words and phrases that a joke must not use.
        model: A `knock` or `language` folder made by `train`, or both, in place of the shipped ones.
    """
    writer = _writer(block, None, None, 0, model)
    name = _tidy(name)
    costs = writer.matcher.costs
    matches = _name_lexicon(writer.english).search(writer.matcher.say(spoken_words(name)), costs)
    order = np.argsort(matches.cost - costs.reward * matches.end, kind="stable")
    closest = list(dict.fromkeys(first_names()[entry] for entry in matches.entry[order]))[:_NEARBY_NAMES_TRIED]
    with_jokes = (other for other in closest if other != name and writer.jokes(other, 1))
    return list(islice(with_jokes, n))


def _writer(
    block: Iterable[str], topic: str | None, corpus: list[str] | None, seed: int, model: ModelChoice
) -> JokeWriter:
    blocked = tuple(map(text_of, column_of(block, "block")))
    models = Models.of(model, COMMANDS["tell_knock_knock"].models)
    checker = models.load(KnockChecker, "knock", models.load(English, "language"))
    return JokeWriter(checker, blocked, topic, corpus, seed)


def _tidy(name: str) -> str:
    """Return a name as a joke spells it. Other characters could hide what the word filter must see."""
    tidy = " ".join(name.strip(" \t\n.!?").replace("’", "'").split())
    if len(tidy) > 60 or not _NAME.fullmatch(tidy) or not "".join(spoken_words(tidy)).isascii():
        raise RimshotError("A name is 1 to 60 Latin letters, with spaces, hyphens or apostrophes between them.")
    return tidy.capitalize() if tidy.isupper() else tidy[0].upper() + tidy[1:]


def _names(topic: str | None, seed: int, english: English) -> Iterator[tuple[str, float]]:
    """Yield names to try, each with a bonus for being on the topic."""
    random = np.random.default_rng(seed)
    if topic is None:
        yield from ((str(name), 0.0) for name in random.permutation(first_names()))
        return
    nouns = nouns_about(topic, english, least=_LEAST_CLOSENESS)
    noise = _CLOSENESS_NOISE * random.standard_normal(len(nouns))
    for at in np.argsort(noise - np.array([closeness for _, closeness in nouns])):
        noun, closeness = nouns[at]
        if noun.isalpha():
            yield noun.capitalize(), _CLOSENESS_WEIGHT * closeness


def _jokes_on_names(writer: JokeWriter, names: Iterable[tuple[str, float]], enough: int) -> list[RankedJoke]:
    """Return one joke a name, best first. No two share a reading, or have forms of one word for their names."""
    by_lemma: dict[str, RankedJoke] = {}
    for name, bonus in names:
        for ranked in writer.jokes(name, 1):
            if all(other.joke.reading != ranked.joke.reading for other in by_lemma.values()):
                lemma = writer.english.lemma(name.lower())
                by_lemma.setdefault(lemma, RankedJoke(ranked.joke, ranked.quality + bonus))
        if len(by_lemma) >= enough:
            break
    return best_first(by_lemma.values())


@lru_cache(maxsize=2)
def _name_lexicon(english: English) -> Lexicon:
    return Lexicon([english.pronouncer.say(spoken_words(name)) for name in first_names()])
