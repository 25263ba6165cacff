"""What Rimshot asks of the machine: cores, a cache folder, and writes that land whole."""

import errno
import hashlib
import os
import shutil
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from rimshot.errors import RimshotError

# A larger process pool raises there.
_MOST_WINDOWS_WORKERS = 61
_SCRATCH_PREFIX = "rimshot-scratch-"
_SCRATCH_LOCK = ".lock"


def core_count(jobs: int | None = None) -> int:
    """Return the number of cores that this process may use, or `jobs` if that is fewer."""
    if jobs is not None and jobs < 1:
        raise RimshotError(f"The number of jobs must be at least 1, not {jobs}.")
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    if sys.platform == "win32":
        allowed = min(allowed, _MOST_WINDOWS_WORKERS)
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


def is_users_own(path: Path) -> bool:
    """Tell whether a path is this user's and no link. In a shared folder, anyone may have put it there."""
    return not path.is_symlink() and (sys.platform == "win32" or path.stat().st_uid == os.getuid())


@contextmanager
def sole_writer(output: Path, *others: Path) -> Iterator[None]:
    """Keep other runs from `output`, and clear the scratch that killed runs left for it and for `others` beside it."""
    from filelock import FileLock, Timeout

    path = companion(output, "lock")
    lock = FileLock(path, timeout=0)
    try:
        lock.acquire()
    except Timeout:
        raise RimshotError(f"Another run is writing {output}. Wait for it, or name another output.") from None
    try:
        clear_scratch([output, *others])
        yield
    finally:
        with suppress(OSError):  # Windows removes it on release
            path.unlink()
        lock.release()


def clear_scratch(targets: Iterable[Path]) -> None:
    """Remove what `staged` left for these targets in a killed process. No live one may be writing them."""
    prefixes = {companion(target, "") for target in targets}
    for folder in {prefix.parent for prefix in prefixes}:
        for path in folder.glob(".rimshot-*"):
            if path.with_name(f"{path.stem}.") in prefixes and path.is_dir():
                shutil.rmtree(path, ignore_errors=True)


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """Yield a private temporary folder. One that a killed process left is removed by the next call."""
    from filelock import FileLock

    _remove_abandoned_scratch()
    with tempfile.TemporaryDirectory(prefix=_SCRATCH_PREFIX) as scratch, FileLock(Path(scratch, _SCRATCH_LOCK)):
        folder = Path(scratch, "files")
        folder.mkdir()  # only under the lock, so a folder that has this and no holder is abandoned
        yield folder


def _remove_abandoned_scratch() -> None:
    from filelock import FileLock

    for folder in Path(tempfile.gettempdir()).glob(f"{_SCRATCH_PREFIX}*"):
        with suppress(OSError):  # it is in use, or is someone else's
            if is_users_own(folder) and (folder / "files").is_dir():
                with FileLock(folder / _SCRATCH_LOCK, timeout=0):
                    pass
                shutil.rmtree(folder)


@contextmanager
def staged(target: Path) -> Iterator[Path]:
    """Yield a scratch path that becomes `target`, a file or a new folder, only if the block succeeds.

    The scratch path's own folder is always removed, so helpers may leave files there.
    """
    target = target.resolve()
    scratch = companion(target, os.urandom(4).hex())
    # On Windows a private folder would pass its owner-only access on to the output.
    scratch.mkdir(mode=0o777 if sys.platform == "win32" else 0o700)
    try:
        draft = scratch / target.name
        yield draft
        _sync_tree(draft)
        if target.is_file():
            draft.chmod(target.stat().st_mode)  # a private file stays private
        elif draft.is_dir() and target.is_dir():
            target.rmdir()  # Windows does not replace even an empty folder
        draft.replace(target)
        _sync(target.parent)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def _sync_tree(path: Path) -> None:
    """Without this, a power cut soon after the rename can leave an empty file in the old one's place."""
    if path.is_dir():
        for inner in path.iterdir():
            _sync_tree(inner)
    _sync(path)


def _sync(path: Path) -> None:
    if sys.platform == "win32" and path.is_dir():
        return  # a folder cannot be opened there
    try:
        descriptor = os.open(path, os.O_RDONLY if path.is_dir() else os.O_RDWR)
    except PermissionError:
        return  # such as a drop box, which may be written but not read
    try:
        os.fsync(descriptor)
        if sys.platform == "darwin":
            import fcntl

            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)  # fsync stops at the drive's own cache there
    except OSError as error:
        if error.errno not in (errno.EINVAL, errno.ENOTSUP, errno.ENOTTY):  # some network drives cannot sync
            raise
    finally:
        os.close(descriptor)
