"""Keys that change whenever what a result was made from does."""

import hashlib
import os
from collections.abc import Iterable
from pathlib import Path

import rimshot


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def digest(settings: object, paths: Iterable[str | os.PathLike[str] | None]) -> str:
    """Return a key that changes with the settings, and with the content of each file or each folder's files."""
    key = hashlib.sha256(ascii(settings).encode())
    for path in map(Path, filter(None, paths)):
        files = sorted(path.iterdir()) if path.is_dir() else [path]
        for file in filter(Path.is_file, files):
            key.update(bytes.fromhex(sha256_of(file)))
    return key.hexdigest()


def installation_digest() -> str:
    """A clone keeps its version between releases, so its files count too. Cards stand for the weights."""
    files = Path(rimshot.__file__).parent.rglob("*.*")
    counted = (file for file in files if {".pyc", ".safetensors"}.isdisjoint(file.suffixes))
    return digest(rimshot.__version__, sorted(counted))
