"""What is done to a task's model as a whole: train it, evaluate it, fetch what it needs."""

import os
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rimshot.errors import RimshotError, has_extra, require_extra
from rimshot.system import cache_folder, staged

if TYPE_CHECKING:
    from rimshot.stats import Evaluation

# Each task's package has a `train.py` and an `evaluate.py`, but pitch learns nothing and language is judged in use.
TASKS = {
    "questions": "detection",
    "text": "detection",
    "knock": "wordplay.knock",
    "pun": "wordplay.pun",
    "rewrite": "headlines",
    "seq2seq": "headlines.seq2seq",
    "laughter": "speech.laughter",
    "pitch": "speech.pitch",
    "predict": "analysis.predict",
    "study": "analysis.study",
    "language": "language",
}


def _step(name: str, task: str, jobs: int | None) -> Any:
    if task not in TASKS or (name, task) in (("evaluate", "language"), ("train", "pitch"), ("train", "study")):
        raise RimshotError(f"There is nothing named {task} to {name}. `rimshot {name} --help` lists the tasks.")
    require_extra("study" if task == "study" else "train")
    if TASKS[task].startswith("speech"):
        require_extra("speech")
    if jobs is not None and task != "study":
        from rimshot.models.optimise import use_cores

        use_cores(jobs)
    step = getattr(import_module(f"rimshot.{TASKS[task]}.{name}"), name)
    return partial(step, task) if TASKS[task] == "detection" else step


def train(task: str, output: str | os.PathLike[str], *, jobs: int | None = None, **options: Any) -> Path:
    """Train a model into the new folder `output`. Run again, an interrupted call continues where it stopped.

    The options are those of `rimshot train TASK`, with `table` for its `-i`.
    """
    from rimshot.models.folder import check_new_folder, write_model

    step, folder = _step("train", task, jobs), check_new_folder(output)
    model = step(**options)
    with staged(folder) as draft:
        write_model(draft, model)
    return folder


def evaluate(task: str, *, jobs: int | None = None, **options: Any) -> "Evaluation":
    """Measure a task's model. The options are those of `rimshot evaluate TASK`, with `table` for its `-i`."""
    if options.get("part", "test") not in ("dev", "test"):
        raise RimshotError(f"The part to measure is dev or test, not {options['part']}.")
    evaluation: Evaluation = _step("evaluate", task, jobs)(**options)
    return evaluation


def download(model: str | os.PathLike[str] | None = None, *, whisper: str | None = None) -> Path:
    """Fetch and build all that the shipped models, or `model`, need offline. Return the cache folder."""
    from rimshot.models.encoder import Encoder
    from rimshot.models.folder import SHIPPED, read_model

    for folder in sorted(SHIPPED.iterdir()) if model is None else [Path(model)]:
        found = read_model(folder)
        for adapter in found.adapters:
            Encoder(found.card["base"], adapter)
    if whisper is not None or (model is None and has_extra("speech")):
        require_extra("speech")
        from rimshot.speech.whisper import DEFAULT_SIZE, whisper_folder

        whisper_folder(whisper or DEFAULT_SIZE)
    return cache_folder()
