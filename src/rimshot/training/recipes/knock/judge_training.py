"""Training the judge of sense: first on made-up lines, then on the training jokes."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

import torch
from torch.nn.functional import binary_cross_entropy_with_logits

from rimshot.models.folder import Weights
from rimshot.training.networks.tagger import Tagger
from rimshot.training.recipes.knock.synthetic import Made, Maker
from rimshot.wordplay.knock.judge import MAKES_SENSE, MISUSES_NAME


@dataclass(frozen=True, slots=True)
class Lesson:
    """With a `name`, whether the line misuses it. Without, whether the line makes sense."""

    line: str
    name: str
    answer: bool


def made_lessons(jokes: Sequence[Made], maker: Maker) -> list[Lesson]:
    lessons = []
    for number, joke in enumerate(jokes):
        literal = " ".join(maker.literal(joke.name))
        lessons += [Lesson(" ".join(joke.line), joke.name, True), Lesson(literal, joke.name, False)]
        if number % 5:
            senseless = maker.nonsense(joke.heard) if number % 3 == 0 else maker.misheard(joke)
            lessons += [Lesson(" ".join(joke.heard), "", True), Lesson(" ".join(senseless), "", False)]
    return lessons


def _loss(_: torch.Tensor, means: torch.Tensor, targets: list[tuple[int, bool]]) -> torch.Tensor:
    outputs, answers = torch.tensor(targets).T
    return binary_cross_entropy_with_logits(means[torch.arange(len(targets)), outputs], 0.02 + 0.96 * answers)


def teach(
    lessons: Sequence[Lesson], seed: int, start: dict[str, Weights] | None = None, rehearsed: Sequence[Lesson] = ()
) -> dict[str, Weights]:
    """Return a judge's `adapter` and `head`. From a `start`, go gently and rehearse earlier lessons."""
    tagger = Tagger(2, seed, start)
    if start is not None:
        lessons = [*lessons, *lessons, *Random(seed).sample(rehearsed, min(len(lessons), len(rehearsed)))]
    rows = [
        (
            tagger.encoder.tokenize(lesson.line, lesson.name),
            (MISUSES_NAME if lesson.name else MAKES_SENSE, lesson.answer),
        )
        for lesson in lessons
    ]
    return tagger.fit("judge", rows, _loss, epochs=1, learning_rate=2e-3 if start is None else 6e-4)
