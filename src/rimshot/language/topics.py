"""Finding words on a topic."""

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
    vector = english.meanings([word for word in words if english.is_content_word(word)] or words).sum(0)
    if not vector.any():
        raise RimshotError(f'"{topic[:60]}" is not a topic that Rimshot knows. Use everyday English words.')
    vectors = english.unit_vectors
    vector = vector / np.linalg.norm(vector) + vectors[np.argsort(-(vectors @ vector))[:_NEIGHBOURS]].mean(0)
    closeness: NDArray[np.float32] = vectors @ (vector / np.linalg.norm(vector))
    return closeness


def nouns_about(topic: str, english: English, *, least: float) -> list[tuple[str, float]]:
    """Return nouns at `least` so close to a topic, closest first. A kind of the topic counts as closer."""
    closeness, heads = topic_closeness(topic, english), {*map(english.lemma, spoken_words(topic[:200]))}
    nouns = []
    for number in np.argsort(-closeness)[:_CONSIDERED].tolist():
        word = english.words[number]
        if any(sense.part_of_speech == "n" for sense in english.senses(word)) or english.is_proper[number]:
            nouns.append((word, float(closeness[number]) + _KIND_BONUS * is_kind_of(word, heads, english)))
    return sorted((noun for noun in nouns if noun[1] >= least), key=lambda noun: -noun[1])


def is_kind_of(word: str, heads: set[str], english: English) -> bool:
    """Tell whether a noun, in its first sense, falls under one of `heads`."""
    terms = {word}
    for _ in range(_KIND_DEPTH):
        firsts = (next((s for s in english.senses(term) if s.part_of_speech == "n"), None) for term in terms)
        terms = {term.split()[-1] for sense in firsts if sense for term in sense.broader[:2]}
        if terms & heads:
            return True
    return False
