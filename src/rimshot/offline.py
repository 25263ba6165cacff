"""Fetching what the models need, so that they then run offline."""

import os
from pathlib import Path

from rimshot.errors import has_extra, require_extra
from rimshot.system import cache_folder


def download(model: str | os.PathLike[str] | None = None, *, whisper: str | None = None) -> Path:
    """Fetch and build all that the shipped models, or `model`, need offline. Return the cache folder."""
    from rimshot.models.encoder import Encoder
    from rimshot.models.folder import SHIPPED, read_model

    for folder in sorted(SHIPPED.iterdir()) if model is None else [Path(model)]:
        found = read_model(folder)
        for adapter in found.adapters:
            Encoder(found.card["base"], adapter)
    if whisper is not None or (model is None and has_extra("speech")):
        require_extra("speech")
        from rimshot.speech.whisper import DEFAULT_SIZE, whisper_folder

        whisper_folder(whisper or DEFAULT_SIZE)
    return cache_folder()
