"""Finding the data folder and reading its files."""

import csv
import gzip
import json
import os
from pathlib import Path
from typing import Any

from rimshot.errors import Fix, RimshotError
from rimshot.training.datasets.convert import CONVERTERS
from rimshot.training.datasets.download import download, downloads_folder

Record = dict[str, Any]


class MissingData(RimshotError):
    """A file or folder of a data set is not at `path`, and cannot be downloaded to there."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.set_name = _set_in_downloads(path)
        if self.set_name is None:
            cause = f"{path} is missing."
        elif self.set_name in CONVERTERS:
            cause = f"{path} is missing; remove {downloads_folder() / self.set_name} to download it again."
        else:
            cause = f"{self.set_name} is not among the sets that Rimshot can download."
        remedy = "Name a folder that has the set with {} or RIMSHOT_DATA (see docs/data.md)."
        super().__init__(cause, remedy, Fix("data", "DIR"))


def data_folder(chosen: str | os.PathLike[str] | None) -> Path:
    """Return the folder of public data sets: `chosen`, or `RIMSHOT_DATA`, or else the cache's, which fills on need."""
    folder = chosen or os.environ.get("RIMSHOT_DATA")
    return Path(folder) if folder else downloads_folder()


def require(path: Path) -> Path:
    """Return `path`, a file or folder of a data set, once it is there. Only the cache's folder is ever filled."""
    name = _set_in_downloads(path)
    if name is not None and name in CONVERTERS:
        download(name)
    if not path.exists():
        raise MissingData(path)
    return path


def _set_in_downloads(path: Path) -> str | None:
    """Return the name of the set, such as "text/pqa_humor", if `path` lies in the cache's data folder."""
    if not path.is_relative_to(downloads_folder()):
        return None
    return "/".join(path.relative_to(downloads_folder()).parts[:2])


def read_records(path: Path) -> list[Record]:
    """Read a set's CSV, TSV or JSON Lines file, or the lines of a text file as `text`; gzipped or not."""
    opener = gzip.open if path.suffix == ".gz" else open
    with opener(require(path), "rt", encoding="utf-8", newline="") as file:
        if ".jsonl" in path.suffixes:
            return [json.loads(line) for line in file]
        if ".txt" in path.suffixes:
            return [{"text": line.rstrip("\r\n")} for line in file]
        if ".tsv" in path.suffixes:
            return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
        return list(csv.DictReader(file))
