"""Telling humorous turns from the rest with an ADTree (Purandare & Litman 2006, section 9)."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse, stats
from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold

from rimshot.stats import auc
from rimshot.studies.adtree.branches import Branch
from rimshot.studies.adtree.rules import grow
from rimshot.studies.adtree.search import Conditions, Flags, Floats
from rimshot.studies.classical import with_holm
from rimshot.studies.effects import clustered, is_enough
from rimshot.studies.results import ALPHA, CONTROLS, Accuracy, CurvePoint
from rimshot.studies.study_data import StudyData, normalised, stretches
from rimshot.turns.turn import PAPER_NAMES

FOLDS = 10
GROUPS = ("lexical", "lexical+speaker", "prosody", "prosody+speaker", "lexical+prosody", "all")

_CURVE = (0.05, 0.1, 0.25, 0.5, 0.75, 1.0)
_FEWEST_TO_TRAIN = 20
_MOST_FOLD_GROUPS = 1000

Fold = tuple[Any, Any]


@dataclass(frozen=True, slots=True)
class FeatureMatrix:
    """The columns of one group of features. The speaker, if there, is last and nominal."""

    matrix: Any
    names: list[str]
    categories: dict[int, list[str]]

    @classmethod
    def of(cls, data: StudyData, group: str, *, is_strict: bool = False) -> "FeatureMatrix":
        """The strict protocol normalises within speaker, and drops what a turn's boundaries give away."""
        parts = _parts(group)
        frame = data.frame
        measures = [name for name in data.features if ("lexical" if name == "words" else "prosody") in parts]
        if "length" in parts:
            measures = data.boundary_features
        elif is_strict:
            measures = [name for name in measures if name not in data.boundary_features]
        values = normalised(frame, measures) if is_strict and measures else frame[measures]
        blocks = [sparse.csc_array(values.to_numpy(float))]
        names = [PAPER_NAMES[name] for name in measures]
        if "lexical" in parts:
            blocks.append(data.counts)
            names += [f'"{word}"' for word in data.vocabulary]
        categories = {}
        if "speaker" in parts:
            codes, speakers = pd.factorize(frame.speaker, sort=True)
            blocks.append(sparse.csc_array(codes[:, None] + 1.0))
            categories[len(names)] = list(speakers)
            names.append("Speaker")
        return cls(sparse.hstack(blocks, format="csc"), names, categories)

    def conditions(self, humorous: Flags) -> Conditions:
        return Conditions(self.matrix, np.isin(np.arange(len(self.names)), [*self.categories]), humorous)


def _parts(group: str) -> list[str]:
    return ["lexical", "prosody", "speaker"] if group == "all" else group.split("+")


def possible_groups(data: StudyData) -> list[str]:
    """Return the groups that these turns have the features for, the fullest last."""
    has = {
        "lexical": bool(data.vocabulary),
        "prosody": bool(data.prosodic),
        "speaker": data.frame.speaker.nunique() > 1,
        **dict.fromkeys(("length", "duration"), bool(data.boundary_features)),
    }
    return [group for group in (*CONTROLS, *GROUPS) if all(has[part] for part in _parts(group))]


def folds_of(frame: Any, seed: int, *, is_strict: bool) -> list[Fold]:
    """The paper's folds are random. Strict ones keep a recording on one side, or of a lone one each stretch."""
    rows = frame.index.to_numpy()
    labels = frame.humorous.to_numpy()
    if is_strict:
        groups = pd.factorize(frame.recording)[0] if frame.recording.nunique() > 1 else stretches(frame)
        splitter = StratifiedGroupKFold(min(FOLDS, groups.max() + 1), shuffle=True, random_state=seed)
        splits = splitter.split(rows, labels, groups % _MOST_FOLD_GROUPS)
    else:
        splits = StratifiedKFold(FOLDS, shuffle=True, random_state=seed).split(rows, labels)
    return [(rows[train], rows[test]) for train, test in splits if len(train) and len(test)]


@dataclass(frozen=True, slots=True)
class Experiment:
    """`map_folds` maps a function over folds, on as many threads as are allowed."""

    data: StudyData
    iterations: int
    seed: int
    map_folds: Callable[..., Iterator[Any]]

    def accuracies(self) -> tuple[Accuracy, ...]:
        """Return each group's accuracy on all turns, and the fullest group's on each gender's."""
        frame = self.data.frame
        groups = possible_groups(self.data)
        subsets = {"all": frame} | {name: frame[frame.gender == name] for name in self.data.genders}
        rows: list[Accuracy] = []
        for protocol, is_strict in (("paper", False), ("strict", True)):
            folds = {
                name: folds_of(turns, self.seed, is_strict=is_strict)
                for name, turns in subsets.items()
                if is_enough(turns.humorous)
            }
            family = []
            for group in groups:
                features = FeatureMatrix.of(self.data, group, is_strict=is_strict)
                if features.names:
                    conditions = features.conditions(frame.humorous.to_numpy())
                    for name in folds if group == groups[-1] else ["all"]:
                        family.append(self._accuracy(group, name, protocol, conditions, folds[name]))
            rows += with_holm(family)
        return tuple(rows)

    def _accuracy(self, group: str, name: str, protocol: str, conditions: Conditions, folds: list[Fold]) -> Accuracy:
        scores = self._held_out_scores(conditions, folds)
        frame = self.data.frame.loc[np.concatenate([test for _, test in folds])]
        frame = frame.assign(score=np.concatenate(scores), fold=np.repeat(range(len(folds)), [*map(len, scores)]))
        frame = frame.sort_index()
        majority = frame.humorous == (frame.humorous.mean() > 0.5)
        gains = ((frame.score > 0) == frame.humorous).to_numpy(float) - majority.to_numpy(float)
        # Clustered by fold, this is the paper's paired t-test.
        units = stretches(frame) if protocol == "strict" else frame.fold.to_numpy()
        gain = clustered(gains, np.ones((len(gains), 1)), units)
        # Each fold's tree has a scale of its own, so ranks are compared within a fold.
        areas = [
            auc(fold.score.to_numpy(), fold.humorous.to_numpy())
            for _, fold in frame.groupby("fold")
            if fold.humorous.nunique() > 1
        ]
        baseline = float(majority.mean())
        return Accuracy(
            features=group,
            group=name,
            protocol=protocol,
            feature_count=conditions.features.shape[1],
            count=len(frame),
            folds=len(folds),
            accuracy=baseline + gain.value,
            auc=float(np.mean(areas)) if areas else None,
            baseline=baseline,
            gain=gain.value,
            low=gain.low,
            high=gain.high,
            p=gain.p,
        )

    def _held_out_scores(self, conditions: Conditions, folds: Sequence[Fold]) -> list[Floats]:
        def scores_of(fold: Fold) -> Floats:
            train, test = fold
            copies = np.bincount(train, minlength=len(conditions.positive)).astype(float)
            return np.asarray(grow(conditions, copies, self.iterations).scores(conditions.features)[test])

        return list(self.map_folds(scores_of, folds))

    def curve_and_tree(self) -> tuple[tuple[CurvePoint, ...], tuple[Branch, ...]]:
        """Return the learning curve and the tree of all turns, both for the fullest group by the paper's protocol."""
        frame = self.data.frame
        random = np.random.default_rng(self.seed)
        features = FeatureMatrix.of(self.data, possible_groups(self.data)[-1])
        conditions = features.conditions(frame.humorous.to_numpy())
        folds = [(random.permutation(train), test) for train, test in folds_of(frame, self.seed, is_strict=False)]
        points = []
        for share in _CURVE:
            count = round(share * len(folds[0][0]))
            if count >= _FEWEST_TO_TRAIN:
                fewer = [(train[: round(share * len(train))], test) for train, test in folds]
                scores = zip(self._held_out_scores(conditions, fewer), folds, strict=True)
                right = [(score > 0) == conditions.positive[test] for score, (_, test) in scores]
                accuracy = float(np.concatenate(right).mean())
                margin = float(stats.sem([fold.mean() for fold in right]) * stats.t.isf(ALPHA / 2, FOLDS - 1))
                points.append(CurvePoint(count, accuracy, max(accuracy - margin, 0), min(accuracy + margin, 1)))
        tree = grow(conditions, np.ones(len(frame)), self.iterations)
        return tuple(points), tuple(tree.branches(features.names, features.categories))
