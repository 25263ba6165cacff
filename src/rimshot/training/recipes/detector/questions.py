"""The recipe of the `questions` model.

1. Pretrain the incongruity and subjectivity modules.
2. Train a teacher, which labels the paper's questions and new ones made from them.
3. Train the encoder's adapter on those, on written questions and on mined hard negatives.
4. Distil the first stage from the adapter, and calibrate both.
"""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from random import Random

import numpy as np
from numpy.typing import NDArray

from rimshot.detection.modules import Modules
from rimshot.models.folder import Model, Weights
from rimshot.models.hub import DEFAULT_BASE
from rimshot.training.cards import rebuilt
from rimshot.training.datasets import questions as corpus
from rimshot.training.datasets.samples import LabelledText
from rimshot.training.datasets.sentences import everyday_sentences
from rimshot.training.datasets.written import written_catalogue, written_questions
from rimshot.training.networks.adapter import token_count
from rimshot.training.recipes.detector import pretrain
from rimshot.training.recipes.detector.calibrate import calibrated_model
from rimshot.training.recipes.detector.classifier import Classifier, classifier_loss
from rimshot.training.recipes.detector.examples import (
    Example,
    catalogue_examples,
    examples_of,
    spliced,
    varied,
    with_other_titles,
)
from rimshot.training.recipes.detector.first_stage import distil_first_stage, untrained_first_stage
from rimshot.training.recipes.detector.tfidf import most_jokelike
from rimshot.training.sampling import at_most
from rimshot.training.trainer import Schedule, fit

_TEACHER_TRUST = 0.6
_log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class QuestionsSettings:
    base: str = DEFAULT_BASE
    teacher: str = "FacebookAI/roberta-base"
    teacher_schedule: Schedule = field(default=Schedule(epochs=2, batch_size=32, learning_rate=4e-4))
    adapter_schedule: Schedule = field(default=Schedule(epochs=4, batch_size=32, learning_rate=1.5e-3))
    first_stage_schedule: Schedule = field(default=Schedule(epochs=3, batch_size=128, learning_rate=3e-3))
    # How many examples of each kind are made.
    hard_negatives: int = 1200
    with_other_titles: int = 6000
    spliced_for_adapter: int = 12_000
    spliced_for_first_stage: int = 50_000


def train_questions_model(data: Path, settings: QuestionsSettings, *, seed: int, false_alarms: float) -> Model:
    provenance = rebuilt("questions", corpus.SOURCES, settings, seed, settings.base)
    random = Random(seed)
    labelled = examples_of(corpus.paper_questions(data, "train"))
    written = examples_of(written_questions(data))
    catalogue = written_catalogue(data)

    _log.info("Pretraining the incongruity and subjectivity modules")
    module_weights, vectors = _pretrained_modules(data, settings.base, seed)
    modules = Modules(module_weights)

    _log.info("Training the teacher and taking its labels")
    teacher = _trained_teacher(labelled, written, catalogue, settings, seed)
    titles = [example.about for example in labelled]
    made = with_other_titles(at_most(settings.with_other_titles, labelled, random), titles, random)
    made += spliced(labelled, settings.spliced_for_adapter, random)
    made = teacher.relabelled(made, trust=1)
    softened = teacher.relabelled(labelled, trust=_TEACHER_TRUST)

    _log.info("Training the adapter")
    mined = _hard_negatives(data, labelled, settings.hard_negatives)
    epochs = []
    for number in range(settings.adapter_schedule.epochs):
        # Made and mined examples take turns, so that real questions lead.
        half = slice(number % 2, None, 2)
        epoch = softened + written + made[half] + with_other_titles(mined[half], titles, random)
        epoch += catalogue_examples(random.sample(catalogue, len(catalogue) * 3 // 4), random)
        epochs.append(varied(epoch, random))
    student = Classifier(settings.base, modules, seed=seed)
    rows = student.rows(epochs)
    fit("adapter", student, classifier_loss, rows, settings.adapter_schedule, seed=seed, length=token_count)

    _log.info("Distilling the first stage")
    unlabelled = examples_of(corpus.appliance_questions(data, "train"))
    unlabelled += spliced(labelled * 2 + written, settings.spliced_for_first_stage, random)
    soft = student.relabelled(epochs[0] + softened, trust=_TEACHER_TRUST) + student.relabelled(unlabelled, trust=1)
    first_stage = distil_first_stage(untrained_first_stage(vectors), modules, soft, settings.first_stage_schedule, seed)

    _log.info("Calibrating")
    return calibrated_model(
        provenance,
        {"modules": module_weights, "first_stage": first_stage, **student.parts()},
        labelled=corpus.paper_questions(data, "dev"),
        ordinary=corpus.ordinary_questions(data, "train") + corpus.ordinary_questions(data, "dev"),
        false_alarms=false_alarms,
    )


def _pretrained_modules(data: Path, base: str, seed: int) -> tuple[Weights, NDArray[np.float32]]:
    """Return the modules' weights, and the base model's vector for each word of their vocabulary."""
    titled = corpus.paper_questions(data, "train") + written_questions(data) + written_catalogue(data)
    titled += corpus.ordinary_questions(data, "train") + corpus.epqa_questions(data, "train")
    sentences = corpus.reviews_and_descriptions(data, "train")
    domain = [question.text for question in titled + corpus.appliance_questions(data, "train")]
    domain += dict.fromkeys(question.about for question in titled)
    general = [sentence.text for sentence in sentences] + everyday_sentences(data)

    vocabulary = pretrain.count_vocabulary(domain, general)
    vectors = pretrain.vocabulary_vectors(vocabulary, base)
    weights = pretrain.pretrain_incongruity(pretrain.untrained_modules(vocabulary, vectors), titled, seed)
    return pretrain.pretrain_subjectivity(weights, sentences, seed), vectors


def _trained_teacher(
    labelled: list[Example],
    written: list[Example],
    catalogue: list[LabelledText],
    settings: QuestionsSettings,
    seed: int,
) -> Classifier:
    """The teacher is slow and labels only the paper's questions, so an epoch has just a part of the written ones."""
    random = Random(seed)
    epochs = []
    for _ in range(settings.teacher_schedule.epochs):
        epoch = labelled + random.sample(written, len(written) // 3)
        epoch += catalogue_examples(random.sample(catalogue, len(catalogue) // 5), random)
        epochs.append(varied(epoch, random))
    teacher = Classifier(settings.teacher, seed=seed)
    rows = teacher.rows(epochs)
    fit("teacher", teacher, classifier_loss, rows, settings.teacher_schedule, seed=seed, length=token_count)
    return teacher


def _hard_negatives(data: Path, labelled: Sequence[Example], count: int) -> list[Example]:
    """Return the reviews and support queries that the labelled questions alone would make look most like jokes."""
    reviews = [sentence for sentence in corpus.reviews_and_descriptions(data, "train") if sentence.kind == "review"]
    sincere = examples_of(reviews + corpus.support_queries(data))
    candidates = [example for example in sincere if 5 <= len(example.text.split()) <= 35]
    texts = [example.text for example in labelled]
    is_joke = [example.joke > 0.5 for example in labelled]
    places = most_jokelike([candidate.text for candidate in candidates], texts, is_joke, count)
    return [candidates[at] for at in places]
