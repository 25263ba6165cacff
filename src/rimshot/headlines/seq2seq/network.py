"""Running a trained `seq2seq` model in NumPy."""

import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rimshot.models.folder import Model
from rimshot.models.packing import unpack_words

RESERVED = ["<padding>", "<unknown>", "<start>", "<end>"]
UNKNOWN, START, END = range(1, len(RESERVED))
LAYERS = 2
WIDTH = 256
HEADS = 4
LONGEST = 64
TOKEN = re.compile(r"\w+|[^\w\s]")

States = NDArray[np.float32]


def tokens_of(headline: str) -> list[str]:
    return TOKEN.findall(headline.lower().replace("’", "'"))


class Translator:
    """A loaded `seq2seq` model: the twin of `torch.nn.Transformer`, with the layer norm first."""

    def __init__(self, model: Model) -> None:
        self.name = str(model.card["name"])
        self.split = str(model.card["recipe"]["split"])
        self._weights = model.parts["network"]
        self.words = unpack_words(model.parts["vocabulary"]["words"])
        self._numbers = {word: number for number, word in enumerate(self.words)}

    def translate(self, tokens: list[str], random: np.random.Generator | None = None) -> list[str]:
        """Return the likeliest translation, or with `random` a sampled one. Unknown words are copied in order."""
        memory = self.encoded([self._numbers.get(token, UNKNOWN) for token in tokens[:LONGEST]])
        numbers = [START]
        while len(numbers) < min(len(tokens) + 6, LONGEST):
            logits = self.next_logits(memory, numbers)
            noise = 0.0 if random is None else random.gumbel(size=len(logits))
            number = int(np.argmax(logits + noise))
            if number == END:
                break
            numbers.append(number)
        unknown = (token for token in tokens if token not in self._numbers)
        written = (next(unknown, "") if number < len(RESERVED) else self.words[number] for number in numbers[1:])
        return [*filter(None, written)]

    def encoded(self, numbers: list[int]) -> States:
        return self._stack("encoder", numbers, None)

    def next_logits(self, memory: States, numbers: list[int]) -> States:
        logits: States = self._weights["words.weight"] @ self._stack("decoder", numbers, memory)[-1]
        return logits

    def _stack(self, side: str, numbers: list[int], memory: States | None) -> States:
        states = self._weights["words.weight"][numbers] * WIDTH**0.5 + self._weights["places.weight"][: len(numbers)]
        for layer in (f"transformer.{side}.layers.{number}" for number in range(LAYERS)):
            normal = self._normalised(f"{layer}.norm1", states)
            states = states + self._attended(f"{layer}.self_attn", normal, normal, is_causal=memory is not None)
            if memory is not None:
                normal = self._normalised(f"{layer}.norm2", states)
                states = states + self._attended(f"{layer}.multihead_attn", normal, memory, is_causal=False)
            last_norm = "norm2" if memory is None else "norm3"
            normal = self._normalised(f"{layer}.{last_norm}", states)
            widened = self._linear(f"{layer}.linear1", normal).clip(0)
            states = states + self._linear(f"{layer}.linear2", widened)
        return self._normalised(f"transformer.{side}.norm", states)

    def _attended(self, name: str, states: States, seen: States, *, is_causal: bool) -> States:
        weights = np.split(self._weights[f"{name}.in_proj_weight"], 3)
        biases = np.split(self._weights[f"{name}.in_proj_bias"], 3)
        queries, keys, values = (
            (inputs @ weight.T + bias).reshape(len(inputs), HEADS, -1).swapaxes(0, 1)
            for inputs, weight, bias in zip((states, seen, seen), weights, biases, strict=True)
        )
        scores = queries @ keys.swapaxes(1, 2) / (WIDTH // HEADS) ** 0.5
        if is_causal:
            scores = np.where(np.tri(len(states), dtype=bool), scores, -np.inf)
        shares = np.exp(scores - scores.max(2, keepdims=True))
        mixed = shares / shares.sum(2, keepdims=True) @ values
        return self._linear(f"{name}.out_proj", mixed.swapaxes(0, 1).reshape(len(states), WIDTH))

    def _linear(self, name: str, states: NDArray[Any]) -> States:
        outputs: States = states @ self._weights[f"{name}.weight"].T + self._weights[f"{name}.bias"]
        return outputs

    def _normalised(self, name: str, states: States) -> States:
        normal = (states - states.mean(1, keepdims=True)) / np.sqrt(states.var(1, keepdims=True) + 1e-5)
        outputs: States = normal * self._weights[f"{name}.weight"] + self._weights[f"{name}.bias"]
        return outputs
