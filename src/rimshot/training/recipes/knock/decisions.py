"""Fitting the linear models that decide whether a last line makes a joke, each with its threshold in its bias."""

import logging
from collections.abc import Sequence
from random import Random
from string import ascii_lowercase

import numpy as np

from rimshot.language.sound_matcher import SoundMatcher
from rimshot.language.words import spoken_words
from rimshot.models.linear import logit_of
from rimshot.training.datasets.wordplay import KnockKnock
from rimshot.training.networks.linear import fit_logistic, fit_ranker
from rimshot.training.recipes.knock.cases import LastLine
from rimshot.wordplay.knock.evidence import fails_as_written, judged_features, works_as_heard
from rimshot.wordplay.knock.indirect import replies, stand_ins
from rimshot.wordplay.knock.judge import SenseJudge, excerpt
from rimshot.wordplay.knock.readings import locate

Features = Sequence[Sequence[float]]

# The shares of training cases that each threshold gets wrong. The literal lines were written to be hard:
# letting 9% of them through keeps ordinary ones under the paper's 6%.
_LITERAL_LINES_PASSED = 0.09
_MISMATCHES_PASSED = {"stand_in": 0.022, "reply": 0.02}
_JOKES_CALLED_NONSENSE = 0.02
_MISMATCHES_PER_JOKE = 3
_log = logging.getLogger(__name__)


def fit_name_in_line(
    cases: Sequence[tuple[LastLine, SenseJudge]],
    rank_weights: list[float],
    sentences: Sequence[Sequence[str]],
    matcher: SoundMatcher,
    random: Random,
) -> dict[str, list[float]]:
    """Fit type 1: the best reading, whether the line fails as written, and whether it works as heard."""
    judged = [judged_features(case.candidates, case.words, rank_weights, judge) for case, judge in cases]
    groups = []
    for (case, _), (order, table) in zip(cases, judged, strict=True):
        is_intended = case.is_intended()
        groups.append((table, [is_intended[at] for at in order[: len(table)]]))
    rerank = fit_ranker(groups)

    jokes = []
    literal = []
    heard = []
    nonsense = []
    for (case, judge), (order, table) in zip(cases, judged, strict=True):
        place = int(np.argmax(table @ np.array(rerank)))
        best = int(order[place])
        sense = float(table[place, 1])
        evidence = fails_as_written(case.candidates, best, sense, case.name, case.words, judge)
        if not case.is_joke:
            literal.append(evidence)
            continue
        jokes.append(evidence)
        reading = case.candidates.readings[best]
        heard.append(works_as_heard(reading.applied(case.words), reading.start, sense, matcher.english))
        gibberish = [*reading.words, *_gibberish(sentences, matcher, random)]
        nonsense.append(works_as_heard(gibberish, 0, judge.makes_sense(excerpt(gibberish, 0)), matcher.english))
    fails = _with_threshold(_logistic(jokes, literal), literal, passed=_LITERAL_LINES_PASSED)
    works = _with_threshold(_logistic(heard, nonsense), heard, passed=1 - _JOKES_CALLED_NONSENSE)
    _log_passed("fails", fails, jokes)
    _log_passed("works", works, heard)
    return {"rerank": rerank, "fails": fails, "works": works}


def fit_name_not_in_line(jokes: Sequence[KnockKnock], matcher: SoundMatcher, random: Random) -> dict[str, list[float]]:
    """Fit types 2 and 3 against names given another joke's last line. A type 1 joke, as heard, is a type 2."""
    mismatches = _mismatches(jokes, matcher, random)
    weights = {}
    for model, types, find in (("stand_in", (1, 2), stand_ins), ("reply", (3,), replies)):
        right = []
        for joke in (joke for joke in jokes if joke.type in types):
            line = " ".join(spoken_words(joke.punchline))
            if joke.type == 1:
                line = line.replace(joke.span, joke.targets[0], 1)
            target = spoken_words(joke.targets[0])
            readings = find(spoken_words(joke.name), line.split(), matcher)
            right += [reading.features for reading in readings if spoken_words(" ".join(reading.words)) == target][:1]
        wrong = [[reading.features for reading in find(name, line, matcher)] for name, line in mismatches]
        fitted = _logistic(right, [row for rows in wrong for row in rows])
        strongest = [max(rows, key=lambda row: logit_of(fitted, row)) for rows in wrong if rows]
        # A mismatch with no reading at all passes no threshold.
        passed = _MISMATCHES_PASSED[model] * len(wrong) / len(strongest)
        weights[model] = _with_threshold(fitted, strongest, passed=passed)
        _log_passed(model, weights[model], right)
    return weights


def _mismatches(
    jokes: Sequence[KnockKnock], matcher: SoundMatcher, random: Random
) -> list[tuple[list[str], list[str]]]:
    """Return the words of names, each with those of another joke's last line that does not hold it."""
    pairs = [
        (spoken_words(joke.name), spoken_words(other.punchline))
        for joke in jokes
        for other in random.sample(jokes, _MISMATCHES_PER_JOKE)
        if other.name.lower() != joke.name.lower() and not set(other.targets) & set(joke.targets)
    ]
    return [(name, line) for name, line in pairs if not locate(name, line, matcher.english)]


def _gibberish(sentences: Sequence[Sequence[str]], matcher: SoundMatcher, random: Random) -> list[str]:
    count = random.randint(2, 6)
    letters = ["".join(random.choices(ascii_lowercase, k=random.randint(3, 7))) for _ in range(count)]
    rare_words = random.sample(matcher.english.words[200:6000], count + 1)
    common_words = [random.choice(random.choice(sentences)) for _ in range(count + 2)]
    return random.choice([letters, rare_words, common_words])


def _logistic(positive: Features, negative: Features) -> list[float]:
    return fit_logistic([*positive, *negative], [True] * len(positive) + [False] * len(negative))


def _with_threshold(weights: list[float], rows: Features, *, passed: float) -> list[float]:
    """Move the bias so that the share `passed` of the rows has a positive logit."""
    cut = float(np.quantile([logit_of(weights, row) for row in rows], 1 - passed))
    return [*weights[:-1], round(weights[-1] - cut, 5)]


def _log_passed(model: str, weights: list[float], jokes: Features) -> None:
    passed = np.mean([logit_of(weights, row) > 0 for row in jokes])
    _log.info("%s passes %.1f%% of %d jokes", model, 100 * passed, len(jokes))
