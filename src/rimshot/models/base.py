"""Finding a base model's files, on the Hugging Face hub or in a folder that the user names."""

import hashlib
import os
from collections.abc import Mapping
from pathlib import Path

from rimshot.errors import Fix, RimshotError
from rimshot.models.hub import hub_folder

MINILM = "sentence-transformers/all-MiniLM-L6-v2"
FILES = ("config.json", "tokenizer.json", "model.safetensors")


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def base_folder(name: str) -> Path:
    """Return a folder with the model's files: the one that the user named, or else a download."""
    return _named_folder(name) or hub_folder(name, FILES)


def checked_base_folder(name: str, checksums: Mapping[str, str]) -> Path:
    """Return a folder with the very files that an adapter was trained on. A damaged download is fetched again."""
    folder = base_folder(name)
    differing = _differing(folder, checksums)
    if differing and _named_folder(name) is None:
        hub_folder(name, differing, refresh=True)
        differing = _differing(folder, checksums)
    if differing:
        raise RimshotError(
            f"{folder / differing[0]} is not the file that this model was trained on.",
            f"Name a true copy of {name} with {{}}.",
            Fix("base", "DIR"),
        )
    return folder


def describe_base(name: str) -> dict[str, object]:
    """Return a card's entry for a base model, with the checksums that an adapter is tied to."""
    folder = base_folder(name)
    return {"name": name, "sha256": {file: sha256_of(folder / file) for file in FILES}}


def _named_folder(name: str) -> Path | None:
    chosen = os.environ.get("RIMSHOT_BASE")
    if name != MINILM or not chosen:
        return None
    if missing := [file for file in FILES if not Path(chosen, file).is_file()]:
        raise RimshotError(f"{chosen} lacks {', '.join(missing)}. Copy them there from {name}.")
    return Path(chosen)


def _differing(folder: Path, checksums: Mapping[str, str]) -> list[str]:
    return [file for file, checksum in checksums.items() if sha256_of(folder / file) != checksum]
