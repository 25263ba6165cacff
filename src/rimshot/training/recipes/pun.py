"""The recipe of the `pun` model: an adapter that spots puns and their word, and a ranker of what that sounds like."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from random import Random

import torch
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from rimshot.language.english import English
from rimshot.language.lists import familiar_phrases
from rimshot.language.sound_matcher import SoundMatcher
from rimshot.language.words import spoken_words
from rimshot.models.folder import Model, Weights
from rimshot.models.hub import DEFAULT_BASE
from rimshot.models.in_use import ModelChoice, Models
from rimshot.models.tokens import Tokens
from rimshot.tasks import TRAINABLE
from rimshot.training.cards import rebuilt
from rimshot.training.datasets import sentences, wordplay
from rimshot.training.datasets.files import data_folder, read_records
from rimshot.training.datasets.splits import overlap_filter
from rimshot.training.datasets.wordplay import KnockKnock, PunText
from rimshot.training.networks.adapter import token_count
from rimshot.training.networks.linear import fit_ranker
from rimshot.training.networks.tagger import Tagger, smoothed_log_loss
from rimshot.training.recipes.sound_pairs import cost_weights, learned_matcher
from rimshot.training.sampling import at_most
from rimshot.training.trainer import Schedule, fit
from rimshot.wordplay.pun.checker import IS_PUN, IS_PUN_WORD, IS_SOUND_ALIKE
from rimshot.wordplay.pun.targets import TargetFinder

_LONGEST = 60
_SOUND_ALIKE_WEIGHT = 0.4
_SOURCES = [
    *wordplay.KNOCK_SOURCES,
    *sentences.SOURCES,
    {"name": "16,000 One-Liners (Mihalcea & Strapparava 2005)", "licence": "unstated"},
    {"name": "ColBERT (Annamoradnejad & Zoghi 2020)", "licence": "MIT repository"},
    {"name": "CLINC150 (Larson et al.)", "licence": "CC BY 3.0"},
]


@dataclass(frozen=True, slots=True)
class PunSettings:
    """An epoch holds each labelled text `repeats` times, and `plain_texts` drawn from those with no pun."""

    base: str = DEFAULT_BASE
    schedule: Schedule = field(default=Schedule(epochs=1, batch_size=48, learning_rate=1.5e-3))
    repeats: int = 4
    plain_texts: int = 12_000


@dataclass(frozen=True, slots=True)
class PunData:
    """What a pun model trains on besides SemEval's heterographic texts."""

    jokes: list[KnockKnock]
    puns: list[PunText]
    plain: list[PunText]


@dataclass(frozen=True, slots=True)
class _PunTarget:
    """`firsts` holds each word's first token, and `place` the number of the pun's word, if that is known."""

    is_pun: bool
    firsts: list[int]
    place: int | None
    is_sound_alike: bool


def train(
    *,
    data: str | os.PathLike[str] | None = None,
    model: ModelChoice = None,
    seed: int = 0,
    settings: PunSettings | None = None,
) -> Model:
    """`model` names the language tables to build on, in place of the shipped ones."""
    english = Models.of(model, TRAINABLE["pun"].models).load(English, "language")
    folder = data_folder(data)
    is_free = overlap_filter(folder)
    heterographic = [pun for pun in wordplay.semeval_puns(folder, "heterographic") if is_free(pun.text)]
    return train_on(heterographic, read_pun_data(folder, seed), english, settings or PunSettings(), seed)


def read_pun_data(data: Path, seed: int) -> PunData:
    random = Random(seed)
    labelled = wordplay.labelled_jokes(data)
    one_liners = read_records(data / "text/oneliners16k/data.csv.gz")
    drawn = [
        *at_most(3000, sentences.everyday_sentences(data), random),
        *at_most(2500, [record["text"] for record in one_liners if record["label"] == "0"], random),
        *at_most(1000, sentences.chat_lines(data), random),
        *at_most(600, sentences.texts_in(data, "text/clinc150/data.csv.gz", "train"), random),
        *at_most(900, familiar_phrases(), random),
    ]
    plain = wordplay.unlike_semeval(data, [PunText(text, False) for text in filter(overlap_filter(data), drawn)])
    plain += [text for text in labelled if not text.is_pun]
    puns = [text for text in labelled if text.is_pun]
    return PunData(wordplay.knock_knock_jokes(data, "train"), puns, plain)


def train_on(
    heterographic: Sequence[PunText], others: PunData, english: English, settings: PunSettings, seed: int
) -> Model:
    provenance = rebuilt("pun", _SOURCES, settings, seed, settings.base)
    matcher = learned_matcher(others.jokes, [*heterographic, *others.puns], english)
    parts = {"costs": cost_weights(matcher), **_trained_tagger(heterographic, others, settings, seed)}
    weights = {"target": _target_weights(heterographic, matcher)}
    return Model(provenance.card(parts["adapter"]) | {"weights": weights}, parts)


def place_of(pun: PunText, words: Sequence[str]) -> int | None:
    """Return the last place of the labelled word."""
    wanted = "".join(spoken_words(pun.word or "")[:1])
    places = [at for at, word in enumerate(words) if wanted in (word, word.partition("'")[0])]
    return max(places, default=None)


def is_target(pun: PunText, word: str | None, english: English) -> bool:
    """SemEval gives a target as a lemma, and one of a phrase with underscores."""
    lemma = english.lemma
    target = spoken_words(pun.target or "")
    return word is not None and lemma(word) in (lemma("".join(target)), *map(lemma, target[:1]))


def _trained_tagger(
    heterographic: Sequence[PunText], others: PunData, settings: PunSettings, seed: int
) -> dict[str, Weights]:
    tagger = Tagger(settings.base, 3, seed)
    # SemEval's other texts are proverbs and jokes without puns, the hardest negatives there are, so they come twice.
    labelled = [*heterographic, *(text for text in heterographic if not text.is_pun), *others.puns]
    sound_alikes = {pun for pun in heterographic if pun.is_pun} | {pun for pun in others.puns if pun.target}
    rows = []
    for text in labelled * settings.repeats + Random(seed).choices(others.plain, k=settings.plain_texts):
        words = spoken_words(text.text)[:_LONGEST]
        if words:
            tokens, firsts = tagger.encoder.tokenize.by_word(words)
            rows.append((tokens, _PunTarget(text.is_pun, firsts, place_of(text, words), text in sound_alikes)))
    fit("pun", tagger, _loss, [rows], settings.schedule, seed=seed, length=token_count)
    return tagger.parts()


def _loss(tagger: Tagger, batch: list[tuple[Tokens, _PunTarget]]) -> torch.Tensor:
    tokens, targets = zip(*batch, strict=True)
    outputs, means = tagger(tokens)
    loss = smoothed_log_loss(means[:, IS_PUN], [target.is_pun for target in targets])
    for row, target in zip(outputs, targets, strict=True):
        if target.place is not None:
            words = row[target.firsts]
            location = cross_entropy(words[:, IS_PUN_WORD], torch.tensor(target.place))
            is_sound_alike = torch.tensor(float(target.is_sound_alike))
            kind = binary_cross_entropy_with_logits(words[target.place, IS_SOUND_ALIKE], is_sound_alike)
            loss = loss + (location + _SOUND_ALIKE_WEIGHT * kind) / len(batch)
    return loss


def _target_weights(puns: Sequence[PunText], matcher: SoundMatcher) -> list[float]:
    finder = TargetFinder(matcher)
    groups = []
    for pun in puns:
        words = spoken_words(pun.text)
        place = place_of(pun, words)
        if pun.target and place is not None:
            candidates, features = finder.candidates(words, place)
            groups.append((features, [is_target(pun, candidate, matcher.english) for candidate in candidates]))
    return fit_ranker(groups)
