"""The networks of the `rewrite` model: two large teachers learn from people, and teach two adapters."""

import logging
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from random import Random

import numpy as np
from numpy.typing import NDArray

from rimshot.headlines.edits import Edit
from rimshot.headlines.slots import KINDS, Slot, marked, slot_of, slots_of
from rimshot.language.english import English
from rimshot.language.lists import lines_of
from rimshot.language.word_filter import WordFilter
from rimshot.models.folder import Weights
from rimshot.models.hub import DEFAULT_BASE
from rimshot.models.tokens import Tokens
from rimshot.training.datasets import headlines as corpus
from rimshot.training.networks.adapter import LARGE_TEACHER, STUDENT_RANK, token_count
from rimshot.training.networks.scorer import ScoredRow, Scorer, squared_error
from rimshot.training.networks.word_table import word_vectors
from rimshot.training.recipes.rewrite.reader import (
    LONGEST_HEADLINE_BYTES,
    BlankLabel,
    HeadlineLabel,
    Reader,
    TeacherReader,
    reader_loss,
)
from rimshot.training.trainer import Schedule, fit

_MEAN_GRADE = 0.94
# FunLines' players graded each other this much more kindly.
_FUNLINES_OFFSET = 0.28
_SLOTS_PER_HEADLINE = 5
_EDITS_PER_SLOT = 2
_log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class RewriteSettings:
    """The teacher is a RoBERTa, whose masked-word head the reading teacher uses."""

    base: str = DEFAULT_BASE
    teacher: str = LARGE_TEACHER
    reading_teacher_schedule: Schedule = field(default=Schedule(epochs=2, batch_size=48, learning_rate=3e-4))
    reader_schedule: Schedule = field(default=Schedule(epochs=5, batch_size=256, learning_rate=2e-3))
    rating_teacher_schedule: Schedule = field(default=Schedule(epochs=3, batch_size=48, learning_rate=1.5e-4))
    rater_schedule: Schedule = field(default=Schedule(epochs=3, batch_size=256, learning_rate=1e-3))
    # New headlines, each joined from halves of two, for the teacher to label.
    joined_headlines: int = 50_000
    # Each round rewrites this many headlines of each style, and penalises the words that recur too often.
    overuse_rounds: int = 8
    overuse_headlines: int = 500


def train_networks(data: Path, settings: RewriteSettings, seed: int, english: English) -> dict[str, Weights]:
    edits = _peoples_edits(data)
    kinds = corpus.tragedy_labels(data, "train")
    counts = _replacement_counts(edits, english)
    vectors = word_vectors(list(counts), settings.base)
    random = Random(seed)
    generator = np.random.default_rng(random.getrandbits(64))

    _log.info("Training the reading teacher and taking its labels")
    teacher = TeacherReader(settings.teacher, counts, vectors, seed)
    rows = teacher.rows(_peoples_headline_labels(edits, kinds), _peoples_blank_labels(edits, teacher.words))
    fit(
        "reading_teacher",
        teacher,
        reader_loss,
        [rows],
        settings.reading_teacher_schedule,
        seed=seed,
        length=token_count,
    )
    texts = [*kinds, *(edit.original for edit in edits), *corpus.real_headlines(data, "train")]
    real = teacher.label_headlines([text for text in dict.fromkeys(texts) if _fits(text)])
    real = [_with_known_kind(label, kinds) for label in real]
    joined = teacher.label_headlines(_joined_headlines(list(kinds), settings.joined_headlines, random))
    blanks = teacher.label_blanks([slot for label in real for slot in _likely_slots(label, generator)])
    del teacher  # before the next one is loaded

    _log.info("Training the reader")
    reader = Reader(settings.base, counts, vectors, seed, STUDENT_RANK)
    rows = reader.rows(real + joined, blanks)
    fit("reader", reader, reader_loss, [rows], settings.reader_schedule, seed=seed, length=token_count)

    invented = [edit for blank in blanks for edit in _likely_edits(blank, reader.words, generator)]
    return reader.parts() | _trained_rater(edits, invented, settings, seed)


def _peoples_edits(data: Path) -> list[Edit]:
    funlines = [replace(edit, grade=edit.grade - _FUNLINES_OFFSET) for edit in corpus.funlines(data)]
    return [edit for edit in corpus.humicroedit(data, "train") + funlines if _fits(edit.original)]


def _fits(headline: str) -> bool:
    return len(headline.encode()) <= LONGEST_HEADLINE_BYTES and bool(slots_of(headline))


def _replacement_counts(edits: Sequence[Edit], english: English) -> dict[str, int]:
    """Return the words that people put in, without those that Rimshot would not."""
    word_filter = WordFilter(english)
    tasteless = set(lines_of("tasteless.txt"))
    counts = Counter(edit.replacement.lower() for edit in edits)
    words = (word for word in sorted(counts) if word.isascii() and word.isalpha() and len(word) > 2)
    return {word: counts[word] for word in words if word not in tasteless and not word_filter.objection([word])}


def _peoples_headline_labels(edits: Sequence[Edit], kinds: dict[str, str]) -> list[HeadlineLabel]:
    chosen = defaultdict(list)
    for edit in edits:
        chosen[edit.original].append(slot_of(edit))
    labels = []
    for headline in filter(_fits, dict.fromkeys([*chosen, *kinds])):
        votes = [
            len([choice for choice in chosen[headline] if slot.start < choice.end and choice.start < slot.end])
            for slot in slots_of(headline)
        ]
        # A headline has about two edits.
        labels.append(HeadlineLabel(headline, np.divide(votes, 2, dtype=np.float32), _one_hot(kinds.get(headline))))
    return labels


def _peoples_blank_labels(edits: Sequence[Edit], words: Sequence[str]) -> list[BlankLabel]:
    numbers = {word: number for number, word in enumerate(words)}
    return [
        BlankLabel(slot_of(edit), np.array([numbers[edit.replacement.lower()]]), np.ones(1, np.float32))
        for edit in edits
        if edit.replacement.lower() in numbers
    ]


def _one_hot(kind: str | None) -> NDArray[np.float32]:
    return np.array([kind == known for known in KINDS], np.float32)


def _with_known_kind(label: HeadlineLabel, kinds: dict[str, str]) -> HeadlineLabel:
    """Average the teacher's view of a headline's kind with its label, where it has one."""
    if label.headline not in kinds:
        return label
    return replace(label, kinds=(label.kinds + _one_hot(kinds[label.headline])) / 2)


def _joined_headlines(headlines: Sequence[str], count: int, random: Random) -> list[str]:
    joined = []
    for _ in range(count):
        first = random.choice(headlines).split()
        second = random.choice(headlines).split()
        joined.append(" ".join(first[: len(first) // 2] + second[len(second) // 2 :]))
    return [headline for headline in joined if _fits(headline)]


def _drawn(chances: NDArray[np.float32], count: int, generator: np.random.Generator) -> list[int]:
    """Draw places without replacement, by the Gumbel trick."""
    noisy = np.log(chances + 1e-9) + generator.gumbel(size=len(chances))
    places: list[int] = np.argsort(-noisy)[:count].tolist()
    return places


def _likely_slots(label: HeadlineLabel, generator: np.random.Generator) -> list[Slot]:
    slots = slots_of(label.headline)
    count = min(_SLOTS_PER_HEADLINE, (len(slots) + 1) // 2)
    return [slots[at] for at in _drawn(label.slots, count, generator)]


def _likely_edits(label: BlankLabel, words: Sequence[str], generator: np.random.Generator) -> list[Edit]:
    return [label.slot.filled(words[label.words[at]]) for at in _drawn(label.chances, _EDITS_PER_SLOT, generator)]


def _trained_rater(edits: list[Edit], invented: list[Edit], settings: RewriteSettings, seed: int) -> dict[str, Weights]:
    """Both networks learn a grade's distance from the mean."""
    _log.info("Training the rating teacher and taking its grades")
    grades = np.array([edit.grade - _MEAN_GRADE for edit in edits], np.float32)
    teacher = Scorer(settings.teacher, seed)
    rows = _rater_rows(teacher, edits, grades)
    fit(
        "rating_teacher",
        teacher,
        squared_error,
        [rows],
        settings.rating_teacher_schedule,
        seed=seed,
        length=token_count,
    )
    softened = (grades + teacher.scores(_edit_tokens(teacher, edits))) / 2
    guessed = teacher.scores(_edit_tokens(teacher, invented))

    _log.info("Training the rater")
    rater = Scorer(settings.base, seed, rank=STUDENT_RANK)
    rows = _rater_rows(rater, edits, softened) * 2 + _rater_rows(rater, invented, guessed)
    fit("rater", rater, squared_error, [rows], settings.rater_schedule, seed=seed, length=token_count)
    parts = rater.parts()
    parts["head"]["head.bias"] += _MEAN_GRADE
    return parts


def _edit_tokens(rater: Scorer, edits: Sequence[Edit]) -> list[Tokens]:
    return rater.encoder.tokenize.many([marked(edit) for edit in edits])


def _rater_rows(rater: Scorer, edits: Sequence[Edit], grades: NDArray[np.float32]) -> list[ScoredRow]:
    return list(zip(_edit_tokens(rater, edits), grades.tolist(), strict=True))
