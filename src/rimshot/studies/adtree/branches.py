"""An alternating decision tree as people read it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Branch:
    """A prediction node of the tree.

    Attributes:
        depth: The number of tests on the way to it. The root has 0.
        number: The number of the test that made it, from 1. The root has 0.
        condition: What a row must meet to reach it, such as "Tempo < 3.1".
        score: What it adds to the score of such a row.
    """

    depth: int
    number: int
    condition: str
    score: float


def printed(branches: Sequence[Branch], negative: object, positive: object) -> str:
    """Return a tree in the layout of Weka's."""
    lines = [f"{'|  ' * b.depth}({b.number}){b.condition}: {short(b.score)}" for b in branches[1:]]
    return "\n".join(
        [
            "Alternating decision tree:\n",
            f": {short(branches[0].score)}",
            *lines,
            f"Legend: -ve = {negative}, +ve = {positive}",
            f"Tree size (total number of nodes): {1 + len(lines) * 3 // 2}",
            f"Leaves (number of predictor nodes): {len(branches)}",
        ]
    )


def short(number: float) -> str:
    """Round to three places, a half away from zero.

    >>> short(0.4955), short(-2.0), short(-0.0001)
    ('0.496', '-2', '0')
    """
    rounded = math.copysign((abs(number) * 1000 + 0.5) // 1, number) / 1000
    return f"{rounded:z.3f}".rstrip("0").removesuffix(".")
