"""The recipe of the shipped `predict` model: a large teacher's answers, distilled into the encoder."""

import logging
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random

import numpy as np
from numpy.typing import ArrayLike, NDArray
from torch.nn.functional import binary_cross_entropy_with_logits

from rimshot.dialogue.transcripts import read_transcript
from rimshot.language.lists import first_names
from rimshot.models.base import MINILM
from rimshot.models.linear import sigmoid
from rimshot.predict.segments import KEPT_TOKENS, segments_of
from rimshot.training.datasets import sitcoms
from rimshot.training.datasets.splits import Part, key_of, overlap_filter
from rimshot.training.networks.adapter import STUDENT_RANK, TEACHER
from rimshot.training.networks.scorer import Scorer
from rimshot.turns.corpus import Turn, cue_runs, read_turns

Pair = tuple[str, str]

SHOWS = ("friends", "bbt")

_TEACHER_TRUST = 0.75
_SENTENCES_FOR_THE_TEACHER = 40_000
_VARIANTS = 220_000
# Shorter lines recur by nature: "Yeah." is in every episode.
_DISTINCTIVE_WORDS = 7
_SENTENCE_BREAK = re.compile(r"(?<=[.?!]) ")
_log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Lessons:
    """Segments, and for each the chance of a laugh."""

    pairs: list[Pair]
    laughs: list[float]

    def __add__(self, other: "Lessons") -> "Lessons":
        return Lessons(self.pairs + other.pairs, self.laughs + other.laughs)

    def rows(self, places: Sequence[int]) -> "Lessons":
        return Lessons([self.pairs[at] for at in places], [self.laughs[at] for at in places])


def lessons_of(scripts: Sequence[Sequence[Turn]]) -> Lessons:
    pairs = [pair for script in scripts for pair in segments_of(script)]
    return Lessons(pairs, [float(turn.humorous) for script in scripts for turn in script])


def whole_turns(paths: Sequence[Path]) -> list[list[Turn]]:
    """Return each transcript's turns, none of which ends where it does because of a laugh."""
    return [read_turns(path, cut_at_laughs=False) for path in paths]


def _as_a_talk(path: Path) -> list[Turn]:
    runs = cue_runs([replace(cue, speaker=None) for cue in read_transcript(path)], cut_at_laughs=False)
    return [Turn(path.name, None, " ".join(c.text for c in run), any(c.laughed for c in run)) for run in runs]


def sitcom_lessons(data: Path, shows: Sequence[str] = SHOWS) -> tuple[Lessons, Lessons]:
    """Return the training episodes as speakers' turns, and again as sentences with no speakers."""

    def episodes(names: Sequence[str], *parts: Part) -> list[Path]:
        return [path for show in names for part in parts for path in sitcoms.episodes(data, show, part)]

    # Clip shows and recaps repeat lines of held-out episodes.
    cues = (cue for path in episodes(SHOWS, "dev", "test") for cue in read_transcript(path))
    held_out = {key for cue in cues for key in _distinctive(cue.text)}

    def unseen(scripts: list[list[Turn]]) -> Lessons:
        texts = [turn.text for script in scripts for turn in script]
        is_new = (held_out.isdisjoint(_distinctive(text)) and is_free(text) for text in texts)
        return lessons_of(scripts).rows([at for at, new in enumerate(is_new) if new])

    def is_free(text: str) -> bool:
        return len(text.split()) < _DISTINCTIVE_WORDS or overlap_filter(data)(text)

    paths = episodes(shows, "train")
    return unseen(whole_turns(paths)), unseen([*map(_as_a_talk, paths)])


def _distinctive(text: str) -> list[str]:
    return [key_of(sentence) for sentence in _SENTENCE_BREAK.split(text) if len(sentence.split()) >= _DISTINCTIVE_WORDS]


def fitted(
    scorer: Scorer, name: str, lessons: Lessons, *, epochs: int, batch_size: int, learning_rate: float
) -> Scorer:
    rows, loss = scorer.encoder.tokenize.many(lessons.pairs, KEPT_TOKENS), binary_cross_entropy_with_logits
    return scorer.fit(
        name, rows, lessons.laughs, loss, epochs=epochs, batch_size=batch_size, learning_rate=learning_rate
    )


def logits_of(scorer: Scorer, pairs: Sequence[Pair]) -> NDArray[np.float32]:
    return scorer.scores(scorer.encoder.tokenize.many(pairs, KEPT_TOKENS))


def train_teacher(turns: Lessons, sentences: Lessons, seed: int) -> Scorer:
    some = sentences.rows(Random(seed).sample(range(len(sentences.pairs)), _SENTENCES_FOR_THE_TEACHER))
    lessons = turns + turns + some
    return fitted(Scorer(TEACHER, seed), "predict_teacher", lessons, epochs=1, batch_size=96, learning_rate=2.5e-4)


def variants(turns: Lessons, seed: int) -> list[Pair]:
    """Return turns cut short, run together, moved to another scene or given to another speaker."""
    random, made = Random(seed), []
    for earlier, line in random.choices(turns.pairs, k=_VARIANTS):
        speaker, _, text = line.partition(": ")
        other_earlier, other_line = random.choice(turns.pairs)
        other_speaker, _, other_text = other_line.partition(": ")
        sentences = _SENTENCE_BREAK.split(text)
        if len(sentences) > 1 and random.random() < 0.6:
            cut = random.randrange(1, len(sentences))
            text = " ".join(random.choice([sentences[:cut], sentences[cut:]]))
        elif random.random() < 0.5:
            text = f"{sentences[0]} {_SENTENCE_BREAK.split(other_text)[-1]}"
        else:
            earlier, speaker = random.choice([(other_earlier, speaker), (earlier, other_speaker)])
        if random.random() < 0.3:  # users' characters have other names
            name = random.choice(first_names())
            earlier, speaker = earlier.replace(f"{speaker}: ", f"{name}: "), name
        made.append((earlier, f"{speaker}: {text}"))
    return made


def taught(known: Lessons, unknown: list[Pair], teacher_logits: ArrayLike) -> Lessons:
    """`teacher_logits` are for the known pairs and then the unknown."""
    laughs = sigmoid(teacher_logits)
    laughs[: len(known.laughs)] += (1 - _TEACHER_TRUST) * (known.laughs - laughs[: len(known.laughs)])
    return Lessons(known.pairs + unknown, laughs.tolist())


def train_student(lessons: Lessons, seed: int) -> Scorer:
    student = Scorer(MINILM, seed, rank=STUDENT_RANK)
    return fitted(student, "predict_adapter", lessons, epochs=3, batch_size=256, learning_rate=8e-4)


def train_shipped(data: Path, seed: int) -> Scorer:
    turns, sentences = sitcom_lessons(data)
    _log.info("Training the teacher and taking its answers")
    teacher, known, unknown = train_teacher(turns, sentences, seed), turns + sentences, variants(turns, seed)
    lessons = taught(known, unknown, logits_of(teacher, known.pairs + unknown))
    _log.info("Training the adapter")
    return train_student(lessons, seed)


def train_on_friends_alone(data: Path) -> Scorer:
    """Return a model, with no teacher, to which The Big Bang Theory is an unseen show."""
    turns, _ = sitcom_lessons(data, ["friends"])
    return fitted(Scorer(MINILM, 0), "predict_friends", turns, epochs=2, batch_size=64, learning_rate=1.5e-3)
