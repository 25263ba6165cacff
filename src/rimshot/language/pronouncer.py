"""From spellings to pronunciations: a dictionary, and a small network for the words that it lacks."""

import re

import numpy as np
from numpy.typing import NDArray

from rimshot.language.phones import from_arpabet
from rimshot.models.folder import Weights
from rimshot.models.packing import unpack_words

LETTERS = " abcdefghijklmnopqrstuvwxyz'"
REACH = 5

_DIGITS = "zero one two three four five six seven eight nine".split()  # noqa: SIM905
# The reduced forms of grammar words in running speech. The dictionary gives only their careful forms.
_CASUAL = {
    "of": ["AH0"], "and": ["AH0 N", "N"], "you": ["Y AH0"], "your": ["Y ER0"], "you're": ["Y ER0"],
    "them": ["AH0 M"], "her": ["ER0"], "him": ["IH0 M"], "his": ["IH0 Z"], "he": ["IY0"], "he's": ["IY0 Z"],
    "have": ["AH0 V", "HH AE1 F"], "had": ["AH0 D"], "has": ["AH0 Z"], "to": ["D AH0"], "do": ["D AH0"],
    "it's": ["S"], "i": ["AH0"], "i'll": ["AA1 L"], "i'm": ["AH0 M"], "i've": ["AH0 V"], "don't": ["D OW1 N"],
    "the": ["D AH0"], "just": ["JH AH1 S"], "want": ["W AA1 N"], "let": ["L EH1"], "about": ["B AW1 T"],
    "is": ["Z"], "in": ["AH0 N"], "on": ["AH0 N"], "at": ["AH0 T"], "my": ["M AH0"], "me": ["M IY0"],
    "us": ["AH0 S"], "would": ["W AH0 D", "AH0 D"], "will": ["AH0 L"], "can": ["K AH0", "K AE1"], "did": ["D"],
}  # fmt: skip
_ING = from_arpabet("IH0 NG")
_IN = from_arpabet("IH0 N")


def letter_windows(word: str) -> NDArray[np.intp]:
    """Return the numbers of the letters around each letter, shaped (letters, 2 * REACH + 1)."""
    numbers = np.pad([LETTERS.index(letter) for letter in word], REACH)
    return np.lib.stride_tricks.sliding_window_view(numbers, 2 * REACH + 1)


class Pronouncer:
    """Gives the pronunciations of any lower-case word."""

    def __init__(self, dictionary: Weights, speller: Weights) -> None:
        self.dictionary = dict(zip(unpack_words(dictionary["words"]), unpack_words(dictionary["sounds"]), strict=True))
        self._sounds = unpack_words(speller["sounds"])
        self._speller = {name: array.astype(np.float32) for name, array in speller.items()}

    def variants(self, word: str) -> list[str]:
        """Return a lower-case word's pronunciations, the usual one first; one empty string if it has none."""
        if known := self.dictionary.get(word):
            return known.split()
        pieces = [_DIGITS[int(piece)] if piece.isdigit() else piece for piece in re.findall("[a-z']+|[0-9]", word)]
        if pieces != [word]:
            return [self.say(pieces)]
        return ["".join(self.by_letter(word))]

    def casual_variants(self, word: str) -> list[str]:
        """Return `variants`, and then how the word may sound in quick speech."""
        careful = self.variants(word)
        dropped_g = [sound.removesuffix(_ING) + _IN for sound in careful if sound.endswith(_ING)]
        return list(dict.fromkeys([*careful, *dropped_g, *map(from_arpabet, _CASUAL.get(word, ()))]))

    def say(self, words: list[str]) -> str:
        """Return the usual pronunciation of words in a row."""
        return "".join(self.variants(word)[0] for word in words)

    def by_letter(self, word: str) -> list[str]:
        """Guess the sounds, from none to a few, that each letter of a word in `LETTERS` stands for."""
        weights = self._speller
        states = weights["net.0.weight"][letter_windows(word)].reshape(len(word), -1)
        for layer in (2, 4):
            states = np.maximum(states @ weights[f"net.{layer}.weight"].T + weights[f"net.{layer}.bias"], 0)
        logits = states @ weights["net.6.weight"].T + weights["net.6.bias"]
        return [self._sounds[at] for at in logits.argmax(1)]
