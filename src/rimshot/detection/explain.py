"""Why a text may be a joke: evidence from the detector's own scores and from the wordplay checks."""

import re
from collections.abc import Sequence

import numpy as np

from rimshot.detection.judge import Judge
from rimshot.language.english import english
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


def carrying_words(judge: Judge, passage: str, title: Sequence[str], *, fast: bool, jobs: int) -> tuple[str, ...]:
    """Return the words whose removal lowers the score most, as typed and in their order."""
    words = list({word.lower(): word for word in reversed(TYPED_WORD.findall(passage))}.values())[::-1]
    if len(words) < 2:
        return ()
    most = min(_MOST_WORDS, max(len(words) // _WORDS_PER_HIGHLIGHT, 1))
    # Without "the" a text scores lower for being broken, which explains nothing.
    words = [word for word in words if english().is_content_word(plain(word))] or words
    variants = [words_of(without_words(passage, gone)) or [""] for gone in ([], *([word] for word in words))]
    logits = judge.scores(variants, [title] * len(variants), fast=fast, jobs=jobs).logit
    drops = logits[0] - logits[1:]
    least = max(_LEAST_DROP, _LEAST_SHARE_OF_TOP_DROP * float(drops.max()))
    top = np.argsort(-drops, kind="stable")[:most]
    return tuple(words[at] for at in sorted(top.tolist()) if drops[at] > least)


def knock_knock_reason(text: str, models: Models) -> str | None:
    from rimshot.wordplay.knock.checker import check_knock_knock

    found = check_knock_knock(text, model=models) if "knock" in text.lower() else None
    return f"a knock-knock joke: {str(found.reason).removesuffix('.')}" if found and found.is_joke else None


def pun_reason(passage: str, models: Models) -> str | None:
    from rimshot.wordplay.ears import load_ear
    from rimshot.wordplay.pun.checker import check_pun

    found = check_pun(passage, model=models)
    if (found.score or 0) < _SURE_PUN or not found.readings:
        return None
    word, other, ear = str(found.word), found.readings[0], load_ear(models)
    said = ear.say([word])
    # The check always names its best guess at the other word. Only a close one is evidence.
    if found.kind == "sound-alike" and ear.similarity(ear.cost(ear.say(other.split()), said), said) > _CLOSE_SOUND:
        return f'a pun: "{word}" sounds like "{other}"'
    return f'a pun on "{word}"'


def reasons_for(
    passage: str,
    highlights: Sequence[str],
    incongruity: float | None,
    subjectivity: float,
    models: Models,
    *,
    fast: bool,
) -> list[str]:
    """`fast` leaves out wordplay, whose checks need the encoder."""
    quoted = ", ".join(f'"{word}"' for word in highlights)
    reasons = [
        f"the score rests on {quoted}" if highlights else None,
        None if fast else knock_knock_reason(passage, models) or pun_reason(passage, models),
        "it does not suit the title" if (incongruity or 0) > _MISMATCH else None,
        "its tone is subjective" if subjectivity > _SUBJECTIVE else None,
    ]
    return [*filter(None, reasons)]
