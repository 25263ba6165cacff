"""`evaluate knock`: the results table of Taylor & Mazlack 2004, for their method and the default."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from random import Random
from typing import get_args

import numpy as np

from rimshot.errors import Fix, RimshotError
from rimshot.language.english import English
from rimshot.language.lists import first_names
from rimshot.language.words import spoken_words
from rimshot.models.in_use import ModelChoice, Models
from rimshot.stats import Evaluation, Figure, share
from rimshot.tables.read import Layout
from rimshot.tasks import MEASURABLE
from rimshot.training.datasets.files import MissingData, data_folder
from rimshot.training.datasets.user_jokes import LabelledJoke, read_user_jokes
from rimshot.training.datasets.wordplay import knock_knock_jokes
from rimshot.wordplay.knock.checker import KnockChecker, check_knock_knock
from rimshot.wordplay.knock.form import five_lines
from rimshot.wordplay.knock.teller import tell_knock_knock
from rimshot.wordplay.matchers import Method

PathLike = str | os.PathLike[str]
# Texts that are no jokes, by the name of their row.
NonJokes = dict[str, list[str]]

_NAMES = 200
_MISMATCHES_PER_JOKE = 3


def evaluate(
    *,
    data: PathLike | None = None,
    table: PathLike | None = None,
    model: ModelChoice = None,
    reading_column: str | None = None,
    **layout: str | None,
) -> Evaluation:
    """Measure checking on a user's jokes, or else checking and telling on the dev jokes, which nothing is fitted to.

    Args:
        data: The folder of public data sets.
        table: A text file of jokes, or a table of texts that may have labels and intended readings.
        model: A `knock` or `language` folder made by `train`, or both, in place of the shipped ones.
        reading_column: The table's column of intended readings, if its name is not obvious.
        **layout: How to read the table: `text_column`, `label_column`, `sheet`, `encoding` and `format`.
    """
    models = Models.of(model, MEASURABLE["knock"].models)
    if table is not None:
        user_jokes = read_user_jokes(table, Layout(**layout), reading_column)
        figures = _checking_figures(user_jokes.jokes, {"Your non-jokes": user_jokes.non_jokes}, models)
        notes = [f"Left out: {count:,} of your texts, {fault}." for fault, count in user_jokes.left_out.items()]
    else:
        jokes, non_jokes = _dev_set(data)
        figures = [*_checking_figures(jokes, non_jokes, models), _telling_figure(models)]
        notes = []
    checker = models.load(KnockChecker, "knock", models.load(English, "language"))
    return Evaluation.of("knock", checker.name, figures, notes)


def _dev_set(data: PathLike | None) -> tuple[list[LabelledJoke], NonJokes]:
    try:
        dev = knock_knock_jokes(data_folder(data), "dev")
    except MissingData as error:
        raise RimshotError(
            error.cause, "Measure on your own jokes with {} (see docs/data.md).", Fix("table", "FILE")
        ) from error
    jokes = []
    for joke in dev:
        text = joke.raw or five_lines(joke.name, joke.punchline)
        jokes.append(LabelledJoke(text, joke.name, joke.punchline, joke.targets, joke.type))
    non_jokes = {
        "Tatoeba lines": [five_lines(joke.name, joke.tatoeba_line) for joke in dev if joke.tatoeba_line],
        "Model-written lines": [five_lines(joke.name, line) for joke in dev for line in joke.written_lines if line],
    }
    return jokes, non_jokes


def _telling_figure(models: Models) -> Figure:
    told = [bool(tell_knock_knock(name, model=models)) for name in first_names()[:_NAMES]]
    return Figure.of("Telling (%)", "Common first names that give a joke", "phonemes", share(told))


def _checking_figures(jokes: Sequence[LabelledJoke], non_jokes: NonJokes, models: Models) -> list[Figure]:
    non_jokes = non_jokes | {"Another joke's last line": _mismatched(jokes)}
    figures: list[Figure] = []
    for method in get_args(Method):
        figures += _joke_figures(jokes, method, models)
        for row, texts in non_jokes.items():
            if texts:
                results = check_knock_knock(texts, method=method, model=models)
                called_jokes = [bool(result.is_joke) for result in results]
                figures.append(Figure.of("Non-jokes called jokes (%)", row, method, share(called_jokes)))
    return figures


def _joke_figures(jokes: Sequence[LabelledJoke], method: Method, models: Models) -> Iterator[Figure]:
    texts = [joke.text for joke in jokes]
    bare_texts = [" ".join(spoken_words(text)).replace("'", "") for text in texts]
    results = check_knock_knock(texts, method=method, model=models)
    bare_results = check_knock_knock(bare_texts, method=method, model=models)
    matches = [
        [_is_intended(reading, joke) for reading in result.readings]
        for joke, result in zip(jokes, results, strict=True)
    ]
    recognised = np.array([result.is_joke for result in results], bool)
    is_first = np.array([any(row[:1]) for row in matches], bool)
    is_listed = np.array([any(row) for row in matches], bool)
    has_reading = np.array([bool(joke.readings) for joke in jokes], bool)

    rows = {"Recognised": recognised}
    if all(joke.readings is not None for joke in jokes):
        rows["  with the intended wordplay"] = recognised & is_first
        rows["  with other wordplay"] = recognised & ~is_first
    rows["Recognised without case, punctuation or apostrophes"] = np.array(
        [bare.is_joke for bare in bare_results], bool
    )
    for kind in (1, 2, 3):
        is_of_kind = np.array([joke.type == kind for joke in jokes], bool)
        rows[f"Recognised, type {kind}"] = recognised[is_of_kind]
    rows["Intended wordplay first"] = is_first[has_reading]
    rows["Intended wordplay in the first five"] = is_listed[has_reading]
    for row, outcomes in rows.items():
        if outcomes.size:
            yield Figure.of("Jokes (%)", row, method, share(outcomes))


def _is_intended(reading: str, joke: LabelledJoke) -> bool:
    """An intended reading may take in more or fewer of the line's next words than the checker's does."""
    line = f" {' '.join(spoken_words(joke.punchline))} "
    end_of_name = spoken_words(joke.name)[-1:]
    words = spoken_words(reading)
    for intended in map(spoken_words, joke.readings or ()):
        if "".join(words) == "".join(intended):
            return True
        shorter, longer = sorted([words, intended], key=len)
        name_and_next_words = " ".join(end_of_name + longer[len(shorter) :])
        if longer[: len(shorter)] == shorter and f" {name_and_next_words} " in line:
            return True
    return False


def _mismatched(jokes: Sequence[LabelledJoke]) -> list[str]:
    """Return non-jokes that give each joke's name the last lines of a few jokes with other names."""
    whole = [joke for joke in jokes if joke.name and joke.punchline]
    places_of_name = defaultdict(list)
    for place, joke in enumerate(whole):
        places_of_name[joke.name].append(place)
    random = Random(0)
    texts = []
    for joke in whole:
        namesakes = places_of_name[joke.name]
        other_count = len(whole) - len(namesakes)
        # Draw among the others, then step over the namesakes: listing the others for each joke would be quadratic.
        for place in random.sample(range(other_count), min(_MISMATCHES_PER_JOKE, other_count)):
            for namesake in namesakes:
                if namesake <= place:
                    place += 1
            texts.append(five_lines(joke.name, whole[place].punchline))
    return texts
