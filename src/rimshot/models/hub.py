"""Downloading from the Hugging Face hub, at pinned revisions."""

import errno
import os
from collections.abc import Sequence
from pathlib import Path

from rimshot.errors import Fix, RimshotError
from rimshot.system import cache_folder

DEFAULT_BASE = "sentence-transformers/all-MiniLM-L6-v2"
"""The base model that the recipes train on. To run a model, its card says which is needed."""

# Cards hold their base's checksums, so a later commit on the hub must not reach them.
REVISIONS = {
    DEFAULT_BASE: "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    "FacebookAI/roberta-base": "e2da8e2f811d1448a5b465c236feacd80ffbac7b",
    "FacebookAI/roberta-large": "722cf37b1afa9454edce342e7895e588b6ff1d59",
    "openai/whisper-tiny": "169d4a4341b33bc18d8881c4b69c2e104e1cc0af",
    "openai/whisper-base": "e37978b90ca9030d5170a5c07aadb050351a65bb",
    "openai/whisper-small": "973afd24965f72e36ca33b3055d56a652f456b4d",
}

_PROBE_SECONDS = 15
_OTHER_WAYS = "docs/install.md has other ways to get it, and says what needs no download."


def hub_folder(name: str, files: Sequence[str], *, refresh: bool = False) -> Path:
    """Return the cache's folder with a model's `files`. With `refresh`, those already there are fetched again."""
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    revision = REVISIONS.get(name)
    # Unless the user names a cache, share the hub's own with their other tools.
    cache = cache_folder() / "hub" if os.environ.get("RIMSHOT_CACHE") else None
    cached = [try_to_load_from_cache(name, file, cache, revision) for file in files]
    if not refresh and all(isinstance(path, str) for path in cached):
        return Path(str(cached[0])).parent
    try:
        _check_reachable(name, files[0], revision)
        paths = [
            hf_hub_download(name, file, revision=revision, cache_dir=cache, force_download=refresh) for file in files
        ]
    except Exception as error:  # the hub raises its HTTP client's errors as well as its own
        raise _failure(f"Could not download {name}", error) from error
    return Path(paths[0]).parent


def _check_reachable(name: str, file: str, revision: str | None) -> None:
    """Fail at once with no network, where a download would retry for half a minute."""
    from huggingface_hub import get_hf_file_metadata, hf_hub_url
    from huggingface_hub.errors import HfHubHTTPError

    try:
        get_hf_file_metadata(hf_hub_url(name, file, revision=revision), timeout=_PROBE_SECONDS)
    except HfHubHTTPError:
        return  # the hub answered, and the download waits for it if it is busy


def _failure(what: str, error: BaseException) -> RimshotError:
    from huggingface_hub.errors import HfHubHTTPError, OfflineModeIsEnabled

    if isinstance(error, OfflineModeIsEnabled):
        return RimshotError(f"{what}: HF_HUB_OFFLINE is set.", f"Run `rimshot download` without it. {_OTHER_WAYS}")
    if isinstance(error, HfHubHTTPError):
        return _refusal(what, error.response.status_code)
    if isinstance(error, OSError) and (error.filename or error.errno == errno.ENOSPC):
        return RimshotError(f"{what}: {error.strerror}.", "Name another cache with {}.", Fix("cache", "DIR"))
    if error.__cause__ is not None:
        return _failure(what, error.__cause__)
    return RimshotError(f"{what}: no answer from huggingface.co.", f"Run `rimshot download` online. {_OTHER_WAYS}")


def _refusal(what: str, status: int) -> RimshotError:
    if status == 429:
        cause = "is limiting requests from here"
        remedy = "Wait a few minutes, or set HF_TOKEN to your token."
    elif status == 401:
        cause = "refused your token"
        remedy = "It needs none: unset HF_TOKEN, or run `hf auth logout`."
    elif status >= 500:
        cause = "has a fault"
        remedy = f"Try again later. {_OTHER_WAYS}"
    else:
        cause = "or a proxy refused the request"
        remedy = _OTHER_WAYS
    return RimshotError(f"{what}: huggingface.co {cause} ({status}).", remedy)
