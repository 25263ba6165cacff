"""A large classifier that is never shipped: its soft labels train the small one."""

from pathlib import Path
from random import Random

from rimshot.training.datasets import questions as corpus
from rimshot.training.recipes.detector.classifier import Classifier
from rimshot.training.recipes.detector.examples import catalogue_examples, examples_of, varied

TEACHER = "FacebookAI/roberta-base"


def train_teacher(data: Path, seed: int) -> Classifier:
    """Train for two epochs on the paper's questions.

    Those are all that the teacher labels, and it is slow, so it sees only a part of the written ones.
    """
    paper = corpus.paper_questions(data, "train")
    written = corpus.written_questions(data, ("anger_grief", "danger", "rough_english", "unusual"))
    catalogue = corpus.written_catalogue(data, ("home", "leisure"))
    random = Random(seed)
    epochs = []
    for half in range(2):
        extra = examples_of(written[half::2]) + catalogue_examples(catalogue[half::3], random)
        epochs.append(varied(examples_of(paper) + extra, random))
    return Classifier(TEACHER, seed=seed).fit("teacher", epochs, learning_rate=4e-4)
