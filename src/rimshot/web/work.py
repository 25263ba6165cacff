"""What a job does with its upload, and the options that a caller may give it."""

import gzip
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from operator import attrgetter
from pathlib import Path
from typing import Annotated, Literal, get_args

from pydantic import BaseModel, ConfigDict, Field

import rimshot
from rimshot.detection.detector import Detection, load_detector
from rimshot.detection.judge import Verdict
from rimshot.dialogue.cue_table import cue_table
from rimshot.errors import RimshotError
from rimshot.files.names import format_in_name
from rimshot.tables.read import Layout, open_table
from rimshot.tables.scoring import score_table
from rimshot.tables.table import Row, about_column, text_column
from rimshot.tables.write import losses
from rimshot.web.functions import Short
from rimshot.web.jobs import Outcome, Scored
from rimshot.web.limits import UPLOAD_BYTES
from rimshot.web.settings import Settings

Seconds = Annotated[float, Field(ge=0, le=1e6)]
Progress = Callable[[float], None]

_ROWS_PER_UPDATE = 256
_NO_TITLES = "Found no title column, so each text was judged alone. If there is one, name it and score again."
_RECORDING_ENDINGS = (".html", ".playback.mp3", ".TextGrid", ".labels.txt", ".srt")


class ListenOptions(BaseModel):
    model_config = ConfigDict(extra="forbid")

    transcript: bool = True
    speaker: Short | None = None
    language: Annotated[str, Field(pattern="^[a-z]{2,3}$")] = "en"
    start: Seconds = 0.0
    end: Seconds | None = None
    track: Annotated[int, Field(ge=1, le=1000)] | None = None

    def work(self, settings: Settings, upload: Path, outputs: Path, progress: Progress) -> Outcome:
        heard = rimshot.listen(
            upload,
            output=outputs,
            model=settings.models.get("laughter"),
            jobs=settings.jobs,
            progress=lambda _, share: progress(share),
            **self.model_dump(),
        )
        files = [path.name for ending in _RECORDING_ENDINGS for path in outputs.iterdir() if path.name.endswith(ending)]
        return Outcome(replace(heard, file=upload.name), tuple(files))


class TableOptions(BaseModel):
    model_config = ConfigDict(extra="forbid")

    output: Literal["csv", "tsv", "jsonl", "parquet", "xlsx"] | None = None
    text_column: Short | None = None
    about_column: Short | None = None
    sheet: Short | None = None
    encoding: Annotated[str, Field(pattern="^[A-Za-z0-9_-]{1,40}$")] | None = None
    fast: bool = False
    explain: bool = False
    false_alarms: Annotated[float, Field(gt=0, lt=1)] | None = None

    def work(self, settings: Settings, upload: Path, outputs: Path, progress: Progress) -> Outcome:
        _check_unpacked_size(upload)
        layout = Layout(encoding=self.encoding, sheet=self.sheet)
        columns = [text_column(self.text_column), about_column(self.about_column)]
        format = self.output or (format_in_name(upload.name) or "csv").replace("txt", "csv")
        with open_table(upload, columns, layout, read_cues=cue_table) as table:
            notes = (*table.notes, *losses(table, format))
            total = table.row_count
            lacks_titles = columns[1].locate(table.name, table.columns) is None and len(table.columns) > 1
        detector = load_detector(*settings.detectors)
        options = self.model_dump(include={"fast", "explain", "false_alarms"})

        def judge(rows: Iterable[Row]) -> Iterator[Detection]:
            for number, result in enumerate(detector.stream(rows, jobs=settings.jobs, **options)):
                if not number % _ROWS_PER_UPDATE:
                    progress(number / total)
                yield result

        output = outputs / f"{Path(upload.name.removesuffix('.gz')).stem}.scored.{format}"
        counts = score_table(upload, output, columns, Detection, judge, layout, attrgetter("verdict"), cue_table)
        verdicts = {verdict: counts[verdict] for verdict in get_args(Verdict)}
        verdicts |= {"error": counts[None]} if counts[None] else {}
        return Outcome(Scored(total, verdicts, (_NO_TITLES, *notes) if lacks_titles else notes), (output.name,))


def _check_unpacked_size(upload: Path) -> None:
    # The table's reader explains a file that is damaged, and needs no help with one that is not gzipped.
    with suppress(EOFError, zlib.error, gzip.BadGzipFile), gzip.open(upload) as packed:
        if packed.seek(UPLOAD_BYTES + 1) > UPLOAD_BYTES:
            raise RimshotError(f"{upload} unpacks to over {UPLOAD_BYTES:,} bytes. Use `rimshot detect -i` for it.")
