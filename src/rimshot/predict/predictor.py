"""`predict_laughs`: the chance that each line of a script gets a laugh."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from rimshot.commands import COMMANDS
from rimshot.dialogue.labels import as_spoken, without_notes
from rimshot.dialogue.speakers import speakers_and_words
from rimshot.dialogue.transcripts import Transcript, transcript_in, transcript_of
from rimshot.errors import RimshotError, offering
from rimshot.files.formats import Format, format_of
from rimshot.files.source import Source, open_source
from rimshot.inputs import column_of, fault_in
from rimshot.models.backends import EncoderOnDemand
from rimshot.models.base import Base
from rimshot.models.folder import Model
from rimshot.models.in_use import ModelChoice, Models
from rimshot.models.linear import logit_of, sigmoid
from rimshot.predict.segments import KEPT_TOKENS, Spoken, segments_of
from rimshot.tables.delimited import has_header
from rimshot.tables.read import Layout, read_cells
from rimshot.tables.table import Column, Row, text_of
from rimshot.turns.sources import cue_runs
from rimshot.turns.tables import COLUMN_NAMES, measures_in
from rimshot.turns.turn import PAPER_NAMES

DELIVERY = (*PAPER_NAMES, "f0_range_semitones", "pause_before_last_phrase")

_DIGITS = 4
_SCRIPT_ENDING = re.compile(r"\w\.(?:txt|srt|vtt|fdx|fountain|docx?|pdf|rtf|md|html?|[ct]sv|xlsx)$", re.IGNORECASE)
_ANY_ENDING = re.compile(r"\w\.[A-Za-z]\w{0,8}$")
_FOLDER = re.compile(r"(?:[A-Za-z]:|~|\.{0,2}|[\w.-]+(?=[\\/][\w.-]+[\\/]))[\\/]\S")
_MOST_WORDS_IN_A_NAME = 3


@dataclass(frozen=True, slots=True)
class LinePrediction:
    """The chance that one line gets a laugh.

    Attributes:
        speaker: Who says it, if the script names them.
        text: The line.
        score: The chance of a laugh in or after it.
        likely: Whether that is over a half.
        start: Its time in seconds, where a subtitle file gives it.
        error: Why it has no score, or None.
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
        super().__init__(Base.of(model.card), model.parts["adapter"])
        self.name = str(model.card["name"])
        self._head = model.parts["head"]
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
        sound_lines = [line for line, fault in zip(lines, faults, strict=True) if not fault]
        logits = iter(self.logits(sound_lines, jobs).tolist())
        predictions = []
        for line, fault in zip(lines, faults, strict=True):
            score = None if fault else self.score(next(logits), line.prosody)
            likely = None if score is None else score > 0.5
            predictions.append(LinePrediction(line.speaker, line.text, score, likely, line.start, fault))
        return predictions

    def columns(self, layout: Layout) -> list[Column]:
        chosen = {"text": layout.text_column, "speaker": layout.speaker_column}
        roles = ["text", "speaker", "recording", "id"]
        if self.hears_delivery:
            roles += DELIVERY
        return [Column(role, COLUMN_NAMES[role], chosen.get(role), role == "text", preferred=True) for role in roles]

    def predict_rows(self, rows: Iterable[Row], jobs: int | None = None) -> Iterator[LinePrediction]:
        """Judge the cells of `columns`. Each recording is a script of its own."""
        texts = ([text_of(cell).strip() for cell in row] for row in rows)
        for _, script in groupby(texts, key=lambda cells: cells[2:4]):
            yield from self.predict([_table_line(*cells) for cells in script], jobs)


def delivery_of(prosody: Mapping[str, float], usual: Sequence[float]) -> list[float]:
    return [prosody.get(name, value) for name, value in zip(DELIVERY, usual, strict=True)]


def _table_line(text: str, speaker: str, recording: str, recording_id: str, *measures: str) -> ScriptLine:
    prosody = measures_in(dict(zip(DELIVERY, measures, strict=False)), "The table")
    return ScriptLine(speaker or None, without_notes(as_spoken(text) if speaker else text), prosody=dict(prosody))


def is_table(source: Source, format: Format) -> bool:
    """A file with no table's name is one only under a header with a text column, and one of speakers or times."""
    if format != "text":
        return format in ("delimited", "json", "parquet", "xlsx")
    text, *others = (Column(role, COLUMN_NAMES[role]) for role in ("text", "speaker", "start"))
    return has_header(source, [text, *others]) and any(has_header(source, [other, text]) for other in others)


def transcript_lines(transcript: Transcript) -> list[ScriptLine]:
    """Return a script's own lines or a talk's sentences. Subtitles are joined into turns, or sentences."""
    cues = transcript.cues
    is_timed = any(cue.start is not None for cue in cues)
    runs = cue_runs(cues, cut_at_laughs=False) if is_timed else ([cue] for cue in cues)
    return [ScriptLine(run[0].speaker, " ".join(cue.text for cue in run).strip(), run[0].start) for run in runs]


def predict_laughs(
    script: str | os.PathLike[str] | Iterable[str | None],
    *,
    model: ModelChoice = None,
    jobs: int | None = None,
    encoding: str | None = None,
    text_column: str | None = None,
    speaker_column: str | None = None,
    sheet: str | None = None,
) -> list[LinePrediction]:
    """Score each line from its words, its speaker and the lines before it.

    Args:
        script: The path of a script, document, subtitle file, talk or table; or the text of a script, subtitles or a
            talk; or a column of lines, each of which gets one result. A string with a line break is never a path.
        model: A `predict` folder made by `train`, in place of the shipped one.
        jobs: The most cores to use. None takes all that are allowed.
        encoding: A text file's encoding, where it cannot be told from the file.
        text_column: The name of a table's text column, where it is not obvious.
        speaker_column: The name of its speaker column, likewise.
        sheet: The sheet of a workbook that has several with lines.

    >>> setup, punchline = predict_laughs(["Ana: How was the date?", "Ben: She brought her mother. And her lawyer."])
    >>> punchline.speaker, punchline.score > setup.score
    ('Ben', True)
    """
    predictor = Models.of(model, COMMANDS["predict_laughs"].models).load(Predictor, "predict")
    if not isinstance(script, str | os.PathLike):
        return predictor.predict(_given_lines([text_of(cell) for cell in column_of(script, "script")]), jobs)
    if isinstance(script, str) and not _is_path(script):
        return predictor.predict(transcript_lines(transcript_in(script)), jobs)
    if not os.path.isfile(script):  # noqa: PTH113 (Path raises on a name that is too long)
        raise RimshotError(f"{str(script)[:80]} is not a file. Name a script, or give its lines as a list.")
    with open_source(script, encoding) as source:
        format = format_of(source)
        if not (text_column or speaker_column or is_table(source, format)):
            return predictor.predict(transcript_lines(transcript_of(source, format)), jobs)
    layout = Layout(encoding=encoding, sheet=sheet, text_column=text_column, speaker_column=speaker_column)
    with offering("encoding", "sheet", "text_column", "speaker_column"):
        rows = read_cells(script, predictor.columns(layout), layout)
    return list(predictor.predict_rows(rows, jobs))


def _given_lines(texts: Sequence[str]) -> list[ScriptLine]:
    return [
        ScriptLine(speaker, without_notes(as_spoken(words) if speaker else words))
        for speaker, words in speakers_and_words(texts, may_wrap=False)
    ]


def _is_path(text: str) -> bool:
    r"""Tell a file's name, even a mistyped one, from a script.

    >>> [_is_path(text) for text in ("pilot.txt", r"C:\drafts\pilot", "my pilot", "Ana: See ana.com", "How was it?")]
    [True, True, True, False, False]
    """
    if "\n" in text or "\r" in text:
        return False
    if os.path.exists(text) or _SCRIPT_ENDING.search(text) or _FOLDER.match(text):  # noqa: PTH110
        return True
    if speakers_and_words([text])[0][0]:
        return False
    is_sentence = len(text.split()) > _MOST_WORDS_IN_A_NAME or text.rstrip().endswith((".", "?", "!", '"', "…"))
    return bool(_ANY_ENDING.search(text)) or not is_sentence
