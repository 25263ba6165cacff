"""Finishing a sentence that must start with certain words."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from rimshot.language.english import English
from rimshot.language.ngrams import QUESTION, STOP

_BEAM = 12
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
    fewest_words: int,
) -> list[Completion]:
    """Search for likely endings made of `choices`, best first. `bonus` favours some, and noise varies the result."""
    model, options = english.sentence_model, np.concatenate([[STOP, QUESTION], choices])
    gains = np.concatenate([[0, 0], bonus + _WORD_REWARD + _NOISE * random.gumbel(size=len(choices)) - _NOISE / 2])
    state, totals = model.read(opening), np.zeros(1)
    lines, finished = np.array([opening]), []
    for length in range(_MOST_WORDS + 1):
        scores = totals[:, None] + np.minimum(model.next_scores(state, options), 0) + gains
        if length >= fewest_words:
            for line, marks in zip(lines.tolist(), scores[:, :2], strict=True):
                words = tuple(english.words[number] for number in line[len(opening) :])
                finished.append(Completion(words, ".?"[marks.argmax()], float(marks.max())))
        scores[:, :2] = -np.inf
        for column in lines.T:  # no word twice
            scores[english.stems[options] == english.stems[column, None]] = -np.inf
        rows, columns = np.divmod(np.argpartition(-scores, _BEAM, axis=None)[:_BEAM], len(options))
        totals, lines = scores[rows, columns], np.column_stack([lines[rows], options[columns]])
        state = model.step((state[0][rows], state[1][rows]), options[columns])
    return sorted(finished, key=lambda completion: -completion.score)
