"""What Rimshot asks of the machine: cores, a cache folder, and writes that land whole."""

import hashlib
import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from rimshot.errors import RimshotError


def core_count(jobs: int | None = None) -> int:
    """Return the number of cores that this process may use, or `jobs` if that is fewer."""
    if jobs is not None and jobs < 1:
        raise RimshotError(f"The number of jobs must be at least 1, not {jobs}.")
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(jobs or allowed, allowed)


def cache_folder() -> Path:
    """Return the folder of built encoders and training checkpoints. `RIMSHOT_CACHE` sets it."""
    if chosen := os.environ.get("RIMSHOT_CACHE"):
        return Path(chosen).expanduser()
    from platformdirs import user_cache_path

    return user_cache_path("rimshot", appauthor=False)


def companion(target: Path, ending: str) -> Path:
    """Return a hidden path beside `target` that belongs to it alone, however long its name."""
    target = target.resolve()
    tag = hashlib.sha256(os.fsencode(target.name)).hexdigest()[:8]
    return target.with_name(f".rimshot-{target.name[:40]}-{tag}.{ending}")


def clear_scratch(targets: Iterable[Path]) -> None:
    """Remove what `staged` left for these targets in a killed process. No live one may be writing them."""
    prefixes = {companion(target, "") for target in targets}
    for folder in {prefix.parent for prefix in prefixes}:
        for path in folder.glob(".rimshot-*"):
            if path.with_name(f"{path.stem}.") in prefixes and path.is_dir():
                shutil.rmtree(path, ignore_errors=True)


@contextmanager
def staged(target: Path) -> Iterator[Path]:
    """Yield a scratch path that becomes `target`, a file or a new folder, only if the block succeeds.

    The scratch path's own folder is private and always removed, so helpers may leave files there.
    """
    target = target.resolve()
    with tempfile.TemporaryDirectory(prefix=companion(target, "").name, dir=target.parent) as scratch:
        draft = Path(scratch, target.name)
        yield draft
        if target.is_file():
            draft.chmod(target.stat().st_mode)  # a private file stays private
        elif draft.is_dir() and target.is_dir():
            target.rmdir()  # Windows does not replace even an empty folder
        draft.replace(target)
