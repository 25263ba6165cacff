"""Which answers count, and how many more a task wants. Everything here runs inside one of the store's transactions."""

import json
import sqlite3
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from rimshot.errors import RimshotError
from rimshot.surveys.agreement import votes_wanted
from rimshot.surveys.forms import FORMS, Kind
from rimshot.surveys.records import Assignment, Review

LONGEST_RATER = 100

Outcome = Literal["new", "repeated", "conflicting", "blank", "rejected", "withdrawn", "reinstated", "removed"]


@dataclass(frozen=True, slots=True)
class _Stored:
    number: int
    choices: str
    assignment: str
    review: Review
    was_overturned: bool

    def comes_from(self, assignment: Assignment, choices: str | None) -> bool:
        """A worker may meet a task again in a later batch, and only one of the two assignments be rejected."""
        if self.assignment and assignment.id:
            return self.assignment == assignment.id
        return choices is None or choices == self.choices


@dataclass(frozen=True, slots=True)
class AnswerLog:
    """`raters_wanted` is the number for each version or pair. Labelling finds its own."""

    database: sqlite3.Connection
    kind: Kind
    raters_wanted: int

    def enter(self, assignments: Iterable[Assignment]) -> list[Outcome]:
        """Store assignments, or their reviews where they are stored already."""
        removed = self.removed()
        outcomes: list[Outcome] = []
        changed_units = set()
        for assignment in assignments:
            if assignment.review != "rejected" and not any(assignment.typed.values()):
                outcomes.append("blank")
                continue
            position, unit = self._place_of(assignment)
            outcome = self._store(assignment, position, unit)
            if outcome in ("new", "withdrawn", "reinstated"):
                changed_units.add(unit)
            outcomes.append("removed" if assignment.rater in removed else outcome)
        for unit in changed_units:
            self.recount(unit)
        return outcomes

    def _store(self, assignment: Assignment, position: int, unit: int) -> Outcome:
        """A rater's first answer to a task stands."""
        choices = self._choices_of(assignment)
        query = """SELECT number, choices, assignment, review, was_overturned FROM answers
            WHERE rater = ? AND unit = ? AND position = ? ORDER BY number"""
        earlier = [_Stored(*row) for row in self.database.execute(query, (assignment.rater, unit, position))]
        same = [stored for stored in earlier if stored.comes_from(assignment, choices)]
        if same:
            surest = next((stored for stored in same if stored.assignment == assignment.id), same[0])
            return self._review(surest, assignment, choices)
        standing = [stored for stored in earlier if stored.review != "rejected"]
        # A second assignment is kept, to count if the first is rejected later. A form sent twice is not.
        if choices is not None and (assignment.id or not standing):
            self.database.execute(
                "INSERT INTO answers (rater, unit, position, choices, assignment, review) VALUES (?, ?, ?, ?, ?, ?)",
                (assignment.rater, unit, position, choices, assignment.id, assignment.review),
            )
        if assignment.review == "rejected":
            return "rejected"
        if standing:
            return "repeated" if standing[0].choices == choices else "conflicting"
        return "new"

    def _place_of(self, assignment: Assignment) -> tuple[int, int]:
        rater = assignment.rater
        task = assignment.task
        if not 0 < len(rater) <= LONGEST_RATER or not rater.isprintable():
            raise RimshotError(f"the rater is {rater[:40]!r}. Name each in 1 to {LONGEST_RATER} characters.")
        found = self.database.execute("SELECT position, unit FROM tasks WHERE id = ?", (task,)).fetchone()
        if found is None:
            raise RimshotError(f"this survey has no task {task[:40]!r}. Check that the answers are for this one.")
        position, unit = found
        return position, unit

    def _choices_of(self, assignment: Assignment) -> str | None:
        """Return the choices as they are stored. Work may have been rejected just because it has none that fit."""
        try:
            return json.dumps(FORMS[self.kind].choices(assignment.typed))
        except RimshotError:
            if assignment.review == "rejected":
                return None
            raise

    def _review(self, stored: _Stored, assignment: Assignment, choices: str | None) -> Outcome:
        """A review is overturned once at most. One that comes back after that is from an older file."""
        review = stored.review
        if assignment.review and not stored.was_overturned:
            review = assignment.review
        was_overturned = stored.was_overturned or stored.review not in ("", review)
        id = stored.assignment or assignment.id
        if (id, review) != (stored.assignment, stored.review):
            update = "UPDATE answers SET assignment = ?, review = ?, was_overturned = ? WHERE number = ?"
            self.database.execute(update, (id, review, was_overturned, stored.number))
        if review == "rejected":
            return "rejected" if stored.review == "rejected" else "withdrawn"
        if stored.review == "rejected":
            return "reinstated"
        return "repeated" if choices == stored.choices else "conflicting"

    def removed(self) -> set[str]:
        return {rater for (rater,) in self.database.execute("SELECT rater FROM removed")}

    def recount(self, unit: int) -> None:
        """Work out from the answers that count how many more each task of a unit wants."""
        query = "SELECT position, rater, choices FROM tasks JOIN counted USING (position) WHERE tasks.unit = ?"
        answers = self.database.execute(query, (unit,)).fetchall()
        short = dict(self.database.execute("SELECT position, quota FROM tasks WHERE unit = ?", (unit,)))
        if self.kind == "label":
            votes = [json.loads(choices)["label"] for _, _, choices in answers]
            wanted = dict.fromkeys(short, votes_wanted(votes.count("joke"), votes.count("serious")))
        else:
            for position, _, _ in answers:
                short[position] -= 1
            raters = {rater for _, rater, _ in answers}
            wanted = _shared_out(self.raters_wanted - len(raters), short)
        for position, count in wanted.items():
            self.database.execute("UPDATE tasks SET wanted = ? WHERE position = ?", (count, position))


def _shared_out(answers: int, short: dict[int, int]) -> dict[int, int]:
    """Give each answer that a unit wants to the task that is furthest `short` of its quota.

    >>> _shared_out(3, {7: 2, 9: 1}), _shared_out(1, {7: -1, 9: 2}), _shared_out(-1, {7: -3, 9: 2})
    ({7: 2, 9: 1}, {7: 0, 9: 1}, {7: 0, 9: 0})
    """
    wanted = dict.fromkeys(short, 0)
    for _ in range(answers):
        neediest = max(short, key=lambda position: short[position] - wanted[position])
        wanted[neediest] += 1
    return wanted
