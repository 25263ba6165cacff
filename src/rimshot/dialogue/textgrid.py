"""Reading Praat's TextGrid in its long, short and chronological text forms."""

import re
from collections import deque

from rimshot.dialogue.events import Span
from rimshot.dialogue.tiers import Tier

# As in Praat, only quoted texts and free-standing numbers count, which makes the long and short forms the same.
_TOKEN = re.compile(
    r"""
      =[ \t]*"(?P<assigned>(?:[^"]|""|"(?![ \t]*(?:$|!)))*+)"  # some scripts do not double the quotes in a label
    | "(?P<quoted>(?:[^"]|"")*+)"
    | !.* | \[[^\]\n]*\]  # a comment or an index
    | (?<![^\s=])(?P<number>[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)(?!\S)
    """,
    re.VERBOSE | re.MULTILINE,
)
_INTERVALS = "IntervalTier"


class _Tokens:
    def __init__(self, text: str) -> None:
        self._left: deque[str | float] = deque()
        for found in _TOKEN.finditer(text):
            if found.lastgroup == "number":
                self._left.append(float(found["number"]))
            elif found.lastgroup:
                self._left.append(found[found.lastgroup].replace('""', '"'))

    def has_text(self) -> bool:
        return bool(self._left) and isinstance(self._left[0], str)

    def has_number(self) -> bool:
        return bool(self._left) and isinstance(self._left[0], float)

    def text(self) -> str:
        if not self.has_text():
            raise ValueError("a label is missing")
        return str(self._left.popleft())

    def number(self) -> float:
        if not self.has_number():
            raise ValueError("a time is missing")
        return float(self._left.popleft())

    def span(self) -> Span:
        return Span(self.number(), self.number())


def textgrid_tiers(text: str) -> list[Tier]:
    """Return the tiers. An empty interval is a gap, as it is in Praat. A damaged file raises ValueError."""
    tokens = _Tokens(text)
    is_chronological = "chronological" in tokens.text()
    if not is_chronological and tokens.text() != "TextGrid":
        raise ValueError("it holds a Praat object other than a TextGrid")
    tokens.span()
    count = round(tokens.number()) if tokens.has_number() else 0
    return _chronological_tiers(tokens, count) if is_chronological else _tiers_in_turn(tokens, count)


def _tiers_in_turn(tokens: _Tokens, count: int) -> list[Tier]:
    """People who edit the file by hand leave its counts wrong, so they serve only to tell that it is cut off."""
    tiers = []
    missing = 0
    while tokens.has_text():
        tier = _new_tier(tokens)
        missing = round(tokens.number())
        while tokens.has_number():
            _read_label(tokens, tier)
            missing -= 1
        tiers.append(tier)
    if missing > 0 or len(tiers) < count:
        raise ValueError("it is cut off")
    return tiers


def _chronological_tiers(tokens: _Tokens, count: int) -> list[Tier]:
    tiers = [_new_tier(tokens) for _ in range(count)]
    while tokens.has_number():
        _read_label(tokens, tiers[round(tokens.number()) - 1])
    return tiers


def _new_tier(tokens: _Tokens) -> Tier:
    kind = tokens.text()
    name = tokens.text()
    tokens.span()
    return Tier(name, [], has_points=kind != _INTERVALS)


def _read_label(tokens: _Tokens, tier: Tier) -> None:
    start = tokens.number()
    end = start if tier.has_points else tokens.number()
    label = tokens.text().strip()
    if label or tier.has_points:
        tier.labels.append((Span(start, end), label))
