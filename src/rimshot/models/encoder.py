"""The backend for BERT-style encoders: a base model and a task's adapter, merged once into the cache."""

import hashlib
import os
import shutil
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from rimshot.errors import RimshotError
from rimshot.models.base import Base
from rimshot.models.cache import cached_folder
from rimshot.models.folder import Weights
from rimshot.models.tokens import PairTokenizer, Tokens
from rimshot.system import core_count

Item = TypeVar("Item")
Result = TypeVar("Result")

_GRAPH_VERSION = 1
_TEXTS_PER_TASK = 16


class Encoder:
    """Encodes texts one at a time, so that no result depends on another. Threads may share it."""

    def __init__(self, base: Base, adapter: Weights) -> None:
        folder = self.prepare(base, adapter)
        try:
            self.tokenize = PairTokenizer(folder)
            self._session = _session(folder / "encoder.onnx")
        except Exception as error:  # neither library has an error class of its own to catch
            raise RimshotError(f"The cached encoder is damaged. Delete {folder} and run again.") from error

    @staticmethod
    def prepare(base: Base, adapter: Weights) -> Path:
        """Return the cache's folder for an encoder, downloading and building it if need be."""
        identity = hashlib.sha256(repr((_GRAPH_VERSION, sorted(base.sha256.items()))).encode())
        for name in sorted(adapter):
            identity.update(adapter[name].tobytes())
        return cached_folder(f"encoders/{identity.hexdigest()[:20]}", partial(_build, base, adapter))

    def states(self, tokens: Tokens) -> NDArray[np.float32]:
        """Return the last layer's states, shaped (tokens, width)."""
        positions = np.arange(len(tokens.ids), dtype=np.int64)[None]
        inputs = {
            "ids": np.array([tokens.ids], np.int64),
            "segments": (positions >= tokens.text_length).astype(np.int64),
            "positions": positions,
        }
        states: NDArray[np.float32] = self._session.run(None, inputs)[0][0]
        return states

    def tagged(self, tokens: Tokens, head: Weights) -> NDArray[np.float32]:
        """Return a linear head's outputs for each token of the text, shaped (tokens, outputs)."""
        outputs: NDArray[np.float32] = self.states(tokens)[: tokens.text_length] @ head["head.weight"].T
        return outputs + head["head.bias"]

    def scored(self, tokens: Tokens, head: Weights) -> float:
        """Return a linear head's output for the mean states of the two segments."""
        states = self.states(tokens)
        text_weights, context_weights = head["head.weight"].reshape(2, -1)
        text = states[: tokens.text_length] @ text_weights
        context = states[tokens.text_length :] @ context_weights
        return float(text.mean() + context.sum() / max(len(context), 1) + head["head.bias"][0])

    def pooled(self, pairs: Sequence[tuple[str, str]], jobs: int | None = None) -> NDArray[np.float32]:
        """Return the mean state of each text, read in the light of its context."""

        def pool(tokens: Tokens) -> NDArray[np.float32]:
            mean: NDArray[np.float32] = self.states(tokens)[: tokens.text_length].mean(0)
            return mean

        return np.stack(on_all_cores(pool, [self.tokenize(*pair) for pair in pairs], jobs))


def on_all_cores(work: Callable[[Item], Result], items: Sequence[Item], jobs: int | None) -> list[Result]:
    """Map `work` over threads, which is enough because ONNX Runtime releases the interpreter."""
    cores = core_count(jobs)
    if cores == 1 or len(items) <= _TEXTS_PER_TASK:
        return [work(item) for item in items]
    tasks = [items[start : start + _TEXTS_PER_TASK] for start in range(0, len(items), _TEXTS_PER_TASK)]
    with ThreadPoolExecutor(cores) as threads:
        return [result for done in threads.map(lambda task: [*map(work, task)], tasks) for result in done]


def _session(path: Path) -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read at import
    import onnxruntime

    onnxruntime.disable_telemetry_events()  # in case the user imported it first
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL  # built fused
    return onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])


def _build(base: Base, adapter: Weights, folder: Path) -> None:
    from rimshot.models.graph import encoder_graph

    source = base.folder()
    (folder / "encoder.onnx").write_bytes(encoder_graph(source, adapter))
    shutil.copyfile(source / "tokenizer.json", folder / "tokenizer.json")
