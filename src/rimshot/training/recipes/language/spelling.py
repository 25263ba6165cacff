"""Reading CMUdict, and learning from it what letters sound like."""

import math
import re
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from random import Random

import numpy as np
import torch
from torch import nn

from rimshot.language.phones import from_arpabet
from rimshot.language.pronouncer import LETTERS, REACH, letter_windows
from rimshot.models.folder import Weights
from rimshot.models.packing import pack_words
from rimshot.training.trainer import checkpoint_path, optimise, weights_of

_MOST_SOUNDS = 3
_BATCH = 512
_EPOCHS = 4
_ALIGNED = 70_000


def read_cmudict(path: Path) -> dict[str, list[str]]:
    """Return each plainly spelt word's pronunciations from a `cmudict.dict` file."""
    dictionary: dict[str, list[str]] = {}
    for line in path.read_text(encoding="utf-8").splitlines():
        if entry := re.match(r"([a-z]+(?:'[a-z]+)*)(?:\(\d\))? ([A-Z0-2 ]+)", line):
            dictionary.setdefault(entry[1], []).append(from_arpabet(entry[2]))
    return dictionary


def _align(word: str, sound: str, gain: Callable[[str, str], float]) -> list[str] | None:
    """Share a pronunciation out among a word's letters, in the way that gains most."""
    best: dict[int, tuple[float, list[str]]] = {0: (0.0, [])}
    for letter in word:
        following: dict[int, tuple[float, list[str]]] = {}
        for start, (total, shares) in best.items():
            for end in range(start, min(start + _MOST_SOUNDS, len(sound)) + 1):
                score = total + gain(letter, sound[start:end])
                if end not in following or score > following[end][0]:
                    following[end] = score, [*shares, sound[start:end]]
        best = following
    return best[len(sound)][1] if len(sound) in best else None


def _alignments(entries: list[tuple[str, str]]) -> list[tuple[str, list[str]]]:
    """Align by hard expectation-maximisation, starting from the words that have a sound for each letter."""
    aligned = [(word, list(sound)) for word, sound in entries if len(word) == len(sound)]
    for count in (4000, 4000, 8000, len(entries)):
        pairs = Counter(pair for word, shares in aligned for pair in zip(word, shares, strict=True))
        logs = {pair: math.log(times) for pair, times in pairs.items()}

        def gain(letter: str, share: str, logs: dict[tuple[str, str], float] = logs) -> float:
            return logs.get((letter, share), 4.0 if not share else -1.0 * len(share))

        aligned = [(word, shares) for word, sound in entries[:count] if (shares := _align(word, sound, gain))]
    return aligned


def train_speller(dictionary: dict[str, list[str]], seed: int) -> Weights:
    """Train the network that guesses each letter's sounds from the letters around it."""
    torch.manual_seed(seed)
    entries = [(word, sounds[0]) for word, sounds in dictionary.items()]
    aligned = _alignments(Random(seed).sample(entries, min(len(entries), _ALIGNED)))
    counts = Counter(share for _, shares in aligned for share in shares)
    sounds = {share: at for at, share in enumerate(sorted(share for share, times in counts.items() if times >= 20))}
    aligned = [(word, shares) for word, shares in aligned if all(share in sounds for share in shares)]
    windows = torch.tensor(np.concatenate([letter_windows(word) for word, _ in aligned]))
    labels = torch.tensor([sounds[share] for _, shares in aligned for share in shares])
    net = nn.Sequential(
        *(nn.Embedding(len(LETTERS), 16), nn.Flatten(), nn.Linear(16 * (2 * REACH + 1), 320), nn.ReLU()),
        *(nn.Linear(320, 256), nn.ReLU(), nn.Linear(256, len(sounds))),
    )
    batches = [rows for _ in range(_EPOCHS) for rows in torch.randperm(len(labels)).split(_BATCH)]
    optimise(
        net,
        batches,
        lambda rows: nn.functional.cross_entropy(net(windows[rows]), labels[rows]),
        learning_rate=4e-3,
        checkpoint=checkpoint_path("speller", aligned, seed),
    )
    weights = {name: array.astype(np.float16) for name, array in weights_of(net, "net").items()}
    return {"sounds": pack_words(sounds), **weights}
