"""`check_knock_knock`: is it a joke, and what was heard as what?"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import overload

import numpy as np

from rimshot.commands import COMMANDS
from rimshot.inputs import each_text, fault_in
from rimshot.language.words import spoken_words
from rimshot.models.folder import Model
from rimshot.models.in_use import ModelChoice, Models
from rimshot.models.linear import logit_of, sigmoid
from rimshot.wordplay.ears import Method, ear_of, load_ear
from rimshot.wordplay.knock.absent import Lead, replies, stand_ins
from rimshot.wordplay.knock.evidence import fails_as_written, judged_features, works_as_heard
from rimshot.wordplay.knock.finding import Finding, quoted
from rimshot.wordplay.knock.form import read_form
from rimshot.wordplay.knock.hearings import candidates_for, locate
from rimshot.wordplay.knock.judge import Judge, excerpt
from rimshot.wordplay.knock.letters import find_by_letters

READINGS = 5
LINE_WORDS = 60
_LINEAR_MODELS = ("rank", "rerank", "fails", "works", "stand_in", "reply")


@dataclass(frozen=True, slots=True)
class KnockKnockCheck:
    """`type` is 1 (the name in the last line), 2 (a sound-alike in its place) or 3 (a reply), or None for no joke.

    `readings` are what the name may be heard as, best first. `reason` explains the joke, or the step that failed.
    """

    is_joke: bool | None
    score: float | None
    type: int | None
    name: str | None
    readings: tuple[str, ...]
    reason: str | None
    error: str | None = None


class Checker:
    """A loaded `knock` model. Each linear model in `weights` is shifted so that a logit of 0 is its threshold."""

    def __init__(self, model: Model) -> None:
        self.name, self.ear = str(model.card["name"]), ear_of(model)
        self.judge = Judge(model.card["base"], model.parts["adapter"], model.parts["head"])
        self.weights = {name: [*map(float, model.card["weights"][name])] for name in _LINEAR_MODELS}

    def find(self, name: Sequence[str], line: Sequence[str]) -> Finding:
        if span := locate(name, line, self.ear):
            return self._in_line(name, line, span)
        return self._absent(name, line)

    def _in_line(self, name: Sequence[str], line: Sequence[str], span: tuple[int, int]) -> Finding:
        candidates = candidates_for(name, line, span, self.ear)
        if not candidates.hearings:
            return Finding(0.0, 1, [], f"Step 2 failed: no other words sound like {quoted(name)}.")
        order, judged = judged_features(candidates, line, self.weights["rank"], self.judge)
        places = np.argsort(-judged @ np.array(self.weights["rerank"]), kind="stable")
        best, sense = int(order[places[0]]), float(judged[places[0], 1])
        hearing = candidates.hearings[best]
        heard = hearing.applied(line)
        fails = self._chance("fails", fails_as_written(candidates, best, sense, name, line, self.judge))
        works = self._chance("works", works_as_heard(heard, hearing.start, sense, self.ear))
        written = self.ear.english.written
        said, meant = quoted(line[hearing.start : hearing.stop]), f'"{written(hearing.words)}"'
        if min(fails, works) > 0.5:
            reason = f'{said} is heard as {meant}: "{written(heard)}".'
        elif works <= 0.5:
            reason = f"Step 4 failed: the last line makes no sense even with {said} heard as {meant}."
        else:
            reason = f"Step 4 failed: the last line reads no better with {said} heard as {meant} than as written."
        return Finding(min(fails, works), 1, [candidates.hearings[at].words for at in order[places]], reason)

    def _absent(self, name: Sequence[str], line: Sequence[str]) -> Finding:
        leads: list[tuple[float, int, Lead]] = [
            (self._chance(model, lead.features), kind, lead)
            for model, kind, found in (("stand_in", 2, stand_ins), ("reply", 3, replies))
            for lead in found(name, line, self.ear)
        ]
        if not leads:
            return Finding(0.0, 2, [], f"Step 2 failed: no other words sound like {quoted(name)}.")
        leads.sort(key=lambda entry: -entry[0])
        score, kind, lead = leads[0]
        readings, meant = [lead.words for _, _, lead in leads], f'"{self.ear.english.written(lead.words)}"'
        if score <= 0.5:
            reason = f"Step 4 failed: the last line neither holds nor answers anything that sounds like {quoted(name)}."
            return Finding(score, kind, readings, reason)
        if kind == 2 and not all(map(self.ear.english.is_word, lead.words)):
            # A made-up word in the name's place is the name again, misspelt.
            start = next(at for at in range(len(line)) if tuple(line[at : at + len(lead.words)]) == lead.words)
            return self._in_line(lead.words, line, (start, start + len(lead.words)))
        works = self._chance("works", works_as_heard(line, 0, self.judge.makes_sense(excerpt(line, 0)), self.ear))
        if works <= 0.5:
            return Finding(works, kind, readings, "Step 4 failed: the last line makes no sense.")
        role = "stands in its place in the last line" if kind == 2 else "the last line answers"
        return Finding(min(score, works), kind, readings, f"{quoted(lead.said)} is heard as {meant}, which {role}.")

    def _chance(self, model: str, features: Sequence[float]) -> float:
        return float(sigmoid(logit_of(self.weights[model], features)))


def _check(text: str, method: Method, models: Models) -> KnockKnockCheck:
    if error := fault_in(text):
        return KnockKnockCheck(None, None, None, None, (), None, error)
    form = read_form(text)
    name, line = spoken_words(form.name or ""), spoken_words(form.punchline or "")[:LINE_WORDS]
    if form.fault or not name or not line:
        return KnockKnockCheck(
            False, 0.0, None, form.name, (), f"Step 1 failed: {form.fault or 'a line has no words'}."
        )
    if method == "phonemes":
        checker = models.load(Checker, "knock")
        ear, finding = checker.ear, checker.find(name, line)
    else:
        ear = load_ear(models, method)
        finding = find_by_letters(name, line, ear)
    readings = tuple(dict.fromkeys(map(ear.english.written, finding.readings)))[:READINGS]
    score = round(finding.score, 4)
    return KnockKnockCheck(
        score > 0.5, score, finding.type if score > 0.5 else None, form.name, readings, finding.reason
    )


@overload
def check_knock_knock(  # type: ignore[overload-overlap]
    text: str, *, method: Method = "phonemes", model: ModelChoice = None
) -> KnockKnockCheck: ...


@overload
def check_knock_knock(
    text: Iterable[str | None], *, method: Method = "phonemes", model: ModelChoice = None
) -> list[KnockKnockCheck]: ...


def check_knock_knock(
    text: str | Iterable[str | None], *, method: Method = "phonemes", model: ModelChoice = None
) -> KnockKnockCheck | list[KnockKnockCheck]:
    """Tell whether a text, or each of several, is a knock-knock joke, and why. `letters` is the paper's method.

    >>> check_knock_knock("Knock knock. Who's there? Water. Water who? Water you doing tonight?").readings[0]
    'what are'
    """
    models = Models.of(model, COMMANDS["check_knock_knock"].models)
    return each_text(partial(_check, method=method, models=models), text)
