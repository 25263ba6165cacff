"""The paper's counts, t-tests and two-way ANOVAs (sections 4 and 6 to 8), with effect sizes beside them."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from scipy import optimize, stats
from statsmodels.regression.linear_model import WLS
from statsmodels.stats.meta_analysis import effectsize_smd
from statsmodels.stats.multitest import multipletests

from rimshot.studies.results import ALPHA, Accuracy, AnovaTerm, Count, Difference, Effect, Means
from rimshot.studies.study_data import StudyData

Tested = TypeVar("Tested", Means, AnovaTerm, Effect, Difference, Accuracy)

# A spread this small beside the values themselves is rounding.
_ROUNDING = 1e-9
_LARGEST_NONCENTRALITY = 1e7


def with_holm(family: Iterable[Tested]) -> list[Tested]:
    rows = list(family)
    tested = [row.p for row in rows if row.p is not None]
    corrected = iter(multipletests(tested, method="holm")[1].tolist() if tested else ())
    return [row if row.p is None else replace(row, p_holm=next(corrected)) for row in rows]


def counts(frame: Any, by: str) -> tuple[Count, ...]:
    rows = []
    for name, turns in frame[frame[by] != ""].groupby(by):
        humorous = int(turns.humorous.sum())
        share = len(turns) / len(frame)
        rows.append(Count(name, turns.gender.iloc[0] or None, len(turns), share, humorous, humorous / len(turns)))
    return tuple(sorted(rows, key=lambda row: -row.turns))


def means(data: StudyData) -> tuple[Means, ...]:
    frame = data.frame
    groups = {"all": frame} | {gender: frame[frame.gender == gender] for gender in data.genders}
    return tuple(
        row
        for group, turns in groups.items()
        for row in with_holm(_compared(group, feature, turns) for feature in data.features)
    )


def _compared(group: str, feature: str, frame: Any) -> Means:
    humor = frame[feature][frame.humorous].dropna()
    other = frame[feature][~frame.humorous].dropna()
    sides = (humor, other)
    mean_humor, mean_other = (float(side.mean()) if len(side) else None for side in sides)
    row = Means(group, feature, mean_humor, mean_other, len(humor), len(other))
    if min(map(len, sides)) < 2 or max(humor.std(), other.std()) <= _ROUNDING * frame[feature].abs().max():
        return row
    summary = [number for side in sides for number in (side.mean(), side.std(), len(side))]
    t, p = stats.ttest_ind_from_stats(*summary)
    g, variance = effectsize_smd(*summary)
    low, high = stats.norm.interval(1 - ALPHA, g, variance**0.5)
    return replace(row, t=float(t), p=float(p), g=float(g), low=float(low), high=float(high))


def anova(data: StudyData) -> tuple[AnovaTerm, ...]:
    rows: list[AnovaTerm] = []
    for factor in ("gender", "speaker"):
        frame = data.frame[data.frame[factor] != ""]
        if frame[factor].nunique() > 1 and frame.humorous.nunique() > 1:
            terms = [term for feature in data.features for term in _two_way(frame, factor, feature)]
            for name in ("humor", factor, "interaction"):
                rows += with_holm(term for term in terms if term.term == name)
    return tuple(rows)


def _two_way(frame: Any, factor: str, feature: str) -> Iterator[AnovaTerm]:
    """Compare nested models of the cell means, which stays right when a speaker has no turn of one class."""
    cells = frame.groupby([factor, "humorous"])[feature].agg(["mean", "var", "count"]).query("count > 0").reset_index()
    within = (cells["var"] * (cells["count"] - 1)).sum()
    residual_df = int((cells["count"] - 1).sum())
    is_testable = within**0.5 > _ROUNDING * cells["mean"].abs().max() * residual_df**0.5

    def misfit(*columns: str) -> Any:
        """Return a model's sum of squares between cells, and its degrees of freedom."""
        design = pd.get_dummies(cells[list(columns)].astype(str), dtype=float, drop_first=True).assign(constant=1.0)
        rank = np.linalg.matrix_rank(design)
        if rank == len(cells):
            return np.zeros(2)
        basis = np.linalg.svd(design)[0][:, :rank]
        return np.array([WLS(cells["mean"].to_numpy(), basis, cells["count"].to_numpy()).fit().ssr, len(cells) - rank])

    if cells.empty:
        yield from (AnovaTerm(factor, feature, term, 0, 0) for term in ("humor", factor, "interaction"))
        return
    additive = misfit(factor, "humorous")
    terms = {"humor": misfit(factor) - additive, factor: misfit("humorous") - additive, "interaction": additive}
    for term, (squares, df) in terms.items():
        row = AnovaTerm(factor, feature, term, int(df), residual_df)
        if is_testable and df:
            f = float(max(squares, 0) / df / (within / residual_df))
            low, high = _eta_interval(f, row.df, residual_df)
            eta = f * row.df / (f * row.df + residual_df)
            row = replace(
                row, f=f, p=float(stats.f.sf(f, df, residual_df)), partial_eta_squared=eta, low=low, high=high
            )
        yield row


def _eta_interval(f: float, df: int, residual_df: int) -> list[float | None]:
    """Invert the noncentral F distribution (Steiger 2004)."""
    if f * df > _LARGEST_NONCENTRALITY:
        return [None, None]

    def limit(level: float) -> float:
        def excess(noncentrality: float) -> float:
            return float(np.nan_to_num(stats.ncf.cdf(f, df, residual_df, noncentrality))) - level

        found: float = optimize.brentq(excess, 0, 10 * f * df + 100, rtol=1e-6) if excess(0) > 0 else 0.0
        return found / (found + df + residual_df + 1)

    return [limit(1 - ALPHA / 2), limit(ALPHA / 2)]
