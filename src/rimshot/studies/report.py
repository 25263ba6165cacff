"""The report's page, and its tables with the paper's figure beside each of ours."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from rimshot.reports.page import render
from rimshot.studies import paper, plots
from rimshot.studies.adtree.branches import Branch
from rimshot.studies.results import (
    ADJUSTED,
    ALPHA,
    CONTROLS,
    WHOLE_TURNS,
    Accuracy,
    AnovaTerm,
    Count,
    Effect,
    Study,
)
from rimshot.turns.turn import PAPER_NAMES

_NONE = "–"


@dataclass(frozen=True, slots=True)
class TextTable:
    """A table as text, for the page and for LaTeX."""

    title: str
    columns: list[str]
    cells: list[list[str]]


@dataclass(frozen=True, slots=True)
class Node:
    branch: Branch
    children: list["Node"]


def page(study: Study) -> str:
    strict = [row for row in study.accuracy if (row.protocol, row.group) == ("strict", "all")]
    return render(
        "study.html",
        title="How humorous turns differ",
        study=study,
        paper=paper,
        headline=next((row for row in reversed(strict) if row.features not in CONTROLS), None),
        sections=sections(study),
        plots=plots.drawn(study),
        root=_nested(study.branches),
    )


def _nested(branches: Sequence[Branch]) -> Node | None:
    path: list[Node] = []
    for branch in branches:
        path[branch.depth :] = [Node(branch, [])]
        if branch.depth:
            path[-2].children.append(path[-1])
    return path[0] if path else None


def sections(study: Study) -> dict[str, list[TextTable]]:
    tables = {
        "turns": [_counts("Speaker", study.speakers), _counts("Gender", study.genders)],
        "effects": [_effects(study)],
        "accuracy": [_accuracy(study, by_gender=False), _accuracy(study, by_gender=True)],
        "means": list(_means(study)),
        "anova": [_anova(study, "gender"), _anova(study, "speaker")],
    }
    return {name: [table for table in section if table.cells] for name, section in tables.items()}


def _number(value: float | None, form: str = ".2f") -> str:
    return _NONE if value is None else format(value, form.replace(".", "z.")).replace("-", "−")


def _interval(value: float | None, low: float | None, high: float | None, form: str = ".2f") -> str:
    return _number(value, form) + (f" ({_number(low, form)} to {_number(high, form)})" if low is not None else "")


def _p(p: float | None) -> str:
    return "<0.001" if p is not None and p < 0.001 else _number(p, ".3f")


def _star(p: float | None) -> str:
    return "*" if p is not None and p < ALPHA else ""


def _counts(kind: str, counts: Sequence[Count]) -> TextTable:
    table = TextTable(f"Turns by {kind.lower()}", [kind, "Turns", "Of all turns", "Humorous", "Of their turns"], [])
    for row in counts:
        table.cells.append(
            [row.name, f"{row.turns:,}", f"{row.share:.1%}", f"{row.humorous:,}", f"{row.humorous_share:.1%}"]
        )
        if kind == "Gender":
            turns, humorous = paper.GENDERS.get(row.name, (0, 0))
            table.cells[-1].append(f"{humorous / turns:.1%} of {turns}" if turns else _NONE)
        else:
            table.cells[-1].append(row.gender or _NONE)
    table.columns.append("Paper" if kind == "Gender" else "Gender")
    return table


def _effects(study: Study) -> TextTable:
    found = {(effect.feature, effect.control): effect for effect in study.effects}
    differences = {(row.feature, row.factor): row.p_holm for row in study.differences}

    def cell(effect: Effect | None) -> str:
        return _interval(effect.d, effect.low, effect.high) + _star(effect.p_holm) if effect else _NONE

    def direction(humor: float, other: float, differs: bool) -> str:
        return ("higher" if humor > other else "lower") if differs else "no difference"

    return TextTable(
        "Effect of humor within speaker (d, with its 95% interval; * holds after Holm's correction)",
        [
            "Feature",
            "Effect",
            "Adjusted",
            "In whole turns",
            "Speakers differ (p)",
            "Genders differ (p)",
            "Paper",
        ],
        [
            [
                name,
                *(cell(found.get((feature, control))) for control in ("none", ADJUSTED, WHOLE_TURNS)),
                *(_p(differences.get((feature, factor))) for factor in ("speaker", "gender")),
                direction(*paper.MEANS["all"][feature]),
            ]
            for feature, name in PAPER_NAMES.items()
            if (feature, "none") in found
        ],
    )


def _means(study: Study) -> Iterator[TextTable]:
    for group in dict.fromkeys(row.group for row in study.means):
        cells = []
        for row in (row for row in study.means if row.group == group):
            humor, other, differs = paper.MEANS.get(group, {}).get(row.feature, (None, None, False))
            form = ".3f" if row.feature == "internal_silence" else ".2f"
            ours = [_number(row.humor, form), _number(row.non_humor, form) + _star(row.p)]
            test = [_number(row.t), _p(row.p), _p(row.p_holm), _interval(row.g, row.low, row.high)]
            theirs = [_number(humor, "g"), _number(other, "g") + ("*" if differs else "")]
            cells.append([PAPER_NAMES[row.feature], *ours, *test, *theirs])
        columns = [
            "Feature",
            "Humor",
            "Non-humor",
            "t",
            "p",
            "p (Holm)",
            "Hedges' g",
            "Paper: humor",
            "Paper: non-humor",
        ]
        yield TextTable(f"Means of {group} turns (* p < 0.05 before correction)", columns, cells)


def verdicts(terms: Sequence[AnovaTerm]) -> str:
    """Return the paper's Y or N for each term of one feature's ANOVA."""
    return "".join(_verdict(term.p) for term in terms)


def _verdict(p: float | None) -> str:
    if p is None:
        return _NONE
    return "Y" if p < ALPHA else "N"


def _anova(study: Study, factor: str) -> TextTable:
    def cell(term: AnovaTerm) -> str:
        return f"{_number(term.f, '.1f')}, {_number(term.partial_eta_squared, '.3f')}{_star(term.p_holm)}"

    cells = []
    for feature, name in PAPER_NAMES.items():
        terms = [term for term in study.anova if (term.factor, term.feature) == (factor, feature)]
        if terms:
            cells.append([name, *map(cell, terms), " ".join(verdicts(terms)), " ".join(paper.ANOVA[factor][feature])])
    return TextTable(
        f"ANOVA of humor and {factor} (F, partial η²; * holds after Holm's correction; Y is p < 0.05 before it)",
        ["Feature", "Humor", factor.capitalize(), "Interaction", "Here", "Paper"],
        cells,
    )


def _accuracy(study: Study, *, by_gender: bool) -> TextTable:
    strict = {(row.features, row.group): row for row in study.accuracy if row.protocol == "strict"}

    def scored(row: Accuracy | None) -> list[str]:
        if row is None:
            return [_NONE] * 3
        gain = _interval(100 * row.gain, 100 * row.low, 100 * row.high, "+.1f")
        star = _star(row.p_holm) if row.gain > 0 else ""
        return [f"{row.accuracy:.1%}", gain + star, _number(row.auc)]

    cells = []
    for row in study.accuracy:
        if row.protocol == "paper" and by_gender == (row.group != "all"):
            name = row.group if by_gender else row.features
            theirs = "{:.1%} over {:.1%}".format(*paper.ACCURACY[name]) if name in paper.ACCURACY else _NONE
            label = f"{name} alone" if not by_gender and name in CONTROLS else name
            ours = [*scored(row), *scored(strict.get((row.features, row.group)))]
            cells.append([label, f"{row.feature_count:,}", f"{row.baseline:.1%}", *ours, theirs])
    return TextTable(
        f"Accuracy by {'gender' if by_gender else 'group of features'} (* a gain after Holm's correction)",
        [
            "Gender" if by_gender else "Group",
            "Features",
            "Baseline",
            "Paper's protocol",
            "Gain",
            "AUC",
            "Strict",
            "Gain",
            "AUC",
            "Paper",
        ],
        cells,
    )
