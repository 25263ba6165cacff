"""Measured figures, with 95% intervals."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from html import escape
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rimshot import __version__

_Z = 1.959964
_RESAMPLES = 1000


@dataclass(frozen=True, slots=True)
class Estimate:
    """A value with its 95% interval, from `count` cases."""

    value: float
    low: float
    high: float
    count: int


@dataclass(frozen=True, slots=True)
class Figure:
    """One cell of one table of an evaluation: a `value`, with its 95% interval `low` to `high`, from `count` cases."""

    table: str
    row: str
    column: str
    value: float
    low: float
    high: float
    count: int

    @classmethod
    def of(cls, table: str, row: str, column: str, estimate: Estimate) -> "Figure":
        value, low, high = (round(number, 4) for number in (estimate.value, estimate.low, estimate.high))
        return cls(table, row, column, value, low, high, estimate.count)

    def __str__(self) -> str:
        """A table whose name ends in (%) holds shares, and one in (rows) counts."""
        if self.table.endswith("(rows)"):
            return f"{self.value:,.0f}"
        scale, digits = (100, 1) if self.table.endswith("(%)") else (1, 3)
        value, low, high = (f"{scale * number:.{digits}f}" for number in (self.value, self.low, self.high))
        return f"{value} ({low} to {high})"


def grids_of(figures: Iterable[Figure]) -> dict[str, list[list[str]]]:
    """Return each table as rows of text, the header first."""
    tables: dict[str, dict[str, dict[str, Figure]]] = {}
    for figure in figures:
        tables.setdefault(figure.table, {}).setdefault(figure.row, {})[figure.column] = figure
    grids = {}
    for name, rows in tables.items():
        columns = list(dict.fromkeys(column for row in rows.values() for column in row))
        grids[name] = [["", *columns, "n"]]
        for label, row in rows.items():
            cells = [str(row.get(column, "")) for column in columns]
            first = next(iter(row.values()))
            grids[name].append([label, *cells, f"{first.count:,}"])
    return grids


@dataclass(frozen=True, slots=True)
class Evaluation:
    """A task's figures. The signature names what it takes to reproduce them. `notes` tell of single cases."""

    task: str
    signature: str
    figures: tuple[Figure, ...]
    notes: tuple[str, ...] = ()

    @classmethod
    def of(
        cls, task: str, model: str, figures: Iterable[Figure], notes: Iterable[str] = (), /, **settings: str
    ) -> "Evaluation":
        parts = {"rimshot": __version__, "model": model} | settings
        return cls(task, "|".join(f"{name}:{value}" for name, value in parts.items()), tuple(figures), tuple(notes))

    def _repr_html_(self) -> str:
        """Without a template, since the `train` extra has no Jinja. The classes keep MathJax from users' text."""

        def each(tag: str, texts: Iterable[str]) -> str:
            return "".join(f"<{tag}>{escape(text)}</{tag}>" for text in texts)

        tables = "".join(
            f"<p>{each('b', [name])}</p><table><thead><tr>{each('th', header)}</tr></thead>"
            + "".join(f"<tr>{each('th', row[:1])}{each('td', row[1:])}</tr>" for row in rows)
            + "</table>"
            for name, (header, *rows) in grids_of(self.figures).items()
        )
        notes = each("p", [*self.notes, "In brackets: 95% intervals.", self.signature])
        return f'<div class="tex2jax_ignore mathjax_ignore">{tables}{notes}</div>'


def share(outcomes: ArrayLike) -> Estimate:
    """Return the share of true outcomes, with Wilson's interval.

    >>> round(share([True] * 9 + [False]).low, 3)
    0.596
    """
    count = int(np.size(outcomes))
    value = float(np.mean(np.asarray(outcomes, bool)))
    pull = _Z**2 / count
    centre = (value + pull / 2) / (1 + pull)
    margin = _Z * (value * (1 - value) / count + pull / (4 * count)) ** 0.5 / (1 + pull)
    return Estimate(value, max(0.0, centre - margin), min(1.0, centre + margin), count)


def bootstrap(statistic: Callable[..., Any], *columns: ArrayLike) -> Estimate:
    """Return a statistic of paired columns, with the percentile interval of seeded resamples of their rows."""
    arrays = [np.asarray(column) for column in columns]
    count = len(arrays[0])
    random = np.random.default_rng(0)
    samples = (random.integers(count, size=count) for _ in range(_RESAMPLES))
    low, high = np.nanquantile([statistic(*(array[rows] for array in arrays)) for rows in samples], [0.025, 0.975])
    return Estimate(float(statistic(*arrays)), float(low), float(high), count)


def mean_of(figures: Sequence[Figure]) -> Estimate:
    """Return the plain mean of figures that were measured on separate cases."""
    value = sum(figure.value for figure in figures) / len(figures)
    margin = math.hypot(*(figure.high - figure.low for figure in figures)) / (2 * len(figures))
    return Estimate(value, value - margin, value + margin, sum(figure.count for figure in figures))


def rmse(predicted: NDArray[Any], actual: NDArray[Any]) -> float:
    return float(np.sqrt(np.mean((predicted - actual) ** 2)))


def auc(scores: NDArray[Any], is_positive: NDArray[np.bool_]) -> float:
    """Return the chance that a positive case outscores a negative one, with ties counting half.

    >>> auc(np.array([0.1, 0.4, 0.4, 0.9]), np.array([False, False, True, True]))
    0.875
    """
    negatives = np.sort(scores[~is_positive])
    positives = scores[is_positive]
    if not len(positives) or not len(negatives):  # as in a resample of a few cases
        return math.nan
    below = np.searchsorted(negatives, positives, "left") + np.searchsorted(negatives, positives, "right")
    return float(below.mean() / (2 * len(negatives)))


def f1(flagged: NDArray[np.bool_], is_positive: NDArray[np.bool_]) -> float:
    return float(2 * (flagged & is_positive).sum() / (flagged.sum() + is_positive.sum()))


def balanced_accuracy(flagged: NDArray[np.bool_], is_positive: NDArray[np.bool_]) -> float:
    return float(flagged[is_positive].mean() + (~flagged[~is_positive]).mean()) / 2
