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
        self._substitute = np.ascontiguousarray(costs.substitute[:, numbers].T)
        self._add = costs.add[numbers]
        self._drop = np.tile(costs.drop, (len(said) + 1, 1))
        if run_on:
            self._drop[-1] = np.minimum(costs.drop, _RUN_ON_COST)

    def first(self, starts: Places) -> Floats:
        """Return a column for each start in the said string, before any meant symbol."""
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
    """The trie's nodes at one depth. A node's entries are numbered consecutively, and so are a parent's children.

    `best_prior` is the least prior of any entry below a node. `first_child` has a row for each node of the level
    above, and one more at the end.
    """

    symbol: Places
    best_prior: Floats
    first_entry: Places
    entry_count: Places
    first_child: Places


def _expand_ranges(first: Places, count: Places) -> tuple[Places, Places]:
    """Return, for every member of some ranges, which range it is in and its number.

    >>> [part.tolist() for part in _expand_ranges(np.array([10, 20]), np.array([2, 1]))]
    [[0, 0, 1], [10, 11, 20]]
    """
    ranges = np.repeat(np.arange(len(first)), count)
    return ranges, np.arange(len(ranges)) + (first - count.cumsum() + count)[ranges]


def _trie_levels(symbols: NDArray[np.uint8], lengths: Places, priors: Floats) -> list[_Level]:
    """Build a trie from sorted entries, each a row of `symbols`."""
    levels = []
    rows = np.arange(len(symbols))
    parents = np.zeros(len(symbols), np.intp)
    parent_count = 1
    for depth in range(lengths.max(initial=0)):
        goes_on = lengths[rows] > depth
        rows = rows[goes_on]
        parents = parents[goes_on]
        # Neighbouring entries share a node if they have the same parent and the same symbol.
        opens_node = np.diff(parents * 256 + symbols[rows, depth], prepend=-1) != 0
        firsts = np.flatnonzero(opens_node)
        ends_here = lengths[rows] == depth + 1
        level = _Level(
            symbol=symbols[rows[firsts], depth].astype(np.intp) - FIRST_SYMBOL,
            best_prior=np.minimum.reduceat(priors[rows], firsts),
            first_entry=rows[firsts],
            entry_count=np.add.reduceat(ends_here.astype(np.intp), firsts),
            first_child=np.searchsorted(parents[firsts], np.arange(parent_count + 1)),
        )
        levels.append(level)
        parents = opens_node.cumsum() - 1
        parent_count = len(firsts)
    return levels


class Lexicon:
    """A trie of entries to search. An entry's prior is a cost that steers the search toward likely ones."""

    def __init__(self, sounds: Sequence[str], priors: NDArray[np.floating] | None = None) -> None:
        if priors is None:
            priors = np.zeros(len(sounds))
        spelt = np.array(sounds, dtype=f"S{_LONGEST_ENTRY + 1}")
        lengths = np.char.str_len(spelt)
        usable = np.flatnonzero((lengths > 0) & (lengths <= _LONGEST_ENTRY))
        self._entries = usable[spelt[usable].argsort(kind="stable")]
        symbols = spelt[self._entries].view(np.uint8).reshape(-1, spelt.itemsize)
        self._levels = _trie_levels(symbols, lengths[self._entries], priors[self._entries].astype(np.float32))

    def search(
        self, said: str, costs: Costs, *, starts: Sequence[int] = (0,), run_on: bool = False, beam: int = 600
    ) -> Matches:
        """Return the entries that sound most like stretches of `said` that begin at one of `starts`.

        With `run_on`, an entry may go on cheaply past the end of `said`. The `beam` best paths are kept at
        each depth of the trie, which bounds the time.
        """
        table = _Columns(said, costs, run_on)
        rewards = np.float32(costs.reward) * np.arange(len(said) + 1, dtype=np.float32)
        slack = 2 * costs.reward
        # A path has a start in `said`, a node of the trie, and a column of the table.
        start = np.array(starts, np.intp)
        nodes = np.zeros(len(start), np.intp)
        columns = table.first(start)
        found = [(start[:0], start[:0], columns[:, :0])]  # empty, in case the trie is
        for level in self._levels:
            first = level.first_child[nodes]
            parents, nodes = _expand_ranges(first, level.first_child[nodes + 1] - first)
            columns = table.next(columns.take(parents, axis=1), level.symbol[nodes])
            start = start[parents]
            if len(nodes) > beam:
                net_costs = (columns - rewards[:, None]).min(0) + rewards[start] + level.best_prior[nodes]
                kept = np.argpartition(net_costs, beam)[:beam]
                nodes = nodes[kept]
                start = start[kept]
                columns = columns.take(kept, axis=1)
            paths, rows = _expand_ranges(level.first_entry[nodes], level.entry_count[nodes])
            found.append((rows, start[paths], columns.take(paths, axis=1)))
            if not len(nodes) or columns.min() > rewards[-1] + slack:
                break
        rows, start, columns = (np.concatenate(parts, axis=-1) for parts in zip(*found, strict=True))
        earned = rewards[:, None] - rewards[start]
        end, at = np.nonzero((earned > 0) & (columns < earned + slack))
        return Matches(self._entries[rows[at]], start[at], end, columns[end, at])
