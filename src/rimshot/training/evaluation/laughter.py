"""`evaluate laughter`: the detector against people's ratings and marks, and jokes followed across shows."""

import os
from collections.abc import Iterator, Sequence
from itertools import combinations
from pathlib import Path

import numpy as np
from scipy.signal import resample_poly
from scipy.stats import spearmanr

from rimshot.dialogue.events import Span, merged, seconds_within
from rimshot.models.in_use import Models
from rimshot.speech.audio import RATE, Samples, samples_of, track_of
from rimshot.speech.follow import follow_jokes
from rimshot.speech.laughter.detector import LAUGHTER, SoundDetector, events
from rimshot.speech.listen import listen
from rimshot.stats import Evaluation, Figure, bootstrap, share
from rimshot.training.datasets import speech as corpus
from rimshot.training.datasets.files import data_folder
from rimshot.training.datasets.splits import Part

# People timed only laughs during a joke. One that starts as it ends belongs to the pause.
_JOKE_MARGIN = 0.5
_ENDING_SECONDS = 0.5
_TELLING_SLACK = 1.0


def evaluate(
    *,
    data: str | os.PathLike[str] | None = None,
    model: str | os.PathLike[str] | None = None,
    part: Part = "test",
    quick: bool = False,
) -> Evaluation:
    """The dev part is five of the robot's shows. Unless `quick`, the test part transcribes all twelve."""
    folder = data_folder(data)
    detector = Models.of(model, ["laughter"]).load(SoundDetector, "laughter")
    figures = list(_show_figures(corpus.robot_shows(folder, part), detector))
    if part == "test":
        figures += [*_quiet_figures(folder, detector), *_sitcom_figures(folder, detector)]
        if not quick:
            figures += following_figures(corpus.robot_shows(folder), model)
    return Evaluation.of("laughter", detector.name, figures, part=part)


def _laughs(samples: Samples, detector: SoundDetector) -> list[Span]:
    with track_of(samples) as track:
        return events(detector.chances(track), LAUGHTER)


def _show_figures(shows: Sequence[corpus.Show], detector: SoundDetector) -> Iterator[Figure]:
    seconds = []
    ratings = []
    found = []
    confirmed = []
    for show in shows:
        laughs = _laughs(samples_of(show.path), detector)
        timed = merged(Span(*times) for times in show.timed_laughs)
        found += [seconds_within(laughs, *times) > 0 for times in show.timed_laughs]
        for telling in show.tellings:
            if telling.rating is not None:
                seconds.append(seconds_within(laughs, telling.end, telling.pause_end))
                ratings.append(telling.rating)
            if telling.has_timed_laughs:
                inside = (laugh for laugh in laughs if telling.start <= laugh.start < telling.end - _JOKE_MARGIN)
                confirmed += [seconds_within(timed, laugh.start, laugh.end) > 0 for laugh in inside]
    correlation = bootstrap(lambda ours, theirs: spearmanr(ours, theirs).statistic, seconds, ratings)
    yield Figure.of("The robot's pauses", "Laugh seconds against people's rating", "Spearman", correlation)
    yield Figure.of("The robot's jokes (%)", "Timed laughs that we found", "Rimshot", share(found))
    yield Figure.of("The robot's jokes (%)", "Our laughs that people also marked", "Rimshot", share(confirmed))


def _quiet_figures(data: Path, detector: SoundDetector) -> Iterator[Figure]:
    [silent] = (show.path for show in corpus.robot_shows(data) if show.path.name.startswith(corpus.SILENT_SHOW))
    sets = {
        "The show with no audience": [silent],
        "Unseen read speech": corpus.read_speech(data, "test"),
        "Unseen music and applause": [
            p for p, label in corpus.sound_clips(data, "test") if label in ("music", "applause")
        ],
    }
    for name, paths in sets.items():
        parts = []
        for samples in map(samples_of, paths):
            laughs = _laughs(samples, detector)
            length = len(samples) / RATE
            parts += [
                (seconds_within(laughs, at, min(at + 10, length)), min(10, length - at))
                for at in range(0, int(length), 10)
            ]
        estimate = bootstrap(lambda called, whole: called.sum() / whole.sum(), *np.transpose(parts))
        yield Figure.of("Time called laughter, by 10 s pieces (%)", name, "Rimshot", estimate)


def _sitcom_figures(data: Path, detector: SoundDetector) -> Iterator[Figure]:
    clips = [(samples_of(path), laughed) for path, _, laughed in corpus.sitcom_clips(data) if laughed is not None]
    versions: dict[str, list[Samples]] = {
        "As it is": [samples for samples, _ in clips],
        "20 dB quieter, 16 bits": [(np.round(samples * 3276.8) / 32768).astype(np.float32) for samples, _ in clips],
        "At 8 kHz": [resample_poly(resample_poly(samples, 1, 2), 2, 1).astype(np.float32) for samples, _ in clips],
    }
    for name, sounds in versions.items():
        ends = [any(laugh.end > len(s) / RATE - _ENDING_SECONDS for laugh in _laughs(s, detector)) for s in sounds]
        right = np.equal(ends, [laughed for _, laughed in clips])
        yield Figure.of("Whether a sitcom clip ends in a laugh (%)", name, "right", share(right))


def following_figures(shows: Sequence[corpus.Show], model: str | os.PathLike[str] | None) -> list[Figure]:
    """Compare the lines that are followed with the robot's own log of the jokes that it told."""

    def joke_at(show: corpus.Show, time: float) -> str | None:
        return next(
            (t.joke for t in show.tellings if t.start < time - _TELLING_SLACK / 2 <= t.end + _TELLING_SLACK), None
        )

    linked = set()
    is_wrong = []
    for followed in follow_jokes(listen([show.path for show in shows], model=model)):
        told = [(at, joke_at(shows[at], night.time)) for at, night in enumerate(followed.nights) if night]
        for (one, joke), (other, its_joke) in combinations([entry for entry in told if entry[1]], 2):
            is_wrong.append(joke != its_joke)
            if joke == its_joke:
                linked.add((one, other, joke))
    jokes = [{telling.joke for telling in show.tellings} for show in shows]
    pairs = [(a, b, joke) for a, b in combinations(range(len(shows)), 2) for joke in sorted(jokes[a] & jokes[b])]
    table = "The same joke in two of the twelve shows (%)"
    return [
        Figure.of(table, "Matched", "Rimshot", share([pair in linked for pair in pairs])),
        Figure.of(table, "Matches that are wrong", "Rimshot", share(is_wrong)),
    ]
