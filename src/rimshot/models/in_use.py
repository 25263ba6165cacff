"""The models in use: the shipped ones, except where a user's folder takes one's place."""

import os
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeAlias, TypeVar

from rimshot.errors import RimshotError
from rimshot.models.folder import SHIPPED, load_model, task_of

Loaded = TypeVar("Loaded")
Folder: TypeAlias = str | os.PathLike[str]
ModelChoice: TypeAlias = "Folder | Iterable[Folder | None] | Models | None"
"""What a function's `model` takes: a folder or several, each in place of the model that its card names."""


@dataclass(frozen=True, slots=True)
class Models:
    """`chosen` holds the user's folders by task. Nothing is read until it is needed."""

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

    def load(self, build: Callable[..., Loaded], task: str, *needs: Hashable) -> Loaded:
        """Return `build(model, *needs)` for a task's model. It is built once in a process, whoever asks."""
        return load_model(build, task, self.folder(task), *needs)
