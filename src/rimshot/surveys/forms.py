"""What each kind of survey asks."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from rimshot.errors import RimshotError
from rimshot.tables.booleans import yes_or_no

Kind = Literal["label", "rate", "compare"]
Choices = dict[str, str]

_SCALE = {str(point): str(point) for point in range(1, 6)}
_SPELLINGS = {"human": "person", "computer": "machine", "a": "left", "b": "right", "first": "left", "second": "right"}
# A point of a scale, as a spreadsheet or a platform's list of categories gives it: `4.0`, or `4 - Good`.
_POINT = re.compile(r"(\d)(?:[.,]0+|\s*[-–:.)(=]\s*[^\W\d]\D*)?")


@dataclass(frozen=True, slots=True)
class Question:
    """`options` maps what is stored to what a rater reads. `ends` names the two ends of a scale."""

    name: str
    prompt: str
    options: Mapping[str, str]
    ends: tuple[str, str] | None = None

    def option_named(self, typed: str) -> str | None:
        """Return the option that an answer names, as a form or a spreadsheet spells it.

        >>> [FORMS["rate"].questions[0].option_named(typed) for typed in (" 4.0", "4 - Good", "4.5")]
        ['4', '4', None]
        >>> [FORMS["label"].questions[0].option_named(typed) for typed in ("TRUE", "A joke", "Not funny")]
        ['joke', 'joke', 'serious']
        """
        word = typed.strip().casefold()
        if word in self.options:
            return word
        point = _POINT.fullmatch(word)
        for option, label in self.options.items():
            if word == label.casefold() or _SPELLINGS.get(word) == option or (point and point[1] == option):
                return option
        is_joke = yes_or_no(word)
        if "joke" not in self.options or is_joke is None:
            return None
        return "joke" if is_joke else "serious"

    def choice(self, typed: str) -> str:
        option = self.option_named(typed)
        if option is None:
            raise RimshotError(f"{self.name} is {typed[:40]!r}. Use one of: {', '.join(self.options)}.")
        return option


@dataclass(frozen=True, slots=True)
class SurveyForm:
    """`shown` names all that a rater sees of a task."""

    title: str
    instructions: str
    shown: tuple[str, ...]
    questions: tuple[Question, ...]

    def choices(self, typed: Mapping[str, str]) -> Choices:
        return {question.name: question.choice(typed.get(question.name, "")) for question in self.questions}


FORMS: dict[Kind, SurveyForm] = {
    "label": SurveyForm(
        "Joke or serious?",
        "You will see questions that shoppers asked about products. Say whether each was meant as a joke, even a "
        "poor one. An odd, angry or badly written question is serious if its writer wants an answer.",
        ("title", "picture", "question"),
        (Question("label", "Is this question meant as a joke?", {"joke": "A joke", "serious": "Serious"}),),
    ),
    "rate": SurveyForm(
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
    "compare": SurveyForm(
        "Which is funnier?",
        "You will see pairs of headlines. Choose the funnier of each pair, even if neither makes you laugh.",
        ("left", "right"),
        (Question("funnier", "Which headline is funnier?", {"left": "The first", "right": "The second"}),),
    ),
}
