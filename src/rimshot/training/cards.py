"""What a new model's card says of where the model came from."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from rimshot import __version__
from rimshot.models.base import checked_base_folder, describe_base
from rimshot.models.folder import CARD, SHIPPED, Model, Weights


@dataclass(frozen=True, slots=True)
class Provenance:
    """A model's task, and what trained it. `base` is a card's entry for the base model, if there is one."""

    task: str
    training_data: Sequence[Mapping[str, str]]
    recipe: Mapping[str, Any]
    seed: int
    base: Mapping[str, Any] | None = None

    def card(self, weights: Weights) -> dict[str, Any]:
        """Return the card's common entries. The model is named after `weights`."""
        digest = hashlib.sha256(b"".join(weights[name].tobytes() for name in sorted(weights))).hexdigest()
        card: dict[str, Any] = {"task": self.task, "name": f"{self.task}-{digest[:8]}", "rimshot": __version__}
        if self.base is not None:
            card["base"] = self.base
        return card | {"training_data": self.training_data, "recipe": self.recipe, "seed": self.seed}


def rebuilt(
    task: str, sources: Sequence[Mapping[str, str]], settings: Any, seed: int, base: str | None = None
) -> Provenance:
    """Describe a model that a recipe trains from the beginning. `settings` is the recipe's dataclass."""
    recipe = {"command": f"rimshot train {task}", **asdict(settings)}
    return Provenance(task, sources, recipe, seed, None if base is None else base_entry(base))


def finetuned(start: Model, source: str, epochs: int, seed: int) -> Provenance:
    """Describe a model that goes on from `start`, and check that its base is the very one that `start` had."""
    task = start.card["task"]
    base = start.card["base"]
    checked_base_folder(base["name"], base["sha256"])
    sources = [*start.card["training_data"], {"name": source, "licence": "the user's own"}]
    recipe = {"command": f"rimshot train {task} -i", "start": start.card["name"], "epochs": epochs}
    return Provenance(task, sources, recipe, seed, base)


def base_entry(name: str) -> dict[str, Any]:
    """Return a card's entry for a base model. No other files may pass under the name of the shipped models' base."""
    shipped = json.loads((SHIPPED / "questions" / CARD).read_bytes())["base"]
    if name == shipped["name"]:
        checked_base_folder(name, shipped["sha256"])
    return describe_base(name)
