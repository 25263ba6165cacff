"""Converting a Whisper that transformers saved into CTranslate2's format, without torch."""

import json
import re
import shutil
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from rimshot.errors import RimshotError
from rimshot.models.folder import Weights

_LANGUAGE_TOKEN = re.compile(r"<\|[a-z]{2,3}\|>")
_TIMESTAMP_SECONDS = 0.02


def weight_files(folder: Path) -> list[Path]:
    """Return a model's one file of weights, or its shards."""
    if (folder / "model.safetensors").is_file():
        return [folder / "model.safetensors"]
    shards = _settings(folder / "model.safetensors.index.json").get("weight_map", {}).values()
    if not shards:
        raise RimshotError(f"{folder} has no model.safetensors. Save the model again with save_pretrained.")
    paths = sorted({folder / Path(shard).name for shard in shards})
    if missing := [path.name for path in paths if not path.is_file()]:
        raise RimshotError(f"{folder} lacks {', '.join(missing)}. Copy the whole model again.")
    return paths


def convert(source: Path, target: Path) -> None:
    """Write the model in the folder `source` into the folder `target`, with int8 weights."""
    config = _settings(source / "config.json")
    if config.get("model_type") != "whisper":
        raise RimshotError(f"{source} holds a {config.get('model_type')} model. Name a Whisper model's folder.")
    try:
        spec = _spec(config, _read_weights(source))
    except KeyError as error:
        raise RimshotError(f"The Whisper model in {source} lacks {error}. Save all of it again.") from None
    _add_vocabulary(spec, source, config)
    spec.validate()
    spec.optimize(quantization="int8")
    spec.save(str(target))
    shutil.copyfile(source / "tokenizer.json", target / "tokenizer.json")
    # The other settings of the features are the same in every Whisper.
    (target / "preprocessor_config.json").write_text(json.dumps({"feature_size": config["num_mel_bins"]}))


def _settings(path: Path) -> dict[str, Any]:
    """Return the entries of a JSON file that are set. A file that is not there has none."""
    try:
        entries = json.loads(path.read_bytes()) if path.is_file() else {}
    except ValueError:
        raise RimshotError(f"{path} is damaged. Copy the model again.") from None
    return {name: value for name, value in entries.items() if value is not None}


def _read_weights(folder: Path) -> Weights:
    import ml_dtypes  # noqa: F401 (importing it teaches NumPy bfloat16)
    from safetensors import SafetensorError
    from safetensors.numpy import load_file

    weights = {}
    for path in weight_files(folder):
        try:
            arrays = load_file(path)
        except SafetensorError as error:
            raise RimshotError(f"{path} is damaged ({error}). Copy the model again.") from None
        for name, array in arrays.items():
            weights[name.removeprefix("model.")] = array.astype(np.float32)
    return weights


def _spec(config: dict[str, Any], weights: Weights) -> Any:
    from ctranslate2.specs import WhisperSpec

    def linear(part: Any, *names: str) -> None:
        matrices = [weights[f"{name}.weight"] for name in names]
        no_bias = np.zeros(len(matrices[0]), np.float32)  # keys have none
        part.weight = np.concatenate(matrices)
        part.bias = np.concatenate([weights.get(f"{name}.bias", no_bias) for name in names])

    def norm(part: Any, name: str) -> None:
        part.gamma = weights[f"{name}.weight"]
        part.beta = weights[f"{name}.bias"]

    def attention(part: Any, name: str, *groups: str) -> None:
        for projection, group in zip(part.linear, (*groups, "out"), strict=True):
            linear(projection, *(f"{name}.{member}_proj" for member in group.split()))
        norm(part.layer_norm, f"{name}_layer_norm")

    spec = WhisperSpec(
        config["encoder_layers"],
        config["encoder_attention_heads"],
        config["decoder_layers"],
        config["decoder_attention_heads"],
    )
    for side, stack in (("encoder", spec.encoder), ("decoder", spec.decoder)):
        stack.position_encodings.encodings = weights[f"{side}.embed_positions.weight"]
        norm(stack.layer_norm, f"{side}.layer_norm")
        for number, layer in enumerate(stack.layer):
            name = f"{side}.layers.{number}"
            attention(layer.self_attention, f"{name}.self_attn", "q k v")
            if side == "decoder":
                attention(layer.attention, f"{name}.encoder_attn", "q", "k v")
            linear(layer.ffn.linear_0, f"{name}.fc1")
            linear(layer.ffn.linear_1, f"{name}.fc2")
            norm(layer.ffn.layer_norm, f"{name}.final_layer_norm")
    linear(spec.encoder.conv1, "encoder.conv1")
    linear(spec.encoder.conv2, "encoder.conv2")
    spec.decoder.embeddings.weight = weights["decoder.embed_tokens.weight"]
    spec.decoder.projection.weight = weights.get("proj_out.weight", spec.decoder.embeddings.weight)
    return spec


def _add_vocabulary(spec: Any, source: Path, config: dict[str, Any]) -> None:
    from tokenizers import Tokenizer

    path = source / "tokenizer.json"
    try:
        numbers = Tokenizer.from_file(str(path)).get_vocab()
    except Exception:  # tokenizers raises nothing narrower
        raise RimshotError(f"{path} is damaged. Copy the model again.") from None
    tokens = sorted(numbers, key=numbers.__getitem__)
    timestamps = [f"<|{step * _TIMESTAMP_SECONDS:.2f}|>" for step in range(config["vocab_size"] - len(tokens))]
    spec.register_vocabulary(tokens + timestamps)

    generation = config | _settings(source / "generation_config.json")
    spec.config.suppress_ids = generation.get("suppress_tokens", [])
    spec.config.suppress_ids_begin = generation.get("begin_suppress_tokens", [])
    spec.config.lang_ids = [numbers[token] for token in tokens if _LANGUAGE_TOKEN.fullmatch(token)]
    spec.config.alignment_heads = _alignment_heads(generation)


def _alignment_heads(settings: dict[str, Any]) -> list[tuple[int, int]]:
    """Where a model names none that it has, Whisper's own default is every head in the later half of the decoder."""
    layers = settings["decoder_layers"]
    heads = settings["decoder_attention_heads"]
    named = [(layer, head) for layer, head in settings.get("alignment_heads", []) if layer < layers and head < heads]
    return named or list(product(range(layers // 2, layers), range(heads)))
