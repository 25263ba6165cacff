"""Reading CMUdict, and learning from it what letters sound like."""

import math
import re
from collections import Counter
from functools import partial
from pathlib import Path
from random import Random

import numpy as np
import torch
from torch import nn

from rimshot.language.phones import from_arpabet
from rimshot.language.pronouncer import LETTERS, REACH, letter_windows
from rimshot.models.folder import Weights
from rimshot.models.packing import pack_words
from rimshot.training.networks.weights import weights_of
from rimshot.training.sampling import at_most
from rimshot.training.trainer import Schedule, fit

_MOST_SOUNDS = 3
_FEWEST_USES_OF_A_SOUND = 20
_ALIGNED = 70_000


def read_cmudict(path: Path) -> dict[str, list[str]]:
    """Return each plainly spelt word's pronunciations from a `cmudict.dict` file."""
    dictionary: dict[str, list[str]] = {}
    for line in path.read_text(encoding="utf-8").splitlines():
        entry = re.match(r"([a-z]+(?:'[a-z]+)*)(?:\(\d\))? ([A-Z0-2 ]+)", line)
        if entry:
            dictionary.setdefault(entry[1], []).append(from_arpabet(entry[2]))
    return dictionary


def _align(word: str, sound: str, log_counts: dict[tuple[str, str], float]) -> list[str] | None:
    """Share a pronunciation out among a word's letters, in the way that earlier alignments make likeliest."""
    best: dict[int, tuple[float, list[str]]] = {0: (0.0, [])}
    for letter in word:
        following: dict[int, tuple[float, list[str]]] = {}
        for start, (total, shares) in best.items():
            for end in range(start, min(start + _MOST_SOUNDS, len(sound)) + 1):
                share = sound[start:end]
                # Of what was never seen, a silent letter is likely and a long sound is not.
                score = total + log_counts.get((letter, share), -len(share) if share else 4.0)
                if end not in following or score > following[end][0]:
                    following[end] = score, [*shares, share]
        best = following
    return best[len(sound)][1] if len(sound) in best else None


def _alignments(entries: list[tuple[str, str]]) -> list[tuple[str, list[str]]]:
    """Align by hard expectation-maximisation, starting from the words that have a sound for each letter."""
    aligned = [(word, list(sound)) for word, sound in entries if len(word) == len(sound)]
    for count in (4000, 4000, 8000, len(entries)):
        pairs = Counter(pair for word, shares in aligned for pair in zip(word, shares, strict=True))
        log_counts = {pair: math.log(times) for pair, times in pairs.items()}
        attempts = ((word, _align(word, sound, log_counts)) for word, sound in entries[:count])
        aligned = [(word, shares) for word, shares in attempts if shares]
    return aligned


def train_speller(dictionary: dict[str, list[str]], schedule: Schedule, seed: int) -> Weights:
    """Train the network that guesses each letter's sounds from the letters around it."""
    entries = [(word, sounds[0]) for word, sounds in dictionary.items()]
    aligned = _alignments(at_most(_ALIGNED, entries, Random(seed)))
    counts = Counter(share for _, shares in aligned for share in shares)
    common = sorted(share for share, times in counts.items() if times >= _FEWEST_USES_OF_A_SOUND)
    sounds = {share: number for number, share in enumerate(common)}
    aligned = [(word, shares) for word, shares in aligned if all(share in sounds for share in shares)]
    windows = torch.tensor(np.concatenate([letter_windows(word) for word, _ in aligned]))
    labels = torch.tensor([sounds[share] for _, shares in aligned for share in shares])

    torch.manual_seed(seed)
    network = nn.Sequential(
        nn.Embedding(len(LETTERS), 16),
        nn.Flatten(),
        nn.Linear(16 * (2 * REACH + 1), 320),
        nn.ReLU(),
        nn.Linear(320, 256),
        nn.ReLU(),
        nn.Linear(256, len(sounds)),
    )
    fit("speller", network, partial(_loss, windows, labels), [range(len(labels))], schedule, seed=seed)
    weights = {name: array.astype(np.float16) for name, array in weights_of(network, "net").items()}
    return {"sounds": pack_words(sounds), **weights}


def _loss(windows: torch.Tensor, labels: torch.Tensor, network: nn.Sequential, rows: list[int]) -> torch.Tensor:
    return nn.functional.cross_entropy(network(windows[rows]), labels[rows])
