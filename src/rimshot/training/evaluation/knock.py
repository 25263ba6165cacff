"""`evaluate knock`: the results table of Taylor & Mazlack 2004, for their method and the default."""

import os
from collections.abc import Callable, Iterator, Sequence
from random import Random
from typing import get_args

import numpy as np

from rimshot.language.lists import first_names
from rimshot.language.words import spoken_words
from rimshot.models.folder import load_model
from rimshot.stats import Evaluation, Figure, share
from rimshot.training.datasets.files import data_folder
from rimshot.training.datasets.wordplay import KnockKnock, knock_knock_jokes
from rimshot.wordplay.ears import Method
from rimshot.wordplay.knock.checker import Checker, KnockKnockCheck, check_knock_knock
from rimshot.wordplay.knock.form import five_lines
from rimshot.wordplay.knock.teller import tell_knock_knock

_NAMES = 200
_MISMATCHES_PER_JOKE = 3

Check = Callable[[list[str]], list[KnockKnockCheck]]


def evaluate(*, data: str | os.PathLike[str] | None = None, model: str | os.PathLike[str] | None = None) -> Evaluation:
    """Measure on the dev jokes, which nothing is fitted to."""
    jokes, figures = knock_knock_jokes(data_folder(data), "dev"), []
    for method in get_args(Method):

        def check(texts: list[str], method: Method = method) -> list[KnockKnockCheck]:
            return check_knock_knock(texts, method=method, model=model)

        figures += [*_joke_figures(jokes, check, method), *_false_alarm_figures(jokes, check, method)]
    told = [bool(tell_knock_knock(name, model=model)) for name in first_names()[:_NAMES]]
    figures.append(Figure.of("Telling (%)", "Common first names that give a joke", "phonemes", share(told)))
    return Evaluation.of("knock", load_model(Checker, "knock", model).name, figures)


def _is_intended(reading: str, joke: KnockKnock) -> bool:
    """A target may take in more or fewer of the line's next words than a reading does."""
    line, words = f" {' '.join(spoken_words(joke.punchline))} ", spoken_words(reading)
    for target in map(spoken_words, joke.targets):
        shorter, longer = sorted([words, target], key=len)
        rest = " ".join([*spoken_words(joke.name)[-1:], *longer[len(shorter) :]])
        if "".join(words) == "".join(target) or (longer[: len(shorter)] == shorter and f" {rest} " in line):
            return True
    return False


def _joke_figures(jokes: Sequence[KnockKnock], check: Check, method: str) -> Iterator[Figure]:
    texts = [joke.raw or five_lines(joke.name, joke.punchline) for joke in jokes]
    results, stripped = check(texts), check([" ".join(spoken_words(text)).replace("'", "") for text in texts])
    recognised, types = np.array([result.is_joke for result in results]), np.array([joke.type for joke in jokes])
    hits = [[_is_intended(r, joke) for r in result.readings] for joke, result in zip(jokes, results, strict=True)]
    first, has_target = np.array([any(row[:1]) for row in hits]), np.array([bool(joke.targets) for joke in jokes])
    rows = {
        "Recognised": recognised,
        "  with the intended wordplay": recognised & first,
        "  with other wordplay": recognised & ~first,
        "Recognised without case, punctuation or apostrophes": [result.is_joke for result in stripped],
        **{f"Recognised, type {kind}": recognised[types == kind] for kind in (1, 2, 3)},
        "Intended wordplay first": first[has_target],
        "Intended wordplay in the first five": np.array([any(row) for row in hits])[has_target],
    }
    for row, outcomes in rows.items():
        yield Figure.of("Jokes (%)", row, method, share(outcomes))


def _false_alarm_figures(jokes: Sequence[KnockKnock], check: Check, method: str) -> Iterator[Figure]:
    random = Random(0)
    sets = {
        "Tatoeba lines": [five_lines(joke.name, joke.tatoeba_line) for joke in jokes if joke.tatoeba_line],
        "Model-written lines": [five_lines(joke.name, line) for joke in jokes for line in joke.written_lines if line],
        "Another joke's last line": [
            five_lines(joke.name, other.punchline)
            for joke in jokes
            for other in random.sample([other for other in jokes if other.name != joke.name], _MISMATCHES_PER_JOKE)
        ],
    }
    for row, texts in sets.items():
        yield Figure.of(
            "Non-jokes called jokes (%)", row, method, share([bool(result.is_joke) for result in check(texts)])
        )
