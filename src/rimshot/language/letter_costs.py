"""The costs of confusing letters, for the sound-alike search of Taylor & Mazlack 2004."""

import re
from string import ascii_lowercase

import numpy as np

from rimshot.language.phones import FIRST_SYMBOL
from rimshot.language.search import Costs

_DIGRAPHS = {"ph": "f", "ck": "k", "wh": "w", "qu": "kw", "x": "ks", "th": "1", "sh": "2", "ch": "3", "ng": "4"}
_LETTERS = ascii_lowercase + "1234"
_SIMILAR_LETTERS = {
    0.8: "ck cs sz iy fv gj kq 23 n4",
    0.65: "ae ei ai ao ou au eo eu iu io ey",
    0.5: "bp dt gk mn lr vw bv 1d 1t 1f 1s 2s 3t 3j 3k uw rw",
}


def letter_symbols(word: str) -> str:
    """Return a spelling as the symbols of `letter_costs`.

    >>> letter_symbols("philly") == letter_symbols("fily")
    True
    """
    letters = re.sub("[^a-z]", "", word)
    letters = re.sub(r"(.)\1", r"\1", letters)
    letters = re.sub("|".join(_DIGRAPHS), lambda found: _DIGRAPHS[found[0]], letters)
    return "".join(chr(FIRST_SYMBOL + _LETTERS.index(letter)) for letter in letters)


def letter_costs() -> Costs:
    """Return a reconstruction of the unpublished table of similar letters in Taylor & Mazlack 2004."""
    similarity = np.eye(len(_LETTERS), dtype=np.float32)
    for value, pairs in _SIMILAR_LETTERS.items():
        for pair in pairs.split():
            one, other = map(_LETTERS.index, pair)
            similarity[one, other] = value
            similarity[other, one] = value
    gaps = np.array([_gap_cost(letter) for letter in _LETTERS], np.float32)
    return Costs(substitute=np.float32(8) * (1 - similarity), drop=gaps, add=gaps)


def _gap_cost(letter: str) -> float:
    """Letters that are often silent cost least to add or leave out."""
    if letter in "eh":
        return 2.5
    return 4.0 if letter in "aiouywgt" else 6.0
