"""`train knock`: phone costs, the judge of sense, and the linear models that decide."""

import logging
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from random import Random
from string import ascii_lowercase

import numpy as np

from rimshot.language.ear import Ear
from rimshot.language.lists import familiar_phrases
from rimshot.language.words import spoken_words
from rimshot.models.base import MINILM, describe_base
from rimshot.models.folder import Model
from rimshot.models.linear import logit_of
from rimshot.training.datasets import sentences, wordplay
from rimshot.training.datasets.files import data_folder
from rimshot.training.datasets.wordplay import KnockKnock
from rimshot.training.networks.linear import fit_logistic, fit_ranker
from rimshot.training.recipes.knock.judge_training import Lesson, made_lessons, teach
from rimshot.training.recipes.knock.synthetic import Maker
from rimshot.training.recipes.sound_pairs import cost_weights, learned_ear
from rimshot.training.trainer import digest_of
from rimshot.wordplay.knock.absent import Lead, replies, stand_ins
from rimshot.wordplay.knock.evidence import fails_as_written, judged_features, works_as_heard
from rimshot.wordplay.knock.hearings import Candidates, candidates_for, locate
from rimshot.wordplay.knock.judge import Judge, excerpt

_MADE_JOKES = 45_000
_FOLDS = 3
# The shares of training cases that each threshold gets wrong. The literal lines were written to be hard:
# letting 9% of them through keeps ordinary ones under the paper's 6%.
_LITERAL_LINES_PASSED = 0.09
_MISMATCHES_PASSED = {"stand_in": 0.022, "reply": 0.02}
_JOKES_CALLED_NONSENSE = 0.02
_log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class _Case:
    """A last line that holds its name: a joke's own, or a literal one."""

    joke: KnockKnock
    name: list[str]
    line: list[str]
    is_joke: bool
    candidates: Candidates

    def right(self) -> list[bool]:
        """Tell which hearings give the line that the labelled target gives."""
        meant = f" {' '.join(self.line)} ".replace(f" {self.joke.span} ", f" {''.join(self.joke.targets)} ", 1).split()
        return [self.is_joke and hearing.applied(self.line) == meant for hearing in self.candidates.hearings]


def train(*, data: str | os.PathLike[str] | None = None, seed: int = 0) -> Model:
    folder, random, base = data_folder(data), Random(seed), describe_base(MINILM)
    jokes = wordplay.knock_knock_jokes(folder, "train")
    _log.info("Learning phone costs")
    ear = learned_ear(
        jokes,
        wordplay.semeval_puns(folder, "heterographic") + wordplay.labelled_jokes(folder, [wordplay.PUN_OF_THE_DAY]),
    )
    _log.info("Making up jokes")
    maker = Maker(sentences.everyday_sentences(folder) + sentences.chat_lines(folder) + familiar_phrases(), ear, random)
    made = made_lessons(maker.jokes(_MADE_JOKES), maker)
    schooled = teach(made, seed)

    _log.info("Fitting on the training jokes")
    cases = list(_cases(jokes, maker, ear))
    weights = {"rank": fit_ranker([(case.candidates.features, case.right()) for case in cases])}
    # Each case is judged by a judge that has not seen its name, so that the thresholds hold for new jokes.
    names = sorted({case.name[0] for case in cases})
    fold_of = {name: number % _FOLDS for number, name in enumerate(random.sample(names, len(names)))}
    judges = []
    for fold in range(_FOLDS):
        seen = [case for case in cases if fold_of[case.name[0]] != fold]
        judges.append(Judge(base, **teach(list(_lessons(seen, weights["rank"])), seed, schooled, made)))
    weights |= _fit_in_line(
        [(case, judges[fold_of[case.name[0]]]) for case in cases], weights["rank"], maker, ear, random
    )
    weights |= _fit_absent(jokes, ear, random)
    parts = {"costs": cost_weights(ear), **teach(list(_lessons(cases, weights["rank"])), seed, schooled, made)}
    card = {
        "task": "knock",
        "name": f"knock-{digest_of(parts['adapter'])[:8]}",
        "base": base,
        "training_data": [*wordplay.KNOCK_SOURCES, *sentences.SOURCES],
        "recipe": {"command": "rimshot train knock", "made_up_jokes": _MADE_JOKES},
        "seed": seed,
        "weights": weights,
    }
    return Model(card, parts)


def _cases(jokes: Sequence[KnockKnock], maker: Maker, ear: Ear) -> Iterator[_Case]:
    for joke in jokes:
        name = spoken_words(joke.name)
        literal = [*joke.written_lines, joke.tatoeba_line or " ".join(maker.literal(" ".join(name)))]
        for text, is_joke in [(joke.punchline, True), *((line, False) for line in literal)]:
            line = spoken_words(text)
            if (span := locate(name, line, ear)) and (candidates := candidates_for(name, line, span, ear)).hearings:
                yield _Case(joke, name, line, is_joke, candidates)


def _lessons(cases: Sequence[_Case], rank_weights: list[float]) -> Iterator[Lesson]:
    for case in cases:
        hearings, right = case.candidates.hearings, case.right()
        start = hearings[0].start
        if not case.is_joke or case.joke.type == 1:
            yield from [Lesson(excerpt(case.line, start), " ".join(case.name), case.is_joke)] * (1 + case.is_joke)
        if any(right):
            wrong = [at for at in np.argsort(-case.candidates.features @ np.array(rank_weights)) if not right[at]]
            for at in [right.index(True)] * 2 + wrong[:2]:
                yield Lesson(excerpt(hearings[at].applied(case.line), start), "", right[at])


def _fit_in_line(
    cases: list[tuple[_Case, Judge]], rank_weights: list[float], maker: Maker, ear: Ear, random: Random
) -> dict[str, list[float]]:
    judged = [judged_features(case.candidates, case.line, rank_weights, judge) for case, judge in cases]
    tops = [
        np.array(case.right())[order[: len(table)]] for (case, _), (order, table) in zip(cases, judged, strict=True)
    ]
    rerank = fit_ranker([(table, list(right)) for (_, table), right in zip(judged, tops, strict=True)])
    fails: dict[bool, list[list[float]]] = {True: [], False: []}
    works: dict[bool, list[list[float]]] = {True: [], False: []}
    for (case, judge), (order, table) in zip(cases, judged, strict=True):
        place = int(np.argmax(table @ np.array(rerank)))
        best, sense = int(order[place]), float(table[place, 1])
        fails[case.is_joke].append(fails_as_written(case.candidates, best, sense, case.name, case.line, judge))
        if case.is_joke:
            hearing = case.candidates.hearings[best]
            works[True].append(works_as_heard(hearing.applied(case.line), hearing.start, sense, ear))
            heap = [*hearing.words, *_gibberish(maker, ear, random)]
            works[False].append(works_as_heard(heap, 0, judge.makes_sense(excerpt(heap, 0)), ear))
    right_first = np.mean(
        [
            right[np.argmax(table @ np.array(rerank))]
            for (c, _), (_, table), right in zip(cases, judged, tops, strict=True)
            if c.joke.type == 1 and c.is_joke
        ]
    )
    _log.info("Across folds, the intended wordplay comes first in %.1f%% of type 1 jokes", 100 * right_first)
    return {
        "rerank": rerank,
        "fails": _decision("fails", fails[True], fails[False], cut_among=False, share=1 - _LITERAL_LINES_PASSED),
        "works": _decision("works", works[True], works[False], cut_among=True, share=_JOKES_CALLED_NONSENSE),
    }


def _gibberish(maker: Maker, ear: Ear, random: Random) -> list[str]:
    count = random.randint(2, 6)
    return random.choice(
        [
            ["".join(random.choices(ascii_lowercase, k=random.randint(3, 7))) for _ in range(count)],
            random.sample(ear.english.words[200:6000], count + 1),
            [random.choice(random.choice(maker.sentences)) for _ in range(count + 2)],
        ]
    )


def _decision(
    name: str, yes: Sequence[Sequence[float]], no: Sequence[Sequence[float]], *, cut_among: bool, share: float
) -> list[float]:
    """Fit a logistic model, and move its zero to the quantile `share` of one class."""
    weights = fit_logistic([*yes, *no], [True] * len(yes) + [False] * len(no))
    logits = {label: np.array([logit_of(weights, row) for row in rows]) for label, rows in ((True, yes), (False, no))}
    cut = float(np.quantile(logits[cut_among], share))
    _log.info(
        "%s passes %.1f%% rightly and %.1f%% wrongly", name, *(100 * np.mean(logits[c] > cut) for c in (True, False))
    )
    return [*weights[:-1], round(weights[-1] - cut, 5)]


def _fit_absent(jokes: Sequence[KnockKnock], ear: Ear, random: Random) -> dict[str, list[float]]:
    """Fit types 2 and 3 against names given another joke's last line. A type 1 joke, as heard, is a type 2."""
    mismatches = [
        (spoken_words(joke.name), spoken_words(other.punchline))
        for joke in jokes
        for other in random.sample(jokes, 3)
        if other.name.lower() != joke.name.lower() and not set(other.targets) & set(joke.targets)
    ]
    mismatches = [(name, line) for name, line in mismatches if not locate(name, line, ear)]
    weights = {}
    for model, types, find in (("stand_in", (1, 2), stand_ins), ("reply", (3,), replies)):
        yes: list[Lead] = []
        for joke in (joke for joke in jokes if joke.type in types):
            line, target = " ".join(spoken_words(joke.punchline)), spoken_words(joke.targets[0])
            line = line.replace(joke.span, joke.targets[0], 1) if joke.type == 1 else line
            leads = find(spoken_words(joke.name), line.split(), ear)
            yes += [lead for lead in leads if spoken_words(" ".join(lead.words)) == target][:1]
        others = [[lead.features for lead in find(name, line, ear)] for name, line in mismatches]
        right, every = [lead.features for lead in yes], [row for rows in others for row in rows]
        first = fit_logistic(right + every, [True] * len(right) + [False] * len(every))
        strongest = [max(rows, key=lambda row: logit_of(first, row)) for rows in others if rows]
        share = 1 - _MISMATCHES_PASSED[model] * len(others) / len(strongest)
        cut = float(np.quantile([logit_of(first, row) for row in strongest], share))
        _log.info(
            "%s passes %.1f%% of %d", model, 100 * np.mean([logit_of(first, row) > cut for row in right]), len(right)
        )
        weights[model] = [*first[:-1], round(first[-1] - cut, 5)]
    return weights
