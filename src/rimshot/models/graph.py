"""Building the int8 ONNX graph of a BERT encoder with an adapter merged in.

The graph takes one text at a time. Activations are quantised over a whole call, so in a batch a text's
result would depend on its neighbours; a single text also needs no padding or mask, and is as fast.
"""

import json
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper
from safetensors.numpy import load_file

from rimshot.models.folder import Weights
from rimshot.models.packing import unpacked

_FUSED = "com.microsoft"
# Seven bits: on processors without VNNI, products of eight-bit weights overflow.
_LARGEST_WEIGHT = 63
_USUAL_EPSILON = 1e-12


def encoder_graph(base: Path, adapter: Weights) -> bytes:
    """Return a model from `ids` and `segments`, each (1, tokens), to `states` (1, tokens, width)."""
    config = json.loads((base / "config.json").read_bytes())
    stored = load_file(base / "model.safetensors")
    weights = {_usual_name(name): array.astype(np.float32, copy=False) for name, array in stored.items()}
    adapter = unpacked(adapter)
    for name in adapter:
        if name.endswith(".down"):
            layer = name.removesuffix(".down")
            change = adapter[f"{layer}.up"].astype(np.float64) @ adapter[name].astype(np.float64)
            weights[f"{layer}.weight"] = (weights[f"{layer}.weight"] + change).astype(np.float32)

    graph = _Graph(weights, config.get("layer_norm_eps", _USUAL_EPSILON))
    states = graph.embeddings()
    for number in range(config["num_hidden_layers"]):
        layer = f"encoder.layer.{number}"
        mixed = graph.attention(states, f"{layer}.attention.self", config["num_attention_heads"])
        states = graph.add_and_normalise(mixed, states, f"{layer}.attention.output")
        widened = graph.node("Gelu", [graph.linear(states, f"{layer}.intermediate.dense")], domain=_FUSED)
        states = graph.add_and_normalise(widened, states, f"{layer}.output")
    return graph.serialised(states)


def _usual_name(name: str) -> str:
    """A BERT that was saved with a task's head has a prefix, and an early one has other names for its layer norms."""
    return name.removeprefix("bert.").replace("Norm.gamma", "Norm.weight").replace("Norm.beta", "Norm.bias")


class _Graph:
    """An ONNX graph being built. Each method adds nodes, and returns the name of their output."""

    def __init__(self, weights: Weights, epsilon: float) -> None:
        self._weights = weights
        self._epsilon = epsilon
        self._nodes: list[Any] = []
        self._constants: list[TensorProto] = []

    def constant(self, array: NDArray[Any]) -> str:
        self._constants.append(numpy_helper.from_array(array, f"constant{len(self._constants)}"))
        return self._constants[-1].name

    def node(self, kind: str, inputs: list[str], **attributes: Any) -> str:
        output = f"value{len(self._nodes)}"
        self._nodes.append(helper.make_node(kind, inputs, [output], **attributes))
        return output

    def embeddings(self) -> str:
        def look_up(table: str, keys: str) -> str:
            rows = self.constant(self._weights[f"embeddings.{table}_embeddings.weight"].astype(np.float16))
            return self.node("Cast", [self.node("Gather", [rows, keys])], to=TensorProto.FLOAT)

        words = self.node("Add", [look_up("word", "ids"), look_up("token_type", "segments")])
        return self._normalise(words, look_up("position", "positions"), "embeddings.LayerNorm")

    def linear(self, states: str, *layers: str) -> str:
        """Apply the named layers side by side, with a scale for each output channel."""
        weight = np.concatenate([self._weights[f"{layer}.weight"] for layer in layers]).T
        bias = np.concatenate([self._weights[f"{layer}.bias"] for layer in layers])
        scale = np.abs(weight).max(0).clip(1e-9) / np.float32(_LARGEST_WEIGHT)
        quantised = self.constant(np.round(weight / scale).astype(np.int8))
        inputs = [states, quantised, self.constant(scale), "", self.constant(bias)]
        return self.node("DynamicQuantizeMatMul", inputs, domain=_FUSED)

    def attention(self, states: str, layer: str, heads: int) -> str:
        projections = [self.linear(states, f"{layer}.{part}") for part in ("query", "key", "value")]
        return self.node("MultiHeadAttention", projections, domain=_FUSED, num_heads=heads)

    def add_and_normalise(self, states: str, skipped: str, layer: str) -> str:
        return self._normalise(self.linear(states, f"{layer}.dense"), skipped, f"{layer}.LayerNorm")

    def _normalise(self, states: str, skipped: str, layer: str) -> str:
        gain = self.constant(self._weights[f"{layer}.weight"])
        shift = self.constant(self._weights[f"{layer}.bias"])
        # The fused SkipLayerNormalization is several times slower than these two.
        total = self.node("Add", [states, skipped])
        return self.node("LayerNormalization", [total, gain, shift], epsilon=self._epsilon)

    def serialised(self, output: str) -> bytes:
        names = ("ids", "segments", "positions")
        inputs = [helper.make_tensor_value_info(name, TensorProto.INT64, [1, "tokens"]) for name in names]
        outputs = [helper.make_tensor_value_info(output, TensorProto.FLOAT, [1, "tokens", "width"])]
        graph = helper.make_graph(self._nodes, "encoder", inputs, outputs, self._constants)
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid(_FUSED, 1)]
        return bytes(helper.make_model(graph, opset_imports=opsets, ir_version=8).SerializeToString())
