"""Which backend runs each kind of base model. A backend is imported only when a text needs it."""

from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from rimshot.errors import RimshotError
from rimshot.models.base import BERT, Base
from rimshot.models.folder import Model, Weights

if TYPE_CHECKING:
    from rimshot.models.encoder import Encoder


def _bert() -> "type[Encoder]":
    from rimshot.models.encoder import Encoder

    return Encoder


BACKENDS: dict[str, Callable[[], "type[Encoder]"]] = {BERT: _bert}
"""For each kind, a function that imports its class. `cls(base, adapter)` runs a model, and `cls.prepare` caches it."""


def checked_kind(base: Base) -> Base:
    """Refuse a base that no backend runs."""
    if base.kind not in BACKENDS:
        raise RimshotError(
            f"The base model {base.name} is of the kind {base.kind}, and this Rimshot runs only "
            f"{' and '.join(BACKENDS)}. Use a base of such a kind, or upgrade Rimshot."
        )
    return base


def prepare_encoders(model: Model) -> list[Path]:
    """Return the cache's folder for each of a model's adapters, downloading and building what is missing."""
    if not model.adapters:
        return []
    base = checked_kind(Base.of(model.card))
    backend = BACKENDS[base.kind]()
    return [backend.prepare(base, adapter) for adapter in model.adapters]


class EncoderOnDemand:
    """A base model with an adapter, which is loaded, and if need be downloaded and built, on first use."""

    def __init__(self, base: Base, adapter: Weights) -> None:
        self._base = checked_kind(base)
        self._adapter = adapter

    @cached_property
    def encoder(self) -> "Encoder":
        backend = BACKENDS[self._base.kind]()
        return backend(self._base, self._adapter)
