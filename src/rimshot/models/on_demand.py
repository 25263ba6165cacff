"""Putting off the encoder, and its imports, until a text needs it."""

from functools import cached_property
from typing import TYPE_CHECKING, Any

from rimshot.models.folder import Weights

if TYPE_CHECKING:
    from rimshot.models.encoder import Encoder


class EncoderOnDemand:
    def __init__(self, base: dict[str, Any], adapter: Weights) -> None:
        """`base` is the card's entry for the base model."""
        self._base = {"name": str(base["name"]), "sha256": dict(base["sha256"])}
        self._adapter = adapter

    @cached_property
    def encoder(self) -> "Encoder":
        """Loaded, and if need be downloaded and built, on first use."""
        from rimshot.models.encoder import Encoder

        return Encoder(self._base, self._adapter)
