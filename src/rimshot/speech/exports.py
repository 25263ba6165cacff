"""A listening in the formats of other tools."""

from collections.abc import Iterator, Sequence
from dataclasses import astuple, fields
from pathlib import Path

from rimshot.dialogue.events import Span
from rimshot.dialogue.labels import UNTRANSCRIBED
from rimshot.speech.prosody import STEP, Contours
from rimshot.speech.results import Listening, Prosody, Response, caption_of
from rimshot.tables.table import Row, Table
from rimshot.tables.write import write_table

TURN_TABLE_VERSION = 1
TURN_COLUMNS = [
    *("format_version", "file", "start", "end", "speaker", "text", "humorous"),
    *(field.name for field in fields(Prosody)),
    *(f"laugh_{field.name}" for field in fields(Response)),
    "recording_id",
]
_SHORTEST_INTERVAL = 0.001

Label = tuple[float, float, str]


def turn_rows(listening: Listening, recording_id: str | None = None) -> list[Row]:
    """Return the cells of `TURN_COLUMNS` for each turn."""
    return [
        [
            *(TURN_TABLE_VERSION, listening.file, turn.start, turn.end, turn.speaker, turn.text, int(turn.humorous)),
            *astuple(turn.prosody),
            *astuple(turn.response or Response(None, None, None)),
            recording_id,
        ]
        for turn in listening.turns
    ]


def write_turn_table(path: Path, listenings: Sequence[Listening]) -> None:
    rows = [row for listening in listenings for row in turn_rows(listening)]
    write_table(path, "csv", Table(path.name, TURN_COLUMNS, rows.__iter__, len(rows)), {}, rows)


def _marked(spans: Sequence[Span], label: str) -> list[Label]:
    return [(span.start, span.end, label) for span in spans]


def write_textgrid(path: Path, listening: Listening, sounds: Sequence[Span]) -> None:
    from praatio import textgrid

    tiers = {
        "turns": [(turn.start, turn.end, turn.text or UNTRANSCRIBED) for turn in listening.turns],
        "speaker": [(turn.start, turn.end, turn.speaker) for turn in listening.turns if turn.speaker],
        "laughter": _marked(listening.laughs, "laughter"),
        "applause": _marked(listening.applause, "applause"),
    }
    if sounds:
        tiers["sounds"] = _marked(sounds, "sound")
    end = listening.start + (listening.duration or 0) + _SHORTEST_INTERVAL
    grid = textgrid.Textgrid(0, end)
    for name, labels in tiers.items():
        grid.addTier(textgrid.IntervalTier(name, list(_in_a_row(labels)), 0, end), reportingMode="silence")
    grid.save(str(path), "long_textgrid", includeBlankSpaces=True, reportingMode="silence")


def _in_a_row(labels: Sequence[Label]) -> Iterator[Label]:
    """Praat's intervals have a length and do not overlap."""
    last = 0.0
    for start, end, label in labels:
        start = max(start, last)
        last = round(max(end, start + _SHORTEST_INTERVAL), 3)
        yield start, last, label


def _captions(listening: Listening) -> list[Label]:
    turns = [(turn.start, turn.end, caption_of(turn, UNTRANSCRIBED)) for turn in listening.turns]
    labels = turns + _marked(listening.laughs, "[laughter]") + _marked(listening.applause, "[applause]")
    return sorted((start, end, " ".join(text.split())) for start, end, text in labels)


def audacity_labels(listening: Listening) -> str:
    return "".join(f"{start:.3f}\t{end:.3f}\t{text}\n" for start, end, text in _captions(listening))


def subtitles(listening: Listening) -> str:
    def clock(seconds: float) -> str:
        minutes, milliseconds = divmod(round(seconds * 1000), 60_000)
        return f"{minutes // 60:02}:{minutes % 60:02}:{milliseconds // 1000:02},{milliseconds % 1000:03}"

    # SRT has no way to escape markup, so look-alikes stand in for its brackets.
    plain = str.maketrans("<>{}", "‹›()")
    captions = [(start, end, text.replace(UNTRANSCRIBED, "…")) for start, end, text in _captions(listening)]
    return "".join(
        f"{number}\n{clock(start)} --> {clock(end)}\n{text.translate(plain)}\n\n"
        for number, (start, end, text) in enumerate(captions, 1)
    )


def write_contours(path: Path, contours: Contours) -> None:
    """A frame without pitch has an empty cell."""
    with path.open("w", encoding="utf-8") as file:
        file.write("time,f0,rms_db\n")
        for number, (f0, level) in enumerate(zip(contours.f0, contours.level, strict=True)):
            time = contours.start + (number + 0.5) * STEP
            pitch = f"{f0:.1f}" if f0 else ""
            file.write(f"{time:.3f},{pitch},{level:.1f}\n")
