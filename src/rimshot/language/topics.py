"""Finding words on a topic."""

from collections.abc import Set

import numpy as np
from numpy.typing import NDArray

from rimshot.errors import RimshotError
from rimshot.language.english import English
from rimshot.language.words import spoken_words

_NEIGHBOURS = 12
_CONSIDERED = 1500
_KIND_BONUS = 0.2
_KIND_DEPTH = 6


def topic_closeness(topic: str, english: English) -> NDArray[np.float32]:
    """Return how close each numbered word is to a topic. Its nearest words widen it."""
    words = spoken_words(topic[:200])
    content_words = [word for word in words if english.is_content_word(word)]
    vector = english.meanings(content_words or words).sum(0)
    if not vector.any():
        raise RimshotError(f'"{topic[:60]}" is not a topic that Rimshot knows. Use everyday English words.')
    vectors = english.unit_vectors
    nearest = np.argsort(-(vectors @ vector))[:_NEIGHBOURS]
    vector = vector / np.linalg.norm(vector) + vectors[nearest].mean(0)
    closeness: NDArray[np.float32] = vectors @ (vector / np.linalg.norm(vector))
    return closeness


def nouns_about(topic: str, english: English, *, least: float) -> list[tuple[str, float]]:
    """Return nouns at `least` so close to a topic, closest first. A kind of the topic counts as closer."""
    closeness = topic_closeness(topic, english)
    kinds = {english.lemma(word) for word in spoken_words(topic[:200])}
    nouns = []
    for number in np.argsort(-closeness)[:_CONSIDERED].tolist():
        word = english.words[number]
        if english.is_noun(word) or english.is_proper[number]:
            bonus = _KIND_BONUS if is_kind_of(word, kinds, english) else 0.0
            nouns.append((word, float(closeness[number]) + bonus))
    return sorted((noun for noun in nouns if noun[1] >= least), key=lambda noun: -noun[1])


def is_kind_of(word: str, kinds: Set[str], english: English) -> bool:
    """Tell whether a noun, in its first sense, falls under one of `kinds`."""
    terms = {word}
    for _ in range(_KIND_DEPTH):
        terms = {broader for term in terms for broader in _broader_nouns(term, english)}
        if not terms.isdisjoint(kinds):
            return True
    return False


def _broader_nouns(word: str, english: English) -> list[str]:
    """Return what a noun's first sense is a kind of. A phrase is given by its last word."""
    for sense in english.senses(word):
        if sense.part_of_speech == "n":
            return [term.split()[-1] for term in sense.broader[:2]]
    return []
