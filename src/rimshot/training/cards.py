"""What a new model's card says of where the model came from."""

import hashlib
import logging
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from rimshot import __version__
from rimshot.models.backends import checked_kind
from rimshot.models.base import Base, describe_base, shipped_base
from rimshot.models.folder import Model, Weights

_log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Provenance:
    """A model's task, and what trained it. `base` is the base model that it needs to run, if any."""

    task: str
    training_data: Sequence[Mapping[str, str]]
    recipe: Mapping[str, Any]
    seed: int
    base: Base | None = None

    def card(self, weights: Weights) -> dict[str, Any]:
        """Return the card's common entries. The model is named after `weights`."""
        digest = hashlib.sha256(b"".join(weights[name].tobytes() for name in sorted(weights))).hexdigest()
        card: dict[str, Any] = {"task": self.task, "name": f"{self.task}-{digest[:8]}", "rimshot": __version__}
        if self.base is not None:
            card["base"] = asdict(self.base)
        return card | {"training_data": self.training_data, "recipe": self.recipe, "seed": self.seed}


def rebuilt(
    task: str, sources: Sequence[Mapping[str, str]], settings: Any, seed: int, base: str | None = None
) -> Provenance:
    """Describe a model that a recipe trains from the beginning. `settings` is the recipe's dataclass."""
    recipe = {"command": f"rimshot train {task}", **asdict(settings)}
    if "base" in recipe:  # a folder that the user named may have taken the default's place
        recipe["base"] = describe_base(settings.base).name
    return Provenance(task, sources, recipe, seed, None if base is None else runnable_base(base))


def finetuned(start: Model, base: Base, source: str, epochs: int, seed: int) -> Provenance:
    """Describe a model that goes on from `start`."""
    task = start.card["task"]
    sources = [*start.card["training_data"], {"name": source, "licence": "the user's own"}]
    recipe = {"command": f"rimshot train {task} -i", "start": start.card["name"], "epochs": epochs}
    return Provenance(task, sources, recipe, seed, base)


def runnable_base(name: str) -> Base:
    """Describe a base model, refusing before any training one that Rimshot could not then run."""
    return checked_kind(describe_base(name))


def base_for_finetuning(start: Model) -> Base:
    """Return the base of `start`, unless the user named another in place of the shipped models' base."""
    base = Base.of(start.card)
    if base != shipped_base():
        return checked_kind(base)
    chosen = runnable_base(base.name)
    if chosen != base:
        _log.warning(
            "The adapter of %s does not fit %s, so a new one is trained. It will know little beyond your rows.",
            start.card["name"],
            chosen.name,
        )
    return chosen
