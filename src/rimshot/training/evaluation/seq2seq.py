"""`evaluate seq2seq`: how often a trained Transformer repeats the edits that it trained on."""

import os
from collections import defaultdict

import numpy as np

from rimshot.errors import Fix, RimshotError
from rimshot.headlines.seq2seq.network import Translator, tokens_of
from rimshot.models.in_use import Models
from rimshot.stats import Evaluation, Figure, share
from rimshot.training.datasets.files import data_folder
from rimshot.training.recipes.seq2seq import Pairs, split_pairs

PathLike = str | os.PathLike[str]


def evaluate(*, data: PathLike | None = None, model: PathLike | None = None) -> Evaluation:
    """Translate the held-out headlines of the model's own split, apart for those that it also trained on."""
    if model is None:
        raise RimshotError(
            "No seq2seq model is shipped.", "Make one with `rimshot train seq2seq`, and name it with {}.", Fix("model")
        )
    translator = Models.of(model, ["seq2seq"]).load(Translator, "seq2seq")
    trained, tested = map(_edits_by_headline, split_pairs(data_folder(data), translator.split))
    outcomes = defaultdict(list)
    for headline, held_out in tested.items():
        plain = list(headline)
        made = translator.translate(plain)
        changes = [old for old, new in zip(plain, made, strict=False) if old != new]
        outcomes["Copies the headline unchanged"].append(made == plain)
        outcomes["Changes exactly one word"].append(len(made) == len(plain) and len(changes) == 1)
        outcomes["Repeats an edit that it trained on"].append(made in trained.get(headline, []))
        outcomes["Matches a held-out edit"].append(made in held_out)

    is_seen = np.array([headline in trained for headline in tested])
    columns = {"All": np.ones_like(is_seen), "Seen in training": is_seen, "Unseen": ~is_seen}
    table = f"Translations on the {translator.split} split (%)"
    figures = [Figure.of(table, "Headline was also in training", "All", share(is_seen))]
    for row, values in outcomes.items():
        for column, chosen in columns.items():
            if chosen.any():
                figures.append(Figure.of(table, row, column, share(np.array(values)[chosen])))
    return Evaluation.of("seq2seq", translator.name, figures, split=translator.split)


def _edits_by_headline(pairs: Pairs) -> dict[tuple[str, ...], list[list[str]]]:
    edits = defaultdict(list)
    for plain, funny in pairs:
        edits[tuple(tokens_of(plain))].append(tokens_of(funny))
    return edits
