"""`evaluate study`: the paper's study again, on the text of Friends and on the audio of stand-up."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from rimshot.errors import require_extra
from rimshot.language.words import spoken_words
from rimshot.stats import Estimate, Evaluation, Figure, bootstrap, share
from rimshot.studies import paper
from rimshot.studies.report import verdicts
from rimshot.studies.results import ALPHA, Study
from rimshot.studies.run import study
from rimshot.training.datasets import sitcoms
from rimshot.training.datasets.files import data_folder, require
from rimshot.training.evaluation.missing import left_out_if_missing
from rimshot.training.evaluation.study.open_mic import turn_tables
from rimshot.turns.corpus import read_turns
from rimshot.turns.turn import PAPER_NAMES, LabelledTurn


def evaluate(*, data: str | os.PathLike[str] | None = None, quick: bool = False) -> Evaluation:
    """Run the study on the paper's six episodes, on all of Friends, and (unless `quick`) on Open Mic's audio."""
    folder = data_folder(data)
    notes: list[str] = []
    open_mic_speakers = None
    if not quick:
        with left_out_if_missing("the study of Open Mic's audio, with all figures of prosody", notes):
            open_mic_speakers = require(folder / "speech/openmic/speakers.csv")
            require_extra("speech")
    genders = sitcoms.friends_genders(folder)
    corpora = {
        "Six episodes": (_friends(sitcoms.episodes_of_the_paper(folder)), genders),
        "All of Friends": (_friends(sitcoms.episodes(folder, "friends")), genders),
    }
    if open_mic_speakers is not None:
        # Read one by one, a special's clips keep its name, and so make one recording.
        clips = [turn for table in turn_tables(folder) for turn in read_turns(table)]
        corpora["Open Mic"] = clips, open_mic_speakers
    figures: list[Figure] = []
    for name, (turns, speakers) in corpora.items():
        result = study(turns, speakers=speakers)
        figures += [*_turns(name, turns), *_effects(name, result), *_anova(name, result), *_accuracy(name, result)]
    return Evaluation.of("study", "adtree-10", figures, notes, audio="open-mic" if "Open Mic" in corpora else "no")


def _friends(episodes: Sequence[Path]) -> list[LabelledTurn]:
    return [replace(t, speaker=sitcoms.FULL_NAMES.get(t.speaker or "", t.speaker)) for t in read_turns(episodes)]


def _turns(name: str, turns: Sequence[LabelledTurn]) -> Iterator[Figure]:
    labels = [turn.humorous for turn in turns]
    row = f"{name} (paper: {paper.HUMOROUS / paper.TURNS:.1%} of {paper.TURNS:,})"
    yield Figure.of("Turns (%)", row, "humorous", share(labels))
    humor, other, _ = paper.MEANS["all"]["words"]
    for column, label in (("humor", True), ("non-humor", False)):
        spoken = [spoken_words(turn.text) for turn in turns if turn.humorous == label]
        lengths = [len(words) for words in spoken if words]
        estimate = replace(bootstrap(np.mean, lengths), count=len(turns))
        yield Figure.of("Words in a turn", f"{name} (paper: {humor}, {other})", column, estimate)


def _effects(name: str, result: Study) -> Iterator[Figure]:
    table = f"{name}: humorous less other turns, in standard deviations"

    def row_of(feature: str) -> str:
        humor, other, differs = paper.MEANS["all"][feature]
        return f"{PAPER_NAMES[feature]} (paper: {('+' if humor > other else '-') if differs else '0'})"

    for row in result.means:
        if row.group == "all" and row.g is not None and row.low is not None and row.high is not None:
            estimate = Estimate(row.g, row.low, row.high, row.humor_count + row.non_humor_count)
            yield Figure.of(table, row_of(row.feature), "pooled", estimate)
    for effect in result.effects:
        estimate = Estimate(effect.d, effect.low, effect.high, effect.count)
        yield Figure.of(table, row_of(effect.feature), effect.control.replace("none", "within speaker"), estimate)


def _anova(name: str, result: Study) -> Iterator[Figure]:
    for term in result.anova:
        if term.partial_eta_squared is not None and term.low is not None and term.high is not None:
            terms = [other for other in result.anova if (other.factor, other.feature) == (term.factor, term.feature)]
            yield Figure.of(
                f"{name}: ANOVA of humor and {term.factor}, with Y for p < {ALPHA}; partial eta squared (%)",
                f"{PAPER_NAMES[term.feature]}: {verdicts(terms)} (paper: {paper.ANOVA[term.factor][term.feature]})",
                term.term,
                Estimate(
                    term.partial_eta_squared, term.low, term.high, term.residual_df + sum(t.df for t in terms) + 1
                ),
            )


def _accuracy(name: str, result: Study) -> Iterator[Figure]:
    table = f"{name}: accuracy (%)"
    for row in result.accuracy:
        key = row.features if row.group == "all" else row.group
        theirs = "paper: {:.1%} over {:.1%}".format(*paper.ACCURACY[key]) if key in paper.ACCURACY else "a control"
        label = f"{key} ({theirs})"
        if row.protocol == "paper":
            majority = np.arange(row.count) < round(row.baseline * row.count)
            yield Figure.of(table, label, "baseline", share(majority))
        estimate = Estimate(row.accuracy, row.baseline + row.low, row.baseline + row.high, row.count)
        yield Figure.of(table, label, f"{row.protocol} protocol", estimate)
