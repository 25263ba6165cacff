"""Running a function for the command line, and sending its results where `-o` and `--json` say."""

import argparse
import sys
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any

from rimshot.cli.terminal import printable, progress_bar, styled
from rimshot.cli.views import View
from rimshot.errors import Fix, advice
from rimshot.runner.row_function import RowFunction
from rimshot.runner.tables import TableFile, run_table
from rimshot.tables.json_lines import json_line
from rimshot.tables.schema import values_getter
from rimshot.tables.table import Column, Row, Table, count_of, text_of

_SHOWN_CHARACTERS = 300
_ROWS_PER_UPDATE = 64


def send_rows(
    function: RowFunction,
    rows: TableFile | Table,
    view: View,
    given: argparse.Namespace,
    fixed: Mapping[str, str] | None = None,
) -> None:
    """Print or write a result for each row. `fixed` holds values for every row, by role."""
    output = None if given.output is None else Path(given.output)
    is_file = isinstance(rows, TableFile)
    # Results that scroll past on the terminal are progress enough.
    fills_terminal = sys.stdout.isatty() and (given.json or output is None)
    with progress_bar(shown=is_file and not fills_terminal) as progress:
        report = _Report(function.result_type, view, given, progress, is_file=is_file)
        run_table(function, rows, report, output=output, fixed=fixed)
    report.finish()


def send_made(
    make: Callable[[], list[Any]], result_type: type, view: View, given: argparse.Namespace, files: Sequence[str] = ()
) -> list[Any]:
    """Print or write, and return, what a function makes. `files` are those that it reads, and no output may replace."""
    if given.output is not None:
        from rimshot.tables.write import output_format

        output_format(Path(given.output), *files)
    results = make()
    no_columns = Table("", [], lambda: ([] for _ in results), len(results))
    send_rows(RowFunction([], result_type, lambda _: iter(results)), no_columns, view, given)
    return results


class _Report:
    def __init__(
        self,
        result_type: type,
        view: View,
        given: argparse.Namespace,
        progress: Callable[[str, float], None],
        *,
        is_file: bool,
    ) -> None:
        self._view = view
        self._given = given
        self._progress = progress
        self._is_file = is_file
        self._names = [field.name for field in fields(result_type)]
        self._values = values_getter(result_type)
        self._total = 0
        self._done = 0
        self._failed = 0
        self._outcomes: Counter[str] = Counter()
        self._to_rank: list[tuple[float, str]] = []

    def start(self, table: Table, missing: Sequence[Column]) -> None:
        self._total = table.row_count
        if self._is_file and self._view.mentions_missing_columns:
            for column in missing:
                note = f"Found no {column.role} column. If there is one, name it with {{}}."
                print(advice(note, Fix(f"{column.role}_column")), file=sys.stderr)

    def add(self, cells: Row, result: Any) -> None:
        if not self._done % _ROWS_PER_UPDATE:
            self._progress(f"{self._total:,} rows", self._done / self._total)
        self._done += 1
        if getattr(result, "error", None):
            self._failed += 1
        elif self._view.outcome:
            self._outcomes[self._view.outcome(result)] += 1

        if self._given.json:
            sys.stdout.write(json_line(self._names, self._values(result)))
        elif self._given.output is None:
            self._print(cells, result)

    def _print(self, cells: Row, result: Any) -> None:
        texts = [printable(text_of(cell), _SHOWN_CHARACTERS) for cell in cells]
        if getattr(result, "error", None):
            text = texts[0] if texts else getattr(result, "text", "")
            shown = f"{styled('error', 'red')}{'':9}{result.error}  {printable(text, 40)}".rstrip()
        else:
            shown = self._view.show(texts, result)
        if self._view.rank and not self._is_file:
            self._to_rank.append((self._view.rank(result), shown))
        else:
            print(shown)

    def finish(self) -> None:
        for _, shown in sorted(self._to_rank, key=lambda ranked: ranked[0]):
            print(shown)
        if self._given.output is not None and not self._given.json:
            wrote = f"Wrote {count_of(self._done, 'row')} to {self._given.output}"
            outcomes = ", ".join(f"{count:,} {outcome}" for outcome, count in sorted(self._outcomes.items()))
            print(printable(f"{wrote}: {outcomes}." if outcomes else f"{wrote}."))
        if self._failed:
            counts = f"{self._failed:,} of {self._done:,}"
            print(f"{counts} could not be judged; each has an error that says why.", file=sys.stderr)
