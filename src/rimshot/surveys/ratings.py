"""What people's ratings of several systems show (Weller, Fulda & Seppi 2020)."""

import logging
import math
import os
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from rimshot.errors import RimshotError, offering
from rimshot.surveys.crowd import RATER, REVIEW_COLUMNS, review_of
from rimshot.surveys.forms import FORMS
from rimshot.surveys.inference import Contrast, contrast, holm
from rimshot.surveys.records import Answer
from rimshot.tables.read import Layout, read_cells
from rimshot.tables.table import Column, count_of, text_column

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

_log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Judgment:
    """One rater's value on one of `SCALES`. `person` is 1 where they took the text for a person's."""

    measure: str
    system: str
    item: str
    rater: str
    value: float


@dataclass(frozen=True, slots=True)
class Mean:
    """A system's mean on one measure.

    Attributes:
        measure: `fluency` or `humor`, from 1 to 5, or `person`, the share of texts that were taken for a person's.
        system: What wrote the texts.
        value: The mean.
        low: The lower end of its 95% interval. None where there are too few items.
        high: The upper end, likewise.
        count: The answers behind it.
    """

    measure: str
    system: str
    value: float
    low: float | None
    high: float | None
    count: int


@dataclass(frozen=True, slots=True)
class Comparison:
    """A test of two systems on one measure.

    Attributes:
        measure: As in `Mean`, or `funnier` for an A/B survey.
        first: One system.
        second: The other.
        value: The first's mean less the second's, or for `funnier` the share of choices that the first won.
        low: The lower end of its 95% interval. None where there are too few items.
        high: The upper end, likewise.
        count: The answers behind it.
        p: The two-sided p-value, adjusted for all the comparisons on its measure. The interval is not adjusted.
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
        """The higher system, if `p` is under 0.05."""
        if self.p is None or self.p >= SIGNIFICANT_BELOW:
            return None
        even = 0.5 if self.measure == "funnier" else 0.0
        return self.first if self.value > even else self.second


@dataclass(frozen=True, slots=True)
class RatingResults:
    """What ratings, or choices between pairs, show.

    Attributes:
        answers: The answers that count.
        raters: How many people gave them. None where a table does not name them.
        items: The headlines. All versions of one are one item.
        means: Each system's mean on each measure. An A/B survey has none.
        comparisons: A test of each pair of systems on each measure.
    """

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
    """Return a value and its interval, which is cut to the scale."""

    def bounded(end: float | None) -> float | None:
        return None if end is None else round(min(max(end + shift, least), most), 4)

    return round(found.value + shift, 4), bounded(found.low), bounded(found.high)


def _adjusted(family: Sequence[Comparison]) -> list[Comparison]:
    return [replace(one, p=p) for one, p in zip(family, holm([one.p for one in family]), strict=True)]


def rating_results(ratings: Sequence[Judgment], answers: int) -> RatingResults:
    means = []
    comparisons = []
    for measure, (least, most) in SCALES.items():
        given = [rating for rating in ratings if rating.measure == measure]
        values = np.array([rating.value for rating in given])
        names = np.array([rating.system for rating in given])
        rater_numbers = _numbered(rating.rater for rating in given)
        item_numbers = _numbered(rating.item for rating in given)
        members = {system: (names == system).astype(int) for system in _ordered(names.tolist())}
        for system, signs in members.items():
            found = contrast(values, signs, rater_numbers, item_numbers)
            means.append(Mean(measure, system, *_within(found, least, most), int(signs.sum())))
        family = []
        for first, second in combinations(members, 2):
            signs = members[first] - members[second]
            found = contrast(values, signs, rater_numbers, item_numbers)
            difference = _within(found, least - most, most - least)
            family.append(Comparison(measure, first, second, *difference, int(np.count_nonzero(signs)), found.p))
        comparisons += _adjusted(family)
    raters = {rating.rater for rating in ratings}
    items = {rating.item for rating in ratings}
    return RatingResults(answers, None if raters == {""} else len(raters), len(items), tuple(means), tuple(comparisons))


def ratings_of(answers: Iterable[Answer]) -> list[Judgment]:
    return [
        Judgment(measure, answer.task.systems[0], str(answer.task.row), answer.rater, float(value))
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
        rater_numbers = _numbered(rater for rater, _, _ in votes)
        item_numbers = _numbered(row for _, row, _ in votes)
        found = contrast(won - 0.5, np.ones(len(votes), int), rater_numbers, item_numbers)
        family.append(Comparison("funnier", first, second, *_within(found, 0, 1, 0.5), len(given), found.p))
    raters = {answer.rater for answer in answers}
    items = {answer.task.row for answer in answers}
    return RatingResults(len(answers), len(raters), len(items), (), tuple(_adjusted(family)))


def analyse_ratings(
    table: str | os.PathLike[str], *, rater_column: str | None = None, **layout: str | None
) -> RatingResults:
    """Analyse ratings that were gathered elsewhere, without those that are marked as rejected.

    Args:
        table: A file with a row for each answer, or for each text's mean.
        rater_column: The column of raters' names, where it is not obvious.
        **layout: The table's `format`, `encoding`, `sheet` and `text_column`, where the file does not show them.
    """
    given = Layout(**layout)
    chosen = {"text": given.text_column, "rater": rater_column}
    columns = [replace(column, chosen=chosen.get(column.role)) for column in RATING_COLUMNS]
    spellings: dict[str, str] = {}
    ratings = []
    answers = 0
    rejected = 0
    with offering("format", "encoding", "sheet", "text_column", "rater_column"):
        rows = read_cells(table, [*columns, *REVIEW_COLUMNS], given)
    for number, row in enumerate(rows, 1):
        system, item, text, rater, *cells, status, reject = map(str.strip, row)
        if review_of(status, reject) == "rejected":
            rejected += 1
            continue
        if not any(cells):
            continue
        answers += 1
        system = spellings.setdefault(_folded(system), system)
        try:
            if not (system and (item or text)):
                raise RimshotError("a rating has no system, or neither an item nor a text. Add what it is a rating of.")
            ratings += [
                Judgment(measure, system, _folded(item or text), rater, _value(measure, cell))
                for measure, cell in zip(SCALES, cells, strict=True)
                if cell
            ]
        except RimshotError as error:
            raise RimshotError(f"{table}, row {number}: {error}") from None
    if rejected and not ratings:
        raise RimshotError(f"Every rating in {table} is marked as rejected. Check its status and reject columns.")
    if not 0 < len({rating.system for rating in ratings}) <= MOST_SYSTEMS:
        raise RimshotError(f"{table} must rate 1 to {MOST_SYSTEMS} systems, in a fluency, humor or author column.")
    if rejected:
        _log.warning("%s: left out %s marked as rejected.", table, count_of(rejected, "row"))
    return rating_results(ratings, answers)


def _folded(name: str) -> str:
    """A name that was typed by hand is the same in another letter case, or with a full stop after it."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split()).removesuffix(".")


def _value(measure: str, cell: str) -> float:
    _, scale, author = FORMS["rate"].questions
    if measure == "person":
        return 1.0 if author.choice(cell) == "person" else 0.0
    try:
        value = float(scale.option_named(cell) or cell.replace(",", "."))
    except ValueError:
        value = math.nan
    if not 1 <= value <= 5:
        raise RimshotError(f"{measure} is {cell[:40]!r}. Use a number from 1 to 5, or leave it empty.")
    return value
