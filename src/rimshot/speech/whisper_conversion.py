"""Fetching a Whisper model, and converting it once into the cache for CTranslate2, without torch."""

import json
import shutil
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import load_file

from rimshot.errors import RimshotError
from rimshot.models.base import FILES, base_folder
from rimshot.models.cache import cached_folder

SIZES = ("tiny", "base", "small", "medium", "large-v3", "large-v3-turbo", "tiny.en", "base.en", "small.en", "medium.en")
DEFAULT_SIZE = "base"

_FILES = (*FILES, "generation_config.json", "preprocessor_config.json")


def whisper_folder(choice: str) -> Path:
    """Return a CTranslate2 folder for a size, or for a folder that holds a Whisper model in either form."""
    if choice in SIZES:
        return cached_folder(
            f"whisper/{choice}", lambda draft: _convert(base_folder(f"openai/whisper-{choice}", _FILES), draft)
        )
    folder = Path(choice)
    if (folder / "model.bin").is_file() and (folder / "tokenizer.json").is_file():
        return folder
    if all((folder / file).is_file() for file in _FILES):
        stamp = (folder / "model.safetensors").stat()
        return cached_folder(f"whisper/own-{stamp.st_size}-{stamp.st_mtime_ns}", lambda draft: _convert(folder, draft))
    raise RimshotError(f"{choice} is no Whisper model. Choose from {', '.join(SIZES)}, or name a model's folder.")


def _convert(source: Path, target: Path) -> None:
    from ctranslate2.specs import WhisperSpec
    from tokenizers import Tokenizer

    config, generation = (
        json.loads((source / name).read_bytes()) for name in ("config.json", "generation_config.json")
    )
    weights = {
        name.removeprefix("model."): w.astype(np.float32) for name, w in load_file(source / "model.safetensors").items()
    }
    spec = WhisperSpec(
        *(config[f"{side}_{size}"] for side in ("encoder", "decoder") for size in ("layers", "attention_heads"))
    )

    def linear(part: Any, *names: str) -> None:
        part.weight = np.concatenate([weights[f"{name}.weight"] for name in names])
        # Keys have no bias.
        part.bias = np.concatenate(
            [weights.get(f"{n}.bias", np.zeros(len(weights[f"{n}.weight"]), "f4")) for n in names]
        )

    def norm(part: Any, name: str) -> None:
        part.gamma, part.beta = weights[f"{name}.weight"], weights[f"{name}.bias"]

    def attention(part: Any, name: str, *groups: str) -> None:
        for projection, group in zip(part.linear, (*groups, "out"), strict=True):
            linear(projection, *(f"{name}.{member}_proj" for member in group.split()))
        norm(part.layer_norm, f"{name}_layer_norm")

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
    spec.decoder.embeddings.weight = spec.decoder.projection.weight = weights["decoder.embed_tokens.weight"]

    numbers = Tokenizer.from_file(str(source / "tokenizer.json")).get_vocab()
    tokens = sorted(numbers, key=numbers.__getitem__)
    spec.register_vocabulary(tokens + [f"<|{step * 0.02:.2f}|>" for step in range(config["vocab_size"] - len(tokens))])
    spec.config.suppress_ids = generation["suppress_tokens"]
    spec.config.suppress_ids_begin = generation["begin_suppress_tokens"]
    spec.config.alignment_heads = generation["alignment_heads"]
    spec.config.lang_ids = sorted(generation.get("lang_to_id", {}).values())
    spec.validate()
    spec.optimize(quantization="int8")
    spec.save(str(target))
    for name in ("tokenizer.json", "preprocessor_config.json"):
        shutil.copyfile(source / name, target / name)
