"""The one error that users are meant to see."""

from importlib.util import find_spec

_EXTRAS = {"train": ("torch", "transformers", "sklearn")}


class RimshotError(Exception):
    """A problem that the user can mend. The message names the cause and the way out."""


def require_extra(extra: str) -> None:
    """Say what to install if the packages of an optional extra are missing."""
    if any(find_spec(package) is None for package in _EXTRAS[extra]):
        raise RimshotError(f'This needs the {extra} extra. In your clone of Rimshot, run: pip install ".[{extra}]"')
