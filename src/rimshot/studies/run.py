"""`study`: from labelled turns to findings."""

import os
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import Any

from rimshot import __version__
from rimshot.errors import RimshotError, require_extra
from rimshot.studies.adtree.branches import printed
from rimshot.studies.results import Study
from rimshot.studies.speakers import genders_by_key, read_genders
from rimshot.system import core_count
from rimshot.turns.corpus import read_corpus
from rimshot.turns.sources import files_in, is_one_source

MOST_ITERATIONS = 100


def study(
    turns: Any,
    *,
    speakers: str | os.PathLike[str] | Mapping[str, str] | None = None,
    output: str | os.PathLike[str] | None = None,
    iterations: int = 10,
    guest_share: float = 0.05,
    columns: Mapping[str, str] | None = None,
    encoding: str | None = None,
    seed: int = 0,
    jobs: int | None = None,
    progress: Callable[[str, float], None] = lambda step, share: None,
) -> Study:
    """Ask how humorous turns differ from the rest, as Purandare & Litman 2006 did and as a reviewer would today.

    Args:
        turns: One or several of: a file or folder, a `Listening`, a pandas or Polars frame.
        speakers: The speakers' genders, as a table's path or a mapping.
        output: The report's .html file, or a folder for it.
        iterations: The number of the ADTree's iterations.
        guest_share: A speaker with less than this share of the turns is a GUEST.
        columns: The names of a table's label, text, speaker, recording or gender column, as in `{"label": "y"}`.
        encoding: The encoding of the text files of `turns` and `speakers`, where it cannot be worked out.
        seed: The seed of the folds.
        jobs: The most cores to use.
        progress: Called with each step's name and the share of the work that is done.
    """
    require_extra("study")
    from rimshot.studies import classical, effects, exports, findings, recognition
    from rimshot.studies.destination import checked_destination
    from rimshot.studies.study_data import StudyData

    _check_options(iterations, guest_share, seed)
    cores = core_count(jobs)
    sources = [turns] if is_one_source(turns) else list(turns)
    inputs = files_in(sources)
    if isinstance(speakers, str | os.PathLike):
        inputs.append(Path(speakers))
    report = None if output is None else checked_destination(Path(output), inputs)
    genders = None if speakers is None else read_genders(speakers, encoding)

    progress("Reading turns", 0.0)
    corpus = read_corpus(sources, columns=columns, encoding=encoding)
    if not corpus.turns:
        raise RimshotError(" ".join(["There are no turns to study. Check that the input holds speech.", *corpus.notes]))
    if genders is None:
        given = {(turn.speaker, turn.gender) for turn in corpus.turns if turn.speaker}
        genders = genders_by_key(given, "The gender column")
    data = StudyData.of(corpus.turns, genders, guest_share)
    frame = data.frame

    progress("Testing features", 0.1)
    result = Study(
        turn_count=len(frame),
        humorous_share=float(frame.humorous.mean()),
        recording_count=int(frame.recording.nunique()),
        findings=(),
        notes=(),
        speakers=classical.counts(frame, "speaker"),
        genders=classical.counts(frame, "gender"),
        means=classical.means(data),
        anova=classical.anova(data),
        effects=effects.effects(data),
        differences=effects.differences(data),
        accuracy=(),
        learning_curve=(),
        branches=(),
        tree=None,
        signature=f"rimshot:{__version__}|iterations:{iterations}|guest_share:{guest_share}|seed:{seed}",
    )
    if effects.is_enough(frame.humorous) and recognition.possible_groups(data):
        with ThreadPoolExecutor(min(cores, recognition.FOLDS)) as pool:
            experiment = recognition.Experiment(data, iterations, seed, pool.map)
            progress("Cross-validating", 0.25)
            accuracy = experiment.accuracies()
            progress("Drawing the learning curve", 0.75)
            curve, branches = experiment.curve_and_tree()
        tree = printed(branches, "non-humor", "humor")
        result = replace(result, accuracy=accuracy, learning_curve=curve, branches=branches, tree=tree)
    notes = (*findings.notes(result, data), *corpus.notes)
    result = replace(result, findings=findings.findings(result, data), notes=notes)
    if report:
        progress("Writing the report", 0.95)
        exports.write_report(report, result, data)
    return result


def _check_options(iterations: int, guest_share: float, seed: int) -> None:
    if not 1 <= iterations <= MOST_ITERATIONS:
        raise RimshotError(f"Ask for 1 to {MOST_ITERATIONS} iterations, not {iterations}.")
    if not 0.005 <= guest_share < 1:
        raise RimshotError(f"The guest share is from 0.005 to under 1, such as 0.05; not {guest_share}.")
    if not 0 <= seed < 2**32:
        raise RimshotError(f"The seed is a whole number from 0 to {2**32 - 1}, not {seed}.")
