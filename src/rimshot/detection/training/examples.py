"""What the classifiers practise on: labelled questions, varied anew for each epoch."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from random import Random

import numpy as np
from numpy.typing import NDArray

from rimshot.corpora.questions import Question
from rimshot.language.misspelling import misspell
from rimshot.language.words import plain

_MISSPELT_SHARE = 0.15
_UNTITLED_SHARE = 0.08


@dataclass(frozen=True, slots=True)
class Example:
    """A plain text and title, with the probabilities that it is a joke and that it reports a danger."""

    text: str
    about: str
    joke: float
    danger: float = 0.0
    needs_title: bool = False


def examples_of(questions: Sequence[Question]) -> list[Example]:
    """Return questions as examples. Fear borders on danger, so it counts for a little."""
    danger = {"danger": 1.0, "fear": 0.2}
    return [Example(plain(q.text), plain(q.about), float(q.is_joke), danger.get(q.kind, 0.0)) for q in questions]


def targets_of(examples: Sequence[Example]) -> NDArray[np.float32]:
    return np.array([[example.joke, example.danger] for example in examples], np.float32)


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


def with_other_titles(examples: Sequence[Example], titles: Sequence[str], random: Random) -> list[Example]:
    return [replace(example, about=random.choice(titles), needs_title=True) for example in examples]


def catalogue_examples(catalogue: Sequence[Question], random: Random) -> list[Example]:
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
