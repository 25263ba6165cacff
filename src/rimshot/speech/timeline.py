"""Placing decoded frames at the times that a player shows, though timestamps jitter, jump and start again."""

from collections import deque
from collections.abc import Iterable, Iterator
from typing import Generic, NamedTuple, TypeVar

Frame = TypeVar("Frame")

# Longer than the 5 s for which one damaged Matroska timestamp can hold.
_LOOKAHEAD = 6.0
_TOLERANCE = 0.03
_TOLERANCE_AT_START = 0.01
# The last frames are too few to tell jitter from a loss.
_TOLERANCE_AT_END = 0.25
_SHORTEST_AGREEMENT = 0.5
# A clock that goes further back has started again, as where two recordings were joined.
_LONGEST_OVERLAP = 0.5


class _Pending(NamedTuple, Generic[Frame]):
    """`before` is the seconds of sound before a frame, and `offset` how much later than that its timestamp is."""

    frame: Frame
    before: float
    offset: float


def placed(
    frames: Iterable[tuple[Frame, float | None, float]], *, longest_gap: float
) -> Iterator[tuple[Frame, float | None]]:
    """Yield each frame with the time at which it starts, or with None if it follows straight on from the last.

    `frames` come with their timestamps and lengths, in seconds. Lost sound makes every later timestamp late, and
    jitter only some, so a frame moves only as far as all those of the next few seconds agree. A jump of over
    `longest_gap` is a change of clock.

    >>> stamped = [("a", 0.0, 1.0), ("b", 1.25, 1.0), ("c", 2.0, 1.0), ("d", 5.0, 1.0), ("e", 6.0, 1.0)]
    >>> list(placed(stamped, longest_gap=60))
    [('a', None), ('b', None), ('c', None), ('d', 5.0), ('e', None)]
    """
    followed = 0.0  # the offset that has been dealt with
    shift = 0.0  # the part of it that moved frames
    tolerance = _TOLERANCE_AT_START
    for window in _windows(frames):
        frame, before, offset = window[0]
        time = None
        if before and window[-1].before - before < _SHORTEST_AGREEMENT:
            tolerance = _TOLERANCE_AT_END
        if abs(offset - followed) > tolerance:
            step = _agreed_step(window, followed, tolerance)
            followed += step
            if step and -_LONGEST_OVERLAP <= step <= longest_gap:
                shift += step
                time = before + shift
        tolerance = _TOLERANCE
        yield frame, time


def _windows(frames: Iterable[tuple[Frame, float | None, float]]) -> Iterator[deque[_Pending[Frame]]]:
    """Yield each frame in turn, at the head of those that come soon after it."""
    window: deque[_Pending[Frame]] = deque()
    before = 0.0
    offset = 0.0
    for frame, timestamp, length in frames:
        if timestamp is not None:
            offset = timestamp - before
        window.append(_Pending(frame, before, offset))
        before += length
        while len(window) > 1 and before - window[0].before > _LOOKAHEAD:
            yield window
            window.popleft()
    while window:
        yield window
        window.popleft()


def _agreed_step(window: deque[_Pending[Frame]], followed: float, tolerance: float) -> float:
    """Return the least by which all the frames are late (or, if negative, early), or 0 if one is on time."""
    agreed = window[0].offset - followed
    is_late = agreed > 0
    for pending in window:
        step = pending.offset - followed
        if is_late and step < -_LONGEST_OVERLAP:
            continue  # on another clock, so it says nothing of this one
        agreed = min(agreed, step) if is_late else max(agreed, step)
        if (agreed if is_late else -agreed) <= tolerance:
            return 0.0
    return agreed
