"""Word lists and tables of vectors as small arrays that a safetensors file can hold."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from rimshot.models.folder import Weights

PADDING = 0
"""The row of every word table that stands for no word."""


def pack_words(words: Iterable[str]) -> NDArray[np.uint8]:
    return np.frombuffer("\n".join(words).encode(), np.uint8)


def unpack_words(packed: NDArray[np.uint8]) -> list[str]:
    return packed.tobytes().decode().split("\n")


def pack_table(name: str, table: NDArray[np.float32]) -> Weights:
    """Store each row of a table as bytes and a scale."""
    scale = np.abs(table).max(1, keepdims=True).clip(1e-12) / np.float32(127)
    return {name: np.round(table / scale).astype(np.int8), f"{name}.scale": scale}


def unpacked(weights: Weights) -> Weights:
    """Return weights with every packed table among them as floats."""
    names = (name for name in weights if not name.endswith(".scale"))
    return {name: table_rows(weights, name) if f"{name}.scale" in weights else weights[name] for name in names}


def table_rows(weights: Weights, name: str, numbers: NDArray[np.intp] | slice = slice(None)) -> NDArray[np.float32]:
    rows: NDArray[np.float32] = weights[name][numbers] * weights[f"{name}.scale"][numbers]
    return rows
