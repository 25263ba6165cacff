"""Finding a base model's files, on the Hugging Face hub or in a folder that the user names."""

import hashlib
import os
from pathlib import Path

from rimshot.errors import RimshotError
from rimshot.system import cache_folder

MINILM = "sentence-transformers/all-MiniLM-L6-v2"
FILES = ("config.json", "tokenizer.json", "model.safetensors")


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def base_folder(name: str, files: tuple[str, ...] = FILES) -> Path:
    """Return a folder with the model's `files`: `RIMSHOT_BASE` for the encoder's base, or else a download."""
    if name == MINILM and (chosen := os.environ.get("RIMSHOT_BASE")):
        if missing := [file for file in FILES if not Path(chosen, file).is_file()]:
            raise RimshotError(f"{chosen} lacks {', '.join(missing)}. Copy them there from {name}.")
        return Path(chosen)

    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url, try_to_load_from_cache

    # Left alone, the hub's own cache is shared with the user's other tools.
    hub_cache = cache_folder() / "hub" if os.environ.get("RIMSHOT_CACHE") else None
    cached = [try_to_load_from_cache(name, file, hub_cache) for file in files]
    if all(isinstance(path, str) for path in cached):
        return Path(str(cached[0])).parent
    try:
        # One request that fails at once, where a download would retry for half a minute.
        get_hf_file_metadata(hf_hub_url(name, files[0]), timeout=15)
        paths = [hf_hub_download(name, file, cache_dir=hub_cache) for file in files]
    except Exception as error:  # the hub raises its HTTP client's errors as well as its own
        cause = error.strerror if isinstance(error, OSError) and error.strerror else "no answer from the hub"
        raise RimshotError(
            f"Could not download {name} from huggingface.co ({cause}). "
            "Run `rimshot download` when online; docs/install.md has other ways. `detect --fast` needs none."
        ) from error
    return Path(paths[0]).parent


def describe_base(name: str) -> dict[str, object]:
    """Return a card's entry for a base model, with the checksums that an adapter is tied to."""
    folder = base_folder(name)
    return {"name": name, "sha256": {file: sha256_of(folder / file) for file in FILES}}
