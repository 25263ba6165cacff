"""Spelling a word with a part of it replaced, as in "Sally-brate"."""

from itertools import accumulate

from rimshot.language.pronouncer import Pronouncer


def letters_around(word: str, first: int, stop: int, sound: str, pronouncer: Pronouncer) -> tuple[str, str]:
    """Return the letters of `word` before and after the phones `sound[first:stop]`.

    >>> from rimshot.language.english import English
    >>> from rimshot.models.in_use import Models
    >>> pronouncer = Models().load(English, "language").pronouncer
    >>> letters_around("celebrate", 0, 4, pronouncer.say(["celebrate"]), pronouncer)
    ('', 'brate')
    """
    phones_by_letter = pronouncer.by_letter(word)
    *starts, guessed_length = accumulate(map(len, phones_by_letter), initial=0)
    sounded = [at for at, phones in enumerate(phones_by_letter) if phones]
    head = 0
    if first > 0:
        head = max((at for at in sounded if starts[at] <= first), default=0)
    tail = len(word)
    if stop < len(sound):
        # The guess may have more or fewer phones than the dictionary, so count from the nearer end.
        resume = stop if stop <= len(sound) // 2 else stop + guessed_length - len(sound)
        tail = next((at for at in sounded if starts[at] >= resume), len(word))
    return word[:head], word[tail:]
