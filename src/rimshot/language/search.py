"""The sound-alike search: weighted edit distance from a string of symbols to every entry of a lexicon.

Symbols are characters from `FIRST_SYMBOL` up. Whether they stand for phones or letters is up to the costs.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from rimshot.language.phones import FIRST_SYMBOL

Floats = NDArray[np.float32]
Places = NDArray[np.intp]

_LONGEST_ENTRY = 20
_UNREACHED = np.float32(1e4)
_RUN_ON_COST = 0.7


@dataclass(frozen=True, slots=True)
class Costs:
    """What it costs, in nats, for a `meant` string to be `said` as another.

    `substitute[meant, said]` replaces a symbol, `drop[meant]` leaves one unsaid, and `add[said]` says an
    extra one. `reward` is what a symbol that matches is worth, so that long and short matches compare.
    """

    substitute: Floats
    drop: Floats
    add: Floats
    reward: float = 2.0

    def reversed(self) -> "Costs":
        """Return the costs for searching from what is meant to what might be said."""
        return Costs(self.substitute.T, self.add, self.drop, self.reward)


@dataclass(frozen=True, slots=True)
class Matches:
    """Lexicon entries, each of which sounds like `said[start:end]` at some cost."""

    entry: Places
    start: Places
    end: Places
    cost: Floats

    def __getitem__(self, rows: Places | NDArray[np.bool_]) -> "Matches":
        return Matches(self.entry[rows], self.start[rows], self.end[rows], self.cost[rows])


def symbols_of(sound: str) -> Places:
    return np.frombuffer(sound.encode("ascii"), np.uint8).astype(np.intp) - FIRST_SYMBOL


class _Columns:
    """Columns of the edit-distance table against one said string. Row j is the cost of its first j symbols."""

    def __init__(self, said: str, costs: Costs, run_on: bool = False) -> None:
        numbers = symbols_of(said)
        self._substitute, self._add = np.ascontiguousarray(costs.substitute[:, numbers].T), costs.add[numbers]
        self._drop = np.tile(costs.drop, (len(said) + 1, 1))
        if run_on:
            self._drop[-1] = np.minimum(costs.drop, _RUN_ON_COST)

    def first(self, starts: Places) -> Floats:
        added = np.concatenate([[0], self._add.cumsum()]).astype(np.float32)
        return np.where(np.arange(len(added))[:, None] >= starts, added[:, None] - added[starts], _UNREACHED)

    def next(self, columns: Floats, meant: Places) -> Floats:
        """Extend each column by one meant symbol."""
        extended: Floats = columns + self._drop.take(meant, axis=1)
        np.minimum(extended[1:], columns[:-1] + self._substitute.take(meant, axis=1), out=extended[1:])
        for row, cost in enumerate(self._add):
            np.minimum(extended[row + 1], extended[row] + cost, out=extended[row + 1])
        return extended


def edit_table(meant: str, said: str, costs: Costs) -> Floats:
    """Return the cost of saying each beginning of `meant` (rows) as each beginning of `said` (columns)."""
    columns = _Columns(said, costs)
    table = [columns.first(np.array([0]))]
    for symbol in symbols_of(meant):
        table.append(columns.next(table[-1], np.array([symbol])))
    return np.concatenate(table, axis=1).T


@dataclass(frozen=True, slots=True)
class _Level:
    """The trie's nodes at one depth. A node's entries and children are runs of consecutive numbers."""

    symbol: Places
    best_prior: Floats
    first_entry: Places
    entry_count: Places
    first_sibling: Places


def _spread(first: Places, count: Places) -> tuple[Places, Places]:
    """Return, for every member of some runs, its run and its number."""
    run = np.repeat(np.arange(len(first)), count)
    return run, np.arange(len(run)) + (first - count.cumsum() + count)[run]


class Lexicon:
    """A trie of entries. An entry's `prior` is a cost that steers the search toward likely ones."""

    def __init__(self, sounds: Sequence[str], priors: NDArray[np.floating] | None = None) -> None:
        spelt = np.array(sounds, dtype=f"S{_LONGEST_ENTRY + 1}")
        lengths = np.char.str_len(spelt)
        usable = np.flatnonzero((lengths > 0) & (lengths <= _LONGEST_ENTRY))
        self._entries = usable[spelt[usable].argsort(kind="stable")]
        self._priors = (np.zeros(len(sounds)) if priors is None else priors)[self._entries].astype(np.float32)
        grid, lengths = spelt[self._entries].view(np.uint8).reshape(-1, spelt.itemsize), lengths[self._entries]
        self._levels: list[_Level] = []
        rows, parents = np.arange(len(grid)), np.zeros(len(grid), np.intp)
        parent_count = 1
        for depth in range(lengths.max(initial=0)):
            rows, parents = rows[lengths[rows] > depth], parents[lengths[rows] > depth]
            is_first = np.diff(parents * 256 + grid[rows, depth], prepend=-1) != 0
            firsts = np.flatnonzero(is_first)
            level = _Level(
                grid[rows[firsts], depth].astype(np.intp) - FIRST_SYMBOL,
                np.minimum.reduceat(self._priors[rows], firsts),
                rows[firsts],
                np.add.reduceat((lengths[rows] == depth + 1).astype(np.intp), firsts),
                np.searchsorted(parents[firsts], np.arange(parent_count + 1)),
            )
            self._levels.append(level)
            parents, parent_count = is_first.cumsum() - 1, len(firsts)

    def search(
        self, said: str, costs: Costs, *, starts: Sequence[int] = (0,), run_on: bool = False, beam: int = 600
    ) -> Matches:
        """Return the entries that sound most like stretches of `said` that begin at one of `starts`.

        With `run_on`, an entry may go on cheaply past the end of `said`. The `beam` best paths are kept at
        each depth of the trie, which bounds the time.
        """
        table, start = _Columns(said, costs, run_on), np.array(starts, np.intp)
        columns, nodes = table.first(start), np.zeros(len(start), np.intp)
        worth = np.float32(costs.reward) * np.arange(len(said) + 1, dtype=np.float32)
        found = [(start[:0], start[:0], columns[:, :0])]
        for level in self._levels:
            first = level.first_sibling[nodes]
            path, nodes = _spread(first, level.first_sibling[nodes + 1] - first)
            columns, start = table.next(columns.take(path, axis=1), level.symbol[nodes]), start[path]
            promise = (columns - worth[:, None]).min(0) + worth[start] + level.best_prior[nodes]
            if len(nodes) > beam:
                kept = np.argpartition(promise, beam)[:beam]
                nodes, start, columns = nodes[kept], start[kept], columns.take(kept, axis=1)
            path, rows = _spread(level.first_entry[nodes], level.entry_count[nodes])
            found.append((rows, start[path], columns.take(path, axis=1)))
            if not len(nodes) or columns.min() > worth[-1] + 2 * costs.reward:
                break
        rows, start, columns = (np.concatenate(parts, axis=-1) for parts in zip(*found, strict=True))
        spans = worth[:, None] - worth[start]
        end, at = np.nonzero((spans > 0) & (columns < spans + 2 * costs.reward))
        return Matches(self._entries[rows[at]], start[at], end, columns[end, at])
