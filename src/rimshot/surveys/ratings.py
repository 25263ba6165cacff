"""What people's ratings of several systems show (Weller, Fulda & Seppi 2020)."""

import math
import os
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from rimshot.errors import RimshotError
from rimshot.surveys.crowd import RATER
from rimshot.surveys.forms import FORMS
from rimshot.surveys.inference import Contrast, contrast, holm
from rimshot.surveys.records import Answer
from rimshot.tables.read import Layout, read_cells
from rimshot.tables.table import Column, text_column

SIGNIFICANT_BELOW = 0.05
MOST_SYSTEMS = 30
SCALES = {"fluency": (1, 5), "humor": (1, 5), "person": (0, 1)}
RATING_COLUMNS = (
    Column("system", ("system", "model", "condition")),
    Column("item", ("item", "item id", "row"), required=False),
    replace(text_column(), required=False),
    replace(RATER, required=False),
    Column("fluency", ("fluency",), required=False),
    Column("humor", ("humor", "humour", "funniness"), required=False),
    Column("author", ("author",), required=False),
)

_PAPER_ORDER = ("original", "edited", "translated", "random")


@dataclass(frozen=True, slots=True)
class Rating:
    """One rater's value on one of `SCALES`. `person` is 1 where they took the text for a person's."""

    measure: str
    system: str
    item: str
    rater: str
    value: float


@dataclass(frozen=True, slots=True)
class Mean:
    """A system's mean of `count` answers, with its 95% interval."""

    measure: str
    system: str
    value: float
    low: float | None
    high: float | None
    count: int


@dataclass(frozen=True, slots=True)
class Comparison:
    """`value` is the first system's mean less the second's, or for `funnier` the share of choices that it won.

    `p` is adjusted for all the comparisons on its measure; the 95% interval is not.
    """

    measure: str
    first: str
    second: str
    value: float
    low: float | None
    high: float | None
    count: int
    p: float | None

    @property
    def winner(self) -> str | None:
        if self.p is None or self.p >= SIGNIFICANT_BELOW:
            return None
        even = 0.5 if self.measure == "funnier" else 0.0
        return self.first if self.value > even else self.second


@dataclass(frozen=True, slots=True)
class RatingResults:
    """`raters` is None where a table does not name them."""

    answers: int
    raters: int | None
    items: int
    means: tuple[Mean, ...]
    comparisons: tuple[Comparison, ...]


def _ordered(systems: Iterable[str]) -> list[str]:
    present = set(systems)
    return [name for name in _PAPER_ORDER if name in present] + sorted(present - set(_PAPER_ORDER))


def _numbered(names: Iterable[object]) -> NDArray[np.int_]:
    numbers: dict[object, int] = {}
    return np.array([numbers.setdefault(name, len(numbers)) for name in names], int)


def _within(found: Contrast, least: float, most: float, shift: float = 0) -> tuple[float, float | None, float | None]:
    low, high = (None if x is None else round(min(max(x + shift, least), most), 4) for x in (found.low, found.high))
    return round(found.value + shift, 4), low, high


def _adjusted(family: Sequence[Comparison]) -> list[Comparison]:
    return [replace(one, p=p) for one, p in zip(family, holm([one.p for one in family]), strict=True)]


def rating_results(ratings: Sequence[Rating], answers: int) -> RatingResults:
    means = []
    comparisons = []
    for measure, (least, most) in SCALES.items():
        given = [rating for rating in ratings if rating.measure == measure]
        values = np.array([rating.value for rating in given])
        names = np.array([rating.system for rating in given])
        clusters = _numbered(rating.rater for rating in given), _numbered(rating.item for rating in given)
        members = {system: (names == system).astype(int) for system in _ordered(names.tolist())}
        for system, signs in members.items():
            found = contrast(values, signs, *clusters)
            means.append(Mean(measure, system, *_within(found, least, most), int(signs.sum())))
        family = []
        for first, second in combinations(members, 2):
            signs = members[first] - members[second]
            found = contrast(values, signs, *clusters)
            difference = _within(found, least - most, most - least)
            family.append(Comparison(measure, first, second, *difference, int(np.count_nonzero(signs)), found.p))
        comparisons += _adjusted(family)
    raters = {rating.rater for rating in ratings}
    items = {rating.item for rating in ratings}
    return RatingResults(answers, None if raters == {""} else len(raters), len(items), tuple(means), tuple(comparisons))


def ratings_of(answers: Iterable[Answer]) -> list[Rating]:
    return [
        Rating(measure, answer.task.systems[0], str(answer.task.row), answer.rater, float(value))
        for answer in answers
        for measure, value in (
            ("fluency", answer.choices["fluency"]),
            ("humor", answer.choices["humor"]),
            ("person", answer.choices["author"] == "person"),
        )
    ]


def _winner(answer: Answer) -> str:
    left, right = answer.task.systems
    return left if answer.choices["funnier"] == "left" else right


def choice_results(answers: Sequence[Answer]) -> RatingResults:
    family = []
    for first, second in combinations(_ordered(name for answer in answers for name in answer.task.systems), 2):
        given = [answer for answer in answers if set(answer.task.systems) == {first, second}]
        if not given:
            continue
        # A worker who was given both orders of a pair has one vote, which is split if the two answers differ.
        votes = defaultdict(list)
        for answer in given:
            votes[answer.rater, answer.task.row, answer.task.unit].append(_winner(answer))
        won = np.array([winners.count(first) / len(winners) for winners in votes.values()])
        clusters = _numbered(rater for rater, _, _ in votes), _numbered(row for _, row, _ in votes)
        found = contrast(won - 0.5, np.ones(len(votes), int), *clusters)
        family.append(Comparison("funnier", first, second, *_within(found, 0, 1, 0.5), len(given), found.p))
    raters = {answer.rater for answer in answers}
    items = {answer.task.row for answer in answers}
    return RatingResults(len(answers), len(raters), len(items), (), tuple(_adjusted(family)))


def analyse_ratings(
    table: str | os.PathLike[str], *, rater_column: str | None = None, **layout: str | None
) -> RatingResults:
    """Analyse ratings that were gathered elsewhere.

    The file `table` has a row for each answer, or for each text's mean. `rater_column` names a column that is not
    obvious, and `layout` takes `format`, `encoding`, `sheet` and `text_column`.
    """
    given = Layout(**layout)
    chosen = {"text": given.text_column, "rater": rater_column}
    columns = [replace(column, chosen=chosen.get(column.role)) for column in RATING_COLUMNS]
    rows = [[cell.strip() for cell in cells] for cells in read_cells(table, columns, given)]
    ratings = []
    for number, (system, item, text, rater, *cells) in enumerate(rows, 1):
        try:
            if any(cells) and not (system and (item or text)):
                raise RimshotError("a rating has no system, or neither an item nor a text. Add what it is a rating of.")
            ratings += [
                Rating(measure, system, item or text, rater, _value(measure, cell))
                for measure, cell in zip(SCALES, cells, strict=True)
                if cell
            ]
        except RimshotError as error:
            raise RimshotError(f"{table}, row {number}: {error}") from None
    if not 0 < len({rating.system for rating in ratings}) <= MOST_SYSTEMS:
        raise RimshotError(f"{table} must rate 1 to {MOST_SYSTEMS} systems, in a fluency, humor or author column.")
    answered = [cells for cells in rows if any(cells[-len(SCALES) :])]
    return rating_results(ratings, len(answered))


def _value(measure: str, cell: str) -> float:
    if measure == "person":
        return float(FORMS["rate"].questions[-1].choice(cell) == "person")
    try:
        value = float(cell.replace(",", "."))
    except ValueError:
        value = math.nan
    if not 1 <= value <= 5:
        raise RimshotError(f"{measure} is {cell[:40]!r}. Use a number from 1 to 5, or leave it empty.")
    return value
