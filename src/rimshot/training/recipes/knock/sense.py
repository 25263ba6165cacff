"""Training the judge of sense, which tells whether a line misuses a name and whether it makes sense."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch

from rimshot.models.folder import Weights
from rimshot.models.tokens import Tokens
from rimshot.training.networks.adapter import token_count
from rimshot.training.networks.tagger import Tagger, smoothed_log_loss
from rimshot.training.trainer import Schedule, fit
from rimshot.wordplay.knock.judge import MAKES_SENSE, MISUSES_NAME


@dataclass(frozen=True, slots=True)
class LabelledLine:
    """With a `name`, the label is whether the line misuses it. Without, it is whether the line makes sense."""

    line: str
    name: str
    label: bool


def train_judge(
    base: str, lines: Sequence[LabelledLine], schedule: Schedule, seed: int, start: dict[str, Weights] | None = None
) -> dict[str, Weights]:
    """Return a judge's `adapter` and `head`, trained from the base model or from `start`."""
    tagger = Tagger(base, 2, seed, start)
    rows = [(tagger.encoder.tokenize(line.line, line.name), line) for line in lines]
    fit("judge", tagger, _loss, [rows], schedule, seed=seed, length=token_count)
    return tagger.parts()


def _loss(tagger: Tagger, batch: list[tuple[Tokens, LabelledLine]]) -> torch.Tensor:
    tokens, lines = zip(*batch, strict=True)
    _, means = tagger(tokens)
    outputs = [MISUSES_NAME if line.name else MAKES_SENSE for line in lines]
    return smoothed_log_loss(means[torch.arange(len(lines)), outputs], [line.label for line in lines])
