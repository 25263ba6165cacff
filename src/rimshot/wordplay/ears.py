"""The ears that wordplay listens with, and `sounds_like`."""

from dataclasses import dataclass
from functools import cache
from typing import Literal

from rimshot.commands import COMMANDS
from rimshot.errors import RimshotError, checked_count
from rimshot.language.ear import LONGEST_SOUND, Ear
from rimshot.language.english import english
from rimshot.language.search import Costs
from rimshot.language.words import spoken_words
from rimshot.models.folder import Model
from rimshot.models.in_use import ModelChoice, Models

Method = Literal["phonemes", "letters"]

_MOST_PHRASES = 200


@dataclass(frozen=True, slots=True)
class SoundAlike:
    """Words that sound like a phrase. `similarity` is 1 for the very same sounds."""

    text: str
    similarity: float


def ear_of(model: Model) -> Ear:
    """Return an ear with a model's learned phone costs."""
    costs = model.parts["costs"]
    return Ear(english(), Costs(costs["substitute"], costs["drop"], costs["add"]))


def load_ear(models: Models, method: Method = "phonemes") -> Ear:
    if method not in ("phonemes", "letters"):
        raise RimshotError(f"The method is phonemes or letters, not {method}.")
    return _letter_ear() if method == "letters" else models.load(ear_of, "knock")


@cache
def _letter_ear() -> Ear:
    return Ear(english(), None)


def sounds_like(
    phrase: str, n: int = 10, *, method: Method = "phonemes", model: ModelChoice = None
) -> list[SoundAlike]:
    """Return up to `n` other words and phrases that sound like `phrase`, the most alike first.

    They are chosen for being likely English as well as for their sound, and are not filtered for taste.

    >>> sounds_like("ice cream", 1)
    [SoundAlike(text='I scream', similarity=1.0)]
    """
    checked_count(n, _MOST_PHRASES)
    ear = load_ear(Models.of(model, COMMANDS["sounds_like"].models), method)
    words = spoken_words(phrase[:500])
    said = ear.say(words)
    if not 0 < len(said) <= LONGEST_SOUND:
        cause = f"more than {LONGEST_SOUND} sounds" if said else "no English letters"
        raise RimshotError(f"That phrase has {cause}. Give a word or a few.")
    found: dict[str, float] = {}
    phrases = (heard for way in ear.ways(words, 2) for heard in ear.phrases(way, most=4 * n + 30))
    for heard in sorted(phrases, key=lambda heard: heard.rank + heard.cost):
        others = [ear.english.words[number] for number in heard.words]
        if not ear.english.repeats(others, words):
            found.setdefault(ear.english.written(others), round(ear.similarity(heard.cost, said), 4))
    return sorted([SoundAlike(*entry) for entry in found.items()][:n], key=lambda alike: -alike.similarity)
