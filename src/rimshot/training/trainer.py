"""The training loop: AdamW with warm-up and decay, resumable from a checkpoint in the cache."""

import hashlib
import logging
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from random import Random
from typing import TypeVar

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors.numpy import load_file as load_arrays
from safetensors.numpy import save_file as save_arrays
from safetensors.torch import load_file, save_file

from rimshot.errors import RimshotError
from rimshot.system import cache_folder, core_count, staged

Batch = TypeVar("Batch")
Arrays = dict[str, NDArray[np.float32]]

# Only the encoder and what reads its token states go to a GPU. Nothing needs one.
DEVICE = "cuda" if torch.cuda.is_available() else "cpu"

_SECONDS_BETWEEN_CHECKPOINTS = 60
_WARM_UP = 0.06
_log = logging.getLogger(__name__)


def use_cores(jobs: int) -> None:
    torch.set_num_threads(core_count(jobs))


def checkpoint_path(name: str, *ingredients: object) -> Path:
    """Return where the step `name` keeps its work. Other ingredients, by their repr, give another path."""
    digest = hashlib.sha256(repr(ingredients).encode()).hexdigest()[:16]
    folder = cache_folder() / "training"
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise RimshotError(
            f"Training cannot write to {folder} ({error.strerror}). Name another with --cache."
        ) from None
    return folder / f"{name}-{digest}.safetensors"


def digest_of(arrays: Arrays) -> str:
    """Return a stand-in for arrays among the ingredients of `checkpoint_path`."""
    return hashlib.sha256(b"".join(arrays[name].tobytes() for name in sorted(arrays))).hexdigest()


def remembered(path: Path, compute: Callable[[], Arrays]) -> Arrays:
    """Return the arrays kept at `path`, computing them first if no earlier run did."""
    if not path.exists():
        arrays = {name: np.ascontiguousarray(array) for name, array in compute().items()}
        with staged(path) as draft:
            save_arrays(arrays, draft)
    return load_arrays(path)


def batches_by_length(lengths: Sequence[int], size: int, random: Random) -> list[list[int]]:
    """Return shuffled batches of row numbers, with rows of like length together to save padding."""
    order = random.sample(range(len(lengths)), len(lengths))
    batches = []
    for start in range(0, len(order), 50 * size):
        pool = sorted(order[start : start + 50 * size], key=lengths.__getitem__)
        batches += [pool[at : at + size] for at in range(0, len(pool), size)]
    random.shuffle(batches)
    return batches


def trainable(model: torch.nn.Module) -> dict[str, torch.Tensor]:
    return {name: weight for name, weight in model.named_parameters() if weight.requires_grad}


def weights_of(module: torch.nn.Module, name: str) -> Arrays:
    return {f"{name}.{part}": weight.detach().cpu().numpy() for part, weight in module.state_dict().items()}


def load_weights(module: torch.nn.Module, name: str, weights: Arrays) -> None:
    module.load_state_dict({part: torch.tensor(weights[f"{name}.{part}"]) for part in module.state_dict()})


def optimise(
    model: torch.nn.Module,
    batches: Sequence[Batch],
    loss_of: Callable[[Batch], torch.Tensor],
    *,
    learning_rate: float,
    checkpoint: Path,
    weight_decay: float = 0.01,
) -> None:
    """Take one step per batch, continuing from `checkpoint` with the same result as an unbroken run."""
    weights = trainable(model)
    optimiser = torch.optim.AdamW(weights.values(), weight_decay=weight_decay, fused=True)
    done = _restore(checkpoint, weights, optimiser) if checkpoint.exists() else 0
    saved_at, losses = time.monotonic(), []
    model.train()
    for step in range(done, len(batches)):
        torch.manual_seed(step)
        progress = (step + 0.5) / len(batches)
        optimiser.param_groups[0]["lr"] = learning_rate * min(progress / _WARM_UP, (1 - progress) / (1 - _WARM_UP))
        loss = loss_of(batches[step])
        optimiser.zero_grad()
        torch.autograd.backward(loss)
        torch.nn.utils.clip_grad_norm_(weights.values(), 1.0)
        optimiser.step()
        losses.append(loss.detach())
        if step + 1 == len(batches) or time.monotonic() - saved_at > _SECONDS_BETWEEN_CHECKPOINTS:
            _save(checkpoint, weights, optimiser, step + 1)
            name = checkpoint.stem.rpartition("-")[0]
            _log.info("%s: step %d of %d, loss %.3f", name, step + 1, len(batches), torch.stack(losses).mean())
            saved_at, losses = time.monotonic(), []
    model.eval()


def _save(path: Path, weights: dict[str, torch.Tensor], optimiser: torch.optim.Optimizer, done: int) -> None:
    tensors = {"done": torch.tensor(done)}
    for name, weight in weights.items():
        tensors[name] = weight.detach().contiguous()
        tensors |= {f"{name}/{part}": value.contiguous() for part, value in optimiser.state[weight].items()}
    with staged(path) as draft:
        save_file(tensors, draft)


def _restore(path: Path, weights: dict[str, torch.Tensor], optimiser: torch.optim.Optimizer) -> int:
    tensors = load_file(path)
    done = int(tensors.pop("done"))
    for key, value in tensors.items():
        name, _, part = key.partition("/")
        if part:
            optimiser.state[weights[name]][part] = value.to(weights[name].device, copy=True)
        else:
            weights[name].data.copy_(value)
    return done
