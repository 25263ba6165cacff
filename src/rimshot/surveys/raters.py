"""Listing a survey's raters, and setting one's answers aside."""

import os
from collections.abc import Iterable
from dataclasses import replace

from rimshot.errors import RimshotError
from rimshot.surveys.records import Rater
from rimshot.surveys.store import open_survey

PathLike = str | os.PathLike[str]


def survey_raters(survey: PathLike) -> list[Rater]:
    """Return everyone who has answered a survey, removed or not, in the order that they came.

    Args:
        survey: The survey's file.
    """
    with open_survey(survey, read_only=True) as opened:
        return opened.raters()


def remove_raters(survey: PathLike, raters: str | Iterable[str]) -> list[Rater]:
    """Stop counting some raters' answers, even later ones, and return those raters. The survey keeps the answers.

    Args:
        survey: The survey's file.
        raters: A name that `survey_raters` gives, or several.
    """
    return _set_removed(survey, raters, is_removed=True)


def restore_raters(survey: PathLike, raters: str | Iterable[str]) -> list[Rater]:
    """Count removed raters' answers again, and return those raters. Rejected assignments stay rejected.

    Args:
        survey: The survey's file.
        raters: A name that `survey_raters` gives, or several.
    """
    return _set_removed(survey, raters, is_removed=False)


def _set_removed(survey: PathLike, raters: str | Iterable[str], *, is_removed: bool) -> list[Rater]:
    names = [raters] if isinstance(raters, str) else list(dict.fromkeys(raters))
    with open_survey(survey) as opened:
        known = {rater.name: rater for rater in opened.raters()}
        for name in names:
            if name not in known:
                raise RimshotError(
                    f"{survey} has no answers from {name!r}, so nothing was changed. "
                    "`rimshot survey raters` lists the names."
                )
        opened.set_removed(names, is_removed)
    return [replace(known[name], removed=is_removed) for name in names]
