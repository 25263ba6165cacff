"""What a labelling survey found, and the training sets that come of it."""

import math
import random
from collections import defaultdict, deque
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rimshot.stats import Estimate, bootstrap
from rimshot.surveys.agreement import FIRST_RATERS, fleiss_kappa, is_agreed, votes_wanted
from rimshot.surveys.records import Answer, Task


@dataclass(frozen=True, slots=True)
class Voted:
    """A question, and its votes in the order that they came."""

    task: Task
    votes: tuple[str, ...]

    @property
    def jokes(self) -> int:
        return self.votes.count("joke")

    @property
    def counts(self) -> tuple[int, int]:
        return self.jokes, self.votes.count("serious")

    @property
    def outcome(self) -> str:
        if is_agreed(*self.counts):
            return max(("joke", "serious"), key=self.votes.count)
        return "open" if votes_wanted(*self.counts) else "disputed"

    @property
    def agreement(self) -> float | None:
        return max(self.counts) / len(self.votes) if self.votes else None


@dataclass(frozen=True, slots=True)
class LabelResults:
    """What a labelling survey shows.

    Attributes:
        answers: The votes that count.
        raters: How many people gave them.
        outcomes: How many questions are `joke`, `serious`, `disputed` (no 70% in seven votes) and `open`.
        kappa: Fleiss's kappa over each question's first three votes. None until there are votes enough.
        mean_agreement: The majority's share of the votes, over the finished questions. None likewise.
    """

    answers: int
    raters: int
    outcomes: dict[str, int]
    kappa: Estimate | None
    mean_agreement: Estimate | None


def voted(tasks: Sequence[Task], answers: Sequence[Answer]) -> list[Voted]:
    """Return the questions in the order of the input's rows."""
    votes = defaultdict(list)
    for answer in answers:
        votes[answer.task.id].append(answer.choices["label"])
    return [Voted(task, tuple(votes[task.id])) for task in sorted(tasks, key=lambda task: task.row)]


def label_results(tasks: Sequence[Task], answers: Sequence[Answer]) -> LabelResults:
    questions = voted(tasks, answers)
    outcomes = [question.outcome for question in questions]
    first_votes = [question.votes[:FIRST_RATERS] for question in questions if len(question.votes) >= FIRST_RATERS]
    counts = np.array([(votes.count("joke"), votes.count("serious")) for votes in first_votes])
    has_kappa = len(counts) > 1 and not math.isnan(fleiss_kappa(counts))
    shares = [question.agreement for question in questions if question.outcome != "open"]
    return LabelResults(
        len(answers),
        len({answer.rater for answer in answers}),
        {outcome: outcomes.count(outcome) for outcome in ("joke", "serious", "disputed", "open")},
        bootstrap(fleiss_kappa, counts) if has_kappa else None,
        bootstrap(np.mean, np.array(shares)) if len(shares) > 1 else None,
    )


def paired(questions: Sequence[Voted], *, biased: bool, seed: int) -> list[Voted]:
    """Follow each joke with a serious question about the same product, or (`biased`) about another one.

    No question is used twice, and a joke that finds no partner is left out.
    """
    jokes = [question for question in questions if question.outcome == "joke"]
    serious = [question for question in questions if question.outcome == "serious"]
    random.Random(seed).shuffle(serious)
    pairs = _across_products(jokes, serious) if biased else _within_products(jokes, serious)
    return [question for pair in sorted(pairs, key=lambda pair: pair[0].task.row) for question in pair]


def _product(question: Voted) -> str:
    """Return the title, or the picture where that alone shows the product."""
    shown = question.task.shown
    return " ".join(shown["title"].casefold().split()) or shown["picture"]


def _within_products(jokes: list[Voted], serious: list[Voted]) -> list[tuple[Voted, Voted]]:
    unused = defaultdict(list)
    for question in serious:
        unused[_product(question)].append(question)
    return [(joke, unused[_product(joke)].pop()) for joke in jokes if _product(joke) and unused[_product(joke)]]


def _across_products(jokes: list[Voted], serious: list[Voted]) -> list[tuple[Voted, Voted]]:
    unused = deque(serious)
    pairs = []
    # Once a product has found no partner, all that remain are its own.
    exhausted = None
    for joke in jokes:
        if _product(joke) == exhausted:
            continue
        for _ in range(len(unused)):
            if not _product(joke) or _product(unused[0]) != _product(joke):
                pairs.append((joke, unused.popleft()))
                break
            unused.rotate(-1)
        else:
            exhausted = _product(joke)
    return pairs
