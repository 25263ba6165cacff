"""Small operations on evenly spaced frames."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def moving_maximum(values: NDArray[np.float32], reach: int) -> NDArray[np.float32]:
    """Return the largest value within `reach` frames of each.

    >>> moving_maximum(np.array([1, 5, 2, 0, 0], np.float32), 1).tolist()
    [5.0, 5.0, 5.0, 2.0, 0.0]
    """
    largest = np.concatenate([np.full(reach, values[0]), values, np.full(reach, values[-1])])
    width = 2 * reach + 1
    covered = 1
    # Each pass up to doubles the stretch that a value is the largest of.
    while covered < width:
        step = min(covered, width - covered)
        largest = np.maximum(largest[:-step], largest[step:])
        covered += step
    return largest


def moving_mean(values: NDArray[Any], reach: int) -> NDArray[np.float32]:
    window = np.full(2 * reach + 1, 1 / (2 * reach + 1), np.float32)
    return np.convolve(values, window)[reach : reach + len(values)].astype(np.float32)


def runs(is_on: NDArray[np.bool_], *, bridge: int = 0) -> list[tuple[int, int]]:
    """Return the first and the stop of each run of true frames, joined across gaps of at most `bridge`.

    >>> runs(np.array([1, 0, 1, 0, 0, 1], bool), bridge=1)
    [(0, 3), (5, 6)]
    """
    edges = np.flatnonzero(np.diff(is_on, prepend=False, append=False))
    firsts = edges[::2]
    stops = edges[1::2]
    is_break = firsts[1:] - stops[:-1] > bridge
    kept_firsts = [*firsts[:1].tolist(), *firsts[1:][is_break].tolist()]
    kept_stops = [*stops[:-1][is_break].tolist(), *stops[-1:].tolist()]
    return list(zip(kept_firsts, kept_stops, strict=True))
