"""A base model: how a card names it, and where its files are, on the Hugging Face hub or in a user's folder."""

import json
import logging
import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from safetensors import SafetensorError, safe_open

from rimshot.errors import Fix, RimshotError
from rimshot.files.digests import sha256_of
from rimshot.models.folder import CARD, SHIPPED
from rimshot.models.hub import DEFAULT_BASE, hub_folder

BERT = "bert"
WEIGHTS_FILE = "model.safetensors"
FILES = ("config.json", "tokenizer.json", WEIGHTS_FILE)

_NAME_A_FOLDER = Fix("base", "DIR")
_log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Base:
    """A card's `base`: the model that its adapters were trained on.

    Attributes:
        name: Its name on the hub or, if its `source` is a folder, that folder's name.
        sha256: The checksum of each of its files. These identify it, whatever its name.
        kind: Its architecture, which chooses the backend that runs it.
        source: Whether it can be downloaded, or its user must name a folder with it.
    """

    name: str
    sha256: Mapping[str, str]
    kind: str = BERT
    source: Literal["hub", "folder"] = "hub"

    @classmethod
    def of(cls, card: Mapping[str, Any]) -> "Base":
        """Read it from a card. One that names no kind or source has a BERT from the hub."""
        entry = card["base"]
        return cls(str(entry["name"]), dict(entry["sha256"]), str(entry.get("kind", BERT)), entry.get("source", "hub"))

    def folder(self) -> Path:
        """Return a folder with these very files: the one that the user named if it has them, or else a download.

        The named folder may hold the base of another model in use, such as a user's own beside a shipped one.
        """
        named = named_folder()
        if named is not None and self.has_weights_in(named):
            return self._checked(named)
        needs = f"This model needs the base model that it was trained on, {self.name}"
        if named is not None:
            needs += f", and {named} holds another"
        remedy = f"Name the folder with its {', '.join(FILES)} with {{}}."
        if self.source != "hub":
            raise RimshotError(f"{needs}.", remedy, _NAME_A_FOLDER)
        if named is None:
            return self._downloaded()
        try:
            folder = self._downloaded()
        except RimshotError as error:
            raise RimshotError(f"{needs}. {error.cause}", remedy, _NAME_A_FOLDER) from error
        _log.warning("%s does not hold %s, so the hub's copy is used for the models that need it.", named, self.name)
        return folder

    def has_weights_in(self, folder: Path) -> bool:
        return sha256_of(folder / WEIGHTS_FILE) == self.sha256.get(WEIGHTS_FILE)

    def _downloaded(self) -> Path:
        """A damaged download is fetched again."""
        folder = hub_folder(self.name, FILES)
        differing = self._differing_files(folder)
        if not differing:
            return folder
        hub_folder(self.name, differing, refresh=True)
        return self._checked(folder)

    def _checked(self, folder: Path) -> Path:
        if differing := self._differing_files(folder):
            raise RimshotError(
                f"{folder / differing[0]} is not the file that this model was trained on.",
                f"Name a true copy of {self.name} with {{}}.",
                _NAME_A_FOLDER,
            )
        return folder

    def _differing_files(self, folder: Path) -> list[str]:
        return [file for file, checksum in self.sha256.items() if sha256_of(folder / file) != checksum]


def named_folder() -> Path | None:
    """Return the folder with a base model that the user named, if any."""
    chosen = os.environ.get("RIMSHOT_BASE")
    if not chosen:
        return None
    if missing := [file for file in FILES if not Path(chosen, file).is_file()]:
        raise RimshotError(f"{chosen} lacks {', '.join(missing)}. Copy them there from the base model.")
    return Path(chosen)


def base_folder(name: str | Path) -> Path:
    """Return the files of a model to train on, given its hub name or its folder.

    The folder that the user named takes the place of the default.
    """
    if isinstance(name, Path):
        return name
    named = named_folder() if name == DEFAULT_BASE else None
    return named or hub_folder(name, FILES)


def shipped_base() -> Base:
    return Base.of(json.loads((SHIPPED / "text" / CARD).read_bytes()))


def describe_base(name: str) -> Base:
    """Return what the card of a model trained on `base_folder(name)` says of its base.

    Only the shipped models' own base bears its name. Any other in a user's folder is named after that folder.
    """
    folder = base_folder(name)
    is_named = name == DEFAULT_BASE and named_folder() is not None
    shipped = shipped_base()
    if name == DEFAULT_BASE and (not is_named or shipped.has_weights_in(folder)):
        shipped.folder()  # which refuses a copy with an altered file
        return shipped
    kind = _kind_of(folder)
    checksums = {file: sha256_of(folder / file) for file in FILES}
    if is_named:
        return Base(_name_of(folder), checksums, kind, "folder")
    return Base(name, checksums, kind)


def _kind_of(folder: Path) -> str:
    """Return a model's architecture. A BERT with an unusual layer is a kind of its own."""
    try:
        config = json.loads((folder / "config.json").read_bytes())
        kind = str(config["model_type"])
        safe_open(folder / WEIGHTS_FILE, "numpy")  # which refuses a file that was cut short
    except (ValueError, KeyError, TypeError, SafetensorError):
        raise RimshotError(f"The base model in {folder} is damaged. Copy it again.") from None
    for setting, usual in (("hidden_act", "gelu"), ("position_embedding_type", "absolute")):
        if kind == BERT and config.get(setting, usual) != usual:
            return f"{kind} with {config[setting]}"
    return kind


def _name_of(folder: Path) -> str:
    """The hub's cache keeps a model in `models--OWNER--NAME/snapshots/REVISION`."""
    folder = folder.resolve()
    if folder.parent.name == "snapshots":
        return folder.parents[1].name.removeprefix("models--").replace("--", "/")
    return folder.name
