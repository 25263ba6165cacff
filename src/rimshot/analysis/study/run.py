"""`study`: from labelled turns to findings."""

import os
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import Any

from rimshot import __version__
from rimshot.analysis.adtree_branches import printed
from rimshot.analysis.study.results import Study
from rimshot.analysis.study.speakers import genders_by_key, read_genders
from rimshot.analysis.turns import Turn, files_in, is_one_source, read_turns
from rimshot.errors import RimshotError, require_extra
from rimshot.system import core_count

MOST_ITERATIONS = 100
_FEWEST_IN_A_COPY = 10


def study(
    turns: Any,
    *,
    speakers: str | os.PathLike[str] | Mapping[str, str] | None = None,
    output: str | os.PathLike[str] | None = None,
    iterations: int = 10,
    guest_share: float = 0.05,
    columns: Mapping[str, str] | None = None,
    seed: int = 0,
    jobs: int | None = None,
    progress: Callable[[str, float], None] = lambda step, share: None,
) -> Study:
    """Ask how humorous turns differ from the rest, as Purandare & Litman 2006 did and as a reviewer would today.

    `turns` is one or several of: a file or folder, a `Listening`, a pandas or Polars frame. `speakers` gives genders,
    as a table or a mapping. `output` is the report's .html file, or a folder for it. See docs/study.md.
    """
    require_extra("study")
    from rimshot.analysis.study import classical, effects, exports, findings, recognition
    from rimshot.analysis.study.sample import Sample

    _check_options(iterations, guest_share, seed)
    sources, cores = [turns] if is_one_source(turns) else list(turns), core_count(jobs)
    inputs = files_in(sources) + ([Path(speakers)] if isinstance(speakers, str | os.PathLike) else [])
    report = None if output is None else exports.checked_report(Path(output), inputs)
    genders = None if speakers is None else read_genders(speakers)

    progress("Reading turns", 0.0)
    read, remarks = _without_copies(read_turns(sources, columns=columns))
    if not read:
        raise RimshotError("There are no turns to study. Check that the input holds speech.")
    if genders is None:
        genders = genders_by_key({(turn.speaker, turn.gender) for turn in read if turn.speaker}, "The gender column")
    sample = Sample.of(read, genders, guest_share)
    frame = sample.frame

    progress("Testing features", 0.1)
    result = Study(
        turn_count=len(frame),
        humorous_share=float(frame.humorous.mean()),
        recording_count=int(frame.recording.nunique()),
        findings=(),
        notes=(),
        speakers=classical.counts(frame, "speaker"),
        genders=classical.counts(frame, "gender"),
        means=classical.means(sample),
        anova=classical.anova(sample),
        effects=effects.effects(sample),
        differences=effects.differences(sample),
        accuracy=(),
        learning_curve=(),
        branches=(),
        tree=None,
        signature=f"rimshot:{__version__}|iterations:{iterations}|guest_share:{guest_share}|seed:{seed}",
    )
    if effects.is_enough(frame.humorous) and recognition.possible_groups(sample):
        with ThreadPoolExecutor(min(cores, recognition.FOLDS)) as pool:
            experiment = recognition.Experiment(sample, iterations, seed, pool.map)
            progress("Cross-validating", 0.25)
            accuracy = experiment.accuracies()
            progress("Drawing the learning curve", 0.75)
            curve, branches = experiment.curve_and_tree()
        tree = printed(branches, "non-humor", "humor")
        result = replace(result, accuracy=accuracy, learning_curve=curve, branches=branches, tree=tree)
    result = replace(
        result, findings=findings.findings(result, sample), notes=(*findings.notes(result, sample), *remarks)
    )
    if report:
        progress("Writing the report", 0.95)
        exports.write_report(report, result, sample)
    return result


def _check_options(iterations: int, guest_share: float, seed: int) -> None:
    if not 1 <= iterations <= MOST_ITERATIONS:
        raise RimshotError(f"Ask for 1 to {MOST_ITERATIONS} iterations, not {iterations}.")
    if not 0.005 <= guest_share < 1:
        raise RimshotError(f"The guest share is from 0.005 to under 1, such as 0.05; not {guest_share}.")
    if not 0 <= seed < 2**32:
        raise RimshotError(f"The seed is a whole number from 0 to {2**32 - 1}, not {seed}.")


def _without_copies(turns: Sequence[Turn]) -> tuple[list[Turn], list[str]]:
    """Gather each recording's turns. A second copy of a recording would count twice, and leak across folds."""
    recordings: dict[str, list[Turn]] = {}
    for turn in turns:
        recordings.setdefault(turn.recording, []).append(turn)
    seen, kept, copies = set(), list[Turn](), []
    for name, own in recordings.items():
        content = tuple((turn.speaker, turn.text, turn.humorous, *turn.prosody.values()) for turn in own)
        if content in seen and len(own) >= _FEWEST_IN_A_COPY:
            copies.append(Path(name).name)
        else:
            seen.add(content)
            kept += own
    return kept, [f"Left out as copies of other recordings: {', '.join(copies)}."] * bool(copies)
