"""Finding the data folder and reading its files."""

import csv
import gzip
import json
import os
from pathlib import Path
from typing import Any

from rimshot.errors import RimshotError

WRITTEN = Path(__file__).with_name("written")


def data_folder(chosen: str | os.PathLike[str] | None) -> Path:
    """Return the folder of public data sets, from `chosen` or else `RIMSHOT_DATA`."""
    folder = chosen or os.environ.get("RIMSHOT_DATA")
    if not folder:
        raise RimshotError(
            "This needs the public data sets (see docs/data.md). Name their folder with --data DIR or RIMSHOT_DATA."
        )
    return Path(folder)


def read_records(path: Path) -> list[dict[str, Any]]:
    """Read a CSV, TSV or JSON Lines file, or the lines of a text file as `text`; gzipped or not."""
    if not path.is_file():
        raise RimshotError(f"{path} is missing. docs/data.md says where to get it and where to put it.")
    opener = gzip.open if path.suffix == ".gz" else open
    with opener(path, "rt", encoding="utf-8", newline="") as file:
        if ".jsonl" in path.suffixes:
            return [json.loads(line) for line in file]
        if ".txt" in path.suffixes:
            return [{"text": line.rstrip("\r\n")} for line in file]
        if ".tsv" in path.suffixes:
            return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
        return list(csv.DictReader(file))
