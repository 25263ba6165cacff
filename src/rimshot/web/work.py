"""What a job does with its upload, and the options that a caller may give it."""

import gzip
import zlib
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal, get_args

from rimshot.commands import COMMANDS
from rimshot.declarations import Arguments, Option, table_options
from rimshot.detection.classifier import Verdict
from rimshot.errors import RimshotError
from rimshot.files.names import format_in_name
from rimshot.runner.row_function import RowFunction
from rimshot.runner.tables import TableFile, run_table
from rimshot.tables.read import Layout
from rimshot.tables.table import Column, Row, Table
from rimshot.tables.write import losses
from rimshot.web.jobs import Outcome, Progress, Scored
from rimshot.web.limits import UPLOAD_BYTES
from rimshot.web.schemas import option_fields, schema, unset_option_fields
from rimshot.web.settings import Settings

_DETECT = COMMANDS["detect"]
_LISTEN = COMMANDS["listen"]
_TABLE_OPTIONS = (
    Option("output", Literal["csv", "tsv", "jsonl", "parquet", "xlsx"], "the output's format; by default the upload's"),
    *table_options(*(column.role for column in _DETECT.columns)),
)
ListenQuery: Any = schema("ListenOptions", option_fields(_LISTEN))
TableQuery: Any = schema("TableOptions", unset_option_fields(_TABLE_OPTIONS) | option_fields(_DETECT))

_ROWS_PER_UPDATE = 256
_NO_TITLES = "Found no title column, so each text was judged alone. If there is one, name it and score again."
_RECORDING_ENDINGS = (".html", ".playback.mp3", ".TextGrid", ".labels.txt", ".srt")


def listen_to_upload(given: Arguments, settings: Settings, upload: Path, outputs: Path, progress: Progress) -> Outcome:
    arguments = {**given, "recording": upload, "output": outputs, "progress": lambda _, share: progress(share)}
    heard = _LISTEN.call(arguments, settings.models, settings.jobs)
    files = [path.name for ending in _RECORDING_ENDINGS for path in outputs.iterdir() if path.name.endswith(ending)]
    return Outcome(replace(heard, file=upload.name), tuple(files))


def detector_for(given: Arguments, settings: Settings) -> RowFunction:
    """Return `detect` with a table job's options, or refuse them."""
    options = {option.name: given[option.name] for option in _DETECT.options if option.name in given}
    chosen = {column.role: given.get(f"{column.role}_column") for column in _DETECT.columns}
    return RowFunction.of(_DETECT, options, settings.models, settings.jobs, chosen)


def score_upload(given: Arguments, settings: Settings, upload: Path, outputs: Path, progress: Progress) -> Outcome:
    _check_unpacked_size(upload)
    format = given.get("output") or given.get("format") or format_in_name(upload.name)
    if format in (None, "txt"):
        format = "csv"
    output = outputs / f"{Path(upload.name.removesuffix('.gz')).stem}.scored.{format}"
    layout = Layout(format=given.get("format"), encoding=given.get("encoding"), sheet=given.get("sheet"))
    tally = _Tally(format, progress)
    run_table(detector_for(given, settings), TableFile(upload, layout), tally, output=output)
    return Outcome(Scored(tally.rows, dict(tally.verdicts), tuple(tally.notes)), (output.name,))


class _Tally:
    def __init__(self, format: str, progress: Progress) -> None:
        self._format = format
        self._progress = progress
        self._done = 0
        self.rows = 0
        self.verdicts = Counter[str](dict.fromkeys(get_args(Verdict), 0))
        self.notes: list[str] = []

    def start(self, table: Table, missing: Sequence[Column]) -> None:
        self.rows = table.row_count
        if missing:
            self.notes.append(_NO_TITLES)
        self.notes += [*table.notes, *losses(table, self._format)]

    def add(self, cells: Row, result: Any) -> None:
        if not self._done % _ROWS_PER_UPDATE:
            self._progress(self._done / self.rows)
        self._done += 1
        self.verdicts[result.verdict or "error"] += 1


def _check_unpacked_size(upload: Path) -> None:
    # The table's reader explains a file that is damaged, and needs no help with one that is not gzipped.
    with suppress(EOFError, zlib.error, gzip.BadGzipFile), gzip.open(upload) as packed:
        if packed.seek(UPLOAD_BYTES + 1) > UPLOAD_BYTES:
            raise RimshotError(f"{upload} unpacks to over {UPLOAD_BYTES:,} bytes. Use `rimshot detect -i` for it.")
