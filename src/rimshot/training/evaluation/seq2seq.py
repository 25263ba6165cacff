"""`evaluate seq2seq`: how much of a trained Transformer's wit is memory."""

import os
from collections import defaultdict

import numpy as np

from rimshot.errors import RimshotError
from rimshot.headlines.seq2seq.network import Translator, tokens_of
from rimshot.models.folder import load_model
from rimshot.stats import Evaluation, Figure, share
from rimshot.training.datasets.files import data_folder
from rimshot.training.recipes.seq2seq import split_pairs

PathLike = str | os.PathLike[str]


def evaluate(*, data: PathLike | None = None, model: PathLike | None = None) -> Evaluation:
    """Translate the held-out headlines of the model's own split, apart for those that it also trained on."""
    if model is None:
        raise RimshotError(
            "No seq2seq model is shipped. Make one with `rimshot train seq2seq`, and name it with --model."
        )
    translator = load_model(Translator, "seq2seq", model)
    trained, tested = (defaultdict[tuple[str, ...], list[list[str]]](list) for _ in range(2))
    for edits, pairs in zip((trained, tested), split_pairs(data_folder(data), translator.split), strict=True):
        for plain, funny in pairs:
            edits[tuple(tokens_of(plain))].append(tokens_of(funny))
    rows = [(list(plain), translator.translate(list(plain)), trained.get(plain, []), tested[plain]) for plain in tested]
    outcomes = {
        "Copies the headline unchanged": [made == plain for plain, made, _, _ in rows],
        "Changes exactly one word": [
            len(made) == len(plain) and sum(map(str.__ne__, made, plain)) == 1 for plain, made, _, _ in rows
        ],
        "Repeats an edit that it trained on": [made in known for _, made, known, _ in rows],
        "Matches a held-out edit": [made in held_out for _, made, _, held_out in rows],
    }
    is_seen = np.array([bool(known) for _, _, known, _ in rows])
    table = f"Translations on the {translator.split} split (%)"
    figures = [Figure.of(table, "Headline was also in training", "All", share(is_seen))]
    for row, values in outcomes.items():
        for column, chosen in (("All", is_seen | True), ("Seen in training", is_seen), ("Unseen", ~is_seen)):
            figures += [Figure.of(table, row, column, share(np.array(values)[chosen]))] if chosen.any() else []
    return Evaluation.of("seq2seq", translator.name, figures, split=translator.split)
