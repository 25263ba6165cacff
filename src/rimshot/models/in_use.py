"""The models in use: the shipped ones, except where a user's folder takes one's place."""

import os
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import TypeAlias, TypeVar, cast

from rimshot.errors import RimshotError
from rimshot.models.folder import CARD, SHIPPED, Model, damaged, read_model, task_of

Loaded = TypeVar("Loaded")
Folder: TypeAlias = str | os.PathLike[str]
ModelChoice: TypeAlias = "Folder | Iterable[Folder | None] | Models | None"
"""What a function's `model` takes: a folder or several, each in place of the model that its card names."""


@dataclass(frozen=True, slots=True)
class Models:
    """The one way to load a model. `chosen` holds the user's folders by task. Nothing is read until it is needed."""

    chosen: Mapping[str, Path] = field(default_factory=dict)

    @classmethod
    def of(cls, model: ModelChoice, tasks: Collection[str]) -> "Models":
        """Return the models that a caller chose, refusing a folder that is for none of `tasks`."""
        if isinstance(model, Models):
            return model
        given = [model] if model is None or isinstance(model, str | os.PathLike) else model
        chosen: dict[str, Path] = {}
        for folder in map(Path, filter(None, given)):
            task = task_of(folder)
            if task not in tasks:
                raise RimshotError(f"The model in {folder} is for {task}. This needs one for {' or '.join(tasks)}.")
            if task in chosen:
                raise RimshotError(f"{chosen[task]} and {folder} are both models for {task}. Name one.")
            chosen[task] = folder
        return cls(chosen)

    def folder(self, task: str) -> Path:
        return self.chosen.get(task, SHIPPED / task)

    def read(self, task: str) -> Model:
        """Return a task's card and arrays, read afresh."""
        return read_model(self.folder(task), task)

    def load(self, build: Callable[..., Loaded], task: str, *needs: Hashable) -> Loaded:
        """Return `build(model, *needs)` for a task's model, where `needs` are other loaded models.

        It is built once in a process, whoever asks, and again if the folder's card changes.
        """
        folder = self.folder(task).absolute()
        card = folder / CARD
        card_bytes = card.read_bytes() if card.is_file() else b""
        return cast(Loaded, _built(build, task, folder, card_bytes, needs))


@lru_cache(maxsize=32)
def _built(build: Callable[..., object], task: str, folder: Path, card: bytes, needs: tuple[Hashable, ...]) -> object:
    """`card` is here only as a part of the cache's key."""
    model = read_model(folder, task)
    try:
        return build(model, *needs)
    except (KeyError, TypeError, ValueError) as error:
        raise damaged(folder, f"{CARD} has a missing or wrong entry ({error})") from None
