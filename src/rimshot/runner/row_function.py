"""A function over rows, with its options and models bound."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import rimshot
from rimshot.declarations import Arguments, Command
from rimshot.models.in_use import Models
from rimshot.runner.batches import call_on_batch, results_for
from rimshot.system import core_count
from rimshot.tables.table import Column, Row

Results = Callable[[Iterable[Row]], Iterator[Any]]
"""From the wanted cells of each row to its result."""


@dataclass(frozen=True, slots=True)
class RowFunction:
    """What `run_table` runs.

    Attributes:
        columns: The columns whose cells `results` gets.
        result_type: The dataclass of a result.
        results: Yields a result for each row, in order.
        settings: All else that shapes the results, apart from the models. A resumed run must have the same.
        model_folders: The user's models, which a resumed run must have too.
        gather: Joins the lines of a text file, where one text may span several.
    """

    columns: Sequence[Column]
    result_type: type
    results: Results
    settings: object = None
    model_folders: Sequence[Path] = ()
    gather: Callable[[Iterable[str]], Iterator[str]] | None = None

    @classmethod
    def of(
        cls, command: Command, options: Arguments, models: Models, jobs: int | None, chosen: Mapping[str, str | None]
    ) -> "RowFunction":
        """Refuse a wrong option now, before any file is read. `chosen` names columns by their roles."""
        cores = core_count(jobs)
        call_on_batch(command, options, models, cores, [])
        splitter = command.inputs[0].splitter
        return cls(
            columns=[replace(column, chosen=chosen.get(column.role)) for column in command.columns],
            result_type=command.load_result_type(),
            results=partial(results_for, command, options, models, cores),
            settings=sorted(options.items()),
            model_folders=[*models.chosen.values()],
            gather=getattr(rimshot, splitter) if splitter else None,
        )
