"""Step 4: the judge of sense. A joke's last line fails as written and works as heard."""

from collections.abc import Sequence

from rimshot.models.backends import EncoderOnDemand
from rimshot.models.base import Base
from rimshot.models.folder import Weights

MISUSES_NAME, MAKES_SENSE = range(2)
JUDGED_WORDS = 16


def excerpt(line: Sequence[str], start: int) -> str:
    """Return the part of a long line that bears on the word at `start`."""
    first = max(0, start - JUDGED_WORDS // 2)
    return " ".join(line[first : first + JUDGED_WORDS])


class SenseJudge(EncoderOnDemand):
    """The adapter of a `knock` model, which answers two questions about a line."""

    def __init__(self, base: Base, adapter: Weights, head: Weights) -> None:
        super().__init__(base, adapter)
        self._head = head

    def misuses_name(self, line: str, name: str) -> float:
        """Return the logit that the name does not belong in the line as the word that it is."""
        return float(self.encoder.tagged(self.encoder.tokenize(line, name), self._head)[:, MISUSES_NAME].mean())

    def makes_sense(self, line: str) -> float:
        """Return the logit that the line is something that a person would say."""
        return float(self.encoder.tagged(self.encoder.tokenize(line), self._head)[:, MAKES_SENSE].mean())
