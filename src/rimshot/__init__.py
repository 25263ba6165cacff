"""Computational humor. Public names load on first use, so importing the package costs nothing."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rimshot.detection.detector import Detection as Detection
    from rimshot.detection.detector import detect as detect
    from rimshot.errors import RimshotError as RimshotError
    from rimshot.tasks import download as download
    from rimshot.tasks import evaluate as evaluate
    from rimshot.tasks import train as train

__version__ = "0.1.0"

_HOMES = {
    "Detection": "detection.detector",
    "detect": "detection.detector",
    "RimshotError": "errors",
    "download": "tasks",
    "evaluate": "tasks",
    "train": "tasks",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'rimshot' has no attribute {name!r}")
    globals()[name] = value = getattr(import_module(f"rimshot.{_HOMES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
