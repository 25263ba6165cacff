"""What `study` returns. Intervals are 95%, `p_holm` is corrected over a table's features, and None is untestable."""

import html
from dataclasses import dataclass, fields
from typing import Any, get_args

from rimshot.errors import RimshotError
from rimshot.studies.adtree.branches import Branch

ALPHA = 0.05
ADJUSTED, WHOLE_TURNS = "adjusted", "whole turns"
CONTROLS = ("speaker", "length+duration")


@dataclass(frozen=True, slots=True)
class Count:
    """A speaker's turns, or a gender's. `share` is of all turns, and `humorous_share` of these."""

    name: str
    gender: str | None
    turns: int
    share: float
    humorous: int
    humorous_share: float


@dataclass(frozen=True, slots=True)
class Means:
    """The paper's comparison, for "all" turns or a gender's: Student's t-test, and Hedges' g with its interval."""

    group: str
    feature: str
    humor: float | None
    non_humor: float | None
    humor_count: int
    non_humor_count: int
    t: float | None = None
    p: float | None = None
    p_holm: float | None = None
    g: float | None = None
    low: float | None = None
    high: float | None = None


@dataclass(frozen=True, slots=True)
class AnovaTerm:
    """A `term` (humor, the factor or interaction) of humor by gender or speaker, with type II sums of squares."""

    factor: str
    feature: str
    term: str
    df: int
    residual_df: int
    f: float | None = None
    p: float | None = None
    p_holm: float | None = None
    partial_eta_squared: float | None = None
    low: float | None = None
    high: float | None = None


@dataclass(frozen=True, slots=True)
class Effect:
    """Humorous turns less the others of the same speaker and recording, in that speaker's standard deviations.

    `control` is "none", "adjusted" (for length and a laugh just before), or "whole turns" (that no laugh has cut).
    """

    feature: str
    control: str
    count: int
    d: float
    low: float
    high: float
    p: float
    p_holm: float | None = None


@dataclass(frozen=True, slots=True)
class Difference:
    """A test of whether a feature's within-speaker effect differs between speakers, or between genders."""

    factor: str
    feature: str
    speakers: int
    p: float
    p_holm: float | None = None


@dataclass(frozen=True, slots=True)
class Accuracy:
    """Cross-validation by the "paper" or the "strict" protocol. The interval and test are of `gain` over `baseline`."""

    features: str
    group: str
    protocol: str
    feature_count: int
    count: int
    folds: int
    accuracy: float
    auc: float | None
    baseline: float
    gain: float
    low: float
    high: float
    p: float
    p_holm: float | None = None


@dataclass(frozen=True, slots=True)
class CurvePoint:
    training_turns: int
    accuracy: float
    low: float
    high: float


@dataclass(frozen=True, slots=True, repr=False)
class Study:
    """`findings` are the conclusions, and `notes` say what was left out or cannot be concluded."""

    turn_count: int
    humorous_share: float
    recording_count: int
    findings: tuple[str, ...]
    notes: tuple[str, ...]
    speakers: tuple[Count, ...]
    genders: tuple[Count, ...]
    means: tuple[Means, ...]
    anova: tuple[AnovaTerm, ...]
    effects: tuple[Effect, ...]
    differences: tuple[Difference, ...]
    accuracy: tuple[Accuracy, ...]
    learning_curve: tuple[CurvePoint, ...]
    branches: tuple[Branch, ...]
    tree: str | None
    signature: str

    def table(self, name: str) -> Any:
        """Return one of the fields that hold rows, such as "means", as a pandas frame."""
        import pandas as pd

        if name not in TABLES:
            raise RimshotError(f"A study has no table named {name}. Choose from {', '.join(TABLES)}.")
        return pd.DataFrame(getattr(self, name), columns=[column.name for column in fields(TABLES[name])])

    def __repr__(self) -> str:
        return f"<Study of {self.turn_count:,} turns, {self.humorous_share:.1%} humorous>"

    def _repr_html_(self) -> str:
        from rimshot.studies.report import page

        # A frame keeps the page's styles out of the notebook.
        return f'<iframe sandbox srcdoc="{html.escape(page(self))}" style="width:100%;height:48rem;border:0"></iframe>'


TABLES: dict[str, Any] = {
    field.name: row for field in fields(Study) for row in get_args(field.type)[:1] if row is not str
}
