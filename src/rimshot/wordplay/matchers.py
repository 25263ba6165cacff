"""Which `SoundMatcher` each job uses. The `knock` and `pun` models each hold their own learned phone costs."""

from typing import Literal

from rimshot.errors import RimshotError
from rimshot.language.english import English
from rimshot.language.search import Costs
from rimshot.language.sound_matcher import SoundMatcher
from rimshot.models.folder import Model
from rimshot.models.in_use import Models

Method = Literal["phonemes", "letters"]


def phone_matcher(model: Model, english: English) -> SoundMatcher:
    """Return a matcher with a model's phone costs."""
    costs = model.parts["costs"]
    return SoundMatcher(english, Costs(costs["substitute"], costs["drop"], costs["add"]))


def _letter_matcher(_: Model, english: English) -> SoundMatcher:
    return SoundMatcher(english, None)


def matcher_for_method(models: Models, method: Method) -> SoundMatcher:
    """Return the matcher of the `knock` model, or that of Taylor & Mazlack's letters."""
    if method not in ("phonemes", "letters"):
        raise RimshotError(f"The method is phonemes or letters, not {method}.")
    build = _letter_matcher if method == "letters" else phone_matcher
    return models.load(build, "knock", models.load(English, "language"))


def matcher_for_puns(models: Models) -> SoundMatcher:
    """Return the matcher that says whether a pun is audible: a user's `pun` model's, or else the `knock` model's."""
    task = "pun" if "pun" in models.chosen else "knock"
    return models.load(phone_matcher, task, models.load(English, "language"))
