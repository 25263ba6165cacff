"""`check_pun`: does a sentence hold a pun, on which word, and what are its readings?"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, overload

import numpy as np

from rimshot.commands import COMMANDS
from rimshot.inputs import each_text, fault_in
from rimshot.language.foreign import is_english
from rimshot.language.words import BREAK, passages, words_of
from rimshot.models.folder import Model
from rimshot.models.in_use import ModelChoice, Models
from rimshot.models.linear import sigmoid
from rimshot.models.on_demand import EncoderOnDemand
from rimshot.wordplay.ears import ear_of
from rimshot.wordplay.pun.senses import two_senses
from rimshot.wordplay.pun.targets import TargetFinder

IS_PUN, IS_PUN_WORD, IS_SOUND_ALIKE = range(3)
PASSAGE_WORDS = 40

_DOUBT_PER_COST = 0.5


@dataclass(frozen=True, slots=True)
class PunCheck:
    """For a pun, `word` carries it and `readings` has two entries.

    If its `kind` is `sound-alike` they are the word that it sounds like and the word itself. If it is
    `double meaning` they are two senses of the word.
    """

    is_pun: bool | None
    score: float | None
    word: str | None
    kind: Literal["sound-alike", "double meaning"] | None
    readings: tuple[str, ...]
    error: str | None = None


@dataclass(frozen=True, slots=True)
class Spotted:
    """The probability of a pun in `words`, its likeliest place, and the logit that it would be on another word."""

    words: list[str]
    score: float
    at: int
    sound_alike: float


def pun_passages(text: str) -> list[list[str]]:
    """The training puns have no punctuation to learn from, so sentence breaks only choose where to cut."""
    parts = passages(words_of(text), PASSAGE_WORDS)
    return [words for part in parts if (words := [word for word in part if word not in (BREAK, "$", "%")])]


class PunChecker(EncoderOnDemand):
    def __init__(self, model: Model) -> None:
        super().__init__(model.card["base"], model.parts["adapter"])
        self.name, self.ear, self._head = str(model.card["name"]), ear_of(model), model.parts["head"]
        self._target_weights = np.array(model.card["weights"]["target"], float)

    @cached_property
    def _finder(self) -> TargetFinder:
        return TargetFinder(self.ear)

    def spot(self, text: str) -> Spotted | None:
        """Return the passage likeliest to hold a pun, or None if none is English."""
        readable = (words for words in pun_passages(text) if is_english(words, self.ear.english))
        return max(map(self._spot, readable), key=lambda spotted: spotted.score, default=None)

    def _spot(self, words: list[str]) -> Spotted:
        tokens, firsts = self.encoder.tokenize.by_word(words)
        outputs = self.encoder.tagged(tokens, self._head)
        at = int(outputs[firsts, IS_PUN_WORD].argmax())
        return Spotted(words, float(sigmoid(outputs[:, IS_PUN].mean())), at, float(outputs[firsts[at], IS_SOUND_ALIKE]))

    def target(self, words: Sequence[str], at: int) -> tuple[str | None, float]:
        """Return the word that a pun word likeliest sounds like, and a logit that rises with their likeness."""
        others, features = self._finder.candidates(words, at)
        if not others:
            return None, 0.0
        ranks = features @ self._target_weights
        best = int(ranks.argmax())
        return others[best], 1 - _DOUBT_PER_COST * float(features[best, 0])

    def check(self, text: str) -> PunCheck:
        if error := fault_in(text):
            return PunCheck(None, None, None, None, (), error)
        spotted = self.spot(text)
        score = round(spotted.score, 4) if spotted else 0.0
        if spotted is None or score <= 0.5:
            return PunCheck(False, score, None, None, ())
        words, at = spotted.words, spotted.at
        senses = two_senses(words, at, self.ear.english)
        target, likeness = self.target(words, at)
        if target and (spotted.sound_alike + likeness > 0 or not senses):
            return PunCheck(True, score, words[at], "sound-alike", (target, words[at]))
        return PunCheck(True, score, words[at], "double meaning", senses or ())


@overload
def check_pun(text: str, *, model: ModelChoice = None) -> PunCheck: ...  # type: ignore[overload-overlap]


@overload
def check_pun(text: Iterable[str | None], *, model: ModelChoice = None) -> list[PunCheck]: ...


def check_pun(text: str | Iterable[str | None], *, model: ModelChoice = None) -> PunCheck | list[PunCheck]:
    """Tell whether a text, or each of several, holds a pun.

    >>> check_pun("The baker quit because he didn't knead the money.").readings
    ('need', 'knead')
    """
    models = Models.of(model, COMMANDS["check_pun"].models)
    return each_text(models.load(PunChecker, "pun").check, text)
