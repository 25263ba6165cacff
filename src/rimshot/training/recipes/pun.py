"""`train pun`: an adapter that spots puns and their word, and a ranker of what the word sounds like."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random

import torch
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from rimshot.language.english import english
from rimshot.language.lists import familiar_phrases
from rimshot.language.words import spoken_words
from rimshot.models.base import MINILM, describe_base
from rimshot.models.folder import Model
from rimshot.training.datasets import sentences, wordplay
from rimshot.training.datasets.files import data_folder, read_records
from rimshot.training.datasets.splits import overlap_filter
from rimshot.training.datasets.wordplay import KnockKnock, PunText
from rimshot.training.networks.linear import fit_ranker
from rimshot.training.networks.tagger import Tagger
from rimshot.training.recipes.sound_pairs import cost_weights, learned_ear
from rimshot.training.trainer import digest_of
from rimshot.wordplay.pun.checker import IS_PUN, IS_PUN_WORD, IS_SOUND_ALIKE
from rimshot.wordplay.pun.targets import TargetFinder

_EPOCHS = 4
_PLAIN_PER_EPOCH = 3000
_SOURCES = [
    *wordplay.KNOCK_SOURCES,
    *sentences.SOURCES,
    {"name": "16,000 One-Liners (Mihalcea & Strapparava 2005)", "licence": "unstated"},
    {"name": "ColBERT (Annamoradnejad & Zoghi 2020)", "licence": "MIT repository"},
    {"name": "CLINC150 (Larson et al.)", "licence": "CC BY 3.0"},
]


@dataclass(frozen=True, slots=True)
class Material:
    """What a pun model trains on besides SemEval's heterographic texts."""

    jokes: list[KnockKnock]
    puns: list[PunText]
    plain: list[PunText]

    @classmethod
    def of(cls, data: Path, seed: int) -> "Material":
        random, labelled = Random(seed), wordplay.labelled_jokes(data)
        serious = [r["text"] for r in read_records(data / "text/oneliners16k/data.csv.gz") if r["label"] == "0"]
        groups = {
            3000: sentences.everyday_sentences(data),
            2500: serious,
            1000: sentences.chat_lines(data),
            600: sentences.texts_in(data, "text/clinc150/data.csv.gz", "train"),
            900: familiar_phrases(),
        }
        drawn = [text for count, texts in groups.items() for text in random.sample(texts, count)]
        plain = wordplay.unlike_semeval(data, [PunText(text, False) for text in filter(overlap_filter(data), drawn)])
        puns = [pun for pun in labelled if pun.is_pun]
        return cls(wordplay.knock_knock_jokes(data, "train"), puns, plain + [pun for pun in labelled if not pun.is_pun])


def place_of(pun: PunText, words: Sequence[str]) -> int | None:
    """Return the last place of the labelled word."""
    wanted = "".join(spoken_words(pun.word or "")[:1])
    return next((at for at in reversed(range(len(words))) if wanted in (words[at], words[at].partition("'")[0])), None)


def is_target(pun: PunText, word: str | None) -> bool:
    """SemEval gives a target as a lemma, and one of a phrase with underscores."""
    lemma, target = english().lemma, spoken_words(pun.target or "")
    return word is not None and lemma(word) in (lemma("".join(target)), *map(lemma, target[:1]))


def _loss(
    outputs: torch.Tensor, means: torch.Tensor, targets: list[tuple[bool, list[int], int | None, bool]]
) -> torch.Tensor:
    loss = binary_cross_entropy_with_logits(means[:, IS_PUN], 0.02 + 0.96 * torch.tensor([t[0] for t in targets]))
    for row, (_, firsts, at, is_sound_alike) in zip(outputs, targets, strict=True):
        if at is not None:
            kind = binary_cross_entropy_with_logits(
                row[firsts[at], IS_SOUND_ALIKE], torch.tensor(float(is_sound_alike))
            )
            loss = loss + (cross_entropy(row[firsts, IS_PUN_WORD], torch.tensor(at)) + 0.4 * kind) / len(targets)
    return loss


def fit(heterographic: Sequence[PunText], material: Material, seed: int) -> Model:
    random, tagger = Random(seed), Tagger(3, seed)
    ear = learned_ear(material.jokes, [*heterographic, *material.puns])
    # SemEval's other texts are proverbs and jokes without puns, the hardest negatives there are.
    labelled = [*heterographic, *(text for text in heterographic if not text.is_pun), *material.puns]
    sound_alikes = {pun for pun in heterographic if pun.is_pun} | {pun for pun in material.puns if pun.target}
    rows = []
    for text in labelled * _EPOCHS + random.choices(material.plain, k=_EPOCHS * _PLAIN_PER_EPOCH):
        if words := spoken_words(text.text)[:60]:
            tokens, firsts = tagger.encoder.tokenize.by_word(words)
            rows.append((tokens, (text.is_pun, firsts, place_of(text, words), text in sound_alikes)))
    parts = {"costs": cost_weights(ear), **tagger.fit("pun", rows, _loss, epochs=1, learning_rate=1.5e-3)}

    finder, groups = TargetFinder(ear), []
    for pun in heterographic:
        if pun.target and (at := place_of(pun, words := spoken_words(pun.text))) is not None:
            others, features = finder.candidates(words, at)
            groups.append((features, [is_target(pun, other) for other in others]))
    card = {
        "task": "pun",
        "name": f"pun-{digest_of(parts['adapter'])[:8]}",
        "base": describe_base(MINILM),
        "training_data": _SOURCES,
        "recipe": {"command": "rimshot train pun", "epochs": _EPOCHS},
        "seed": seed,
        "weights": {"target": fit_ranker(groups)},
    }
    return Model(card, parts)


def train(*, data: str | os.PathLike[str] | None = None, seed: int = 0) -> Model:
    folder = data_folder(data)
    is_free = overlap_filter(folder)
    heterographic = [pun for pun in wordplay.semeval_puns(folder, "heterographic") if is_free(pun.text)]
    return fit(heterographic, Material.of(folder, seed), seed)
