"""What the predictor reads for a line: the lines before it, and the line."""

import re
from collections.abc import Sequence
from typing import Protocol

# The end of each, since a laugh comes at the end.
KEPT_TOKENS = slice(-52, None), slice(-120, None)

_EARLIER_LINES = 5
_KEPT_CHARACTERS = 1000
# These show where one subtitle gave way to the next, which is often where the laugh was.
_SUBTITLE_SEAMS = re.compile(r"\.\.\.\s+\.\.\.|^\s*\.\.\.|(?<!\S)[-–—]+|--+$")


class Spoken(Protocol):
    @property
    def speaker(self) -> str | None: ...
    @property
    def text(self) -> str: ...


def as_written(line: Spoken) -> str:
    """Return a line as a writer would have it before the show.

    >>> from rimshot.dialogue.script import Line
    >>> as_written(Line("CHANDLER", "-There is a phone... ...there."))
    'Chandler: There is a phone there.'
    """
    text = " ".join(
        _SUBTITLE_SEAMS.sub(" ", line.text[-_KEPT_CHARACTERS:].replace("…", "...").replace("’", "'")).split()
    )
    return f"{line.speaker.title()}: {text}" if line.speaker else text


def segments_of(lines: Sequence[Spoken]) -> list[tuple[str, str]]:
    """Return the earlier lines and the line itself, for each line of one script. No later line is read."""
    written = [*map(as_written, lines)]
    return [(" ".join(written[max(at - _EARLIER_LINES, 0) : at]), line) for at, line in enumerate(written)]
