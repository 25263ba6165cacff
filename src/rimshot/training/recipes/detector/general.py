"""The recipe of the shipped `text` model: a large teacher's answers, distilled into both stages."""

import logging
from collections.abc import Sequence
from pathlib import Path
from random import Random

import numpy as np
from numpy.typing import NDArray

from rimshot.detection.head import JOKE
from rimshot.detection.modules import Modules
from rimshot.detection.vocabulary import RESERVED
from rimshot.models.base import MINILM
from rimshot.models.folder import SHIPPED, Model, Weights, read_model
from rimshot.models.linear import sigmoid
from rimshot.models.packing import pack_table, pack_words
from rimshot.training.datasets import texts
from rimshot.training.datasets.samples import Sample
from rimshot.training.datasets.sentences import everyday_sentences
from rimshot.training.networks.adapter import STUDENT_RANK, TEACHER
from rimshot.training.networks.word_table import word_vectors
from rimshot.training.recipes.detector.assemble import assemble
from rimshot.training.recipes.detector.classifier import Classifier, relabelled
from rimshot.training.recipes.detector.curriculum import Sources, balanced_epoch, labelled_sources, unlabelled_texts
from rimshot.training.recipes.detector.distil import distil
from rimshot.training.recipes.detector.examples import Example, examples_of, varied
from rimshot.training.recipes.detector.pretrain import count_vocabulary

# Epochs and learning rate of each round. The student is still learning when the first ends.
_ROUNDS = ((5, 1.2e-3), (4, 1e-3))
_TEACHER_TRUST = 0.6
# The teacher is surer than a student can be, and its doubts are what there is to learn.
_TEMPERATURE = 1.5
_CALIBRATED_PER_SET = 800
_log = logging.getLogger(__name__)


def train_general(data: Path, *, seed: int, false_alarms: float) -> Model:
    sources = labelled_sources(data, Random(seed))
    unlabelled = unlabelled_texts(data, sources, Random(seed))
    _log.info("Training the teacher and taking its answers")
    answers = teacher_answers(train_teacher(sources, seed), sources, unlabelled)
    _log.info("Training the adapter")
    student = Classifier(MINILM, seed=seed, rates=True, rank=STUDENT_RANK)
    for number, (count, rate) in enumerate(_ROUNDS):
        epochs = lessons(sources, unlabelled, answers, count, seed + number)
        student.fit("text_adapter", epochs, learning_rate=rate, batch_size=512)
    _log.info("Distilling the first stage")
    parts = mended(student, train_first_stage(sources, epochs, seed), data, epochs[0], seed)
    return calibrated_model(data, parts, seed, false_alarms)


def train_teacher(sources: Sources, seed: int) -> Classifier:
    random, teacher = Random(seed), Classifier(TEACHER, seed=seed, rates=True)
    epochs = [balanced_epoch(sources, random, 0.9) for _ in range(2)]
    return teacher.fit("text_teacher", epochs, learning_rate=4e-4, batch_size=128)


def teacher_answers(teacher: Classifier, sources: Sources, unlabelled: list[Example]) -> NDArray[np.float32]:
    """Return its answers for each source in turn, then for the unlabelled texts."""
    return teacher.answers([example for examples in (*sources.values(), unlabelled) for example in examples])


def lessons(
    sources: Sources, unlabelled: list[Example], answers: NDArray[np.float32], count: int, seed: int
) -> list[list[Example]]:
    """Return the students' epochs. Written texts keep their labels: they are there for where models go wrong."""
    answers, sure = answers.copy(), answers[:, JOKE].clip(1e-4, 1 - 1e-4)
    answers[:, JOKE] = sigmoid(np.log(sure / (1 - sure)) / _TEMPERATURE)
    *known, guessed = np.split(answers, np.cumsum([*map(len, sources.values())]))
    softened = {
        name: relabelled(examples, theirs, trust=0 if name.startswith("Written") else _TEACHER_TRUST)
        for (name, examples), theirs in zip(sources.items(), known, strict=True)
    }
    random, taught = Random(seed), relabelled(unlabelled, guessed, trust=1)
    return [
        balanced_epoch(softened, random) + varied(random.sample(taught, len(taught) * 3 // 4), random)
        for _ in range(count)
    ]


def train_first_stage(sources: Sources, epochs: Sequence[Sequence[Example]], seed: int) -> dict[str, Weights]:
    """Return the first stage, and its vocabulary with the `questions` model's weight of each word's tone."""
    vocabulary = count_vocabulary((example.text for examples in sources.values() for example in examples), ())
    pretrained = read_model(SHIPPED / "questions", "questions").parts["modules"]
    numbers = [*range(len(RESERVED)), *map(Modules(pretrained).vocabulary.number, vocabulary.words[len(RESERVED) :])]
    modules = {name: pretrained[name][numbers] for name in ("tone", "tone.scale")}
    modules |= {"tone.bias": pretrained["tone.bias"], "vocabulary": pack_words(vocabulary.words)}
    vectors = word_vectors(["", "something", "model number", *vocabulary.words[len(RESERVED) :]])
    examples = [example for epoch in epochs for example in epoch]
    weights = distil(
        pack_table("cue", 8 * vectors), Modules(modules), examples, epochs=1, learning_rate=3e-3, seed=seed
    )
    return {"modules": modules, "first_stage": weights}


def mended(
    student: Classifier, first_stage: dict[str, Weights], data: Path, rehearsed: Sequence[Example], seed: int
) -> dict[str, Weights]:
    """Give both stages a last lesson: the teacher, too, takes a quiet turn toward grief for a punchline."""
    random, new = Random(seed), student.relabelled(examples_of(texts.afterthoughts(data), "text"), trust=0)
    lesson = varied(new * 3, random)
    student.fit("text_mend", [lesson + random.sample(rehearsed, 3 * len(lesson))], learning_rate=3e-4, batch_size=128)
    lesson += random.sample(rehearsed, 12 * len(lesson))
    modules = Modules(first_stage["modules"])
    weights = distil(first_stage["first_stage"], modules, lesson, epochs=1, learning_rate=1e-3, seed=seed)
    return student.parts() | first_stage | {"first_stage": weights}


def calibrated_model(data: Path, parts: dict[str, Weights], seed: int, false_alarms: float) -> Model:
    """Calibrate on an even mix of the dev parts. Unfun's serious half is too like jokes to stand for ordinary text."""

    def some(samples: list[Sample]) -> list[Sample]:
        return Random(seed).sample(samples, min(len(samples), _CALIBRATED_PER_SET))

    labelled = {name: some(load(data, "dev")) for name, load in texts.LABELLED.items()}
    ordinary = [s for name, samples in labelled.items() if name != "Unfun" for s in samples if not s.is_joke]
    ordinary += some([*map(Sample, everyday_sentences(data, "dev"))])
    for name, load in texts.ORDINARY.items():
        ordinary += some(load(data, "dev")) if name != texts.NEVER_TRAINED_ON else []
    return assemble(
        "text",
        parts,
        labelled=[sample for samples in labelled.values() for sample in samples],
        ordinary=ordinary,
        false_alarms=false_alarms,
        training_data=texts.SOURCES,
        recipe={"command": "rimshot train text", "teacher": TEACHER, "epochs": sum(count for count, _ in _ROUNDS)},
        seed=seed,
    )
