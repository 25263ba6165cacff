"""Word and phrase lists written for Rimshot (model-written)."""

from functools import cache
from pathlib import Path


@cache
def lines_of(name: str) -> tuple[str, ...]:
    return tuple(Path(__file__).with_name(name).read_text(encoding="utf-8").splitlines())


def familiar_phrases() -> list[str]:
    return list(dict.fromkeys(lines_of("idioms.txt") + lines_of("expressions.txt")))


def first_names() -> tuple[str, ...]:
    """Return common first names, roughly commonest first."""
    return lines_of("first_names.txt")
