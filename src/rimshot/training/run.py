"""Training or evaluating a model by the name of its task."""

import os
from collections.abc import Callable
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from rimshot.errors import RimshotError, require_extra
from rimshot.models.folder import check_new_folder, write_model
from rimshot.stats import Evaluation
from rimshot.system import staged
from rimshot.tasks import MEASURABLE, TASKS, TRAINABLE, Action


def train(task: str, output: str | os.PathLike[str], *, jobs: int | None = None, **options: Any) -> Path:
    """Train a model, and return its folder. Run again, an interrupted call continues where it stopped.

    Args:
        task: What the model is for. `rimshot train --help` lists the tasks.
        output: The folder to write, which must be new or empty.
        jobs: How many cores to use. The default is all that are allowed.
        **options: Those of `rimshot train TASK`, with `table` for its `-i`. A rebuild also takes `settings`,
            its recipe's base model, teacher and sizes (see docs/models.md).
    """
    recipe = _prepare("train", TRAINABLE, task, jobs)
    folder = check_new_folder(output)
    model = recipe(**options)
    with staged(folder) as draft:
        write_model(draft, model)
    return folder


def evaluate(task: str, *, jobs: int | None = None, **options: Any) -> Evaluation:
    """Measure a task's model.

    Args:
        task: What to measure. `rimshot evaluate --help` lists the tasks.
        jobs: How many cores to use. The default is all that are allowed.
        **options: Those of `rimshot evaluate TASK`, with `table` for its `-i`.
    """
    if options.get("part", "test") not in ("dev", "test"):
        raise RimshotError(f"The part to measure is dev or test, not {options['part']}.")
    measure = _prepare("evaluate", MEASURABLE, task, jobs)
    evaluation: Evaluation = measure(**options)
    return evaluation


def _prepare(verb: str, actions: dict[str, Action], task: str, jobs: int | None) -> Callable[..., Any]:
    """Check that the task's extras are installed, limit the cores, and import its function."""
    if task not in actions:
        raise RimshotError(f"There is nothing named {task} to {verb}. `rimshot {verb} --help` lists the tasks.")
    extras = TASKS[task].extras
    for extra in extras:
        require_extra(extra)
    if jobs is not None and "train" in extras:
        from rimshot.training.trainer import use_cores

        use_cores(jobs)
    function: Callable[..., Any] = resolve_name(f"rimshot.training.{actions[task].function}")
    return function
