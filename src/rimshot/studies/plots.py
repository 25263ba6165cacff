"""The report's plots, as SVG that takes its colours from the page. They hold no text of the user's."""

import io
import re
from collections.abc import Sequence
from typing import Any

import matplotlib
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter, StrMethodFormatter

from rimshot.studies import paper
from rimshot.studies.results import CONTROLS, Study
from rimshot.turns.turn import PAPER_NAMES

# These colours are replaced by the page's CSS variables, so that the plots follow its theme.
_STAND_INS = [f"#01020{number}" for number in range(6)]
_INK, _FAINT, _RULE, _BLUE, _ORANGE, _GREEN = _STAND_INS
_VARIABLES = dict(zip(_STAND_INS, ("ink", "faint", "rule", "pitch", "laugh", "applause"), strict=True))
_STYLE: Any = {
    **dict.fromkeys(("text.color", "axes.labelcolor", "xtick.labelcolor", "ytick.labelcolor"), _INK),
    **dict.fromkeys(("axes.edgecolor", "grid.color", "xtick.color", "ytick.color"), _RULE),
    **dict.fromkeys(("axes.spines.top", "axes.spines.right", "legend.frameon", "text.usetex"), False),
    "svg.fonttype": "none",
    "svg.hashsalt": "rimshot",
    "font.size": 10,
}
_WIDTH = 5.0

Point = tuple[str, float, float, float]


def drawn(study: Study) -> dict[str, str]:
    wanted = (
        ("effects", _effects, study.effects),
        ("accuracy", _accuracy, study.accuracy),
        ("curve", _curve, study.learning_curve),
    )
    with matplotlib.rc_context(_STYLE):
        return {name: _svg(draw(study)) for name, draw, rows in wanted if rows}


def _svg(figure: Figure) -> str:
    figure.legend(loc="outside upper left", ncols=2, fontsize=9)
    text = io.StringIO()
    figure.savefig(text, format="svg", transparent=True)
    svg = re.sub(
        r"(?s)\A.*?(?=<svg)|<metadata>.*?</metadata>|<style.*?</style>| xmlns(?::xlink)?=\S+", "", text.getvalue()
    )
    return re.sub("|".join(_VARIABLES), lambda found: f"var(--{_VARIABLES[found[0]]})", svg)


def _dots(series: Sequence[tuple[str, str, str, list[Point]]], line: float) -> tuple[Figure, Any]:
    """Draw a row for each name, and in it each series' value with its interval."""
    series = [one for one in series if one[-1]]
    names = list(dict.fromkeys(point[0] for *_, points in series for point in points))
    figure = Figure((_WIDTH, 1.3 + 0.36 * len(names)), layout="constrained")
    axes = figure.subplots()
    for number, (label, colour, marker, points) in enumerate(series):
        labels, values, lows, highs = zip(*points, strict=True)
        places = [names.index(name) + 0.22 * (number - (len(series) - 1) / 2) for name in labels]
        axes.hlines(places, lows, highs, colour)
        axes.plot(values, places, marker, color=colour, markersize=4.5, label=label)
    axes.axvline(line, color=_FAINT, linewidth=0.8, linestyle="--")
    axes.set_yticks(range(len(names)), names)
    axes.set_yticks([place + 0.5 for place in range(len(names))], minor=True)
    axes.grid(axis="y", which="minor", linewidth=0.5)
    axes.tick_params(axis="y", which="both", length=0)
    axes.set_ylim(len(names) - 0.5, -0.5)
    return figure, axes


def _effects(study: Study) -> Figure:
    pooled = [
        (PAPER_NAMES[row.feature], row.g, row.low, row.high)
        for row in study.means
        if row.group == "all" and row.g is not None and row.low is not None and row.high is not None
    ]
    within, controlled = (
        [(PAPER_NAMES[e.feature], e.d, e.low, e.high) for e in study.effects if (e.control == "none") == is_plain]
        for is_plain in (True, False)
    )
    series = [
        ("All speakers pooled", _FAINT, "s", pooled),
        ("Within speaker", _BLUE, "o", within),
        ("Adjusted, or in whole turns", _ORANGE, "D", controlled),
    ]
    figure, axes = _dots(series, 0)
    axes.set_xlabel("Humorous less other turns (SD)")
    return figure


def _accuracy(study: Study) -> Figure:
    rows = [row for row in study.accuracy if row.group == "all"]

    def points(protocol: str) -> list[Point]:
        return [
            (f"{r.features} alone" if r.features in CONTROLS else r.features, 100 * r.gain, 100 * r.low, 100 * r.high)
            for r in rows
            if r.protocol == protocol
        ]

    theirs = [
        (name, *[100 * (accuracy - baseline)] * 3)
        for name, (accuracy, baseline) in paper.ACCURACY.items()
        if any(row.features == name for row in rows)
    ]
    series: list[Any] = [
        ("Paper's protocol", _BLUE, "o", points("paper")),
        ("Strict", _ORANGE, "D", points("strict")),
        ("The paper's own result", _GREEN, "x", theirs),
    ]
    figure, axes = _dots(series, 0)
    axes.set_xlabel("Points above the baseline")
    return figure


def _curve(study: Study) -> Figure:
    figure = Figure((_WIDTH, 3.4), layout="constrained")
    axes = figure.subplots()
    points = study.learning_curve
    turns = [point.training_turns for point in points]
    axes.fill_between(turns, [p.low for p in points], [p.high for p in points], color=_BLUE, alpha=0.15, linewidth=0)
    axes.plot(turns, [point.accuracy for point in points], "o-", color=_BLUE, markersize=4.5, label="Accuracy")
    axes.axhline(study.accuracy[0].baseline, color=_FAINT, linewidth=0.8, linestyle="--", label="Baseline")
    axes.set_xlabel("Turns in training")
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    return figure
