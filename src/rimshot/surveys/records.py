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
    """Someone who has answered a survey.

    Attributes:
        name: Their name in the link or on the platform, or else a random one.
        answers: All the answers that they gave.
        rejected: Those that were rejected, which do not count.
        removed: They were removed, so that none of their answers counts.
    """

    name: str
    answers: int
    rejected: int
    removed: bool


@dataclass(frozen=True, slots=True)
class Progress:
    """How far a survey has come.

    Attributes:
        kind: `label`, `rate` or `compare`.
        tasks: All its tasks. The two orders of a pair are two.
        finished: The tasks that want no more answers.
        answers: The answers that count.
        answers_wanted: The fewest more that could finish the survey.
        raters: The people whose answers count.
    """

    kind: Kind
    tasks: int
    finished: int
    answers: int
    answers_wanted: int
    raters: int
