"""Spelling noise, so that a model learns that bad spelling says nothing of intent."""

import re
from random import Random

_COMMON_ERRORS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        (r"^you$", "u"), (r"^your$", "ur"), (r"^are$", "r"), (r"^please$", "plz"), (r"^does$", "dose"),
        (r"^what$", "wat"), (r"^the$", "teh"), (r"^with$", "wit"), (r"^to$", "too"), (r"^because$", "cuz"),
        (r"^(a|an|the|is|do|does)$", ""), (r"'", ""), (r"([a-z])\1", r"\1"), (r"^wh", "w"), (r"ph", "f"),
        (r"ing$", "in"), (r"ight", "ite"), (r"ould", "ud"), (r"ea", "ee"), (r"ie", "ei"), (r"tion", "shun"),
        (r"ck", "k"), (r"c(?=[aou])", "k"), (r"c(?=[ei])", "s"), (r"(?<=...)e$", ""), (r"(?<=..)er$", "a"),
    ]
]  # fmt: skip


def misspell(words: list[str], random: Random, *, rate: float = 0.25) -> list[str]:
    """Return `words` with about `rate` of them mistyped, spelt by ear or left out."""
    written = (_misspell_word(word, random) if random.random() < rate else word for word in words)
    return [word for word in written if word] or words


def _misspell_word(word: str, random: Random) -> str:
    errors = [(pattern, replacement) for pattern, replacement in _COMMON_ERRORS if pattern.search(word)]
    if errors and random.random() < 0.7:
        pattern, replacement = random.choice(errors)
        return pattern.sub(replacement, word, count=1)
    if len(word) < 4 or not word.isalpha():
        return word
    at = random.randrange(1, len(word) - 1)
    head = word[:at]
    letter = word[at]
    tail = word[at + 1 :]
    slips = [head + tail, head + letter * 2 + tail, head + tail[0] + letter + tail[1:]]
    if letter in "aeiou":
        slips.append(head + random.choice("aeiou") + tail)
    return random.choice(slips)
