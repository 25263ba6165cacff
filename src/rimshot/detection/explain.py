"""Why a text may be a joke: evidence from the detector's own scores and from the wordplay checks."""

import re
from collections.abc import Sequence

import numpy as np

from rimshot.detection.classifier import JokeClassifier
from rimshot.language.english import English
from rimshot.language.words import plain, words_of
from rimshot.models.in_use import Models

TYPED_WORD = re.compile(r"[^\W_]+(?:['’][^\W_]+)*")

_MOST_WORDS = 4
_WORDS_PER_HIGHLIGHT = 4
# In logits. A word must matter in itself, and beside the one that matters most.
_LEAST_DROP = 0.3
_LEAST_SHARE_OF_TOP_DROP = 0.3
_SURE_PUN = 0.85
_CLOSE_SOUND = 0.6
_MISMATCH = 0.75
_SUBJECTIVE = 0.95


def without_words(text: str, words: Sequence[str]) -> str:
    unwanted = {word.lower() for word in words}
    return TYPED_WORD.sub(lambda word: "" if word[0].lower() in unwanted else word[0], text)


def carrying_words(
    classifier: JokeClassifier, passage: str, title: Sequence[str], english: English, *, fast: bool, jobs: int | None
) -> tuple[str, ...]:
    """Return the words whose removal lowers the score most, as typed and in their order."""
    words = _distinct_words(passage)
    if len(words) < 2:
        return ()
    most = min(_MOST_WORDS, max(len(words) // _WORDS_PER_HIGHLIGHT, 1))
    # Without "the" a text scores lower for being broken, which explains nothing.
    words = [word for word in words if english.is_content_word(plain(word))] or words
    variants = [passage, *(without_words(passage, [word]) for word in words)]
    variant_words = [words_of(variant) or [""] for variant in variants]
    logits = classifier.scores(variant_words, [title] * len(variants), fast=fast, jobs=jobs).logit
    drops = logits[0] - logits[1:]
    least = max(_LEAST_DROP, _LEAST_SHARE_OF_TOP_DROP * float(drops.max()))
    top = np.argsort(-drops, kind="stable")[:most]
    return tuple(words[at] for at in sorted(top.tolist()) if drops[at] > least)


def _distinct_words(passage: str) -> list[str]:
    """Return each word as it is first typed, in the order in which they last appear."""
    from_the_end = {word.lower(): word for word in reversed(TYPED_WORD.findall(passage))}
    return list(reversed(from_the_end.values()))


def _knock_knock_reason(text: str, models: Models) -> str | None:
    from rimshot.wordplay.knock.checker import check_knock_knock

    if "knock" not in text.lower():
        return None
    found = check_knock_knock(text, model=models)
    return f"a knock-knock joke: {str(found.reason).removesuffix('.')}" if found.is_joke else None


def _pun_reason(passage: str, models: Models) -> str | None:
    from rimshot.wordplay.matchers import matcher_for_puns
    from rimshot.wordplay.pun.checker import check_pun

    found = check_pun(passage, model=models)
    if (found.score or 0) < _SURE_PUN or not found.readings:
        return None
    if found.kind == "sound-alike":
        # The check always names its best guess at the other word. Only a close one is evidence.
        other, word = found.readings
        matcher = matcher_for_puns(models)
        said = matcher.say([word])
        cost = matcher.cost(matcher.say(other.split()), said)
        if matcher.similarity(cost, said) > _CLOSE_SOUND:
            return f'a pun: "{word}" sounds like "{other}"'
    return f'a pun on "{found.word}"'


def reasons_for(
    passage: str,
    highlights: Sequence[str],
    incongruity: float | None,
    subjectivity: float | None,
    models: Models,
    *,
    fast: bool,
) -> list[str]:
    """Return the evidence for a joke, in words. `fast` leaves out wordplay, whose checks need the encoder."""
    reasons = []
    if highlights:
        quoted = ", ".join(f'"{word}"' for word in highlights)
        reasons.append(f"the score rests on {quoted}")
    if not fast:
        wordplay = _knock_knock_reason(passage, models) or _pun_reason(passage, models)
        if wordplay:
            reasons.append(wordplay)
    if incongruity is not None and incongruity > _MISMATCH:
        reasons.append("it does not suit the title")
    if subjectivity is not None and subjectivity > _SUBJECTIVE:
        reasons.append("its tone is subjective")
    return reasons
