"""Fitting a model to a user's own labelled texts, starting from a trained one."""

import logging
from collections.abc import Sequence
from random import Random

from rimshot.detection.cuts import Thresholds
from rimshot.detection.modules import Modules
from rimshot.errors import RimshotError
from rimshot.models.folder import Model, Weights
from rimshot.training.datasets import questions as corpus
from rimshot.training.datasets.samples import Sample
from rimshot.training.datasets.splits import key_of
from rimshot.training.datasets.texts import afterthoughts, written_messages
from rimshot.training.recipes.detector.assemble import assemble
from rimshot.training.recipes.detector.classifier import Classifier
from rimshot.training.recipes.detector.distil import distil
from rimshot.training.recipes.detector.examples import Example, catalogue_examples, examples_of, varied
from rimshot.training.recipes.detector.pretrain import pretrain_incongruity, pretrain_subjectivity

FEWEST_PER_CLASS = 20

_HELD_OUT_SHARE = 0.25
_EPOCHS = 3
_REHEARSED = 300
_LEARNING_RATE = {"questions": 4e-4, "text": 2e-4}
_log = logging.getLogger(__name__)


def split_own(questions: Sequence[Sample], seed: int) -> tuple[list[Sample], list[Sample]]:
    """Return a part to train on and a part to hold out. No text is in both, nor a product where there are many."""
    questions = list({(key_of(q.text), key_of(q.about), q.is_joke): q for q in questions}.values())
    jokes = sum(question.is_joke for question in questions)
    if min(jokes, len(questions) - jokes) < FEWEST_PER_CLASS:
        raise RimshotError(
            f"Training needs at least {FEWEST_PER_CLASS} different jokes and {FEWEST_PER_CLASS} different serious "
            f"texts, and got {jokes} and {len(questions) - jokes}. Label more rows."
        )
    for by_product in (True, False):
        groups = [key_of(q.about if by_product and q.about else q.text) for q in questions]
        names = sorted(set(groups))
        chosen = set(Random(seed).sample(names, int(len(names) * _HELD_OUT_SHARE)))
        held_out = [question for question, group in zip(questions, groups, strict=True) if group in chosen]
        texts = {key_of(question.text) for question in held_out}
        train = [question for question in questions if key_of(question.text) not in texts]
        counts = [sum(q.is_joke == label for q in part) for part in (train, held_out) for label in (True, False)]
        if min(counts) >= 2 and len(train) > len(held_out):
            return train, held_out
    raise RimshotError("Too few different texts of one class are left to hold some out. Label more rows.")


def train_own(
    start: Model,
    train: Sequence[Sample],
    held_out: Sequence[Sample],
    catalogue: Sequence[Sample],
    *,
    source: str,
    seed: int,
    false_alarms: float,
) -> Model:
    """Tune every part of `start`, rehearsing written hard cases so that it keeps what it knows of them."""
    task, random = start.card["task"], Random(seed)
    held_out_texts = {key_of(sample.text) for sample in held_out}
    catalogue = [entry for entry in catalogue if key_of(entry.text) not in held_out_texts]
    module_weights = _pretrained(start.parts["modules"], catalogue, seed)
    modules = Modules(module_weights)
    classifier = Classifier(
        start.card["base"]["name"], modules, seed=seed, rates=task == "text", start=dict(start.parts)
    )

    jokes, serious = ([e for e in examples_of(train, task) if e.joke == label] for label in (1, 0))
    rarer, commoner = sorted([jokes, serious], key=len)
    # A user's labels are mostly serious, while scores assume an even mix.
    rarer = rarer * min(4, len(commoner) // len(rarer))
    epochs = []
    for _ in range(_EPOCHS):
        own = rarer + random.sample(commoner, min(len(commoner), 2 * len(rarer)))
        own *= max(_REHEARSED // len(own), 1)
        epoch = varied(own + _rehearsed(task, max(_REHEARSED, len(own) // 2), random), random)
        # Users label no ratings, so the model is held to those that it gives now.
        epochs.append(classifier.relabelled(epoch, trust=0) if task == "text" else epoch)

    _log.info("Training the adapter on %d rows", len(train))
    classifier.fit("adapter", epochs, learning_rate=_LEARNING_RATE[task])
    _log.info("Distilling the first stage")
    lessons = classifier.relabelled([example for epoch in epochs for example in epoch], trust=0.4)
    first_stage = distil(start.parts["first_stage"], modules, lessons, epochs=3, learning_rate=1e-3, seed=seed)
    _log.info("Calibrating on %d held-out rows", len(held_out))
    return assemble(
        task,
        {"modules": module_weights, "first_stage": first_stage, **classifier.parts()},
        labelled=held_out,
        ordinary=[sample for sample in held_out if not sample.is_joke],
        false_alarms=false_alarms,
        earlier=Thresholds.of(start.card),
        training_data=[*start.card["training_data"], {"name": source, "licence": "the user's own"}],
        trained_without_titles=sum(not sample.about.strip() for sample in train) > len(train) / 2,
        recipe={"command": f"rimshot train {task} -i", "start": start.card["name"], "epochs": _EPOCHS},
        seed=seed,
    )


def _rehearsed(task: str, count: int, random: Random) -> list[Example]:
    def some(samples: list[Sample], count: int) -> list[Sample]:
        return random.sample(samples, min(count, len(samples)))

    if task == "text":
        return examples_of(some(written_messages(None) + afterthoughts(None), count), task)
    written = corpus.written_questions(None) + corpus.finishing_questions(None)
    return examples_of(some(written, count)) + catalogue_examples(
        some(corpus.written_catalogue(None), count // 4), random
    )


def _pretrained(weights: Weights, catalogue: Sequence[Sample], seed: int) -> Weights:
    """Continue each module's pretraining, if the catalogue holds what it learns from."""
    if questions := [entry for entry in catalogue if not entry.kind and entry.about]:
        _log.info("Pretraining incongruity on %d questions", len(questions))
        weights = pretrain_incongruity(weights, questions + corpus.written_catalogue(None), seed)
    sentences = [entry for entry in catalogue if entry.kind]
    if len({sentence.kind for sentence in sentences}) == 2:
        _log.info("Pretraining subjectivity on %d reviews and descriptions", len(sentences))
        weights = pretrain_subjectivity(weights, sentences, seed)
    return weights
