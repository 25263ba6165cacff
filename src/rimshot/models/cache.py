"""Building a folder in the cache once, whoever else is trying to."""

import logging
from collections.abc import Callable
from pathlib import Path

from rimshot.errors import Fix, RimshotError
from rimshot.system import cache_folder, staged

_borrowed: set[Path] = set()
_log = logging.getLogger(__name__)


def borrow_cache(folder: Path) -> None:
    """Read first from a cache that was filled elsewhere, such as one that a Spark driver sent."""
    _borrowed.add(folder)


def cached_folder(name: str, build: Callable[[Path], None]) -> Path:
    """Return the cache's folder `name`, which `build` fills if it is not there. A filled cache is only read."""
    for cache in (*_borrowed, cache_folder()):
        if (cache / name).is_dir():
            return cache / name
    from filelock import FileLock

    folder = cache_folder() / name
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.parent / "build.lock"):
            if not folder.is_dir():  # or another process built it while this one waited
                _log.info("Preparing %s. This happens once.", folder)
                with staged(folder) as draft:
                    draft.mkdir()
                    build(draft)
    except OSError as error:
        raise RimshotError(
            f"Could not fill the cache in {cache_folder()} ({error.strerror}).",
            "Name another folder with {}.",
            Fix("cache", "DIR"),
        ) from error
    return folder
