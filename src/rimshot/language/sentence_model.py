"""A small LSTM language model. It is trained so that a word's score is its log probability, unnormalised."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from rimshot.language.ngrams import START, Numbers
from rimshot.models.folder import Weights
from rimshot.models.packing import table_rows

Floats = NDArray[np.float32]
State = tuple[Floats, Floats]


class SentenceModel:
    """Scores the next words of a sentence.

    A word's embedding is a projection of its meaning vector; the commonest words add an offset.
    """

    def __init__(self, weights: Weights, vectors: Floats) -> None:
        self._embeddings = vectors @ weights["projection"]
        self._embeddings[: len(weights["offsets"])] += table_rows(weights, "offsets")
        self._gates = np.ascontiguousarray(table_rows(weights, "gates").T)
        self._gate_bias = weights["gates.bias"]
        self._word_bias = weights["words.bias"].astype(np.float32)
        self._output = table_rows(weights, "output").T
        self._output_bias = weights["output.bias"]

    def read(self, words: Sequence[int]) -> State:
        """Return the state after the start of a sentence and `words`."""
        zeros = np.zeros((1, len(self._output)), np.float32)
        state = (zeros, zeros)
        for word in (START, *words):
            state = self.step(state, np.array([word]))
        return state

    def step(self, state: State, words: Numbers) -> State:
        """Read one word in each row."""
        hidden, cell = state
        gates = np.concatenate([self._embeddings[words], hidden], axis=1) @ self._gates + self._gate_bias
        input_gate, forget_gate, candidate, output_gate = np.split(gates, 4, axis=1)
        cell = _sigmoid(forget_gate) * cell + _sigmoid(input_gate) * np.tanh(candidate)
        return _sigmoid(output_gate) * np.tanh(cell), cell

    def next_scores(self, state: State, choices: Numbers) -> Floats:
        """Return the log probability of each choice after each row, shaped (rows, choices)."""
        scores: Floats = self._query(state) @ self._embeddings[choices].T + self._word_bias[choices]
        return scores

    def scores(self, state: State, continuations: Sequence[Sequence[int]]) -> Floats:
        """Return the log probability of each continuation of a one-row state. Shared beginnings are read once."""
        totals = np.zeros(len(continuations), np.float32)
        row_of: dict[tuple[int, ...], int] = {(): 0}
        for place in range(max(map(len, continuations))):
            unfinished = [at for at, words in enumerate(continuations) if len(words) > place]
            prefixes = [tuple(continuations[at][:place]) for at in unfinished]
            if place:
                distinct = list(dict.fromkeys(prefixes))
                parents = state_rows(state, [row_of[prefix[:-1]] for prefix in distinct])
                state = self.step(parents, np.array([prefix[-1] for prefix in distinct]))
                row_of = {prefix: row for row, prefix in enumerate(distinct)}
            queries = self._query(state)[[row_of[prefix] for prefix in prefixes]]
            words = [continuations[at][place] for at in unfinished]
            totals[unfinished] += np.minimum((queries * self._embeddings[words]).sum(1) + self._word_bias[words], 0)
        return totals

    def _query(self, state: State) -> Floats:
        query: Floats = state[0] @ self._output + self._output_bias
        return query


def state_rows(state: State, rows: list[int] | NDArray[np.intp]) -> State:
    hidden, cell = state
    return hidden[rows], cell[rows]


def _sigmoid(values: Floats) -> Floats:
    gates: Floats = 0.5 + 0.5 * np.tanh(0.5 * values)
    return gates
