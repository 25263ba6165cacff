"""Finding the recordings in a folder."""

import re
from pathlib import Path

from rimshot.errors import RimshotError

_RECORDING_ENDINGS = re.compile(
    r"\.(3gp|aac|ac3|aif[cf]?|amr|ape|au|avi|caf|flac|flv|m2ts|m4[abv]|mk[av]|mov|mp[234]|mpe?g|mts|og[agv]|opus"
    r"|sph|ts|w64|wave?|webm|wm[av]|wv)"
)


def recordings_in(path: Path) -> list[Path]:
    """Return a file, or a folder's recordings by name. Hidden files and a report's playback are left out."""
    if not path.is_dir():
        return [path]
    found = [
        file
        for file in sorted(path.iterdir())
        if _RECORDING_ENDINGS.fullmatch(file.suffix.lower())
        and not (file.name.startswith(".") or file.name.endswith(".playback.mp3") or file.is_dir())
    ]
    if not found:
        raise RimshotError(f"{path} holds no audio or video files. Name the folder that they are in, or the files.")
    return found
