"""Finding a Whisper model, and keeping its conversion for CTranslate2 in the cache."""

import hashlib
from functools import partial
from pathlib import Path

from rimshot.errors import RimshotError
from rimshot.models.cache import cached_folder
from rimshot.models.hub import hub_folder
from rimshot.speech.whisper_conversion import convert, weight_files

SIZES = ("tiny", "base", "small", "medium", "large-v3", "large-v3-turbo", "tiny.en", "base.en", "small.en", "medium.en")
DEFAULT_SIZE = "base"

_HUB_FILES = ("config.json", "generation_config.json", "tokenizer.json", "model.safetensors")


def whisper_folder(choice: str) -> Path:
    """Return a CTranslate2 folder for a size, or for a folder that holds a Whisper model in either form."""
    if choice in SIZES:
        return cached_folder(f"whisper/{choice}", partial(_download_and_convert, choice))
    folder = Path(choice)
    if not (folder / "config.json").is_file():
        raise RimshotError(f"{choice} is no Whisper model. Choose from {', '.join(SIZES)}, or name a model's folder.")
    if not (folder / "tokenizer.json").is_file():
        raise RimshotError(f"{choice} lacks tokenizer.json. Copy it there from the Whisper that it was made from.")
    if (folder / "model.bin").is_file():
        return folder
    return cached_folder(f"whisper/own-{_stamp(folder)}", partial(convert, folder))


def _download_and_convert(size: str, target: Path) -> None:
    name = f"openai/whisper-{size}"
    folder = hub_folder(name, _HUB_FILES)
    try:
        convert(folder, target)
    except RimshotError:  # the hub's own models convert, so the download is damaged
        convert(hub_folder(name, _HUB_FILES, refresh=True), target)


def _stamp(folder: Path) -> str:
    """Return a name that changes with the model. Hashing gigabytes of weights would slow every start."""
    stamp = hashlib.sha256()
    for path in [*weight_files(folder), *sorted(folder.glob("*config.json")), folder / "tokenizer.json"]:
        status = path.stat()
        stamp.update(f"{path.name} {status.st_size} {status.st_mtime_ns}\n".encode())
    return stamp.hexdigest()[:20]
