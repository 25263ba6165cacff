"""Learning from examples what it costs to hear one phone as another."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from rimshot.language.phones import PHONES
from rimshot.language.search import Costs, edit_table, symbols_of

# Place (lips 0 to throat 6), manner and voicing.
_CONSONANTS = {
    "P": (0, "stop", 0), "B": (0, "stop", 1), "T": (3, "stop", 0), "D": (3, "stop", 1), "K": (5, "stop", 0),
    "G": (5, "stop", 1), "F": (1, "hiss", 0), "V": (1, "hiss", 1), "TH": (2, "hiss", 0), "DH": (2, "hiss", 1),
    "S": (3, "hiss", 0), "Z": (3, "hiss", 1), "SH": (4, "hiss", 0), "ZH": (4, "hiss", 1), "HH": (6, "hiss", 0),
    "M": (1, "nasal", 1), "N": (3, "nasal", 1), "NG": (4, "nasal", 1), "L": (3, "glide", 1), "R": (3, "glide", 1),
    "W": (1, "glide", 1), "Y": (4, "glide", 1),
}  # fmt: skip
# Height and backness, from 0 to 3, where a vowel starts and where it ends.
_VOWELS = {
    "IY": (3, 0, 3, 0), "IH": (2.3, 0.6, 2.3, 0.6), "EY": (1.7, 0.2, 2.6, 0.2), "EH": (1.3, 0.5, 1.3, 0.5),
    "AE": (0.4, 0.6, 0.4, 0.6), "AA": (0, 2.1, 0, 2.1), "AO": (0.6, 2.7, 0.6, 2.7), "OW": (1.4, 2.7, 2.3, 2.8),
    "UH": (2.2, 2.3, 2.2, 2.3), "UW": (3, 2.8, 3, 2.8), "AH": (1.2, 1.6, 1.2, 1.6), "AY": (0, 1.6, 2.2, 0.6),
    "AW": (0, 1.4, 2, 2.6), "OY": (1.2, 2.8, 2.3, 0.6),
}  # fmt: skip
# How many observations of each phone the articulatory guess is worth.
_PRIOR_WEIGHT = 60


def _distance(one: str, other: str) -> float:
    if (one in _CONSONANTS) != (other in _CONSONANTS):
        return 8.0
    if one in _CONSONANTS:
        place, manner, voice = _CONSONANTS[one]
        other_place, other_manner, other_voice = _CONSONANTS[other]
        by_manner = 0.0 if manner == other_manner else 1.6
        by_voice = 0.0 if voice == other_voice else 0.8
        return 2.2 + 0.5 * abs(place - other_place) + by_manner + by_voice
    gap = float(np.linalg.norm(np.subtract(_VOWELS[one[:2]], _VOWELS[other[:2]])))
    stresses = int(one[2]) + int(other[2])
    return 0.7 if one[:2] == other[:2] else 1.2 + 0.4 * stresses + (0.6 + 0.1 * stresses) * gap


def _cost_of_dropping(phone: str) -> float:
    if phone in ("HH", "AH0", "Y", "T", "D"):
        return 3.0
    return 6.0 if phone.endswith("1") else 4.2


def articulatory_costs() -> Costs:
    """Return costs from how phones are made, before any example has been seen."""
    substitute = np.array([[0.0 if a == b else _distance(a, b) for b in PHONES] for a in PHONES], np.float32)
    gap = np.array([_cost_of_dropping(phone) for phone in PHONES], np.float32)
    return Costs(substitute, gap, gap + np.float32(0.8))


def learn_costs(pairs: Iterable[tuple[str, str]], rounds: int = 3) -> Costs:
    """Fit phone costs to (meant, said) pronunciations, by aligning them and counting what became of what."""
    pairs = list(pairs)
    costs = prior = articulatory_costs()
    size = len(PHONES)
    guess = np.exp(-np.column_stack([prior.substitute, prior.drop]))
    for _ in range(rounds):
        counts = np.zeros((size + 1, size + 1))
        for meant, said in pairs:
            _count_edits(meant, said, costs, counts)
        became = counts[:size] + _PRIOR_WEIGHT * guess / guess.sum(1, keepdims=True)
        # Against staying the same, so that a perfect match is free.
        relative = np.log(became.diagonal()[:, None] / became).clip(0.3) * (1 - np.eye(size, size + 1))
        # An added sound is judged against how often that sound is said at all.
        added = (counts[size, :size] + _PRIOR_WEIGHT * np.exp(-prior.add)) / (counts.sum(0)[:size] + _PRIOR_WEIGHT)
        substitute = relative[:, :size].astype(np.float32)
        drop = relative[:, size].astype(np.float32)
        costs = Costs(substitute, drop, (1.5 - np.log(added)).astype(np.float32))
    return costs


def _count_edits(meant: str, said: str, costs: Costs, counts: NDArray[np.float64]) -> None:
    """Add one alignment to `counts`, whose last row and column stand for no phone."""
    table = edit_table(meant, said, costs)
    meant_phones = symbols_of(meant)
    said_phones = symbols_of(said)
    row = len(meant)
    column = len(said)
    while row or column:
        one = meant_phones[row - 1]
        other = said_phones[column - 1]
        if row and column and table[row, column] >= table[row - 1, column - 1] + costs.substitute[one, other] - 1e-4:
            counts[one, other] += 1
            row -= 1
            column -= 1
        elif row and (not column or table[row, column] >= table[row - 1, column] + costs.drop[one] - 1e-4):
            counts[one, -1] += 1
            row -= 1
        else:
            counts[-1, other] += 1
            column -= 1
