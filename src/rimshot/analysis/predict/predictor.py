"""`predict_laughs`: the chance that each line of a script gets a laugh."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from rimshot.analysis.predict.segments import KEPT_TOKENS, Spoken, segments_of
from rimshot.analysis.turns import COLUMN_NAMES, PAPER_NAMES, cue_runs, measures_in
from rimshot.dialogue.labels import speaker_and_words, without_notes
from rimshot.dialogue.transcripts import plain_cues, read_transcript
from rimshot.errors import RimshotError
from rimshot.files.names import names_a_table
from rimshot.inputs import column_of, fault_in
from rimshot.models.folder import Model, load_model
from rimshot.models.linear import logit_of, sigmoid
from rimshot.models.on_demand import EncoderOnDemand
from rimshot.tables.read import Layout, read_cells
from rimshot.tables.table import Column, Row, text_of

DELIVERY = (*PAPER_NAMES, "f0_range_semitones", "pause_before_last_phrase")

_DIGITS = 4


@dataclass(frozen=True, slots=True)
class LinePrediction:
    """`score` is the chance of a laugh in or after the line, and `likely` says that it is over a half.

    `start` is the line's time in seconds, where a subtitle file gives it.
    """

    speaker: str | None
    text: str
    score: float | None
    likely: bool | None
    start: float | None = None
    error: str | None = None


@dataclass(frozen=True, slots=True)
class ScriptLine:
    speaker: str | None
    text: str
    start: float | None = None
    prosody: Mapping[str, float] = field(default_factory=dict)


class Predictor(EncoderOnDemand):
    def __init__(self, model: Model) -> None:
        super().__init__(model.card["base"], model.parts["adapter"])
        self.name, self._head = str(model.card["name"]), model.parts["head"]
        self._weights = {name: [*map(float, weights)] for name, weights in model.card["weights"].items()}
        self._words = self._weights["words"]
        self.hears_delivery = "delivery" in self._weights

    def logits(self, lines: Sequence[Spoken], jobs: int | None = None) -> NDArray[np.float64]:
        """Return the encoder's own logit for each line of one script."""
        from rimshot.models.encoder import on_all_cores

        def logit(segments: tuple[str, str]) -> float:
            return encoder.scored(encoder.tokenize(*segments, KEPT_TOKENS), self._head) if segments[1] else 0.0

        encoder = self.encoder
        return np.array(on_all_cores(logit, segments_of(lines), jobs))

    def score(self, logit: float, prosody: Mapping[str, float]) -> float:
        if self.hears_delivery and prosody:
            delivery = logit_of(self._weights["delivery"], delivery_of(prosody, self._weights["usual delivery"]))
            return round(float(sigmoid(logit_of(self._weights["both"], [logit, delivery]))), _DIGITS)
        return round(float(sigmoid(logit_of(self._words, [logit]))), _DIGITS)

    def predict(self, lines: Sequence[ScriptLine], jobs: int | None = None) -> list[LinePrediction]:
        faults = [None if self.hears_delivery and line.prosody else fault_in(line.text) for line in lines]
        logits = iter(
            self.logits([line for line, fault in zip(lines, faults, strict=True) if not fault], jobs).tolist()
        )
        scores = (
            None if fault else self.score(next(logits), line.prosody) for line, fault in zip(lines, faults, strict=True)
        )
        return [
            LinePrediction(line.speaker, line.text, score, None if score is None else score > 0.5, line.start, fault)
            for line, score, fault in zip(lines, scores, faults, strict=True)
        ]

    def columns(self, layout: Layout) -> list[Column]:
        chosen = {"text": layout.text_column, "speaker": layout.speaker_column}
        roles = ("text", "speaker", "recording", *DELIVERY * self.hears_delivery)
        return [Column(role, COLUMN_NAMES[role], chosen.get(role), role == "text", preferred=True) for role in roles]

    def predict_rows(self, rows: Iterable[Row], jobs: int | None = None) -> Iterator[LinePrediction]:
        """Judge the cells of `columns`. Each recording is a script of its own."""
        for _, script in groupby(([text_of(cell).strip() for cell in row] for row in rows), key=lambda cells: cells[2]):
            yield from self.predict([_table_line(*cells) for cells in script], jobs)


def delivery_of(prosody: Mapping[str, float], usual: Sequence[float]) -> list[float]:
    return [prosody.get(name, value) for name, value in zip(DELIVERY, usual, strict=True)]


def _table_line(text: str, speaker: str, recording: str, *measures: str) -> ScriptLine:
    prosody = measures_in(dict(zip(DELIVERY, measures, strict=False)), "The table")
    return ScriptLine(speaker or None, without_notes(text), prosody=dict(prosody))


def transcript_lines(path: Path) -> list[ScriptLine]:
    """Return a script's own lines or a talk's sentences. Subtitles are joined into turns, or sentences."""
    cues = read_transcript(path)
    runs = cue_runs(cues, cut_at_laughs=False) if cues[0].start is not None else ([cue] for cue in cues)
    return [ScriptLine(run[0].speaker, " ".join(cue.text for cue in run).strip(), run[0].start) for run in runs]


def load_predictor(model: str | os.PathLike[str] | None = None) -> Predictor:
    return load_model(Predictor, "predict", model)


def predict_laughs(
    script: str | os.PathLike[str] | Iterable[str | None],
    *,
    model: str | os.PathLike[str] | None = None,
    jobs: int | None = None,
) -> list[LinePrediction]:
    """Score each line from its words, its speaker and the lines before it.

    `script` is the path of a script, subtitle file, talk or table, or else the lines themselves.

    >>> setup, punchline = predict_laughs(["Ana: How was the date?", "Ben: She brought her mother. And her lawyer."])
    >>> punchline.speaker, punchline.score > setup.score
    ('Ben', True)
    """
    predictor = load_predictor(model)
    if isinstance(script, str) and "\n" in script:
        return predictor.predict([ScriptLine(cue.speaker, cue.text) for cue in plain_cues(script)], jobs)
    if not isinstance(script, str | os.PathLike):
        said = (speaker_and_words(without_notes(text_of(cell))) for cell in column_of(script, "script"))
        return predictor.predict([ScriptLine(speaker, text) for speaker, text in said], jobs)
    if not os.path.isfile(script):  # noqa: PTH113 (Path raises on a line of dialogue too long to be a name)
        raise RimshotError(f"{str(script)[:80]} is not a file. Name a script, or give its lines as a list.")
    if names_a_table(Path(script).name):
        return list(predictor.predict_rows(read_cells(script, predictor.columns(Layout()), Layout()), jobs))
    return predictor.predict(transcript_lines(Path(script)), jobs)
