"""The estimates that conclusions rest on: within a speaker and a recording, with errors that allow for dependence."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats
from statsmodels.regression.linear_model import OLS

from rimshot.studies.classical import with_holm
from rimshot.studies.results import ADJUSTED, ALPHA, WHOLE_TURNS, Difference, Effect
from rimshot.studies.speakers import POOLS, UNKNOWN
from rimshot.studies.study_data import StudyData, normalised, stretches

FEWEST_TURNS = 50
FEWEST_OF_A_CLASS = 10

_LEAST_IN_DIALOGUE = 0.5
_LONGEST_WHOLE_TURN = 10
_ROUNDING = 1e-9
_SORTED = 0.45


@dataclass(frozen=True, slots=True)
class Coefficient:
    """A regression's coefficient from `count` rows, with its interval, p and standard error."""

    count: int
    value: float
    low: float
    high: float
    p: float
    error: float


def is_enough(humorous: Any) -> bool:
    return len(humorous) >= FEWEST_TURNS and FEWEST_OF_A_CLASS <= humorous.sum() <= len(humorous) - FEWEST_OF_A_CLASS


def clustered(outcome: Any, design: Any, clusters: Any) -> Coefficient:
    """Return the first coefficient, with errors clustered."""
    fit = OLS(outcome, design).fit(cov_type="cluster", cov_kwds={"groups": clusters}, use_t=True)
    value = float(fit.params[0])
    error = max(float(fit.cov_params()[0, 0]), _ROUNDING**2) ** 0.5
    spread = stats.t(fit.df_resid_inference, scale=error)
    margin = float(spread.isf(ALPHA / 2))
    return Coefficient(len(outcome), value, value - margin, value + margin, float(2 * spread.sf(abs(value))), error)


def effects(data: StudyData) -> tuple[Effect, ...]:
    frame = data.frame
    sizes = [name for name in ("duration", "words") if name in data.features]
    others = [name for name in data.features if name not in data.boundary_features]
    # A subtitle's time on screen is no better in a whole turn.
    trusted = [name for name in sizes if data.has_sound or name == "words"]
    families = [
        _effects(frame, data.features, "none"),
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
    if not features or frame.empty:
        return
    for feature, scores in normalised(frame, features).items():
        if fit := _within_speaker(frame, scores):
            yield Effect(feature, control, fit.count, fit.value, fit.low, fit.high, fit.p)


def _within_speaker(frame: Any, scores: Any) -> Coefficient | None:
    """Regress on the label, and on any covariates, after centring each speaker's turns in a recording."""
    table = pd.DataFrame({"score": scores, "humorous": frame.humorous.astype(float)})
    table = table.join(frame.filter(["after_laugh", "log_size", "squared"])).dropna()
    cell = frame.groupby(["recording_group", "person"]).ngroup()[table.index]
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
    return clustered(centred.score.to_numpy(), design, stretches(kept))


def _whole_turns(frame: Any) -> Any:
    """Join what a speaker says until another does. Such a turn is humorous if a laugh follows its end."""
    run = ((frame.person != frame.person.shift()) | (frame.recording != frame.recording.shift())).cumsum()
    runs = frame.groupby(run)
    whole = (
        runs[["recording", "recording_group", "person", "voice", "humorous"]]
        .last()
        .join(runs[["duration", "words"]].sum(min_count=1))
    )
    is_dialogue = (runs.size() <= _LONGEST_WHOLE_TURN) & (whole.person != UNKNOWN)
    is_dialogue &= whole.recording == whole.recording.shift(-1)
    if runs.size()[is_dialogue].sum() < _LEAST_IN_DIALOGUE * len(frame):
        return whole.iloc[:0]
    return whole[is_dialogue]


def differences(data: StudyData) -> tuple[Difference, ...]:
    """Compare the main speakers' own effects by Cochran's Q, and the genders with a speaker as the unit."""
    frame = data.frame[~data.frame.speaker.isin(POOLS)]
    if frame.speaker.nunique() < 2 or not data.features:
        return ()
    speakers = [turns for _, turns in frame.groupby("speaker")]
    by_speaker = []
    by_gender = []
    for feature, scores in normalised(frame, data.features).items():
        fits = []
        effects_by_gender: dict[str, list[float]] = {}
        for turns in speakers:
            if fit := _within_speaker(turns, scores[turns.index]):
                fits.append(fit)
                effects_by_gender.setdefault(turns.gender.iloc[0], []).append(fit.value)
        if len(fits) > 1:
            by_speaker.append(Difference("speaker", feature, len(fits), _cochran_p(fits)))
        groups = [effects_by_gender[name] for name in data.genders if len(effects_by_gender.get(name, ())) > 1]
        if len(groups) > 1 and max(map(np.ptp, groups)) > _ROUNDING:
            p = float(stats.f_oneway(*groups).pvalue)
            by_gender.append(Difference("gender", feature, sum(map(len, groups)), p))
    return tuple(with_holm(by_speaker + by_gender))


def _cochran_p(fits: Sequence[Coefficient]) -> float:
    values = np.array([fit.value for fit in fits])
    weights = np.array([fit.error**-2 for fit in fits])
    q = (weights * (values - np.average(values, weights=weights)) ** 2).sum()
    return float(stats.chi2.sf(q, len(fits) - 1))
