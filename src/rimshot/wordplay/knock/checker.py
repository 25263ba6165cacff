"""`check_knock_knock`: is it a joke, and what was heard as what?"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import overload

import numpy as np

from rimshot.commands import COMMANDS
from rimshot.inputs import each_text, fault_in
from rimshot.language.english import English
from rimshot.language.words import spoken_words
from rimshot.models.base import Base
from rimshot.models.folder import Model
from rimshot.models.in_use import ModelChoice, Models
from rimshot.models.linear import logit_of, sigmoid
from rimshot.wordplay.knock.evidence import fails_as_written, judged_features, works_as_heard
from rimshot.wordplay.knock.finding import Finding, quoted
from rimshot.wordplay.knock.form import parse_joke
from rimshot.wordplay.knock.indirect import IndirectReading, replies, stand_ins
from rimshot.wordplay.knock.judge import SenseJudge, excerpt
from rimshot.wordplay.knock.letters import find_by_letters
from rimshot.wordplay.knock.readings import candidates_for, locate
from rimshot.wordplay.matchers import Method, matcher_for_method, phone_matcher

_MOST_READINGS = 5
_LINE_WORDS = 60
_LINEAR_MODELS = ("rank", "rerank", "fails", "works", "stand_in", "reply")
# The three types of joke.
_IN_LINE = 1
_STAND_IN = 2
_REPLY = 3


@dataclass(frozen=True, slots=True)
class KnockKnockCheck:
    """Whether a text is a knock-knock joke, and why.

    Attributes:
        is_joke: Whether the score is over 0.5.
        score: From 0 to 1. It is a margin, not a probability.
        type: 1 if the last line holds the name, 2 if it has a sound-alike in its place, 3 if it replies to one, and
            None for no joke.
        name: Who is at the door, as typed.
        readings: Up to five things that the name may be heard as, best first.
        reason: What was heard as what, or the step that failed.
        error: Why the text could not be checked. The results are then None.
    """

    is_joke: bool | None
    score: float | None
    type: int | None
    name: str | None
    readings: tuple[str, ...]
    reason: str | None
    error: str | None = None


class KnockChecker:
    """A loaded `knock` model, which finds the wordplay between a name and a last line.

    Each linear model in its card's `weights` is shifted so that a logit of 0 is its threshold.
    """

    def __init__(self, model: Model, english: English) -> None:
        self.name = str(model.card["name"])
        self.english = english
        self.matcher = phone_matcher(model, english)
        self.judge = SenseJudge(Base.of(model.card), model.parts["adapter"], model.parts["head"])
        self._weights = {name: [*map(float, model.card["weights"][name])] for name in _LINEAR_MODELS}

    def find(self, name: Sequence[str], line: Sequence[str]) -> Finding:
        if span := locate(name, line, self.english):
            return self._find_in_line(name, line, span)
        return self._find_indirect(name, line)

    def _find_in_line(self, name: Sequence[str], line: Sequence[str], span: tuple[int, int]) -> Finding:
        candidates = candidates_for(name, line, span, self.matcher)
        if not candidates.readings:
            return Finding(0.0, _IN_LINE, [], f"Step 2 failed: no other words sound like {quoted(name)}.")
        order, judged = judged_features(candidates, line, self._weights["rank"], self.judge)
        reranked = np.argsort(-judged @ np.array(self._weights["rerank"]), kind="stable")
        best = int(order[reranked[0]])
        sense = float(judged[reranked[0], 1])
        reading = candidates.readings[best]
        heard = reading.applied(line)
        fails = self._chance("fails", fails_as_written(candidates, best, sense, name, line, self.judge))
        works = self._chance("works", works_as_heard(heard, reading.start, sense, self.english))

        said = quoted(line[reading.start : reading.stop])
        meant = f'"{self.english.written(reading.words)}"'
        if works <= 0.5:
            reason = f"Step 4 failed: the last line makes no sense even with {said} heard as {meant}."
        elif fails <= 0.5:
            reason = f"Step 4 failed: the last line reads no better with {said} heard as {meant} than as written."
        else:
            reason = f'{said} is heard as {meant}: "{self.english.written(heard)}".'
        return Finding(min(fails, works), _IN_LINE, [candidates.readings[at].words for at in order[reranked]], reason)

    def _find_indirect(self, name: Sequence[str], line: Sequence[str]) -> Finding:
        scored: list[tuple[float, int, IndirectReading]] = []
        for reading in stand_ins(name, line, self.matcher):
            scored.append((self._chance("stand_in", reading.features), _STAND_IN, reading))
        for reading in replies(name, line, self.matcher):
            scored.append((self._chance("reply", reading.features), _REPLY, reading))
        if not scored:
            return Finding(0.0, _STAND_IN, [], f"Step 2 failed: no other words sound like {quoted(name)}.")
        scored.sort(key=lambda entry: -entry[0])
        score, joke_type, best = scored[0]
        readings = [reading.words for _, _, reading in scored]
        if score <= 0.5:
            reason = f"Step 4 failed: the last line neither holds nor answers anything that sounds like {quoted(name)}."
            return Finding(score, joke_type, readings, reason)
        if joke_type == _STAND_IN and not all(map(self.english.is_word, best.words)):
            # A made-up word in the name's place is the name again, misspelt.
            start = next(at for at in range(len(line)) if tuple(line[at : at + len(best.words)]) == best.words)
            return self._find_in_line(best.words, line, (start, start + len(best.words)))
        sense = self.judge.makes_sense(excerpt(line, 0))
        works = self._chance("works", works_as_heard(line, 0, sense, self.english))
        if works <= 0.5:
            return Finding(works, joke_type, readings, "Step 4 failed: the last line makes no sense.")
        role = "stands in its place in the last line" if joke_type == _STAND_IN else "the last line answers"
        reason = f'{quoted(best.said)} is heard as "{self.english.written(best.words)}", which {role}.'
        return Finding(min(score, works), joke_type, readings, reason)

    def _chance(self, linear_model: str, features: Sequence[float]) -> float:
        return float(sigmoid(logit_of(self._weights[linear_model], features)))


def _check(text: str, method: Method, models: Models) -> KnockKnockCheck:
    if error := fault_in(text):
        return KnockKnockCheck(None, None, None, None, (), None, error)
    joke = parse_joke(text)
    name = spoken_words(joke.name or "")
    line = spoken_words(joke.punchline or "")[:_LINE_WORDS]
    if joke.fault or not name or not line:
        fault = joke.fault or "a line has no words"
        return KnockKnockCheck(False, 0.0, None, joke.name, (), f"Step 1 failed: {fault}.")
    english = models.load(English, "language")
    if method == "phonemes":
        finding = models.load(KnockChecker, "knock", english).find(name, line)
    else:
        finding = find_by_letters(name, line, matcher_for_method(models, method))
    readings = tuple(dict.fromkeys(map(english.written, finding.readings)))[:_MOST_READINGS]
    score = round(finding.score, 4)
    is_joke = score > 0.5
    return KnockKnockCheck(is_joke, score, finding.type if is_joke else None, joke.name, readings, finding.reason)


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
    """Tell whether a text, or each of several, is a knock-knock joke, and why.

    Args:
        text: A joke on one line or five, or a column of them.
        method: Compare `phonemes`, or `letters` as Taylor & Mazlack (2004) did.
        model: A `knock` or `language` folder made by `train`, or both, in place of the shipped ones.

    >>> check_knock_knock("Knock knock. Who's there? Water. Water who? Water you doing tonight?").readings[0]
    'what are'
    """
    models = Models.of(model, COMMANDS["check_knock_knock"].models)
    return each_text(partial(_check, method=method, models=models), text)
