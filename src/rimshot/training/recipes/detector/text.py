"""The recipe of the `text` model.

1. Train a large teacher on a balanced mixture of all labelled sources.
2. Take its soft labels and ratings, for those texts and for new ones spliced from them.
3. Train the encoder's adapter and the first stage on these, and calibrate both.
"""

import logging
from dataclasses import dataclass, field
from pathlib import Path
from random import Random

import numpy as np

from rimshot.detection.head import JOKE
from rimshot.detection.modules import Modules
from rimshot.detection.vocabulary import RESERVED, Vocabulary
from rimshot.models.folder import SHIPPED, Model, Weights, read_model
from rimshot.models.hub import DEFAULT_BASE
from rimshot.models.linear import sigmoid
from rimshot.models.packing import pack_words
from rimshot.training.cards import rebuilt
from rimshot.training.datasets import texts
from rimshot.training.datasets.samples import LabelledText
from rimshot.training.datasets.sentences import everyday_sentences
from rimshot.training.networks.adapter import LARGE_TEACHER, STUDENT_RANK, token_count
from rimshot.training.recipes.detector import mixture
from rimshot.training.recipes.detector.calibrate import calibrated_model
from rimshot.training.recipes.detector.classifier import Classifier, classifier_loss, relabelled
from rimshot.training.recipes.detector.examples import Example, varied
from rimshot.training.recipes.detector.first_stage import distil_first_stage, untrained_first_stage
from rimshot.training.recipes.detector.pretrain import count_vocabulary, vocabulary_vectors
from rimshot.training.sampling import at_most
from rimshot.training.trainer import Schedule, fit

_TEACHER_TRUST = 0.6
_TEACHER_SHARE_OF_AN_EPOCH = 0.9
# The teacher is surer than a student can be, and its doubts are what there is to learn.
_TEMPERATURE = 1.5
# The first stage makes one pass over this many of the adapter's epochs, shuffled together.
_EPOCHS_FOR_FIRST_STAGE = 4
_CALIBRATED_PER_SET = 800
_log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class TextSettings:
    base: str = DEFAULT_BASE
    teacher: str = LARGE_TEACHER
    teacher_schedule: Schedule = field(default=Schedule(epochs=2, batch_size=128, learning_rate=4e-4))
    adapter_schedule: Schedule = field(default=Schedule(epochs=9, batch_size=512, learning_rate=1.2e-3))
    first_stage_schedule: Schedule = field(default=Schedule(epochs=1, batch_size=128, learning_rate=3e-3))
    # Multiplies every count of rows in `mixture`.
    scale: float = 1.0


def train_text_model(data: Path, settings: TextSettings, *, seed: int, false_alarms: float) -> Model:
    provenance = rebuilt("text", texts.SOURCES, settings, seed, settings.base)
    random = Random(seed)
    sources = mixture.labelled_sources(data, random, settings.scale) | mixture.understated_source(data)
    unlabelled = mixture.unlabelled_texts(data, sources, random, settings.scale)

    _log.info("Training the teacher and taking its labels")
    sources, unlabelled = _labelled_by_teacher(sources, unlabelled, settings, seed)

    _log.info("Training the adapter")
    epochs = []
    for _ in range(settings.adapter_schedule.epochs):
        made = varied(random.sample(unlabelled, len(unlabelled) * 3 // 4), random)
        epochs.append(mixture.balanced_epoch(sources, random, settings.scale) + made)
    student = Classifier(settings.base, seed=seed, gives_ratings=True, rank=STUDENT_RANK)
    rows = student.rows(epochs)
    fit("text_adapter", student, classifier_loss, rows, settings.adapter_schedule, seed=seed, length=token_count)

    _log.info("Distilling the first stage")
    vocabulary = count_vocabulary([example.text for examples in sources.values() for example in examples], ())
    modules = _subjectivity_module(vocabulary)
    start = untrained_first_stage(vocabulary_vectors(vocabulary, settings.base))
    examples = [example for epoch in epochs[:_EPOCHS_FOR_FIRST_STAGE] for example in epoch]
    first_stage = distil_first_stage(start, Modules(modules), examples, settings.first_stage_schedule, seed)

    _log.info("Calibrating")
    parts = {"modules": modules, "first_stage": first_stage, **student.parts()}
    labelled, ordinary = _calibration_sets(data, seed)
    return calibrated_model(provenance, parts, labelled=labelled, ordinary=ordinary, false_alarms=false_alarms)


def _labelled_by_teacher(
    sources: mixture.Sources, unlabelled: list[Example], settings: TextSettings, seed: int
) -> tuple[mixture.Sources, list[Example]]:
    """Train the teacher, and return both with its soft labels and ratings."""
    random = Random(seed)
    share = _TEACHER_SHARE_OF_AN_EPOCH * settings.scale
    epochs = [mixture.balanced_epoch(sources, random, share) for _ in range(settings.teacher_schedule.epochs)]
    teacher = Classifier(settings.teacher, seed=seed, gives_ratings=True)
    rows = teacher.rows(epochs)
    fit("text_teacher", teacher, classifier_loss, rows, settings.teacher_schedule, seed=seed, length=token_count)

    def soft(examples: list[Example], trust: float) -> list[Example]:
        predictions = teacher.predict(examples)
        chances = predictions[:, JOKE].clip(1e-4, 1 - 1e-4)
        predictions[:, JOKE] = sigmoid(np.log(chances / (1 - chances)) / _TEMPERATURE)
        return relabelled(examples, predictions, trust=trust)

    softened = {}
    for name, examples in sources.items():
        # Written texts keep their labels: they are there for where models go wrong.
        softened[name] = soft(examples, trust=0 if name in mixture.WRITTEN_SOURCES else _TEACHER_TRUST)
    return softened, soft(unlabelled, trust=1)


def _subjectivity_module(vocabulary: Vocabulary) -> Weights:
    """Return the subjectivity module of the shipped `questions` model, for another vocabulary."""
    pretrained = read_model(SHIPPED / "questions", "questions").parts["modules"]
    known = Modules(pretrained).vocabulary
    numbers = [*range(len(RESERVED)), *map(known.number, vocabulary.words[len(RESERVED) :])]
    return {
        "vocabulary": pack_words(vocabulary.words),
        "tone": pretrained["tone"][numbers],
        "tone.scale": pretrained["tone.scale"][numbers],
        "tone.bias": pretrained["tone.bias"],
    }


def _calibration_sets(data: Path, seed: int) -> tuple[list[LabelledText], list[LabelledText]]:
    """Return labelled and ordinary texts, each an even mix of the dev parts."""

    def some(samples: list[LabelledText]) -> list[LabelledText]:
        return at_most(_CALIBRATED_PER_SET, samples, Random(seed))

    labelled = []
    ordinary = some([LabelledText(text) for text in everyday_sentences(data, "dev")])
    for name, load in texts.LABELLED.items():
        samples = some(load(data, "dev"))
        labelled += samples
        if name != "Unfun":  # whose serious half is too like jokes to stand for ordinary text
            ordinary += [sample for sample in samples if not sample.is_joke]
    for name, load in texts.ORDINARY.items():
        if name != texts.NEVER_TRAINED_ON:
            ordinary += some(load(data, "dev"))
    return labelled, ordinary
