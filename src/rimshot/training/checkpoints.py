"""Work kept in the cache, under a key that covers all that shapes it: data, settings, weights and code."""

import ast
import hashlib
import inspect
import pickle
import sys
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from pathlib import Path
from types import FunctionType, ModuleType, SimpleNamespace
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors.numpy import load_file, save_file

from rimshot.errors import Fix, RimshotError
from rimshot.system import cache_folder, staged

Arrays = dict[str, NDArray[np.float32]]


def key_of_work(*ingredients: object) -> str:
    """Return a hash of values, networks and functions.

    A network counts with its layers and all its weights. A function or class counts with the source of its module
    and of each of Rimshot's modules that this imports. A closure is refused, since what it holds would be missed:
    give its values with `functools.partial`. Give no sets, whose order differs between processes.
    """
    hasher = hashlib.sha256()
    pickler = _KeyPickler(SimpleNamespace(write=hasher.update), protocol=4)
    pickler.dump((torch.__version__, np.__version__, ingredients))
    for name in sorted(_with_imports(pickler.modules)):
        hasher.update(_source_of(sys.modules[name]).encode())
    return hasher.hexdigest()[:16]


def checkpoint_path(name: str, *ingredients: object) -> Path:
    """Return where the step `name` keeps its work on these ingredients."""
    folder = cache_folder() / "training"
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise RimshotError(
            f"Training cannot write to {folder} ({error.strerror}).", "Name another with {}.", Fix("cache", "DIR")
        ) from None
    return folder / f"{name}-{key_of_work(*ingredients)}.safetensors"


def cached_arrays(path: Path, compute: Callable[[], Mapping[str, NDArray[np.float32]]]) -> Arrays:
    """Return the arrays kept at `path`, computing them first if no earlier run did."""
    if not path.exists():
        arrays = {name: np.ascontiguousarray(array) for name, array in compute().items()}
        with staged(path) as draft:
            save_file(arrays, draft)
    return load_file(path)


class _KeyPickler(pickle.Pickler):
    """Writes equal bytes for equal values, and notes the modules whose functions and classes it meets."""

    def __init__(self, file: Any, protocol: int) -> None:
        super().__init__(file, protocol)
        self.fast = True  # or the bytes would tell which equal values are one object
        self.modules: set[str] = set()

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, type | FunctionType):
            self.modules.add(value.__module__)
        elif isinstance(value, torch.Tensor):
            content = value.detach().cpu().contiguous().flatten().view(torch.uint8).numpy()
            digest = hashlib.sha256(content.data).digest()
            return tuple, ([digest, str(value.dtype), tuple(value.shape), value.device.type, value.requires_grad],)
        elif isinstance(value, torch.nn.Module):
            return tuple, (_described(value),)
        return NotImplemented


def _described(layer: torch.nn.Module) -> list[object]:
    numbers = {name: value for name, value in vars(layer).items() if isinstance(value, int | float)}
    del numbers["training"]
    weights = [*layer.named_parameters(recurse=False), *layer.named_buffers(recurse=False)]
    return [type(layer), layer.extra_repr(), numbers, weights, list(layer.named_children())]


def _with_imports(names: Iterable[str]) -> set[str]:
    found = set(names)
    waiting = [name for name in found if name.startswith("rimshot.")]
    while waiting:
        new = _imports_of(sys.modules[waiting.pop()]) - found
        found |= new
        waiting += new
    return found


@cache
def _imports_of(module: ModuleType) -> frozenset[str]:
    """Return the modules of Rimshot that a module imports at its top."""
    names = set()
    for node in ast.parse(_source_of(module)).body:
        if isinstance(node, ast.ImportFrom) and node.module and node.module.startswith("rimshot."):
            names.add(node.module)
            names.update(f"{node.module}.{alias.name}" for alias in node.names)
    return frozenset(name for name in names if name in sys.modules)


@cache
def _source_of(module: ModuleType) -> str:
    file = getattr(module, "__file__", None) or ""
    return inspect.getsource(module) if file.endswith(".py") else ""
