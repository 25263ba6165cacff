"""A model is a folder: `card.json`, and safetensors files whose checksums the card lists."""

import gzip
import hashlib
import json
import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from numpy.typing import NDArray
from safetensors.numpy import load, save

from rimshot.errors import RimshotError

FORMAT_VERSION = 1
CARD = "card.json"
SHIPPED = Path(__file__).parents[1] / "weights"
# Word lists and counts shrink this much. Trained weights do not, and load faster as they are.
_WORTH_COMPRESSING = 0.6

Weights = dict[str, NDArray[Any]]


@dataclass(frozen=True, slots=True)
class Model:
    """A card, and the arrays of each weights file by the file's stem."""

    card: dict[str, Any]
    parts: Mapping[str, Weights]

    @property
    def adapters(self) -> list[Weights]:
        """The parts that each make an encoder with the card's base."""
        return [weights for name, weights in self.parts.items() if name.endswith("adapter")]


def damaged(folder: Path, cause: str) -> RimshotError:
    return RimshotError(f"The model in {folder} is damaged: {cause}. Copy or train it again.")


def task_of(folder: Path) -> str:
    return _read_card(folder)[1]


def _read_card(folder: Path) -> tuple[dict[str, Any], str, dict[str, str]]:
    """Return a card, its task, and the checksum of each file."""
    if not (folder / CARD).is_file():
        raise RimshotError(f"{folder} is not a model folder: it has no {CARD}. `rimshot train` makes one.")
    try:
        card = json.loads((folder / CARD).read_bytes())
        if card["format_version"] > FORMAT_VERSION:
            raise RimshotError(
                f"The model in {folder} has format {card['format_version']} and this Rimshot reads up to "
                f"{FORMAT_VERSION}. Upgrade Rimshot."
            )
        return card, str(card["task"]), dict(card["files"])
    except (ValueError, KeyError, TypeError):
        raise damaged(folder, f"{CARD} is not a model card") from None


def read_model(folder: Path, task: str | None = None) -> Model:
    """Load and check a model, for `task` if one is named."""
    card, its_task, checksums = _read_card(folder)
    if task not in (None, its_task):
        raise RimshotError(f"The model in {folder} is for {its_task}. This needs one for {task}.")
    parts = {}
    for name, checksum in checksums.items():
        path = folder / Path(name).name
        if not path.is_file():
            raise damaged(folder, f"{name} is missing")
        content = path.read_bytes()
        if hashlib.sha256(content).hexdigest() != checksum:
            raise damaged(folder, f"{name} does not match its checksum")
        parts[name.partition(".")[0]] = load(gzip.decompress(content) if path.suffix == ".gz" else content)
    return Model(card, parts)


def write_model(folder: Path, model: Model) -> None:
    """Write a model into a new folder."""
    folder.mkdir()
    checksums = {}
    for stem, weights in model.parts.items():
        content = save({name: array.copy(order="C") for name, array in weights.items()})
        name = f"{stem}.safetensors"
        compressed = gzip.compress(content, mtime=0)
        if len(compressed) < _WORTH_COMPRESSING * len(content):
            name += ".gz"
            content = compressed
        (folder / name).write_bytes(content)
        checksums[name] = hashlib.sha256(content).hexdigest()
    card = {"format_version": FORMAT_VERSION, **model.card, "files": checksums}
    (folder / CARD).write_bytes(json.dumps(card, indent=1, ensure_ascii=False).encode() + b"\n")


def check_new_folder(folder: str | os.PathLike[str]) -> Path:
    """Refuse, before training starts, a place where the model could not be written or would replace files."""
    path = Path(folder)
    if path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise RimshotError(f"{path} already exists. Name a new folder for the model.")
    path.resolve().parent.mkdir(parents=True, exist_ok=True)
    if not os.access(path.resolve().parent, os.W_OK):
        raise RimshotError(f"{path.resolve().parent} is not writable. Name another folder for the model.")
    return path
