"""What every command does around its function: read rows, then print or write results."""

import argparse
import sys
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from functools import partial
from operator import attrgetter
from pathlib import Path
from typing import Any, Generic, TypeVar

from rimshot.cli.options import layout_of
from rimshot.cli.terminal import printable, styled, with_progress
from rimshot.errors import RimshotError
from rimshot.files.source import Source
from rimshot.tables.journal import Journal, digest, sole_writer
from rimshot.tables.json_lines import json_line
from rimshot.tables.read import open_table
from rimshot.tables.resuming import resumed
from rimshot.tables.scoring import cell_picker, counted, judged_rows, result_columns
from rimshot.tables.table import Column, Row, Table, count_of, text_of
from rimshot.tables.write import output_format, write_table

Result = TypeVar("Result")

_SHOWN_CHARACTERS = 300
# Any other option makes a run a different one. The input counts by its content.
_NO_EFFECT_ON_RESULTS = ("run", "output", "json", "jobs", "cache", "base", "verbose")


@dataclass(frozen=True, slots=True)
class Job(Generic[Result]):
    """A function over rows, whose results are dataclasses with an `error` field.

    `judge` gets the cells of `columns` in each row. `show` gets them as printable text with their result, and
    returns lines. `outcome` names a result's kind for the closing count. `gather` joins the lines of a text
    file where one text may span several.
    """

    columns: Sequence[Column]
    result_type: type[Result]
    judge: Callable[[Iterable[Row]], Iterator[Result]]
    show: Callable[[list[str], Result], list[str]]
    outcome: Callable[[Result], str]
    gather: Callable[[Iterable[str]], Iterator[str]] | None = None


def run_job(job: Job[Any], options: argparse.Namespace, given: Sequence[str | None] = ()) -> None:
    """Run over the arguments or the `-i` table. `given` holds values for the later columns, for every row."""
    output = _Output(options, job.result_type, [options.input])
    with output.held(), _journal(job, options) as journal, _input_table(job, options, given) as table:
        cells = cell_picker(table, job.columns, given)
        if options.input and len(table.columns) > 1:
            _mention_missing_columns(table, job.columns, given)

        def show(row: Row, result: Any) -> str:
            texts = [printable(text_of(cell), _SHOWN_CHARACTERS) for cell in cells(row)]
            if result.error:
                return f"{styled('error', 'red')}{'':9}{result.error}  {printable(texts[0], 40)}".rstrip()
            return f"\n{'':14}".join(job.show(texts, result))

        counts: Counter[str | None] = Counter()
        if journal and journal.count:
            print(f"Resuming: {journal.count:,} of {table.row_count:,} rows are already done.", file=sys.stderr)
        judge = partial(resumed, job.judge, job.columns, journal) if journal else job.judge
        pairs = counted(judged_rows(table, cells, judge), job.outcome, counts)
        if options.input and (not sys.stdout.isatty() or (options.output and not options.json)):
            pairs = with_progress(pairs, table.row_count)
        output.send(table, pairs, show)
    total = counts.total()
    failed = counts.pop(None, 0)
    output.confirm(total, [f"{count:,} {outcome}" for outcome, count in sorted(counts.items())])
    if failed:
        print(f"{failed:,} of {total:,} could not be judged; each has an error that says why.", file=sys.stderr)


def _mention_missing_columns(table: Table, columns: Sequence[Column], given: Sequence[str | None]) -> None:
    for column, value in zip(columns[1:], given, strict=False):
        if value is None and not column.required and not column.matches(table.columns):
            print(
                f"Found no {column.role} column. If there is one, name it with --{column.role}-column.", file=sys.stderr
            )


def run_maker(
    make: Callable[[], list[Result]],
    result_type: type[Result],
    show: Callable[[Result], str],
    options: argparse.Namespace,
    inputs: Sequence[str | None] = (),
) -> list[Result]:
    """Print or write, and return, what a function makes from its arguments. `inputs` are the files that it read."""
    output = _Output(options, result_type, inputs)
    results = make()
    no_input = Table("", [], lambda: iter(()), len(results))
    with output.held():
        output.send(no_input, (([], result) for result in results), lambda _, result: show(result))
    output.confirm(len(results), [])
    return results


class _Output:
    """Where `-o` and `--json` send results. A file that could not be written is refused at once."""

    def __init__(self, options: argparse.Namespace, result_type: type, inputs: Sequence[str | None]) -> None:
        self._path = None if options.output is None else Path(options.output)
        self._format = output_format(self._path, *filter(None, inputs)) if self._path else ""
        self._as_json = options.json
        self._types = result_columns(result_type)

    def held(self) -> AbstractContextManager[None]:
        return sole_writer(self._path) if self._path else nullcontext()

    def send(self, table: Table, pairs: Iterable[tuple[Row, Any]], show: Callable[[Row, Any], str]) -> None:
        values = attrgetter(*self._types)

        def printed() -> Iterator[Row]:
            for row, result in pairs:
                if self._as_json:
                    sys.stdout.write(json_line(self._types, values(result)))
                elif not self._path:
                    print(show(row, result))
                yield [*row, *values(result)]

        if self._path:
            write_table(self._path, self._format, table, self._types, printed())
        else:
            deque(printed(), maxlen=0)

    def confirm(self, total: int, outcomes: list[str]) -> None:
        if self._path and not self._as_json:
            counts = f": {', '.join(outcomes)}" if outcomes else ""
            print(printable(f"Wrote {count_of(total, 'row')} to {self._path}{counts}."))


def _journal(job: Job[Any], options: argparse.Namespace) -> AbstractContextManager[Journal | None]:
    """Only a run from a file to a file can be given again. A pipe's content is gone once read."""
    if not options.output or options.input in (None, "-") or not Path(options.input).is_file():
        return nullcontext()
    settings = {name: value for name, value in vars(options).items() if name not in _NO_EFFECT_ON_RESULTS}
    models = options.model if isinstance(options.model, list) else [options.model]
    key = digest((job.result_type.__name__, sorted(settings.items())), [*models, options.input])
    return Journal(Path(options.output), job.result_type, key)


@contextmanager
def _input_table(job: Job[Any], options: argparse.Namespace, given: Sequence[str | None]) -> Iterator[Table]:
    if bool(options.texts) == (options.input is not None):
        raise RimshotError("Give texts as arguments or a file with -i FILE (- is standard input): one of the two.")
    fixed = {column: value for column, value in zip(job.columns[1:], given, strict=False) if value is not None}
    for column in fixed:
        if column.chosen is not None:
            raise RimshotError(f"Give --{column.role} or --{column.role}-column, not both.")
    if options.input is None:
        rows = [[text, *fixed.values()] for text in options.texts]
        yield Table("The command line", [column.role for column in (job.columns[0], *fixed)], rows.__iter__, len(rows))
    else:
        with open_table(options.input, job.columns, layout_of(options), job.gather, _cue_table) as table:
            yield table


def _cue_table(source: Source) -> Table:
    from rimshot.dialogue.cue_table import cue_table  # few runs need its readers

    return cue_table(source)
