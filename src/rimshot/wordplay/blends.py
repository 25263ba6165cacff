"""Spelling a word with a part of it replaced, as in "Sally-brate"."""

from itertools import accumulate

from rimshot.language.pronouncer import Pronouncer


def letters_around(word: str, first: int, stop: int, sound: str, pronouncer: Pronouncer) -> tuple[str, str]:
    """Return the letters of `word` before and after the phones `sound[first:stop]`.

    >>> from rimshot.language.english import english
    >>> pronouncer = english().pronouncer
    >>> letters_around("celebrate", 0, 4, pronouncer.say(["celebrate"]), pronouncer)
    ('', 'brate')
    """
    shares = pronouncer.by_letter(word)
    starts = [0, *accumulate(map(len, shares))][:-1]
    # The guess may have more or fewer phones than the dictionary; a place is counted from the nearer end.
    resume = stop if stop <= len(sound) // 2 else stop + sum(map(len, shares)) - len(sound)
    sounded = [at for at, share in enumerate(shares) if share]
    head = max((at for at in sounded if starts[at] <= first), default=0) if first else 0
    tail = next((at for at in sounded if starts[at] >= resume), len(word)) if stop < len(sound) else len(word)
    return word[:head], word[tail:]
