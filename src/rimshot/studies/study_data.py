"""Turns as the arrays that the statistics and the classifier share."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer

from rimshot.language.words import spoken_words
from rimshot.studies.speakers import POOLS, key_of, people, speaker_groups
from rimshot.turns.turn import PAPER_NAMES, LabelledTurn

STRETCHES = 20

_FEWEST_TO_STAND_ALONE = 10


@dataclass(frozen=True, slots=True)
class StudyData:
    """`frame` has a row for each turn: recording, person, speaker (pooled), gender, humorous and the `features`.

    Its `voice` is the unit of normalisation. Its `recording_group` is the recording, with all clips of a
    few turns pooled as -1. `counts` is turns by `vocabulary`.
    """

    frame: Any
    features: tuple[str, ...]
    counts: Any
    vocabulary: tuple[str, ...]

    @classmethod
    def of(cls, turns: Sequence[LabelledTurn], genders: Mapping[str, str], guest_share: float) -> "StudyData":
        persons = people([turn.speaker for turn in turns])
        words = [spoken_words(turn.text) for turn in turns]
        speakers = speaker_groups(persons, guest_share)
        frame = pd.DataFrame(
            {
                "recording": pd.factorize(np.array([turn.recording for turn in turns], object))[0],
                "person": persons,
                "speaker": speakers,
                "gender": ["" if name in POOLS else genders.get(key_of(name), "") for name in speakers],
                "humorous": [turn.humorous for turn in turns],
                **{name: [turn.prosody.get(name, math.nan) for turn in turns] for name in PAPER_NAMES},
            }
        )
        frame["words"] = frame.words.fillna(pd.Series([len(said) or math.nan for said in words]))
        frame["recording_group"] = _unless_rare(frame.recording)
        # Where nobody is named, a recording is the best guess at one voice. Those who say little share a scale.
        voice = frame.groupby(["person", frame.recording.where(frame.person.isin(POOLS), -1)]).ngroup()
        frame["voice"] = _unless_rare(voice)
        features = tuple(name for name in PAPER_NAMES if frame[name].notna().any())
        if not any(words):
            return cls(frame, features, sparse.csc_array((len(turns), 0)), ())
        counter = CountVectorizer(analyzer=list, dtype=np.float64)
        return cls(frame, features, sparse.csc_array(counter.fit_transform(words)), (*counter.get_feature_names_out(),))

    @property
    def prosodic(self) -> list[str]:
        return [name for name in self.features if name != "words"]

    @property
    def has_sound(self) -> bool:
        return any(name.startswith(("f0", "rms")) for name in self.features)

    @property
    def boundary_features(self) -> list[str]:
        """Those that a laugh can set by ending a turn, or by keeping a subtitle on screen."""
        suspects = ("duration", "words") if self.has_sound else ("duration", "words", "tempo")
        return [name for name in self.features if name in suspects]

    @property
    def genders(self) -> list[str]:
        return sorted({*self.frame.gender.unique()} - {""})


def _unless_rare(numbers: Any) -> Any:
    return numbers.where(numbers.groupby(numbers).transform("size") >= _FEWEST_TO_STAND_ALONE, -1)


def normalised(frame: Any, features: Sequence[str]) -> Any:
    """Return z-scores within each voice. They use no labels. What a voice never varies is 0."""
    values = frame[list(features)]
    voices = values.groupby(frame.voice)
    varies = voices.transform("max") > voices.transform("min")
    return ((values - voices.transform("mean")) / voices.transform("std")).where(varies | values.isna(), 0.0)


def stretches(frame: Any) -> Any:
    """Number the units that count as independent: recordings, with a long one cut so that there are 20 or more."""
    piece = frame.groupby("recording").cumcount() // max(len(frame) // STRETCHES, 1)
    return frame.groupby(["recording", piece]).ngroup().to_numpy()
