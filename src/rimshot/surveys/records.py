"""What a survey holds."""

import secrets
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from rimshot.surveys.forms import Choices, Kind
from rimshot.tables.table import Row

Review = Literal["", "approved", "rejected"]


@dataclass(frozen=True, slots=True)
class Task:
    """What is `shown` of the input's `row`, and how many more answers are `wanted`.

    A rater is given one task of a `unit`: the two orders of a pair share theirs. `systems` wrote what is shown, and is
    never sent to a rater. The `id` is random, and opens with a letter so that no spreadsheet takes it for a number.
    `sources` are the rows whose other cells go with the task in an export.
    """

    row: int
    unit: int
    shown: dict[str, str]
    systems: tuple[str, ...]
    wanted: int
    id: str = field(default_factory=lambda: f"t{secrets.token_hex(8)}")
    sources: tuple[int, ...] = ()


@dataclass(frozen=True, slots=True)
class OtherColumns:
    """The columns of the user's table that no rater sees, such as ids. `cells` has them by row number."""

    names: list[str]
    cells: dict[int, Row]


@dataclass(frozen=True, slots=True)
class Answer:
    task: Task
    rater: str
    choices: Choices
    time: str


@dataclass(frozen=True, slots=True)
class Assignment:
    """One rater's work on one task, as it arrives. A crowd platform may add its own `id`, and a `review`."""

    task: str
    rater: str
    typed: Mapping[str, str]
    id: str = ""
    review: Review = ""


@dataclass(frozen=True, slots=True)
class Rater:
    """`answers` counts all that a rater gave. Those that are `rejected` do not count, nor any if `removed`."""

    name: str
    answers: int
    rejected: int
    removed: bool


@dataclass(frozen=True, slots=True)
class Progress:
    """`answers_wanted` is the fewest that could finish the survey."""

    kind: Kind
    tasks: int
    finished: int
    answers: int
    answers_wanted: int
    raters: int
