"""`sounds_like`: other words with nearly the same sounds."""

from dataclasses import dataclass

from rimshot.commands import COMMANDS
from rimshot.errors import RimshotError, checked_count
from rimshot.language.sound_matcher import LONGEST_SOUND
from rimshot.language.words import spoken_words
from rimshot.models.in_use import ModelChoice, Models
from rimshot.wordplay.matchers import Method, matcher_for_method

_MOST_PHRASES = 200


@dataclass(frozen=True, slots=True)
class SoundAlike:
    """Words that sound like a phrase.

    Attributes:
        text: The words.
        similarity: 1 for the very same sounds, falling toward 0.
    """

    text: str
    similarity: float


def sounds_like(
    phrase: str, n: int = 10, *, method: Method = "phonemes", model: ModelChoice = None
) -> list[SoundAlike]:
    """Return other words and phrases that sound like `phrase`, the most alike first.

    They are chosen for being likely English as well as for their sound, and are not filtered for taste.

    Args:
        phrase: A word or a few, of up to 32 sounds.
        n: The most results, from 1 to 200.
        method: Compare `phonemes`, or `letters` as Taylor & Mazlack (2004) did.
        model: A `knock` or `language` folder made by `train`, or both, in place of the shipped ones.

    >>> sounds_like("ice cream", 1)
    [SoundAlike(text='I scream', similarity=1.0)]
    """
    checked_count(n, _MOST_PHRASES)
    matcher = matcher_for_method(Models.of(model, COMMANDS["sounds_like"].models), method)
    words = spoken_words(phrase[:500])
    said = matcher.say(words)
    if not 0 < len(said) <= LONGEST_SOUND:
        cause = f"more than {LONGEST_SOUND} sounds" if said else "no English letters"
        raise RimshotError(f"That phrase has {cause}. Give a word or a few.")
    phrases = []
    for pronunciation in matcher.pronunciations(words, 2):
        phrases += matcher.phrases(pronunciation, most=4 * n + 30)
    similarities: dict[str, float] = {}
    # The cost is in the rank already. Here sound counts twice as much as in a sentence.
    for heard in sorted(phrases, key=lambda heard: heard.rank + heard.cost):
        others = matcher.words_in(heard)
        if not matcher.english.repeats(others, words):
            similarities.setdefault(matcher.english.written(others), round(matcher.similarity(heard.cost, said), 4))
    best = [SoundAlike(text, similarity) for text, similarity in similarities.items()][:n]
    return sorted(best, key=lambda alike: -alike.similarity)
