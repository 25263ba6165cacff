"""Showing things to a person."""

import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from rimshot.stats import Figure

Item = TypeVar("Item")

_ROWS_PER_UPDATE = 64
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")
_STYLES = {"red": "1;31", "green": "32", "yellow": "33", "magenta": "1;35", "dim": "2", "marked": "1;4;35"}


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


def with_progress(items: Iterable[Item], total: int) -> Iterator[Item]:
    """Pass rows through, showing progress."""
    with progress_bar() as show:
        for number, item in enumerate(items):
            if not number % _ROWS_PER_UPDATE:
                show(f"{total:,} rows", number / total)
            yield item


@contextmanager
def progress_bar() -> Iterator[Callable[[str, float], None]]:
    """Yield a function that shows what is being done and the share of it that is, on a terminal only."""
    if not sys.stderr.isatty():
        yield lambda label, share: None
        return
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as progress:
        task = progress.add_task("", total=1)
        yield lambda label, share: progress.update(task, description=escape(printable(label, 50)), completed=share)


def print_figures(figures: Iterable["Figure"]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table

    from rimshot.stats import grids_of

    console = Console(markup=False, highlight=False, width=None if sys.stdout.isatty() else 120)
    for name, (header, *rows) in grids_of(figures).items():
        table = Table(*header, title=name, title_justify="left", title_style="bold", box=box.SIMPLE_HEAD)
        for row in rows:
            table.add_row(*row)
        console.print(table)
    console.print("In brackets: 95% intervals.", style="dim")
