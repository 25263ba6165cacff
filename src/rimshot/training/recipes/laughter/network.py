"""The laughter detector's network in torch, and its loss on simulated scenes."""

import numpy as np
import torch
from torch import nn

from rimshot.speech.laughter.detector import DILATIONS
from rimshot.speech.laughter.features import BANDS
from rimshot.training.recipes.laughter.scenes import SceneSimulator
from rimshot.training.trainer import PRECISION

_WIDTH = 96


class SoundNetwork(nn.Module):
    """The torch twin of `network_logits`."""

    def __init__(self) -> None:
        super().__init__()
        self.first = nn.Conv2d(1, 16, 3, (1, 2), 1)
        self.second = nn.Conv2d(16, 32, 3, (2, 2), 1)
        self.merge = nn.Linear(32 * BANDS // 4, _WIDTH)
        self.context = nn.ModuleList(nn.Linear(3 * _WIDTH, _WIDTH) for _ in DILATIONS)
        self.output = nn.Linear(_WIDTH, 3)

    def forward(self, features: torch.Tensor) -> torch.Tensor:
        states = self.first(features[:, None].contiguous(memory_format=torch.channels_last)).relu()
        states = self.second(states).relu()
        states = self.merge(states.permute(0, 2, 3, 1).flatten(2))
        for layer, dilation in zip(self.context, DILATIONS, strict=True):
            padded = nn.functional.pad(states.relu(), (0, 0, dilation, dilation))
            taps = [padded[:, tap * dilation :][:, : states.shape[1]] for tap in range(3)]
            states = states + layer(torch.cat(taps, 2))
        logits: torch.Tensor = self.output(states.relu())
        return logits


def scene_loss(simulator: SceneSimulator, network: SoundNetwork, seeds: list[int]) -> torch.Tensor:
    """Return the loss on one new scene for each seed. Frames whose label is unknown do not count."""
    scenes = [simulator.scene(np.random.default_rng(seed)) for seed in seeds]
    features = torch.tensor(np.array([features for features, _ in scenes]))
    labels = torch.tensor(np.array([labels for _, labels in scenes]))
    with torch.autocast("cpu", torch.bfloat16, enabled=torch.bfloat16 == PRECISION):
        logits = network(features)
    return 3 * nn.functional.binary_cross_entropy_with_logits(logits.float(), labels.clamp(0.005, 0.99), labels >= 0)
