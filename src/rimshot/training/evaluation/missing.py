"""Going on without the figures whose data set is missing."""

from collections.abc import Iterator
from contextlib import contextmanager

from rimshot.training.datasets.files import MissingData
from rimshot.training.datasets.held_out import MissingHeldOutCases


@contextmanager
def left_out_if_missing(figures: str, notes: list[str] | None) -> Iterator[None]:
    """Leave the block if it needs a set that is missing, and add to `notes` that `figures` were left out, and why.

    The block must read its sets before it gives a figure. A failed download is still an error, and so is a
    missing set where there are no `notes` to tell of it.
    """
    try:
        yield
    except (MissingData, MissingHeldOutCases) as error:
        if notes is None:
            raise
        # The remedy for a missing data set would recur in note after note.
        reason = error.cause if isinstance(error, MissingData) else str(error)
        notes.append(f"Left out: {figures}, because {reason}")
