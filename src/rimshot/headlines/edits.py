"""An edit of a headline, and the notation in which Humicroedit writes one."""

import re
from dataclasses import dataclass

SLOT = re.compile(r"<([^<>]*)/>")
_SPACE_BEFORE = re.compile(r" (n['’]t\b|['’](?:s|re|ve|ll|d|m)\b|[,.:;?!%)’”](?!\w))")
_SPACE_AFTER = re.compile(r"([$(‘“]) ")


@dataclass(frozen=True, slots=True)
class Edit:
    """A headline, cut around the words that were replaced. `grade` is the mean of people's, from 0 to 3."""

    before: str
    replaced: str
    after: str
    replacement: str
    grade: float = 0.0

    @property
    def original(self) -> str:
        return f"{self.before}{self.replaced}{self.after}"

    @property
    def edited(self) -> str:
        return f"{self.before}{self.replacement}{self.after}"


def untokenised(headline: str) -> str:
    """Close the gaps that Humicroedit's tokeniser left. Ordinary text stays as it is.

    >>> untokenised("  Trump ’s aides do n’t say ‘ no ’ , cost $ 5 ")
    'Trump’s aides don’t say ‘no’, cost $5'
    """
    headline = " ".join(headline.split())
    headline = _SPACE_BEFORE.sub(r"\1", headline)
    return _SPACE_AFTER.sub(r"\1", headline)
