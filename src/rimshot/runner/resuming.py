"""Judging only the rows that a journal does not have yet."""

from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

from rimshot.runner.journal import Journal
from rimshot.runner.row_function import Results, RowFunction
from rimshot.tables.table import Row, text_of

# More than `predict` reads before a line.
_EARLIER_ROWS = 32
_BLOCK_ROWS = 2048


def resumed(function: RowFunction, journal: Journal, rows: Iterable[Row]) -> Iterator[Any]:
    """Yield the function's result for each row of cells, from the journal as far as it goes.

    With a `recording` column, as in `predict`, a result depends on the rows before it, so those are judged again.
    """
    roles = [column.role for column in function.columns]
    if "recording" not in roles:
        return chain(journal.results(), journal.saving(function.results(islice(rows, journal.count, None))))
    recording = _Recording(roles.index("recording"))
    remaining = iter(rows)
    saved = recording.noting(journal.results(), remaining)
    return chain(saved, journal.saving(recording.judged(function.results, remaining)))


class _Recording:
    """The last lines of the current recording, on which the next results depend. One with an error is not read."""

    def __init__(self, column: int) -> None:
        self._column = column
        self._name = ""
        self._earlier: deque[Row] = deque(maxlen=_EARLIER_ROWS)

    def noting(self, results: Iterable[Any], rows: Iterable[Row]) -> Iterator[Any]:
        for result, row in zip(results, rows, strict=False):
            name = text_of(row[self._column]).strip()
            if name != self._name:
                self._name = name
                self._earlier.clear()
            if not result.error:
                self._earlier.append(row)
            yield result

    def judged(self, judge: Results, rows: Iterator[Row]) -> Iterator[Any]:
        """Work in blocks, or one long recording would give nothing to save until its end."""
        while block := list(islice(rows, _BLOCK_ROWS)):
            yield from self.noting(islice(judge([*self._earlier, *block]), len(self._earlier), None), block)
