"""The Open Mic clips as turns with prosody. Each clip is listened to once, and kept in the cache."""

import hashlib
from dataclasses import replace
from pathlib import Path

from rimshot import __version__
from rimshot.files.digests import sha256_of
from rimshot.models.folder import SHIPPED
from rimshot.speech.exports import write_turn_table
from rimshot.speech.listen import listen
from rimshot.system import cache_folder
from rimshot.training.datasets.files import read_records


def turn_tables(data: Path) -> list[Path]:
    """Return a table of turns for each clip. A special is both the speaker and the recording of its clips."""
    source = data / "speech/openmic"
    folder = cache_folder() / "open-mic"
    listener = __version__ + sha256_of(SHIPPED / "laughter/network.safetensors")
    tables = []
    for clip in read_records(source / "clips.csv"):
        audio = source / clip["file"]
        special = clip["special"]
        table = folder / f"{hashlib.sha256((listener + special + sha256_of(audio)).encode()).hexdigest()[:24]}.csv"
        if not table.exists():
            heard = listen(audio)
            turns = tuple(replace(turn, speaker=special) for turn in heard.turns)
            folder.mkdir(parents=True, exist_ok=True)
            write_turn_table(table, [replace(heard, file=special, turns=turns)])
        tables.append(table)
    return tables
