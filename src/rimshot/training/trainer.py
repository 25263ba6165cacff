"""The one training loop: AdamW with warm-up and decay, resumable from a checkpoint in the cache."""

import logging
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import TypeVar

import torch
from safetensors.torch import load_file, save_file

from rimshot.system import core_count, staged
from rimshot.training.checkpoints import checkpoint_path

Row = TypeVar("Row")
Net = TypeVar("Net", bound=torch.nn.Module)

# Only the encoder and what reads its token states go to a GPU. Nothing needs one.
DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
# Three times as fast where the processor has it, and slower where it is emulated.
PRECISION = torch.bfloat16 if DEVICE != "cpu" or torch.cpu.get_capabilities().get("avx512_bf16") else torch.float32

_WARM_UP_SHARE = 0.06
_BATCHES_SORTED_TOGETHER = 50
_log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Schedule:
    """The hyper-parameters of one training. The learning rate is the peak, after the warm-up."""

    epochs: int
    batch_size: int
    learning_rate: float
    weight_decay: float = 0.01


def use_cores(jobs: int) -> None:
    torch.set_num_threads(core_count(jobs))


def fit(
    name: str,
    network: Net,
    loss: Callable[[Net, list[Row]], torch.Tensor],
    epochs: Sequence[Sequence[Row]],
    schedule: Schedule,
    *,
    seed: int,
    length: Callable[[Row], int] | None = None,
    seconds_between_checkpoints: float = 60,
) -> None:
    """Train a network in place. An interrupted call continues, and ends as an unbroken one would.

    Args:
        name: Of this step, in the log and in the checkpoint's file name.
        network: Its weights that require a gradient are trained.
        loss: Of the network on a batch of rows. It is a function at the top of a module, or a `partial` of one, so
            that the checkpoint's key can cover its code and its arguments.
        epochs: The rows of each epoch. If the schedule has more epochs, these are used again in turn.
        schedule: The hyper-parameters.
        seed: Of the order of the rows, and of whatever the loss draws from torch.
        length: Of a row. Rows of like length share a batch, to save padding.
        seconds_between_checkpoints: The most work that an interruption loses.
    """
    batches = _batches(epochs, schedule, length, Random(seed))
    checkpoint = checkpoint_path(name, network, loss, batches, schedule, seed, str(PRECISION))
    weights = trainable(network)
    optimiser = torch.optim.AdamW(weights.values(), weight_decay=schedule.weight_decay, fused=True)
    done = _restore(checkpoint, weights, optimiser) if checkpoint.exists() else 0
    saved_at = time.monotonic()
    losses = []
    network.train()
    for step in range(done, len(batches)):
        torch.manual_seed(seed * len(batches) + step)
        optimiser.param_groups[0]["lr"] = schedule.learning_rate * _share_of_peak(step, len(batches))
        value = loss(network, batches[step])
        optimiser.zero_grad()
        torch.autograd.backward(value)
        torch.nn.utils.clip_grad_norm_(weights.values(), 1.0)
        optimiser.step()
        losses.append(value.detach())

        is_last = step + 1 == len(batches)
        if is_last:
            optimiser.state.clear()  # two thirds of the checkpoint, and of no further use
        if is_last or time.monotonic() - saved_at >= seconds_between_checkpoints:
            _save(checkpoint, weights, optimiser, step + 1)
            _log.info("%s: step %d of %d, loss %.3f", name, step + 1, len(batches), torch.stack(losses).mean())
            saved_at = time.monotonic()
            losses.clear()
    network.eval()


def trainable(network: torch.nn.Module) -> dict[str, torch.Tensor]:
    return {name: weight for name, weight in network.named_parameters() if weight.requires_grad}


def batches_by_length(lengths: Sequence[int], size: int, random: Random) -> list[list[int]]:
    """Return shuffled batches of row numbers, with rows of like length together."""
    order = random.sample(range(len(lengths)), len(lengths))
    pool_size = _BATCHES_SORTED_TOGETHER * size
    batches = []
    for start in range(0, len(order), pool_size):
        pool = sorted(order[start : start + pool_size], key=lengths.__getitem__)
        batches += [pool[at : at + size] for at in range(0, len(pool), size)]
    random.shuffle(batches)
    return batches


def _batches(
    epochs: Sequence[Sequence[Row]], schedule: Schedule, length: Callable[[Row], int] | None, random: Random
) -> list[list[Row]]:
    batches = []
    for epoch in range(schedule.epochs):
        rows = epochs[epoch % len(epochs)]
        lengths = [length(row) if length else 0 for row in rows]
        for numbers in batches_by_length(lengths, schedule.batch_size, random):
            batches.append([rows[number] for number in numbers])
    return batches


def _share_of_peak(step: int, steps: int) -> float:
    progress = (step + 0.5) / steps
    return min(progress / _WARM_UP_SHARE, (1 - progress) / (1 - _WARM_UP_SHARE))


def _save(path: Path, weights: dict[str, torch.Tensor], optimiser: torch.optim.Optimizer, done: int) -> None:
    tensors = {"done": torch.tensor(done)}
    for name, weight in weights.items():
        tensors[name] = weight.detach().contiguous()
        tensors |= {f"{name}/{part}": value.contiguous() for part, value in optimiser.state[weight].items()}
    with staged(path) as draft:
        save_file(tensors, draft)


def _restore(path: Path, weights: dict[str, torch.Tensor], optimiser: torch.optim.Optimizer) -> int:
    """Load the weights and the optimiser's state, and return how many steps were done."""
    tensors = load_file(path)
    done = int(tensors.pop("done"))
    for key, value in tensors.items():
        name, _, part = key.partition("/")
        if part:
            optimiser.state[weights[name]][part] = value.to(weights[name].device, copy=True)
        else:
            weights[name].data.copy_(value)
    return done
