"""What the classifiers practise on: labelled questions, varied anew for each epoch."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from random import Random

import numpy as np
from numpy.typing import NDArray

from rimshot.language.words import bare, plain, words_of
from rimshot.training.datasets.samples import Sample
from rimshot.training.recipes.detector.misspelling import misspell

_MISSPELT_SHARE = 0.15
_UNTITLED_SHARE = 0.08


@dataclass(frozen=True, slots=True)
class Example:
    """A plain text and title, with the probabilities that it is a joke and that it reports a danger.

    A rating that nobody gave is NaN.
    """

    text: str
    about: str
    joke: float
    danger: float = 0.0
    needs_title: bool = False
    humor: float = math.nan
    offense: float = math.nan


def examples_of(samples: Sequence[Sample], task: str = "questions") -> list[Example]:
    """Return samples as a model for `task` reads them. Fear borders on danger, so it counts for a little."""
    danger = {"danger": 1.0, "fear": 0.2}
    return [
        Example(
            " ".join(bare(words_of(sample.text))) if task == "text" else plain(sample.text),
            "" if task == "text" else plain(sample.about),
            float(sample.is_joke),
            danger.get(sample.kind, 0.0),
            humor=math.nan if sample.humor is None else sample.humor,
            offense=math.nan if sample.offense is None else sample.offense,
        )
        for sample in samples
    ]


def targets_of(examples: Sequence[Example]) -> NDArray[np.float32]:
    return np.array([[e.joke, e.danger, e.humor, e.offense] for e in examples], np.float32)


def varied(examples: Sequence[Example], random: Random) -> list[Example]:
    """Misspell some examples and take the title from some, whatever their class."""
    result = []
    for example in examples:
        if random.random() < _MISSPELT_SHARE:
            example = replace(example, text=" ".join(misspell(example.text.split(), random)))
        if random.random() < _UNTITLED_SHARE and not example.needs_title:
            example = replace(example, about="")
        result.append(example)
    return result


def spliced(examples: Sequence[Example], count: int, random: Random) -> list[Example]:
    """Return texts with a stretch cut out or replaced from another: new cases for a teacher to label."""
    made = []
    for example in random.choices(examples, k=count):
        words, donor = example.text.split(), random.choice(examples).text.split()
        start, source = random.randint(0, len(words)), random.randint(0, len(donor))
        words[start : start + random.randint(1, 6)] = donor[source : source + random.randint(0, 3)]
        made.append(Example(" ".join(words[:40]) or example.text, example.about, 0.0))
    return made


def with_other_titles(examples: Sequence[Example], titles: Sequence[str], random: Random) -> list[Example]:
    return [replace(example, about=random.choice(titles), needs_title=True) for example in examples]


def catalogue_examples(catalogue: Sequence[Sample], random: Random) -> list[Example]:
    """Return each question with its own title and with one from another department.

    The move makes a joke of a `specific` question and leaves a `generic` one serious.
    """
    moved = []
    for question in catalogue:
        other = random.choice(catalogue)
        while other.department == question.department:
            other = random.choice(catalogue)
        # A few moved questions suit their new product by chance.
        joke = 0.9 if question.kind == "specific" else 0.1
        moved.append(Example(plain(question.text), plain(other.about), joke, needs_title=True))
    return examples_of(catalogue) + moved
