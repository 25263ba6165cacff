"""A survey's results, as figures and as a page."""

import os
from itertools import groupby
from pathlib import Path

from rimshot.errors import RimshotError
from rimshot.reports.page import render
from rimshot.surveys.labels import LabelResults, label_results
from rimshot.surveys.ratings import SCALES, RatingResults, choice_results, rating_results, ratings_of
from rimshot.surveys.store import open_survey
from rimshot.system import staged

MEASURES = {
    "fluency": "Fluency, from 1 to 5",
    "humor": "Humor, from 1 to 5",
    "person": "Share taken for a person's",
    "funnier": "Share of choices won by the first",
}
# With fewer, only a very large difference can be told from the raters' own tastes.
FEW_RATERS = 6

_REPORT_TITLE_END = " · Rimshot</title>".encode()


def survey_results(survey: str | os.PathLike[str]) -> LabelResults | RatingResults:
    """Return what the answers that count show so far: agreement for labels, and means and tests for headlines.

    Args:
        survey: The survey's file.
    """
    with open_survey(survey, read_only=True) as opened:
        tasks, answers = opened.contents()
    if not answers:
        raise RimshotError(f"{survey} has no answers yet. Gather some with `rimshot survey serve` or `survey import`.")
    if opened.kind == "label":
        return label_results(tasks, answers)
    return rating_results(ratings_of(answers), len(answers)) if opened.kind == "rate" else choice_results(answers)


def caution(results: RatingResults) -> str | None:
    """Return what a reader must know about the raters before trusting the tests."""
    if results.raters is None or results.raters == 1:
        cause = "There is one rater" if results.raters else "The raters are not named"
        return f"{cause}, so the intervals and tests allow for repeated items only."
    if results.raters < FEW_RATERS:
        return f"With {results.raters} raters only a very large difference can show. More raters narrow the intervals."
    return None


def write_report(results: LabelResults | RatingResults, path: Path, source: Path) -> None:
    if path.suffix.lower() not in (".html", ".htm") or not path.parent.is_dir() or path.resolve() == source.resolve():
        raise RimshotError(f"{path} is no place for the report. Name an .html file in a folder that exists.")
    if isinstance(results, LabelResults):
        page = render("survey_labels.html", title=source.name, results=results)
    else:
        page = render(
            "survey_ratings.html",
            title=source.name,
            results=results,
            caution=caution(results),
            headings=MEASURES,
            scales=SCALES,
            means={measure: [*group] for measure, group in groupby(results.means, lambda mean: mean.measure)},
            tests={measure: [*group] for measure, group in groupby(results.comparisons, lambda test: test.measure)},
        )
    if path.exists() and path.stat().st_size and _REPORT_TITLE_END not in path.read_bytes():
        raise RimshotError(f"{path} is not one of Rimshot's reports. Choose another name, or delete it.")
    with staged(path) as draft:
        draft.write_bytes(page.encode(errors="replace"))
