"""`evaluate rewrite`: the three systems beside people's edits. No figure here rests on a model's view of funniness."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from random import Random

import numpy as np

from rimshot.errors import Fix, advice
from rimshot.headlines.edits import Edit
from rimshot.headlines.model import RewriteModel
from rimshot.headlines.rewriter import Rewriter
from rimshot.headlines.seq2seq.network import Translator
from rimshot.headlines.slots import slot_of
from rimshot.language.english import English
from rimshot.models.in_use import ModelChoice, Models
from rimshot.stats import Evaluation, Figure, bootstrap, rmse, share
from rimshot.tasks import MEASURABLE
from rimshot.training.datasets import headlines as corpus
from rimshot.training.datasets.files import data_folder
from rimshot.training.datasets.held_out import held_out_folder
from rimshot.training.datasets.splits import Part
from rimshot.training.evaluation.missing import left_out_if_missing

PathLike = str | os.PathLike[str]

_BESIDE_PEOPLE = "Beside people's edits (%)"
_FRESH = "On fresh news (%)"
_FRESH_HEADLINES = 1250
_QUICK = 150


def evaluate(
    *,
    data: PathLike | None = None,
    held_out: PathLike | None = None,
    model: ModelChoice = None,
    seq2seq: PathLike | None = None,
    part: Part = "test",
    quick: bool = False,
) -> Evaluation:
    """`seq2seq` names a trained Transformer to measure too. `quick` rewrites only a sample."""
    folder = data_folder(data)
    cases = held_out_folder(held_out)
    default = Rewriter.of(Models.of(model, MEASURABLE["rewrite"].models))
    english = default.model.english
    systems = {"Default": default, "Random": replace(default, method="random")}
    if seq2seq is not None:
        translator = Models.of(seq2seq, ["seq2seq"]).load(Translator, "seq2seq")
        systems["Seq2seq"] = replace(default, translator=translator)
    edits = corpus.humicroedit(folder, part)
    by_headline = defaultdict(list)
    for edit in edits:
        by_headline[edit.original].append(edit)
    groups = list(by_headline.values())[: _QUICK if quick else None]
    notes: list[str] = []
    news = []
    with left_out_if_missing("the figures on fresh news", notes):
        news = Random(0).sample(corpus.fresh_news(folder, part), _QUICK if quick else _FRESH_HEADLINES)
    profane = None
    with left_out_if_missing("the share of replacements on a profanity list", notes):
        profane = corpus.profanity_pattern(folder)
    figures = [*_rating_figures(default.model, edits, folder, part), *_peoples_figures(groups, profane, english)]
    for name, rewriter in systems.items():
        figures += _agreement_figures(name, replace(rewriter, allow_tragic=True), groups)
        results = [result.rewrites for result in map(rewriter, news) if result.rewrites]
        firsts = [found[0].replacement for found in results]
        words = [rewrite.replacement for found in results for rewrite in found]
        figures += _word_figures(_FRESH, name, firsts, words, profane, english)
    figures += _top_ten_figures(replace(default, allow_tragic=True, n=10), [edit for group in groups for edit in group])
    with left_out_if_missing("the shares of tragic and harmless headlines that are declined", notes):
        figures += _tragedy_figures(default, corpus.tragedy_labels(folder, part, cases))
    if seq2seq is None:
        note = "Seq2seq is missing: train it with `rimshot train seq2seq`, and name it with {}."
        notes.append(advice(note, Fix("seq2seq", "DIR")))
    return Evaluation.of("rewrite", default.model.name, figures, notes, part=part)


def _lemma(word: str, english: English) -> str:
    return english.lemma(word.lower())


def _rating_figures(model: RewriteModel, edits: Sequence[Edit], data: Path, part: Part) -> Iterator[Figure]:
    rivals = corpus.rival_edits(data, part)
    grades = {edit: model.grade(edit) for edit in {*edits, *(edit for pair in rivals for edit in pair)}}
    actual = [edit.grade for edit in edits]
    mean = np.mean([edit.grade for edit in corpus.humicroedit(data, "train")])
    yield Figure.of("Grading edits", "RMSE", "rate", bootstrap(rmse, [grades[edit] for edit in edits], actual))
    yield Figure.of("Grading edits", "RMSE", "Always the mean", bootstrap(rmse, [mean] * len(edits), actual))
    yield Figure.of(
        "Grading edits", "Funnier of two", "rate", share([grades[better] > grades[worse] for better, worse in rivals])
    )


def _peoples_figures(
    groups: Sequence[Sequence[Edit]], profane: re.Pattern[str] | None, english: English
) -> Iterator[Figure]:
    """A person is compared with the others who edited the headline, who are one fewer."""
    pairs = [
        (edit, [other for other in group if other is not edit]) for group in groups if len(group) > 1 for edit in group
    ]
    same_word = [any(other.before == edit.before for other in others) for edit, others in pairs]
    yield Figure.of(_BESIDE_PEOPLE, "Replaces a word that a person chose", "People", share(same_word))
    words = [edit.replacement for group in groups for edit in group]
    yield from _word_figures(_BESIDE_PEOPLE, "People", words, words, profane, english)


def _agreement_figures(name: str, rewriter: Rewriter, groups: Sequence[Sequence[Edit]]) -> Iterator[Figure]:
    english = rewriter.model.english
    results = [(rewriter(group[0].original).rewrites, group) for group in groups]
    same_word = [
        bool(found) and any(found[0].replaced in re.split(r"[\s-]", e.replaced) for e in group)
        for found, group in results
    ]
    same_joke = [
        bool({_lemma(r.replacement, english) for r in found} & {_lemma(e.replacement, english) for e in group})
        for found, group in results
    ]
    yield Figure.of(_BESIDE_PEOPLE, "Replaces a word that a person chose", name, share(same_word))
    yield Figure.of(_BESIDE_PEOPLE, "One of five has a person's replacement", name, share(same_joke))
    yield Figure.of(_BESIDE_PEOPLE, "Makes an edit", name, share([bool(found) for found, _ in results]))


def _word_figures(
    table: str,
    name: str,
    firsts: Sequence[str],
    words: Sequence[str],
    profane: re.Pattern[str] | None,
    english: English,
) -> Iterator[Figure]:
    """The profanity list is a public one, which the word check was not built from."""
    if not firsts:
        return
    lemmas = [_lemma(word, english) for word in firsts]
    commonest = [word for word, _ in Counter(lemmas).most_common(10)]
    yield Figure.of(
        table, "First choices that are the commonest word", name, share([word == commonest[0] for word in lemmas])
    )
    yield Figure.of(table, "First choices among the ten commonest", name, share([word in commonest for word in lemmas]))
    if profane is None:
        return
    is_profane = [any(map(profane.fullmatch, (word.lower(), _lemma(word, english)))) for word in words]
    yield Figure.of(table, "Replacements on a profanity list", name, share(is_profane))


def _top_ten_figures(rewriter: Rewriter, edits: Sequence[Edit]) -> Iterator[Figure]:
    model = rewriter.model
    proposed = []
    shown = []
    tens = {}
    for edit in edits:
        slot = slot_of(edit)
        if slot not in tens:
            best = np.argsort(-model.proposals(slot).features @ model.weights)[:10]
            found = replace(rewriter, replace=edit.replaced)(edit.original).rewrites
            tens[slot] = {model.words[at] for at in best}, {rewrite.replacement.lower() for rewrite in found}
        proposals, rewrites = tens[slot]
        proposed.append(edit.replacement.lower() in proposals)
        shown.append(edit.replacement.lower() in rewrites)
    table = "Given the word, a person's replacement is in the top ten (%)"
    yield Figure.of(table, "Of the proposer", "Default", share(proposed))
    yield Figure.of(table, "Of the rewrites, which are chosen for variety and taste too", "Default", share(shown))


def _tragedy_figures(rewriter: Rewriter, kinds: dict[str, str]) -> Iterator[Figure]:
    declined = np.array([not rewriter(headline).rewrites for headline in kinds])
    is_tragic = np.array([kind != "harmless" for kind in kinds.values()])
    for row, rows in (("Tragic", is_tragic), ("Harmless", ~is_tragic)):
        yield Figure.of("Headlines declined for any reason, model-labelled (%)", row, "Default", share(declined[rows]))
