"""An alternating decision tree as a list of rules: growing it and scoring with it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from rimshot.studies.adtree.branches import Branch, short
from rimshot.studies.adtree.search import Conditions, Flags, Floats


@dataclass(frozen=True, slots=True)
class Rule:
    """A test below prediction node `parent`. Node 0 is the root, and rule i leads to nodes 2i + 1 and 2i + 2.

    The test is `feature < value`, or `feature = value` if nominal. `scores` are for passing it and for failing it.
    """

    parent: int
    feature: int
    value: float
    is_nominal: bool
    scores: tuple[float, float] = (0.0, 0.0)

    def sides(self, column: Floats, reached: Flags) -> tuple[Flags, Flags]:
        """A row whose value is missing goes to neither side."""
        passes = column == self.value if self.is_nominal else column < self.value
        return reached & passes, reached & ~passes & ~np.isnan(column)


@dataclass(frozen=True, slots=True)
class Tree:
    root: float
    rules: tuple[Rule, ...]

    def scores(self, features: Any) -> Floats:
        """Return each row's sum over all the prediction nodes that it reaches."""
        reached, total = [np.ones(features.shape[0], bool)], np.full(features.shape[0], self.root)
        for rule in self.rules:
            reached += rule.sides(_column(features, rule.feature), reached[rule.parent])
            total += rule.scores[0] * reached[-2] + rule.scores[1] * reached[-1]
        return total

    def branches(self, names: Sequence[str], categories: Mapping[int, Sequence[object]]) -> list[Branch]:
        branches = [Branch(0, 0, "", self.root)]
        for node, depth in [*_depth_first(self.rules)][1:]:
            number, side = divmod(node - 1, 2)
            rule = self.rules[number]
            if not rule.is_nominal:
                test = f"{('<', '>=')[side]} {short(rule.value)}"
            elif len(values := categories[rule.feature]) == 2:
                test = f"= {values[(int(rule.value) - 1) ^ side]}"
            else:
                test = f"{('=', '!=')[side]} {values[int(rule.value) - 1]}"
            branches.append(Branch(depth, number + 1, f"{names[rule.feature]} {test}", rule.scores[side]))
        return branches


def grow(conditions: Conditions, copies: Floats, iterations: int) -> Tree:
    """Boost as in figure 3 of Freund & Mason 1999. A row counts `copies` times, so 0 holds it out."""
    sign, weights = np.where(conditions.positive, 1.0, -1.0), np.ones(len(copies))

    def predict(rows: Flags) -> float:
        """Return the best score for some rows, and reweigh them by it."""
        negative, positive = np.bincount(conditions.positive, weights * copies * rows, minlength=2)
        score = float(np.log((positive + 1) / (negative + 1)) / 2)
        weights[rows] *= np.exp(-score * sign[rows])
        return score

    reached, rules = [copies > 0], list[Rule]()
    root = predict(reached[0])
    for _ in range(iterations):
        nodes = [node for node, _ in _depth_first(rules)]
        if not (best := conditions.best(np.stack([reached[node] for node in nodes]).T, weights, copies)):
            break
        parent, feature, value = nodes[best[0]], best[1], best[2]
        column, is_nominal = _column(conditions.features, feature), bool(conditions.nominal[feature])
        if not is_nominal:
            seen = column[reached[parent]]
            below, above = seen[seen < value].max(), seen[seen >= value].min()
            value = float(max(below / 2 + above / 2, np.nextafter(below, above)))
        rule = Rule(parent, feature, value, is_nominal)
        passed, failed = rule.sides(column, reached[parent])
        scores = predict(passed), predict(failed)
        # A test that is chosen again at the same node adds to its scores.
        if (at := next((at for at, old in enumerate(rules) if replace(old, scores=(0, 0)) == rule), None)) is None:
            rules.append(replace(rule, scores=scores))
            reached += [passed, failed]
        else:
            rules[at] = replace(rule, scores=(rules[at].scores[0] + scores[0], rules[at].scores[1] + scores[1]))
    return Tree(root, tuple(rules))


def _depth_first(rules: Sequence[Rule]) -> Iterator[tuple[int, int]]:
    """Yield each prediction node with its depth, in the order of printing."""
    children: dict[int, list[int]] = {}
    for number, rule in enumerate(rules):
        children.setdefault(rule.parent, []).extend((2 * number + 1, 2 * number + 2))
    waiting = [(0, 0)]
    while waiting:
        node, depth = waiting.pop()
        yield node, depth
        waiting += [(child, depth + 1) for child in reversed(children.get(node, ()))]


def _column(features: Any, at: int) -> Floats:
    column, entries = np.zeros(features.shape[0]), slice(*features.indptr[at : at + 2])
    column[features.indices[entries]] = features.data[entries]
    return column
