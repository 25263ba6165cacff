"""`check_pun`: does a sentence hold a pun, on which word, and what are its readings?"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, overload

import numpy as np

from rimshot.commands import COMMANDS
from rimshot.inputs import each_text, fault_in
from rimshot.language.english import English
from rimshot.language.foreign import is_english
from rimshot.language.words import BREAK, passages, words_of
from rimshot.models.backends import EncoderOnDemand
from rimshot.models.base import Base
from rimshot.models.folder import Model
from rimshot.models.in_use import ModelChoice, Models
from rimshot.models.linear import sigmoid
from rimshot.wordplay.matchers import phone_matcher
from rimshot.wordplay.pun.senses import two_senses
from rimshot.wordplay.pun.targets import TargetFinder

IS_PUN, IS_PUN_WORD, IS_SOUND_ALIKE = range(3)
PASSAGE_WORDS = 40

_DOUBT_PER_COST = 0.5


@dataclass(frozen=True, slots=True)
class PunCheck:
    """Whether a text holds a pun, and what the pun is.

    Attributes:
        is_pun: Whether the score is over 0.5.
        score: The probability of a pun.
        word: The word that carries the pun.
        kind: Whether that word sounds like another, or has two meanings.
        readings: For a `sound-alike`, the word that it sounds like and the word itself. For a `double meaning`,
            two senses of the word.
        error: Why the text could not be checked. The results are then None.
    """

    is_pun: bool | None
    score: float | None
    word: str | None
    kind: Literal["sound-alike", "double meaning"] | None
    readings: tuple[str, ...]
    error: str | None = None


@dataclass(frozen=True, slots=True)
class PunLocation:
    """The probability of a pun in `words`, its likeliest place, and the logit that it is a sound-alike."""

    words: list[str]
    score: float
    at: int
    sound_alike: float


def _passages(text: str) -> list[list[str]]:
    """The training puns have no punctuation to learn from, so sentence breaks only choose where to cut."""
    parts = passages(words_of(text), PASSAGE_WORDS)
    unmarked = [[word for word in part if word not in (BREAK, "$", "%")] for part in parts]
    return [words for words in unmarked if words]


class PunChecker(EncoderOnDemand):
    """A loaded `pun` model: an adapter that finds the pun's word, and a ranker of what that word sounds like."""

    def __init__(self, model: Model, english: English) -> None:
        super().__init__(Base.of(model.card), model.parts["adapter"])
        self.name = str(model.card["name"])
        self.english = english
        self._matcher = phone_matcher(model, english)
        self._head = model.parts["head"]
        self._target_weights = np.array(model.card["weights"]["target"], float)

    @cached_property
    def _finder(self) -> TargetFinder:
        return TargetFinder(self._matcher)

    def locate(self, text: str) -> PunLocation | None:
        """Return the passage likeliest to hold a pun, or None if none is English."""
        locations = [self._locate_in(words) for words in _passages(text) if is_english(words, self.english)]
        return max(locations, key=lambda location: location.score, default=None)

    def _locate_in(self, words: list[str]) -> PunLocation:
        tokens, firsts = self.encoder.tokenize.by_word(words)
        outputs = self.encoder.tagged(tokens, self._head)
        score = float(sigmoid(outputs[:, IS_PUN].mean()))
        at = int(outputs[firsts, IS_PUN_WORD].argmax())
        return PunLocation(words, score, at, float(outputs[firsts[at], IS_SOUND_ALIKE]))

    def target(self, words: Sequence[str], at: int) -> tuple[str | None, float]:
        """Return the word that a pun word likeliest sounds like, and a logit that rises with their likeness."""
        others, features = self._finder.candidates(words, at)
        if not others:
            return None, 0.0
        best = int((features @ self._target_weights).argmax())
        cost = float(features[best, 0])
        return others[best], 1 - _DOUBT_PER_COST * cost

    def check(self, text: str) -> PunCheck:
        if error := fault_in(text):
            return PunCheck(None, None, None, None, (), error)
        location = self.locate(text)
        score = round(location.score, 4) if location else 0.0
        if location is None or score <= 0.5:
            return PunCheck(False, score, None, None, ())
        word = location.words[location.at]
        senses = two_senses(location.words, location.at, self.english)
        target, likeness = self.target(location.words, location.at)
        if target and (location.sound_alike + likeness > 0 or not senses):
            return PunCheck(True, score, word, "sound-alike", (target, word))
        return PunCheck(True, score, word, "double meaning", senses or ())


@overload
def check_pun(text: str, *, model: ModelChoice = None) -> PunCheck: ...  # type: ignore[overload-overlap]


@overload
def check_pun(text: Iterable[str | None], *, model: ModelChoice = None) -> list[PunCheck]: ...


def check_pun(text: str | Iterable[str | None], *, model: ModelChoice = None) -> PunCheck | list[PunCheck]:
    """Tell whether a text, or each of several, holds a pun.

    Args:
        text: A text, or a column of them.
        model: A `pun` or `language` folder made by `train`, or both, in place of the shipped ones.

    >>> check_pun("The baker quit because he didn't knead the money.").readings
    ('need', 'knead')
    """
    models = Models.of(model, COMMANDS["check_pun"].models)
    checker = models.load(PunChecker, "pun", models.load(English, "language"))
    return each_text(checker.check, text)
