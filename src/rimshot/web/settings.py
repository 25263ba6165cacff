"""The models and cores that a server was given."""

from dataclasses import dataclass

from rimshot.commands import MODEL_TASKS
from rimshot.models.folder import read_model
from rimshot.models.in_use import ModelChoice, Models
from rimshot.system import core_count


@dataclass(frozen=True, slots=True)
class Settings:
    models: Models
    jobs: int

    @classmethod
    def of(cls, folders: ModelChoice, jobs: int | None) -> "Settings":
        models = Models.of(folders, MODEL_TASKS)
        for folder in models.chosen.values():
            read_model(folder)  # a damaged one is refused now, not at the first upload
        return cls(models, core_count(jobs))
