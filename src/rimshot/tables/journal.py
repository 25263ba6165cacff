"""The results that a long run has so far, kept beside its output so that the same run can continue.

A journal is a line with the format's version and the run's key, then records: a length, a CRC-32, and results
in MessagePack. Reading stops at the first record that is not whole.
"""

import hashlib
import logging
import os
import struct
import time
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import astuple, fields
from functools import partial
from operator import attrgetter
from pathlib import Path
from typing import Any, BinaryIO

import msgpack

import rimshot
from rimshot.errors import RimshotError
from rimshot.system import clear_scratch, companion
from rimshot.tables.schema import builder

FORMAT_VERSION = 1
SAVE_SECONDS = 2.0

_HEAD = struct.Struct("<III")  # results, bytes, CRC-32
_SURROGATES = "surrogatepass"  # JSON input may hold half a pair

_log = logging.getLogger(__name__)


def digest(settings: object, paths: Iterable[str | os.PathLike[str] | None]) -> str:
    """Return a key that changes with the settings, and with the content of each file or each folder's files."""
    key = hashlib.sha256(ascii(settings).encode())
    for path in map(Path, filter(None, paths)):
        for file in filter(Path.is_file, sorted(path.iterdir()) if path.is_dir() else [path]):
            with file.open("rb") as content:
                key.update(hashlib.file_digest(content, "sha256").digest())
    return key.hexdigest()


def installation_digest() -> str:
    """A clone keeps its version between releases, so its files count too. Cards stand for the weights."""
    files = Path(rimshot.__file__).parent.rglob("*.*")
    return digest(rimshot.__version__, sorted(f for f in files if not {".pyc", ".safetensors"} & {*f.suffixes}))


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


class Journal:
    """For use under `sole_writer`. It is removed when its block succeeds. `count` is the number of results in it."""

    def __init__(self, output: Path, result_type: type, key: str) -> None:
        self._path = companion(output, "progress")
        self._result_type = result_type
        self._opening = f"rimshot-progress {FORMAT_VERSION} {installation_digest()} {key}\n".encode()
        self._packer = msgpack.Packer(default=astuple, unicode_errors=_SURROGATES)
        self._values = attrgetter(*(field.name for field in fields(result_type)))
        self.count = 0

    def __enter__(self) -> "Journal":
        if not os.path.lexists(self._path):
            return self
        # In a shared folder, someone else's file could feed this run results, or collect its text.
        if not self._path.is_symlink() and (os.name == "nt" or self._path.stat().st_uid == os.getuid()):
            with self._path.open("r+b") as file:
                end = 0
                for count, _ in self._records(file):
                    self.count += count
                    end = file.tell()
                file.truncate(end)
        if not self.count:
            _log.warning(
                "Starting afresh: the progress kept here is damaged, or is for other input, options or models."
            )
            self._path.unlink()
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        if failure is None or not self.count:
            self._path.unlink(missing_ok=True)
        else:
            _log.warning("The same command continues from here. Until then, progress is kept in %s", self._path)

    def _records(self, file: BinaryIO) -> Iterator[tuple[int, bytes]]:
        if file.read(len(self._opening)) != self._opening:
            return
        end = os.fstat(file.fileno()).st_size
        while len(head := file.read(_HEAD.size)) == _HEAD.size:
            count, size, checksum = _HEAD.unpack(head)
            if not 0 < size <= end - file.tell() or zlib.crc32(packed := file.read(size), count) != checksum:
                return
            yield count, packed

    def results(self) -> Iterator[Any]:
        """Yield what earlier runs saved. Read it to the end before saving more."""
        if self.count:
            build = builder(self._result_type)
            with self._path.open("rb") as file:
                for count, packed in self._records(file):
                    array = self._packer.pack_array_header(count) + packed
                    yield from map(build, msgpack.unpackb(array, use_list=False, unicode_errors=_SURROGATES))

    def save(self, result: Any) -> None:
        self._append([self._packer.pack(self._values(result))])

    def saving(self, results: Iterable[Any]) -> Iterator[Any]:
        """Pass results through, saving them now and then, so that a short run writes nothing."""
        due = 0.0
        unsaved: list[bytes] = []
        for result in results:
            unsaved.append(self._packer.pack(self._values(result)))
            if time.monotonic() > due:
                if due:
                    self._append(unsaved)
                    unsaved.clear()
                due = time.monotonic() + SAVE_SECONDS
            yield result

    def _append(self, results: list[bytes]) -> None:
        packed = b"".join(results)
        head = _HEAD.pack(len(results), len(packed), zlib.crc32(packed, len(results)))
        with open(self._path, "ab" if self.count else "xb", opener=partial(os.open, mode=0o600)) as file:
            file.writelines([b"" if self.count else self._opening, head, packed])
        self.count += len(results)
