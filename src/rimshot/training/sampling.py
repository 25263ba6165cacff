"""Drawing from data sets that may be smaller than a recipe expects."""

from collections.abc import Sequence
from random import Random
from typing import TypeVar

Item = TypeVar("Item")


def at_most(count: int, items: Sequence[Item], random: Random) -> list[Item]:
    """Return `count` of the items in random order, or all of them if there are fewer."""
    return random.sample(items, min(count, len(items)))
