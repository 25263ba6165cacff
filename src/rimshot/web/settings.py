"""The models and cores that a server was given."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from rimshot.errors import RimshotError
from rimshot.models.folder import read_model
from rimshot.system import core_count

_SERVED_TASKS = ("questions", "text", "knock", "pun", "rewrite", "seq2seq", "predict", "laughter")


@dataclass(frozen=True, slots=True)
class Settings:
    """`models` holds the folders that replace shipped ones, by task."""

    models: dict[str, Path]
    jobs: int

    @classmethod
    def of(cls, folders: Iterable[str | os.PathLike[str]], jobs: int | None) -> "Settings":
        models: dict[str, Path] = {}
        for folder in map(Path, folders):
            task = read_model(folder).card["task"]
            if task not in _SERVED_TASKS:
                raise RimshotError(f"The model in {folder} is for {task}. The server uses: {', '.join(_SERVED_TASKS)}.")
            if task in models:
                raise RimshotError(f"{models[task]} and {folder} are both models for {task}. Name one.")
            models[task] = folder
        if "rewrite" in models and "seq2seq" in models:
            raise RimshotError(f"{models['rewrite']} and {models['seq2seq']} both rewrite headlines. Name one.")
        return cls(models, core_count(jobs))

    @property
    def detectors(self) -> list[Path]:
        return [self.models[task] for task in ("questions", "text") if task in self.models]
