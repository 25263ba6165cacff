"""Rows that sum up other rows, or repeat the header. They are never data, and go back into the output unjudged."""

import re
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from rimshot.tables.table import Row, Table, Uncalculated, count_of, filled, text_of, without_error

MOST_CLOSING_ROWS = 10

_SUBTOTAL = r"(?:sub|grand)[ -]?totals?|zwischensumme|teilergebnis|sous-total"
_SUMMARY = (
    r"totals?|sum|average|avg|mean|median|count|overall|"
    r"summe|gesamt(?:summe|ergebnis)?|ergebnis|total g[eé]n[eé]ral|somme|suma|totale|totaal|totalt|summa|razem|"
    r"итого|всего|合计|总计|合計"
)
# "Total rubbish" is a text, so only these may follow.
_QUALIFIER = r" (?:rows|count|jokes|labels|questions|texts|items)| ?\(.{,30}\)| [\w ]{,30}:|: ?\d+"
_ANYWHERE = re.compile(rf"\W*(?:{_SUBTOTAL})(?:{_QUALIFIER})?\W*", re.IGNORECASE)
_AT_THE_END = re.compile(rf"\W*(?:{_SUBTOTAL}|{_SUMMARY})(?:{_QUALIFIER})?\W*", re.IGNORECASE)
# A number, perhaps with its unit, or a formula.
_FIGURE = re.compile(r"\W*(?:\d[\d\W]*(?:e[+-]?\d+|[^\W\d]+)?)?|=[A-Z]+\(.*\)", re.IGNORECASE)
# The shells of databases print this under a result.
_ROW_COUNT = re.compile(r"\(\d+ rows?(?: affected)?\)")
_LONGEST_LABEL = 50


def find_totals(rows: Iterable[tuple[int, Row]]) -> dict[int, Row]:
    """Return those of the numbered rows that hold a word such as "Total" and then only figures.

    Such a word could be a text too, so only subtotals are looked for before a table's last rows.

    >>> find_totals(enumerate([["Total", 1], ["Is it red?", 0], ["Total:", 1]]))
    {2: ['Total:', 1]}
    """
    totals = {}
    closing: deque[tuple[int, Row]] = deque(maxlen=MOST_CLOSING_ROWS)
    for at, row in rows:
        closing.append((at, row))
        if _sums_up(row, _ANYWHERE):
            totals[at] = row
    for at, row in reversed(closing):
        if _sums_up(row, _AT_THE_END) or _ROW_COUNT.fullmatch("".join(map(text_of, row))):
            totals[at] = row
        elif filled(row) > 1:  # a single cell may be a footnote under the totals
            break
    return totals


def _sums_up(row: Row, label: re.Pattern[str]) -> bool:
    for at, cell in enumerate(row):
        if text := text_of(cell):
            if len(text) > _LONGEST_LABEL or not label.fullmatch(text):
                return False
            others = row[at + 1 :]
            is_formula = isinstance(cell, Uncalculated)  # =SUBTOTAL(…) is its own figure
            are_figures = all(_FIGURE.fullmatch(text_of(without_error(other))) for other in others)
            return are_figures and (filled(others) > 0 or is_formula)
    return False


def without_totals(table: Table, totals: dict[int, Row], headers: Mapping[int, Row] | None = None) -> Table:
    """Return a table with its `totals` and repeated `headers` set aside. If they are all its rows, they stay data."""
    aside = {**totals, **(headers or {})}
    if not 0 < len(aside) < table.row_count:
        return table

    def rows() -> Iterator[Row]:
        return (row for at, row in enumerate(table.rows()) if at not in aside)

    notes = list(table.notes)
    if totals:
        notes.append(f"Set aside {count_of(len(totals), 'row')} of totals.")
    if headers:
        notes.append(f"Set aside {count_of(len(headers), 'repeat')} of the header.")
    return replace(table, rows=rows, row_count=table.row_count - len(aside), totals=aside, notes=tuple(notes))


def with_totals(table: Table, rows: Iterable[Row], result_count: int) -> Iterator[Row]:
    """Yield `rows` with the table's totals back in their places, and no results beside those."""
    remaining = iter(rows)
    for at in range(table.row_count + len(table.totals)):
        if at in table.totals:
            yield [*table.totals[at], *[None] * result_count]
        else:
            yield next(remaining)
    yield from remaining  # lets whatever makes the rows finish
