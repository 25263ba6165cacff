"""The two senses that a homographic pun plays on."""

from collections.abc import Sequence

import numpy as np

from rimshot.language.english import English

_RANK_PENALTY = 0.06


def two_senses(words: Sequence[str], at: int, english: English) -> tuple[str, str] | None:
    """Describe the sense that the sentence points to most, and the best one that is unlike it."""
    word = words[at]
    ranks: dict[str, int] = {}
    described = []
    for sense in english.senses(word):
        rank = ranks[sense.part_of_speech] = ranks.get(sense.part_of_speech, 0) + 1
        terms = [term for term in (*sense.synonyms[:2], *sense.broader) if not english.repeats([term], [word])]
        vector = english.meanings(part for term in terms for part in term.lower().split() if part != word).sum(0)
        if vector.any():
            described.append((", ".join(dict.fromkeys(terms[:2])), vector / np.linalg.norm(vector), np.log(rank)))
    if len(described) < 2:
        return None
    labels, vectors, rarity = zip(*described, strict=True)
    context = english.meanings(other for other in words if other != word and english.is_content_word(other))
    support = (np.array(vectors) @ context.T).max(1, initial=0) - _RANK_PENALTY * np.array(rarity)
    first = int(support.argmax())
    unlike = support - 0.5 * (np.array(vectors) @ vectors[first]) - 9 * (np.array(labels) == labels[first])
    return f"{word} ({labels[first]})", f"{word} ({labels[int(unlike.argmax())]})"
