"""The recipe of the shipped `questions` model."""

import logging
from collections.abc import Sequence
from pathlib import Path
from random import Random

import numpy as np
from numpy.typing import NDArray

from rimshot.detection.modules import Modules
from rimshot.detection.vocabulary import RESERVED
from rimshot.models.base import MINILM
from rimshot.models.folder import Model, Weights
from rimshot.models.packing import pack_table
from rimshot.training.datasets import questions as corpus
from rimshot.training.datasets.samples import Sample
from rimshot.training.datasets.sentences import everyday_sentences
from rimshot.training.networks.word_table import word_vectors
from rimshot.training.recipes.detector.assemble import assemble
from rimshot.training.recipes.detector.classifier import Classifier
from rimshot.training.recipes.detector.distil import distil
from rimshot.training.recipes.detector.examples import (
    Example,
    catalogue_examples,
    examples_of,
    spliced,
    varied,
    with_other_titles,
)
from rimshot.training.recipes.detector.linear import most_jokelike
from rimshot.training.recipes.detector.pretrain import (
    count_vocabulary,
    pretrain_incongruity,
    pretrain_subjectivity,
    untrained_modules,
)
from rimshot.training.recipes.detector.teacher import TEACHER, train_teacher

_EPOCHS = 3
_LEARNING_RATE = 1.5e-3
_TEACHER_TRUST = 0.6
_MINED = 1200
_MOVED = 6000
_SPLICED = 12_000
_log = logging.getLogger(__name__)


def train_shipped(data: Path, *, seed: int, false_alarms: float) -> Model:
    """Pretrain the modules, train a teacher and then the encoder's adapter, and distil the first stage."""
    paper, written = corpus.paper_questions(data, "train"), corpus.written_questions(data)
    catalogue, sentences = corpus.written_catalogue(data), corpus.reviews_and_descriptions(data, "train")
    ordinary, untitled = corpus.ordinary_questions(data, "train"), corpus.appliance_questions(data, "train")
    titled = paper + written + catalogue + ordinary + corpus.epqa_questions(data, "train")
    _log.info("Pretraining the incongruity and subjectivity modules")
    module_weights, vectors = _pretrained_modules(data, titled, untitled, sentences, seed)
    modules = Modules(module_weights)

    _log.info("Training the teacher and taking its labels")
    random, teacher = Random(seed), train_teacher(data, seed)
    labelled = examples_of(paper)
    titles = [example.about for example in labelled]
    moved = with_other_titles(random.sample(labelled, _MOVED), titles, random)
    softened, moved = teacher.relabelled(labelled, trust=_TEACHER_TRUST), teacher.relabelled(moved, trust=1)
    mined = _hard_negatives([s for s in sentences if s.kind == "review"] + corpus.support_queries(data), labelled)

    def epoch(number: int) -> list[Example]:
        half = slice(number % 2, None, 2)
        added = catalogue_examples(random.sample(catalogue, len(catalogue) * 3 // 4), random) + with_other_titles(
            mined[half], titles, random
        )
        return varied(softened + examples_of(written) + moved[half] + added, random)

    _log.info("Training the adapter")
    epochs = [epoch(number) for number in range(_EPOCHS)]
    classifier = Classifier(MINILM, modules, seed=seed).fit("adapter", epochs, learning_rate=_LEARNING_RATE)
    # Next comes an epoch of mostly real questions, with the teacher's view of new cases made from them.
    rehearsed = examples_of(random.sample(written, 2500)) + catalogue_examples(random.sample(catalogue, 1100), random)
    new = teacher.relabelled(spliced(labelled, _SPLICED, random), trust=1)
    classifier.fit("finish", [varied(softened + rehearsed, random) + new], learning_rate=_LEARNING_RATE / 2)

    _log.info("Distilling the first stage")
    seen = epoch(0) + softened
    unseen = examples_of(untitled) + spliced(labelled * 2 + examples_of(written), 50_000, random)
    lessons = classifier.relabelled(seen, trust=0.6) + classifier.relabelled(unseen, trust=1)
    # In the paper's data a mention of one's wife is nearly always a joke, and that takes a lesson of its own.
    family = examples_of(corpus.finishing_questions(data))
    rehearsed = examples_of(random.sample(written, 1500)) + catalogue_examples(random.sample(catalogue, 700), random)
    mixed = varied(family * 2 + rehearsed + random.sample(softened, 4500), random)
    classifier.fit("mend", [mixed], learning_rate=_LEARNING_RATE / 4)
    lessons += varied(family * 4, random)
    start = pack_table("cue", 8 * vectors)
    first_stage = distil(start, modules, lessons, epochs=3, learning_rate=3e-3, seed=seed)

    _log.info("Calibrating")
    return assemble(
        "questions",
        {"modules": module_weights, "first_stage": first_stage, **classifier.parts()},
        labelled=corpus.paper_questions(data, "dev"),
        ordinary=ordinary + corpus.ordinary_questions(data, "dev"),
        false_alarms=false_alarms,
        training_data=corpus.SOURCES,
        recipe={"command": "rimshot train questions", "teacher": TEACHER, "epochs": _EPOCHS},
        seed=seed,
    )


def _pretrained_modules(
    data: Path, titled: list[Sample], untitled: list[Sample], sentences: list[Sample], seed: int
) -> tuple[Weights, NDArray[np.float32]]:
    domain = [question.text for question in titled + untitled] + list(dict.fromkeys(q.about for q in titled))
    vocabulary = count_vocabulary(domain, [s.text for s in sentences] + everyday_sentences(data))
    vectors = word_vectors(["", "something", "model number", *vocabulary.words[len(RESERVED) :]])
    weights = pretrain_incongruity(untrained_modules(vocabulary, vectors), titled, seed)
    return pretrain_subjectivity(weights, sentences, seed), vectors


def _hard_negatives(sincere: Sequence[Sample], labelled: Sequence[Example]) -> list[Example]:
    """Return the sincere texts that the labelled questions alone would make look most like jokes."""
    candidates = [example for example in examples_of(sincere) if 5 <= len(example.text.split()) <= 35]
    texts, is_joke = [example.text for example in labelled], [example.joke > 0.5 for example in labelled]
    return [candidates[at] for at in most_jokelike([c.text for c in candidates], texts, is_joke, _MINED)]
