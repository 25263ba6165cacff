"""The pictures of a labelling survey: addresses that raters' browsers load, or files that are copied into it."""

import re
from pathlib import Path

from rimshot.errors import RimshotError

_LARGEST_BYTES = 20_000_000
# No SVG, which can hold a script.
_SIGNATURES = {"png": rb"\x89PNG", "jpeg": rb"\xff\xd8\xff", "gif": rb"GIF8", "webp": rb"RIFF....WEBP"}


def is_address(picture: str) -> bool:
    return picture.lower().startswith(("http://", "https://"))


def read_picture(folder: Path, name: str) -> tuple[str, str, bytes]:
    """Return a picture's name, media type and content. A table cannot publish files from outside its own folder."""
    path = (folder / name.replace("\\", "/").replace("\0", "")).resolve()
    if not path.is_relative_to(folder.resolve()) or not path.is_file():
        raise RimshotError(
            f"The picture {name[:200]} is neither an https:// address nor a file in the table's folder or below it. "
            "Mend or empty that cell."
        )
    if path.stat().st_size <= _LARGEST_BYTES:
        content = path.read_bytes()
        for kind, signature in _SIGNATURES.items():
            if re.match(signature, content, re.DOTALL):
                return name, f"image/{kind}", content
    raise RimshotError(f"{path} is not a PNG, JPEG, GIF or WebP picture of up to 20 MB. Save it as one.")
