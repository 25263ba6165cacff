"""Fetching what the models need, so that they then run offline."""

from pathlib import Path

from rimshot.commands import MODEL_TASKS
from rimshot.errors import has_extra, require_extra
from rimshot.models.backends import prepare_encoders
from rimshot.models.folder import SHIPPED, read_model
from rimshot.models.in_use import ModelChoice, Models
from rimshot.system import cache_folder


def download(model: ModelChoice = None, *, whisper: str | None = None) -> Path:
    """Fetch and build all that some models need offline, and return the cache folder.

    Args:
        model: A folder made by `train`, or several. None takes all the shipped models.
        whisper: The size of Whisper to fetch for `listen`. None takes the default size if the speech extra is
            installed and no `model` is named.
    """
    chosen = Models.of(model, MODEL_TASKS).chosen
    for folder in chosen.values() or sorted(SHIPPED.iterdir()):
        prepare_encoders(read_model(folder))
    if whisper is not None or (not chosen and has_extra("speech")):
        require_extra("speech")
        from rimshot.speech.whisper import DEFAULT_SIZE, whisper_folder

        whisper_folder(whisper or DEFAULT_SIZE)
    return cache_folder()
