"""Moving a torch layer's weights to and from the arrays of a model folder."""

import torch

from rimshot.models.folder import Weights


def weights_of(layer: torch.nn.Module, name: str) -> Weights:
    """Return a copy of each weight, as `<name>.<part>`."""
    return {f"{name}.{part}": weight.detach().cpu().numpy().copy() for part, weight in layer.state_dict().items()}


def load_weights(layer: torch.nn.Module, name: str, weights: Weights) -> None:
    layer.load_state_dict({part: torch.tensor(weights[f"{name}.{part}"]) for part in layer.state_dict()})
