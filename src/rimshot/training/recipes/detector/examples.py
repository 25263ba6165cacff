"""What the detectors train on: labelled texts, varied anew for each epoch."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from random import Random

from rimshot.language.words import bare, plain, words_of
from rimshot.training.datasets.samples import LabelledText
from rimshot.training.recipes.detector.misspelling import misspell

_MISSPELT_SHARE = 0.15
_UNTITLED_SHARE = 0.08
# Fear borders on danger, so it counts for a little.
_DANGER_OF_KIND = {"danger": 1.0, "fear": 0.2}
_LONGEST_SPLICED = 40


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


def examples_of(samples: Sequence[LabelledText], task: str = "questions") -> list[Example]:
    """Return samples as a model for `task` reads them."""
    return [
        Example(
            " ".join(bare(words_of(sample.text))) if task == "text" else plain(sample.text),
            "" if task == "text" else plain(sample.about),
            float(sample.is_joke),
            _DANGER_OF_KIND.get(sample.kind, 0.0),
            humor=math.nan if sample.humor is None else sample.humor,
            offense=math.nan if sample.offense is None else sample.offense,
        )
        for sample in samples
    ]


def words_in(examples: Sequence[Example]) -> tuple[list[list[str]], list[list[str]]]:
    """Return the words of each text, which are one at least, and those of each title."""
    texts = [example.text.split() or [""] for example in examples]
    titles = [example.about.split() for example in examples]
    return texts, titles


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
        words = example.text.split()
        donor = random.choice(examples).text.split()
        start = random.randint(0, len(words))
        source = random.randint(0, len(donor))
        words[start : start + random.randint(1, 6)] = donor[source : source + random.randint(0, 3)]
        made.append(Example(" ".join(words[:_LONGEST_SPLICED]) or example.text, example.about, 0.0))
    return made


def with_other_titles(examples: Sequence[Example], titles: Sequence[str], random: Random) -> list[Example]:
    return [replace(example, about=random.choice(titles), needs_title=True) for example in examples]


def catalogue_examples(catalogue: Sequence[LabelledText], random: Random) -> list[Example]:
    """Return each question with its own title and with one from another department.

    The move makes a joke of a `specific` question and leaves a `generic` one serious.
    """
    if len({question.department for question in catalogue}) < 2:
        return examples_of(catalogue)
    moved = []
    for question in catalogue:
        other = random.choice(catalogue)
        while other.department == question.department:
            other = random.choice(catalogue)
        # A few moved questions suit their new product by chance.
        joke = 0.9 if question.kind == "specific" else 0.1
        moved.append(Example(plain(question.text), plain(other.about), joke, needs_title=True))
    return examples_of(catalogue) + moved
