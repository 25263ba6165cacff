"""Fine-tuning a trained detector on a user's labelled texts."""

import logging
from collections import Counter
from collections.abc import Sequence
from random import Random

from rimshot.detection.cuts import Thresholds
from rimshot.detection.modules import Modules
from rimshot.errors import RimshotError
from rimshot.models.base import Base
from rimshot.models.folder import Model, Weights
from rimshot.training.cards import base_for_finetuning, finetuned
from rimshot.training.datasets import written
from rimshot.training.datasets.samples import LabelledText
from rimshot.training.datasets.splits import key_of
from rimshot.training.networks.adapter import token_count
from rimshot.training.recipes.detector.calibrate import calibrated_model
from rimshot.training.recipes.detector.classifier import Classifier, classifier_loss
from rimshot.training.recipes.detector.examples import Example, catalogue_examples, examples_of, varied
from rimshot.training.recipes.detector.first_stage import distil_first_stage
from rimshot.training.recipes.detector.pretrain import pretrain_incongruity, pretrain_subjectivity
from rimshot.training.sampling import at_most
from rimshot.training.trainer import Schedule, fit

FEWEST_PER_CLASS = 20

_HELD_OUT_SHARE = 0.25
_FEWEST_REHEARSED = 300
_MOST_REPEATS = 4
_ADAPTER = {
    "questions": Schedule(epochs=3, batch_size=32, learning_rate=4e-4),
    "text": Schedule(epochs=3, batch_size=32, learning_rate=2e-4),
}
_NEW_ADAPTER = Schedule(epochs=5, batch_size=32, learning_rate=1e-3)
_FIRST_STAGE = Schedule(epochs=3, batch_size=128, learning_rate=1e-3)
_ADAPTER_TRUST = 0.4
_log = logging.getLogger(__name__)


def split_for_finetuning(samples: Sequence[LabelledText], seed: int) -> tuple[list[LabelledText], list[LabelledText]]:
    """Return a part to train on and a part to hold out. No text is in both, nor a product where there are many."""
    samples = list({(key_of(s.text), key_of(s.about), s.is_joke): s for s in samples}.values())
    jokes, serious = _class_counts(samples)
    if min(jokes, serious) < FEWEST_PER_CLASS:
        raise RimshotError(
            f"Training needs at least {FEWEST_PER_CLASS} different jokes and {FEWEST_PER_CLASS} different serious "
            f"texts, and got {jokes} and {serious}. Label more rows."
        )
    by_product = [key_of(sample.about or sample.text) for sample in samples]
    by_text = [key_of(sample.text) for sample in samples]
    for groups in (by_product, by_text):
        names = sorted(set(groups))
        chosen = set(Random(seed).sample(names, int(len(names) * _HELD_OUT_SHARE)))
        held_out = [sample for sample, group in zip(samples, groups, strict=True) if group in chosen]
        held_out_texts = {key_of(sample.text) for sample in held_out}
        train = [sample for sample in samples if key_of(sample.text) not in held_out_texts]
        if min(*_class_counts(train), *_class_counts(held_out)) >= 2 and len(train) > len(held_out):
            return train, held_out
    raise RimshotError("Too few different texts of one class are left to hold some out. Label more rows.")


def finetune(
    start: Model,
    train: Sequence[LabelledText],
    held_out: Sequence[LabelledText],
    catalogue: Sequence[LabelledText],
    *,
    source: str,
    seed: int,
    false_alarms: float,
) -> Model:
    """Tune every part of `start`, rehearsing written hard cases so that it keeps what it knows of them."""
    task = start.card["task"]
    start_base = Base.of(start.card)
    base = base_for_finetuning(start)
    schedule = _ADAPTER[task] if base == start_base else _NEW_ADAPTER
    provenance = finetuned(start, base, source, schedule.epochs, seed)
    held_out_texts = {key_of(sample.text) for sample in held_out}
    catalogue = [entry for entry in catalogue if key_of(entry.text) not in held_out_texts]
    module_weights = _pretrained_further(start.parts["modules"], catalogue, seed)
    modules = Modules(module_weights)

    _log.info("Training the adapter on %d rows", len(train))
    classifier = Classifier(start_base.folder(), modules, seed=seed, gives_ratings=task == "text", start=start.parts)
    random = Random(seed)
    epochs = [_epoch(task, train, random) for _ in range(schedule.epochs)]
    if task == "text":
        # Users label no ratings, so the model is held to those that it gives now.
        epochs = [classifier.relabelled(epoch, trust=0) for epoch in epochs]
    if base != start_base:
        classifier = Classifier(base.folder(), modules, seed=seed, gives_ratings=task == "text")
    fit("adapter", classifier, classifier_loss, classifier.rows(epochs), schedule, seed=seed, length=token_count)

    _log.info("Distilling the first stage")
    soft = classifier.relabelled([example for epoch in epochs for example in epoch], trust=_ADAPTER_TRUST)
    first_stage = distil_first_stage(start.parts["first_stage"], modules, soft, _FIRST_STAGE, seed)

    _log.info("Calibrating on %d held-out rows", len(held_out))
    model = calibrated_model(
        provenance,
        {"modules": module_weights, "first_stage": first_stage, **classifier.parts()},
        labelled=held_out,
        ordinary=[sample for sample in held_out if not sample.is_joke],
        false_alarms=false_alarms,
        earlier=Thresholds.of(start.card),
    )
    untitled = [sample for sample in train if not sample.about.strip()]
    return Model(model.card | {"trained_without_titles": len(untitled) > len(train) / 2}, model.parts)


def _class_counts(samples: Sequence[LabelledText]) -> tuple[int, int]:
    """Return how many samples are jokes, and how many serious."""
    counts = Counter(sample.is_joke for sample in samples)
    return counts[True], counts[False]


def _epoch(task: str, train: Sequence[LabelledText], random: Random) -> list[Example]:
    """A user's labels are mostly serious, while scores assume an even mix, so the rarer class is repeated."""
    jokes = examples_of([sample for sample in train if sample.is_joke], task)
    serious = examples_of([sample for sample in train if not sample.is_joke], task)
    rarer, commoner = sorted([jokes, serious], key=len)
    rarer *= min(_MOST_REPEATS, len(commoner) // len(rarer))
    examples = rarer + at_most(2 * len(rarer), commoner, random)
    examples *= max(_FEWEST_REHEARSED // len(examples), 1)
    rehearsed = _rehearsed(task, max(_FEWEST_REHEARSED, len(examples) // 2), random)
    return varied(examples + rehearsed, random)


def _rehearsed(task: str, count: int, random: Random) -> list[Example]:
    if task == "text":
        messages = written.written_messages(None) + written.understated_messages(None)
        return examples_of(at_most(count, messages, random), task)
    questions = examples_of(at_most(count, written.written_questions(None), random))
    return questions + catalogue_examples(at_most(count // 4, written.written_catalogue(None), random), random)


def _pretrained_further(weights: Weights, catalogue: Sequence[LabelledText], seed: int) -> Weights:
    """Continue each module's pretraining, if the catalogue holds what it learns from."""
    questions = [entry for entry in catalogue if not entry.kind and entry.about]
    if questions:
        _log.info("Pretraining incongruity on %d questions", len(questions))
        weights = pretrain_incongruity(weights, questions + written.written_catalogue(None), seed)
    sentences = [entry for entry in catalogue if entry.kind]
    if {sentence.kind for sentence in sentences} == {"review", "description"}:
        _log.info("Pretraining subjectivity on %d reviews and descriptions", len(sentences))
        weights = pretrain_subjectivity(weights, sentences, seed)
    return weights
