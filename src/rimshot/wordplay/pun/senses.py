"""The two senses that a homographic pun plays on."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from rimshot.language.english import English

_RANK_PENALTY = 0.06
_LIKENESS_PENALTY = 0.5


def two_senses(words: Sequence[str], at: int, english: English) -> tuple[str, str] | None:
    """Describe the sense that the sentence points to most, and the best one that is unlike it."""
    word = words[at]
    ranks = Counter[str]()  # WordNet lists the senses of each part of speech commonest first
    labels = []
    unit_vectors = []
    rarities = []
    for sense in english.senses(word):
        ranks[sense.part_of_speech] += 1
        terms = [term for term in (*sense.synonyms[:2], *sense.broader) if not english.repeats([term], [word])]
        vector = english.meanings(part for term in terms for part in term.lower().split() if part != word).sum(0)
        if vector.any():
            labels.append(", ".join(dict.fromkeys(terms[:2])))
            unit_vectors.append(vector / np.linalg.norm(vector))
            rarities.append(np.log(ranks[sense.part_of_speech]))
    if len(labels) < 2:
        return None
    vectors = np.array(unit_vectors)
    context = english.meanings(other for other in words if other != word and english.is_content_word(other))
    support = (vectors @ context.T).max(1, initial=0) - _RANK_PENALTY * np.array(rarities)
    first = int(support.argmax())
    as_second = support - _LIKENESS_PENALTY * (vectors @ vectors[first])
    as_second[np.array(labels) == labels[first]] = -np.inf
    second = int(as_second.argmax())
    return f"{word} ({labels[first]})", f"{word} ({labels[second]})"
