"""Finishing a sentence that must start with certain words."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from rimshot.language.english import English
from rimshot.language.ngrams import QUESTION, STOP
from rimshot.language.sentence_model import state_rows

_BEAM = 12
_FEWEST_WORDS = 2
_MOST_WORDS = 5
# Without a reward for each word, the likeliest sentence is always the shortest.
_WORD_REWARD = 1.3
_NOISE = 0.35


@dataclass(frozen=True, slots=True)
class Completion:
    """The words that follow an opening, and a score that is near 0 for natural ones of any length."""

    words: tuple[str, ...]
    mark: str
    score: float


def completions(
    opening: Sequence[int],
    choices: NDArray[np.int64],
    bonus: NDArray[np.float32],
    english: English,
    random: np.random.Generator,
) -> list[Completion]:
    """Search for likely endings made of `choices`, best first. `bonus` favours some, and noise varies the result."""
    model = english.sentence_model
    # The first two columns of the scores are for ending the sentence.
    options = np.concatenate([[STOP, QUESTION], choices])
    word_gains = bonus + _WORD_REWARD + _NOISE * random.gumbel(size=len(choices)) - _NOISE / 2
    gains = np.concatenate([[0, 0], word_gains])
    state = model.read(opening)
    lines = np.array([opening])
    totals = np.zeros(1)
    finished = []
    for length in range(_MOST_WORDS + 1):
        scores = totals[:, None] + np.minimum(model.next_scores(state, options), 0) + gains
        if length >= _FEWEST_WORDS:
            for line, (stop, question) in zip(lines.tolist(), scores[:, :2].tolist(), strict=True):
                words = tuple(english.words[number] for number in line[len(opening) :])
                finished.append(Completion(words, "?" if question > stop else ".", max(stop, question)))
        scores[:, :2] = -np.inf
        for column in lines.T:  # no word twice
            scores[english.stems[options] == english.stems[column, None]] = -np.inf
        best = np.argpartition(-scores, _BEAM, axis=None)[:_BEAM]
        rows, columns = np.divmod(best, len(options))
        totals = scores[rows, columns]
        lines = np.column_stack([lines[rows], options[columns]])
        state = model.step(state_rows(state, rows), options[columns])
    return sorted(finished, key=lambda completion: -completion.score)
