"""What each kind of survey asks."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from rimshot.errors import RimshotError

Kind = Literal["label", "rate", "compare"]
Choices = dict[str, str]

_SCALE = {str(point): str(point) for point in range(1, 6)}
_SPELLINGS = {"human": "person", "computer": "machine", "a": "left", "b": "right"}
_YES_OR_NO = dict.fromkeys(("1", "yes", "true", "humorous"), "joke") | dict.fromkeys(("0", "no", "false"), "serious")


@dataclass(frozen=True, slots=True)
class Question:
    """`options` maps what is stored to what a rater reads. `ends` names the two ends of a scale."""

    name: str
    prompt: str
    options: Mapping[str, str]
    ends: tuple[str, str] | None = None

    def choice(self, typed: str) -> str:
        """Return the option that an answer names, as a form or a spreadsheet spells it.

        >>> FORMS["rate"].questions[0].choice(" 4.0"), FORMS["label"].questions[0].choice("TRUE")
        ('4', 'joke')
        """
        word = re.sub(r"[.,]0+$", "", typed.strip().casefold())
        for option in (word, _SPELLINGS.get(word), _YES_OR_NO.get(word)):
            if option is not None and option in self.options:
                return option
        raise RimshotError(f"{self.name} is {typed[:40]!r}. Use one of: {', '.join(self.options)}.")


@dataclass(frozen=True, slots=True)
class Form:
    """`shown` names all that a rater sees of a task."""

    title: str
    instructions: str
    shown: tuple[str, ...]
    questions: tuple[Question, ...]

    def choices(self, typed: Mapping[str, str]) -> Choices:
        return {question.name: question.choice(typed.get(question.name, "")) for question in self.questions}


FORMS: dict[Kind, Form] = {
    "label": Form(
        "Joke or serious?",
        "You will see questions that shoppers asked about products. Say whether each was meant as a joke, even a "
        "poor one. An odd, angry or badly written question is serious if its writer wants an answer.",
        ("title", "picture", "question"),
        (Question("label", "Is this question meant as a joke?", {"joke": "A joke", "serious": "Serious"}),),
    ),
    "rate": Form(
        "Rate some headlines",
        "You will see headlines, some by people and some by machines. A few will look alike: judge each on its own, "
        "by your first impression.",
        ("headline",),
        (
            Question("fluency", "How well does it read as English?", _SCALE, ("Garbled", "Fluent")),
            Question("humor", "How funny is it?", _SCALE, ("Not at all", "Very")),
            Question("author", "Who wrote it?", {"person": "A person", "machine": "A machine"}),
        ),
    ),
    "compare": Form(
        "Which is funnier?",
        "You will see pairs of headlines. Choose the funnier of each pair, even if neither makes you laugh.",
        ("left", "right"),
        (Question("funnier", "Which headline is funnier?", {"left": "The first", "right": "The second"}),),
    ),
}
