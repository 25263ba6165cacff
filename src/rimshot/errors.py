"""The one error that users are meant to see."""

from importlib.util import find_spec

_EXTRAS = {
    "speech": ("av", "faster_whisper", "jinja2", "praatio"),
    "study": ("jinja2", "matplotlib", "pandas", "sklearn", "statsmodels"),
    "web": ("fastapi", "jinja2", "python_multipart", "scipy", "uvicorn"),
    "spark": ("pandas", "pyarrow", "pyspark"),
    "train": ("torch", "transformers", "sklearn"),
}


class RimshotError(Exception):
    """A problem that the user can mend. The message names the cause and the way out."""


def has_extra(extra: str) -> bool:
    return all(find_spec(package) is not None for package in _EXTRAS[extra])


def require_extra(extra: str) -> None:
    """Say what to install if the packages of an optional extra are missing."""
    if not has_extra(extra):
        raise RimshotError(f'This needs the {extra} extra. In your clone of Rimshot, run: pip install ".[{extra}]"')


def checked_count(n: int, most: int) -> int:
    """Refuse a request for too few or too many results."""
    if not 1 <= n <= most:
        raise RimshotError(f"Ask for 1 to {most} results, not {n}.")
    return n
