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


class _Scanner:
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
    scanner = _Scanner(text)
    is_chronological = "chronological" in scanner.text()
    if not is_chronological and scanner.text() != "TextGrid":
        raise ValueError("it holds a Praat object other than a TextGrid")
    scanner.span()
    count = round(scanner.number()) if scanner.has_number() else 0
    return _chronological_tiers(scanner, count) if is_chronological else _tiers_in_turn(scanner, count)


def _tiers_in_turn(scanner: _Scanner, count: int) -> list[Tier]:
    """People who edit the file by hand leave its counts wrong, so they serve only to tell that it is cut off."""
    tiers = []
    missing = 0
    while scanner.has_text():
        tier = _new_tier(scanner)
        missing = round(scanner.number())
        while scanner.has_number():
            _read_label(scanner, tier)
            missing -= 1
        tiers.append(tier)
    if missing > 0 or len(tiers) < count:
        raise ValueError("it is cut off")
    return tiers


def _chronological_tiers(scanner: _Scanner, count: int) -> list[Tier]:
    tiers = [_new_tier(scanner) for _ in range(count)]
    while scanner.has_number():
        _read_label(scanner, tiers[round(scanner.number()) - 1])
    return tiers


def _new_tier(scanner: _Scanner) -> Tier:
    kind = scanner.text()
    name = scanner.text()
    scanner.span()
    return Tier(name, [], has_points=kind != _INTERVALS)


def _read_label(scanner: _Scanner, tier: Tier) -> None:
    start = scanner.number()
    end = start if tier.has_points else scanner.number()
    label = scanner.text().strip()
    if label or tier.has_points:
        tier.labels.append((Span(start, end), label))
