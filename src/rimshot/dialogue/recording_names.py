"""Finding a recording among those that an annotation names."""

import unicodedata
from collections.abc import Iterable
from pathlib import PureWindowsPath

from rimshot.errors import RimshotError


def best_matches(names: Iterable[str], recording: str | None) -> list[str]:
    """Return the `names` that are most like the `recording`'s path, or none if none has its name.

    >>> best_matches(["mon/set.wav", "tue/set.wav", "tue/set.mp4", "other"], "shows/tue/set.wav")
    ['tue/set.wav']
    >>> best_matches(["set", "other"], "tue/Set.wav")
    ['set']
    """
    if recording is None:
        return []
    likeness = {name: _likeness(_path(name), _path(recording)) for name in names}
    best = max(likeness.values(), default=0)
    return [name for name in likeness if best and likeness[name] == best]


def listed_name(names: Iterable[str], recording: str | None, source: str) -> str | None:
    """Return the name under which `source` lists the `recording`. A lone name is it, whatever it says."""
    distinct = list(dict.fromkeys(names))
    if len(distinct) <= 1:
        return next(iter(distinct), None)
    matches = best_matches(distinct, recording)
    if len(matches) == 1:
        return matches[0]
    if matches:
        cause = f"both {matches[0]} and {matches[1]} could be {recording}"
    else:
        cause = f"none is named {recording}" if recording else "one is needed"
    raise RimshotError(f"{source} covers {len(distinct)} recordings, and {cause}. Keep only this recording's rows.")


def _path(name: str) -> PureWindowsPath:
    """A Windows path takes either kind of slash."""
    return PureWindowsPath(unicodedata.normalize("NFC", name.strip()).casefold())


def _likeness(path: PureWindowsPath, recording: PureWindowsPath) -> int:
    if path.name == recording.name:
        shared = 0
        for part, its_part in zip(reversed(path.parts), reversed(recording.parts), strict=False):
            if part != its_part:
                break
            shared += 1
        return 2 + shared
    if path.name == recording.stem or path.stem == recording.name:
        return 2
    return 1 if path.stem == recording.stem else 0
