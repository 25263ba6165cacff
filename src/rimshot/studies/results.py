"""What `study` returns. Intervals are 95%, `p_holm` is corrected over a table's features, and None is untestable."""

import html
from dataclasses import dataclass, fields
from typing import Any, get_args

from rimshot.errors import RimshotError
from rimshot.studies.adtree.branches import Branch

ALPHA = 0.05
ADJUSTED = "adjusted"
WHOLE_TURNS = "whole turns"
CONTROLS = ("speaker", "length+duration")


@dataclass(frozen=True, slots=True)
class Count:
    """The turns of one speaker or gender.

    Attributes:
        name: The speaker or gender.
        gender: The gender, if one was given.
        turns: The number of turns.
        share: Their share of all turns.
        humorous: How many of them are humorous.
        humorous_share: That as a share of `turns`.
    """

    name: str
    gender: str | None
    turns: int
    share: float
    humorous: int
    humorous_share: float


@dataclass(frozen=True, slots=True)
class Means:
    """The paper's comparison of humorous turns with the others.

    Attributes:
        group: "all", or a gender.
        feature: The feature compared.
        humor: Its mean in humorous turns.
        non_humor: Its mean in the others.
        humor_count: The humorous turns that have a value.
        non_humor_count: The others that have one.
        t: Student's t.
        p: The p-value.
        p_holm: The p-value after Holm's correction over the features.
        g: Hedges' g.
        low: The lower end of the 95% interval of `g`.
        high: Its upper end.
    """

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
    """One term of a two-way ANOVA, with type II sums of squares.

    Attributes:
        factor: What humor is crossed with: "gender" or "speaker".
        feature: The feature tested.
        term: "humor", the factor or "interaction".
        df: The term's degrees of freedom.
        residual_df: Those of the residuals.
        f: The F statistic.
        p: The p-value.
        p_holm: The p-value after Holm's correction over the features.
        partial_eta_squared: The size of the effect.
        low: The lower end of the 95% interval of that size.
        high: Its upper end.
    """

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
    """Humorous turns less the others of the same speaker and recording.

    Attributes:
        feature: The feature compared.
        control: "none", "adjusted" (for length and a laugh just before), or "whole turns" (that no laugh has cut).
        count: The turns that could be compared.
        d: The difference, in the speaker's standard deviations.
        low: The lower end of the 95% interval of `d`.
        high: Its upper end.
        p: The p-value.
        p_holm: The p-value after Holm's correction over the features.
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
    """A test of whether a feature's within-speaker effect differs between speakers, or between genders.

    Attributes:
        factor: "speaker" or "gender".
        feature: The feature tested.
        speakers: The number of speakers compared.
        p: The p-value.
        p_holm: The p-value after Holm's correction over all these tests.
    """

    factor: str
    feature: str
    speakers: int
    p: float
    p_holm: float | None = None


@dataclass(frozen=True, slots=True)
class Accuracy:
    """The cross-validation of one group of features.

    Attributes:
        features: The group of features, such as "lexical+prosody".
        group: The turns used: "all", or a gender's.
        protocol: "paper" or "strict".
        feature_count: The number of features.
        count: The number of turns.
        folds: The number of folds.
        accuracy: The share of held-out turns that were labelled rightly.
        auc: The mean area under the ROC curve of a fold.
        baseline: The accuracy of always guessing the commoner class.
        gain: `accuracy` less `baseline`.
        low: The lower end of the 95% interval of `gain`.
        high: Its upper end.
        p: The p-value.
        p_holm: The p-value after Holm's correction within the protocol.
    """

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
    """One point of the learning curve.

    Attributes:
        training_turns: The number of turns trained on.
        accuracy: The share of held-out turns that were labelled rightly.
        low: The lower end of the 95% interval of `accuracy`.
        high: Its upper end.
    """

    training_turns: int
    accuracy: float
    low: float
    high: float


@dataclass(frozen=True, slots=True, repr=False)
class Study:
    """What `study` found. A figure that cannot be computed is None.

    Attributes:
        turn_count: The number of turns studied.
        humorous_share: The share of them that are humorous.
        recording_count: The number of recordings.
        findings: The conclusions, in sentences.
        notes: What was left out or cannot be concluded.
        speakers: Each speaker's turns.
        genders: Each gender's turns.
        means: Each feature's means in humorous and other turns.
        anova: Humor by gender and by speaker.
        effects: The within-speaker effects, plain and under a control.
        differences: Whether those differ between speakers or genders.
        accuracy: How well each group of features tells humorous turns.
        learning_curve: Accuracy by the number of training turns, for the fullest group.
        branches: The nodes of the tree of all turns, in the order of printing.
        tree: That tree as Weka prints it, or None if there are too few turns.
        signature: The version and options that gave this result.
    """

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
        """Return one of the fields that hold rows as a pandas frame.

        Args:
            name: The field, such as "means".
        """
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


# The type of row in each field of `Study` that holds a table.
TABLES: dict[str, Any] = {
    field.name: row for field in fields(Study) for row in get_args(field.type)[:1] if row is not str
}
