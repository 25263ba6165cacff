"""The unit of an annotation's times, where all are whole numbers and nothing names it."""

from collections.abc import Sequence
from statistics import median

from rimshot.dialogue.events import Span
from rimshot.errors import RimshotError

# Units in a second.
SECONDS = 1
MILLISECONDS = 1000
HTK_UNITS = 10_000_000

# All in seconds. A file's usual label may be anything from a phone to an act.
_SHORTEST_LABEL = 0.02
_LONGEST_LABEL = 600
# Without a recording, the file is a transcript, and so its usual label is at least a word.
_SHORTEST_WORD = 0.1
_LONGEST_RECORDING = 24 * 3600
_OVERRUN = 1
# Times that are read in too small a unit all fall within this share of the recording.
_LEAST_REACH = 0.01


def units_per_second(spans: Sequence[Span], source: str, duration: float | None) -> int:
    """Return the one unit in which the spans could be labels of a recording, whose `duration` may be known.

    >>> [units_per_second([Span(0, 300)], "a.csv", duration) for duration in (900, 2)]
    [1, 1000]
    """
    last = max((span.end for span in spans), default=0)
    if last <= (duration or 0) + _OVERRUN:
        return SECONDS
    shortest = _SHORTEST_WORD if duration is None else _SHORTEST_LABEL
    units = [unit for unit in (SECONDS, MILLISECONDS, HTK_UNITS) if _are_labels(spans, unit, shortest)]
    if duration is not None:
        units = _fitting(units, spans, duration)
    elif _are_labels(spans, HTK_UNITS, _SHORTEST_LABEL):
        return HTK_UNITS  # in milliseconds, the usual label would last minutes
    if len(units) != 1:
        raise RimshotError(
            f"{source} has whole numbers up to {last:.0f} for times, and their unit cannot be told. "
            "Write them as seconds with a point, such as 12.0."
        )
    return units[0]


def in_seconds(spans: Sequence[Span], unit: int) -> list[Span]:
    return [Span(span.start / unit, span.end / unit) for span in spans]


def _are_labels(spans: Sequence[Span], unit: int, shortest: float) -> bool:
    last = max(span.end for span in spans)
    lengths = [span.length for span in spans if span.length > 0]
    if last / unit > _LONGEST_RECORDING:
        return False
    if not lengths:
        return last >= unit
    return shortest <= median(lengths) / unit <= _LONGEST_LABEL


def _fitting(units: list[int], spans: Sequence[Span], duration: float) -> list[int]:
    """Narrow the possible `units` by the length of the recording."""
    last = max(span.end for span in spans)
    unit = next((unit for unit in units if last / unit <= duration + _OVERRUN), None)
    is_crowded = unit is not None and last / unit < _LEAST_REACH * duration
    if unit is None or (is_crowded and unit == MILLISECONDS and SECONDS in units):
        return units[:1]  # the annotation is a longer recording's, as the caller finds out
    # HTK's times are whole frames, and so round numbers. Sample numbers are not.
    if is_crowded and unit == HTK_UNITS and any(span.end % 100 for span in spans):
        return []
    return [unit]
