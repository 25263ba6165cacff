"""Showing things to a person."""

import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rimshot.stats import Figure

_BAR = "{desc} {bar} {percentage:3.0f}% {remaining} left"
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")
_STYLES = {"red": "1;31", "green": "32", "yellow": "33", "magenta": "1;35", "bold": "1", "dim": "2", "marked": "1;4;35"}


def printable(text: str, longest: int | None = None) -> str:
    r"""Return a user's text as one line that cannot steer a terminal.

    >>> printable("a\nb\x1b[2J")
    'a b\\x1b[2J'
    """
    if longest is not None and len(text) > longest:
        text = text[: longest - 1] + "…"
    return _CONTROL.sub(lambda found: " " if found[0].isspace() else ascii(found[0])[1:-1], text)


def styled(text: str, style: str) -> str:
    # The old Windows console shows colour codes as they are.
    has_colour = os.environ.get("TERM", "xterm" if "WT_SESSION" in os.environ else "dumb") != "dumb"
    if has_colour and sys.stdout.isatty() and not os.environ.get("NO_COLOR"):
        return f"\x1b[{_STYLES[style]}m{text}\x1b[0m"
    return text


@contextmanager
def progress_bar(*, shown: bool = True) -> Iterator[Callable[[str, float], None]]:
    """Yield a function that shows what is being done and the share of it that is, on a terminal only."""
    if not (shown and sys.stderr.isatty()):
        yield lambda label, share: None
        return
    from tqdm import tqdm

    with tqdm(total=1, leave=False, miniters=0, dynamic_ncols=True, bar_format=_BAR) as bar:

        def show(label: str, share: float) -> None:
            bar.set_description_str(printable(label, 50), refresh=False)
            bar.update(min(share, 1) - bar.n)

        yield show


def print_figures(figures: Iterable["Figure"]) -> None:
    from rimshot.stats import grids_of

    for name, grid in grids_of(figures).items():
        cells = [[printable(cell) for cell in row] for row in grid]
        widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
        header, *rows = ("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)
        rule = "  ".join("-" * width for width in widths)
        print(styled(printable(name), "bold"), header, styled(rule, "dim"), *rows, "", sep="\n")
    print(styled("In brackets: 95% intervals.", "dim"))
