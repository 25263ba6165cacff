"""The search for the condition with the least Z (Freund & Mason 1999, section 3), under all preconditions at once.

Each column's entries are sorted once and grouped into blocks. One sparse product then gives the weight of each
class in each block under each precondition, and so Z at every block's edge. Z is concave in those weights, so the
corners of a block bound it from below, and only the few blocks that could hold a better cut are opened.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]

_FEW_VALUES = 16
_PRECONDITIONS_AT_ONCE = 24


class Conditions:
    """Every `feature < threshold` and `feature = value` over some labelled rows.

    `features` is a CSC matrix in which NaN is missing and the values of a `nominal` column are codes from 1.
    """

    def __init__(self, features: Any, nominal: Flags, positive: Flags) -> None:
        self.features = features
        self.nominal = nominal
        self.positive = positive
        count, width = features.shape
        column = np.repeat(np.arange(width), np.diff(features.indptr))
        row = features.indices
        value = features.data
        is_missing = np.isnan(value)
        self._incomplete_columns, places = np.unique(column[is_missing], return_inverse=True)
        self._missing = self._indicator(places, row[is_missing], len(self._incomplete_columns))
        self._entries_in_row = np.bincount(row, minlength=count) + 1

        # Zeros are not stored. Where they follow negative values, an entry of no row marks their place.
        kept = ~is_missing & (value != 0)
        signed = np.unique(column[value < 0])
        column = np.append(column[kept], signed)
        value = np.append(value[kept], np.zeros(len(signed)))
        row = np.append(row[kept], np.full(len(signed), count))
        order = np.lexsort((value, column))
        self._column = column[order]
        self._value = value[order]
        self._group_into_blocks(row[order])
        self._locate_running_totals()

    def _group_into_blocks(self, row: NDArray[Any]) -> None:
        """Group the sorted entries, whose rows these are. A common or nominal value is a block by itself."""
        count, width = self.features.shape
        column = self._column
        value = self._value
        size = max(8, round(count**0.5 / 3))
        is_new_value = _changes(column) | _changes(value)
        first = np.flatnonzero(is_new_value)
        has_few_values = self.nominal | (np.bincount(column[first], minlength=width) <= _FEW_VALUES)
        stands_alone = (np.diff(first, append=len(value)) > size) | (value[first] == 0) | has_few_values[column[first]]
        opens = stands_alone | np.roll(stands_alone, 1) | _changes(column[first]) | _changes(first // size)
        start = first[opens]
        stop = np.append(start, len(value))[1:]
        block = np.repeat(np.arange(len(start)), stop - start)
        self._start = start
        self._blocks = self._indicator(block[row < count], row[row < count], len(start))

        # A block of several values may have to be opened, so its rows are listed.
        self._mixed = np.flatnonzero(value[start] != value[stop - 1])
        places = start[self._mixed, None] + np.arange((stop - start)[self._mixed].max(initial=1))
        is_inside = places < stop[self._mixed, None]
        self._inner_rows = np.where(is_inside, row.take(places, mode="clip"), count)
        self._inner_cuts = is_inside & is_new_value.take(places, mode="clip")

    def _locate_running_totals(self) -> None:
        """Find the two running totals whose difference is the weight that meets each block's condition.

        Above zero, that difference is minus the weight that fails it, so that the zeros need not be counted.
        """
        number = np.arange(len(self._start))
        column = self._column[self._start]
        is_nominal = self.nominal[column]
        self._is_above_zero = (self._value[self._start] > 0) & ~is_nominal
        self._upper = np.where(is_nominal, number + 1, number)
        column_start = column.searchsorted(column)
        column_stop = column.searchsorted(column, "right")
        self._lower = np.select([is_nominal, self._is_above_zero], [number, column_stop], column_start)
        incomplete = self._incomplete_columns
        self._incomplete_place = np.where(np.isin(column, incomplete), incomplete.searchsorted(column), len(incomplete))

    def _indicator(self, group: NDArray[Any], row: NDArray[Any], groups: int) -> Any:
        """Return the matrix that sums the rows of each group: the negative class's, then the positive's."""
        entries = (np.ones(len(row)), (np.where(self.positive[row], group + groups, group), row))
        return sparse.csc_array(entries, shape=(2 * groups, len(self.positive) + 1))

    def best(self, reached: Flags, weights: Floats, copies: Floats) -> tuple[int, int, float] | None:
        """Return the best precondition, feature, and value: the nominal one, or the least that is not below the cut.

        `reached` is rows by preconditions. Of equals, the earliest precondition, feature and value win.
        """
        if not len(self._start):
            return None
        # As whole numbers below 2**53, weights add exactly: a tie is a tie, and an empty side is empty.
        unit = 2.0 ** np.floor(52 - np.log2(max((weights * copies * self._entries_in_row).sum(), 1)))
        whole = np.rint(np.rint(weights * unit) * copies)
        found = [
            (z, first + precondition, place)
            for first in range(0, reached.shape[1], _PRECONDITIONS_AT_ONCE)
            for z, precondition, place in self._least(reached[:, first : first + _PRECONDITIONS_AT_ONCE], whole, unit)
        ]
        z, precondition, place = min(found)
        return (precondition, int(self._column[place]), float(self._value[place])) if z < np.inf else None

    def _least(self, reached: Flags, whole: Floats, unit: float) -> Iterator[tuple[float, int, int]]:
        """Yield the least Z at an edge and inside a block, each with its precondition and its place among entries."""
        count = reached.shape[1]
        under = np.zeros((len(whole) + 1, count))
        np.multiply(reached, whole[:, None], out=under[:-1])
        # From here on, weights are indexed by class, precondition and block. `held` is in a block, `near` meets its
        # condition, and `known` has a value in its column.
        held = (self._blocks @ under).reshape(2, -1, count).transpose(0, 2, 1)
        running = np.zeros((2, count, len(self._start) + 1))
        np.cumsum(held, axis=2, out=running[..., 1:])
        known = (np.stack([~self.positive, self.positive]) @ under[:-1])[..., None]
        if len(self._incomplete_columns):
            missing = (self._missing @ under).reshape(2, -1, count).transpose(0, 2, 1)
            known = np.concatenate([known - missing, known], axis=2).take(self._incomplete_place, axis=2)
        near = running.take(self._upper, axis=2) - running.take(self._lower, axis=2)
        near += np.where(self._is_above_zero, known, 0)
        total = whole.sum()
        z = _z_of_splits(near, known, unit)
        precondition, block = np.unravel_index(z.argmin(), z.shape)
        least = z[precondition, block]
        yield least, int(precondition), int(self._start[block])

        mixed = self._mixed
        known = np.broadcast_to(known, near.shape)[..., mixed]
        near = near[..., mixed]
        held = held[..., mixed]
        corners = np.array([[0, 0], [0, 1], [1, 0], [1, 1]])[..., None, None]
        bound = np.minimum.reduce([_z(near + held * corner, known, unit) for corner in corners])
        preconditions, blocks = np.nonzero((bound <= least + 1e-12 * total) & held.any(axis=0))
        if len(blocks):
            rows = self._inner_rows[blocks]
            is_positive = self.positive.take(rows, mode="clip")
            inner = np.where(np.stack([~is_positive, is_positive]), under[rows, preconditions[:, None]], 0)
            near = near[:, preconditions, blocks, None] + inner.cumsum(axis=2) - inner
            z = _z_of_splits(near, known[:, preconditions, blocks, None], unit)
            z[~self._inner_cuts[blocks]] = np.inf
            pair, step = np.unravel_index(z.argmin(), z.shape)
            yield z[pair, step], int(preconditions[pair]), int(self._start[mixed[blocks[pair]]] + step)


def _changes(values: NDArray[Any]) -> Flags:
    flags = np.ones(len(values), bool)
    flags[1:] = values[1:] != values[:-1]
    return flags


def _z(near: Floats, known: Floats, unit: float) -> Floats:
    """Return Z less the total weight, with one row's weight added to each count as in the predictions."""
    far = known - near
    sides = np.sqrt((near[0] + unit) * (near[1] + unit)) + np.sqrt((far[0] + unit) * (far[1] + unit))
    z: Floats = 2 * sides - (known[0] + known[1])
    return z


def _z_of_splits(near: Floats, known: Floats, unit: float) -> Floats:
    """A condition that all rows meet, or none, splits nothing."""
    z = _z(near, known, unit)
    weight = near[0] + near[1]
    z[(weight == 0) | (weight == known[0] + known[1])] = np.inf
    return z
