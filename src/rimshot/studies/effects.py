"""The estimates that conclusions rest on: within a speaker and a recording, with errors that allow for dependence."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats
from statsmodels.regression.linear_model import OLS

from rimshot.studies.classical import with_holm
from rimshot.studies.results import ADJUSTED, ALPHA, WHOLE_TURNS, Difference, Effect
from rimshot.studies.sample import Sample, normalised, stretches
from rimshot.studies.speakers import POOLS, UNKNOWN

FEWEST_TURNS, FEWEST_OF_A_CLASS = 50, 10

_LEAST_IN_DIALOGUE = 0.5
_LONGEST_WHOLE_TURN = 10
_ROUNDING = 1e-9
_SORTED = 0.45


def is_enough(humorous: Any) -> bool:
    return len(humorous) >= FEWEST_TURNS and FEWEST_OF_A_CLASS <= humorous.sum() <= len(humorous) - FEWEST_OF_A_CLASS


def clustered(outcome: Any, design: Any, clusters: Any) -> tuple[float, float, float, float, float]:
    """Return the first coefficient, its interval, its p and its standard error, with errors clustered."""
    fit = OLS(outcome, design).fit(cov_type="cluster", cov_kwds={"groups": clusters}, use_t=True)
    value, error = float(fit.params[0]), max(float(fit.cov_params()[0, 0]), _ROUNDING**2) ** 0.5
    spread = stats.t(fit.df_resid_inference, scale=error)
    margin = float(spread.isf(ALPHA / 2))
    return value, value - margin, value + margin, float(2 * spread.sf(abs(value))), error


def effects(sample: Sample) -> tuple[Effect, ...]:
    frame, sizes = sample.frame, [name for name in ("duration", "words") if name in sample.features]
    others = [name for name in sample.features if name not in sample.boundary_features]
    # A subtitle's time on screen is no better in a whole turn.
    trusted = [name for name in sizes if sample.has_sound or name == "words"]
    families = [
        _effects(frame, sample.features, "none"),
        _effects(_with_covariates(frame, sizes), others, ADJUSTED),
        _effects(_whole_turns(frame), trusted, WHOLE_TURNS),
    ]
    return tuple(effect for family in families for effect in with_holm(family))


def _with_covariates(frame: Any, sizes: Sequence[str]) -> Any:
    """Peaks and ranges grow with length. Laughs come in runs, and the turn after one is spoken over its tail."""
    after_laugh = frame.groupby("recording").humorous.shift(fill_value=False)
    # In a table sorted by label, the row before says nothing but the label.
    if abs((after_laugh == frame.humorous).mean() - 0.5) < _SORTED:
        frame = frame.assign(after_laugh=after_laugh.astype(float))
    if sizes:
        size = np.log1p(frame[sizes[0]].clip(0))
        frame = frame.assign(log_size=size, squared=size**2)
    return frame


def _effects(frame: Any, features: Sequence[str], control: str) -> Iterator[Effect]:
    for feature, scores in normalised(frame, features).items() if features and len(frame) else ():
        if found := _within(frame, scores):
            count, (d, low, high, p, _) = found
            yield Effect(feature, control, count, d, low, high, p)


def _within(frame: Any, scores: Any) -> tuple[int, tuple[float, float, float, float, float]] | None:
    """Regress on the label, and on any covariates, after centring each speaker's turns in a recording."""
    table = pd.DataFrame({"score": scores, "humorous": frame.humorous.astype(float)})
    table = table.join(frame.filter(["after_laugh", "log_size", "squared"])).dropna()
    cell = frame.groupby(["room", "person"]).ngroup()[table.index]
    centred = table - table.groupby(cell).transform("mean")
    # A speaker who is always or never funny in a recording offers no comparison.
    centred = centred[centred.humorous != 0]
    centred = centred.loc[:, centred.abs().max() > _ROUNDING]
    kept = frame.loc[centred.index, ["recording", "humorous"]]
    if not is_enough(kept.humorous) or "score" not in centred:
        return None
    design = centred.drop(columns="score").to_numpy()
    # Columns that repeat earlier ones add nothing, unless it is the label that they repeat.
    if design.shape[1] > 1 and np.linalg.matrix_rank(design) == np.linalg.matrix_rank(design[:, 1:]):
        return None
    design = design[:, : np.linalg.matrix_rank(design)]
    return len(kept), clustered(centred.score.to_numpy(), design, stretches(kept))


def _whole_turns(frame: Any) -> Any:
    """Join what a speaker says until another does. Such a turn is humorous if a laugh follows its end."""
    run = ((frame.person != frame.person.shift()) | (frame.recording != frame.recording.shift())).cumsum()
    runs = frame.groupby(run)
    whole = (
        runs[["recording", "room", "person", "voice", "humorous"]]
        .last()
        .join(runs[["duration", "words"]].sum(min_count=1))
    )
    is_dialogue = (runs.size() <= _LONGEST_WHOLE_TURN) & (whole.person != UNKNOWN)
    is_dialogue &= whole.recording == whole.recording.shift(-1)
    return whole[is_dialogue & (runs.size()[is_dialogue].sum() >= _LEAST_IN_DIALOGUE * len(frame))]


def differences(sample: Sample) -> tuple[Difference, ...]:
    """Compare the main speakers' own effects by Cochran's Q, and the genders with a speaker as the unit."""
    frame = sample.frame[~sample.frame.speaker.isin(POOLS)]
    if frame.speaker.nunique() < 2 or not sample.features:
        return ()
    speakers, by_speaker, by_gender = [own for _, own in frame.groupby("speaker")], [], []
    for feature, scores in normalised(frame, sample.features).items():
        found = [(own.gender.iloc[0], fit[1]) for own in speakers if (fit := _within(own, scores[own.index]))]
        if len(found) < 2:
            continue
        d, weights = np.array([(fit[0], fit[4] ** -2) for _, fit in found]).T
        q = (weights * (d - np.average(d, weights=weights)) ** 2).sum()
        by_speaker.append(Difference("speaker", feature, len(d), float(stats.chi2.sf(q, len(d) - 1))))
        sides = [side for name in sample.genders if len(side := [f[0] for gender, f in found if gender == name]) > 1]
        if len(sides) > 1 and max(map(np.ptp, sides)) > _ROUNDING:
            by_gender.append(Difference("gender", feature, sum(map(len, sides)), float(stats.f_oneway(*sides).pvalue)))
    return tuple(with_holm(by_speaker + by_gender))
