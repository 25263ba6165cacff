"""The recipe of the shipped `rewrite` model: two large teachers learn from people, and teach two adapters."""

import logging
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path
from random import Random

import numpy as np
from numpy.typing import ArrayLike, NDArray
from torch.nn.functional import mse_loss

from rimshot.headlines.edits import Edit
from rimshot.headlines.slots import KINDS, Slot, marked, slot_of, slots_of
from rimshot.language.lists import lines_of
from rimshot.language.taste import Taste
from rimshot.models.base import MINILM
from rimshot.models.folder import Weights
from rimshot.training.datasets import headlines as corpus
from rimshot.training.networks.adapter import STUDENT_RANK, TEACHER
from rimshot.training.networks.scorer import Scorer
from rimshot.training.recipes.rewrite.reader import (
    LONGEST_TOKENS,
    PROPOSALS,
    Fillings,
    Readings,
    TeacherReader,
    TrainedReader,
)

_MEAN_GRADE = 0.94
# FunLines' players graded each other this much more kindly.
_KINDNESS = 0.28
_LONGEST_CHARACTERS = 2 * LONGEST_TOKENS
_SLOTS_PER_HEADLINE = 5
_JOINED_HEADLINES = 50_000
_EDITS_PER_SLOT = 2
_log = logging.getLogger(__name__)


def peoples_edits(data: Path) -> list[Edit]:
    kinder = (slot_of(edit).filled(edit.replacement, edit.grade - _KINDNESS) for edit in corpus.funlines(data))
    return [edit for edit in (*corpus.humicroedit(data, "train"), *kinder) if _fits(edit.original)]


def _fits(headline: str) -> bool:
    return len(headline.encode()) <= _LONGEST_CHARACTERS and bool(slots_of(headline))


def replacement_counts(edits: Sequence[Edit]) -> dict[str, int]:
    """Return the words that people put in, without those that Rimshot would not."""
    taste, tasteless = Taste(), set(lines_of("tasteless.txt"))
    counts = Counter(edit.replacement.lower() for edit in edits)
    words = (word for word in sorted(counts) if word.isascii() and word.isalpha() and len(word) > 2)
    return {word: counts[word] for word in words if word not in tasteless and not taste.objection([word])}


def train_reading_teacher(edits: Sequence[Edit], kinds: dict[str, str], seed: int) -> TeacherReader:
    counts, chosen = replacement_counts(edits), defaultdict(list)
    for edit in edits:
        chosen[edit.original].append(slot_of(edit))
    headlines = [headline for headline in dict.fromkeys([*chosen, *kinds]) if _fits(headline)]
    slots = [
        np.array([sum(slot.start < c.end and c.start < slot.end for c in chosen[text]) for slot in slots_of(text)]) / 2
        for text in headlines
    ]
    known_kinds = np.array([[kinds.get(headline) == kind for kind in KINDS] for headline in headlines], np.float32)
    numbers = {word: number for number, word in enumerate(counts)}
    usable = [edit for edit in edits if edit.replacement.lower() in numbers]
    words = np.array([[numbers[edit.replacement.lower()]] for edit in usable])
    fillings = Fillings([*map(slot_of, usable)], words, np.ones(words.shape, np.float32))
    teacher = TeacherReader(TEACHER, counts, seed)
    readings = Readings(headlines, slots, known_kinds)
    teacher.fit("reading_teacher", readings, fillings, epochs=2, batch_size=48, learning_rate=3e-4)
    return teacher


def reading_lessons(
    teacher: TrainedReader, headlines: list[str], kinds: dict[str, str], seed: int
) -> tuple[Readings, Fillings]:
    """Return the teacher's readings of headlines, and of halves joined anew, and its fillings of their likely slots."""
    random, generator = Random(seed), np.random.default_rng(seed)
    real = [headline for headline in dict.fromkeys([*kinds, *headlines]) if _fits(headline)]
    halves = [(words[: len(words) // 2], words[len(words) // 2 :]) for words in map(str.split, kinds)]
    joined = (" ".join(random.choice(halves)[0] + random.choice(halves)[1]) for _ in range(_JOINED_HEADLINES))
    readings = teacher.readings([*real, *filter(_fits, joined)])
    slots: list[Slot] = []
    for row, headline in enumerate(real):
        if headline in kinds:
            readings.kinds[row] = (readings.kinds[row] + (np.array(KINDS) == kinds[headline])) / 2
        noisy = np.log(readings.slots[row] + 1e-9) + generator.gumbel(size=len(readings.slots[row]))
        words = slots_of(headline)
        slots += [words[at] for at in np.argsort(-noisy)[: min(_SLOTS_PER_HEADLINE, (len(words) + 1) // 2)]]
    return readings, teacher.fillings(slots)


def train_reader(counts: dict[str, int], readings: Readings, fillings: Fillings, seed: int) -> TrainedReader:
    student = TrainedReader(MINILM, counts, seed, STUDENT_RANK)
    return student.fit("reader", readings, fillings, epochs=5, batch_size=256, learning_rate=2e-3)


def likely_edits(words: Sequence[str], fillings: Fillings, seed: int) -> list[Edit]:
    """Return edits like people's, drawn from the reading teacher's fillings."""
    noisy = np.log(fillings.chances + 1e-9) + np.random.default_rng(seed).gumbel(size=(len(fillings.slots), PROPOSALS))
    drawn = np.take_along_axis(fillings.words, np.argsort(-noisy)[:, :_EDITS_PER_SLOT], 1).tolist()
    return [
        slot.filled(words[number]) for slot, numbers in zip(fillings.slots, drawn, strict=True) for number in numbers
    ]


def grades_of(rater: Scorer, edits: Sequence[Edit]) -> NDArray[np.float32]:
    return rater.scores(rater.encoder.tokenize.many([*map(marked, edits)])) + _MEAN_GRADE


def _fitted(
    rater: Scorer, name: str, edits: Sequence[Edit], grades: ArrayLike, *, epochs: int, batch_size: int, rate: float
) -> Scorer:
    rows, centred = rater.encoder.tokenize.many([*map(marked, edits)]), np.asarray(grades) - _MEAN_GRADE
    return rater.fit(name, rows, centred, mse_loss, epochs=epochs, batch_size=batch_size, learning_rate=rate)


def train_rating_teacher(edits: Sequence[Edit], seed: int) -> Scorer:
    grades = [edit.grade for edit in edits]
    return _fitted(Scorer(TEACHER, seed), "rating_teacher", edits, grades, epochs=3, batch_size=48, rate=1.5e-4)


def train_rater(edits: list[Edit], invented: list[Edit], teacher_grades: NDArray[np.float32], seed: int) -> Scorer:
    """`teacher_grades` are for people's edits and then the invented ones."""
    known, guessed = np.split(teacher_grades, [len(edits)])
    known = (known + np.array([edit.grade for edit in edits])) / 2
    student, grades = Scorer(MINILM, seed, rank=STUDENT_RANK), np.concatenate([known, known, guessed])
    return _fitted(student, "rater", edits * 2 + invented, grades, epochs=3, batch_size=256, rate=1e-3)


def rater_parts(rater: Scorer) -> dict[str, Weights]:
    parts = rater.parts()
    return parts | {"head": parts["head"] | {"head.bias": parts["head"]["head.bias"] + _MEAN_GRADE}}


def train_networks(data: Path, seed: int) -> dict[str, Weights]:
    edits, kinds = peoples_edits(data), corpus.tragedy_labels(data, "train")
    headlines = [edit.original for edit in edits] + corpus.real_headlines(data, "train")
    _log.info("Training the reading teacher and taking its answers")
    readings, fillings = reading_lessons(train_reading_teacher(edits, kinds, seed), headlines, kinds, seed)
    reader = train_reader(replacement_counts(edits), readings, fillings, seed)
    _log.info("Training the rating teacher and taking its grades")
    invented = likely_edits(reader.words, fillings, seed)
    grades = grades_of(train_rating_teacher(edits, seed), edits + invented)
    return reader.parts() | rater_parts(train_rater(edits, invented, grades, seed))
