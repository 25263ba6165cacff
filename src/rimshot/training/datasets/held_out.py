"""The written cases that train nothing. They are in the repository's `held_out` folder, and not in the package.

After a change to them, run this module to list their ids again, by which training keeps them out.
"""

import hashlib
import os
from pathlib import Path

import rimshot
from rimshot.errors import Fix, RimshotError
from rimshot.training.datasets.files import Record, read_records
from rimshot.training.datasets.samples import LabelledText, sample_of
from rimshot.training.datasets.splits import HELD_OUT_IDS, Part, key_of, overlap_id, unspaced_key

Folder = str | os.PathLike[str] | None

_FILES_OF_TEXTS = ("hard_questions.tsv", "hard_messages.tsv", "title_pairs.tsv")
_REMEDY = "Name the folder held_out of a clone of Rimshot with {}.", Fix("held_out", "DIR")


class MissingHeldOutCases(RimshotError):
    """No folder of held-out cases was named or found."""


def held_out_folder(chosen: Folder) -> Path | None:
    """Return the `chosen` folder, or else that of the clone that Rimshot runs from or in, if there is one."""
    if chosen is not None:
        if not _has_cases(Path(chosen)):
            raise RimshotError(f"{chosen} lacks the held-out cases.", *_REMEDY)
        return Path(chosen)
    clones = (Path(rimshot.__file__).parent.parent.parent, Path.cwd())
    return next((clone / "held_out" for clone in clones if _has_cases(clone / "held_out")), None)


def hard_questions(part: Part, folder: Folder = None) -> list[LabelledText]:
    """Return the dev or test half of the serious product questions that look like jokes."""
    return [sample_of(record) for record in _half("hard_questions.tsv", part, folder)]


def hard_messages(part: Part, folder: Folder = None) -> list[LabelledText]:
    """Return the dev or test half of the quips, and of the sincere messages that look like jokes."""
    return [sample_of(record) for record in _half("hard_messages.tsv", part, folder)]


def title_pairs(part: Part, folder: Folder = None) -> tuple[list[LabelledText], list[LabelledText]]:
    """Return questions with a title that makes them sensible, and with one that makes them absurd."""
    records = _half("title_pairs.tsv", part, folder)
    sensible = [LabelledText(record["text"], record["sensible"]) for record in records]
    absurd = [LabelledText(record["text"], record["absurd"], is_joke=True) for record in records]
    return sensible, absurd


def held_out_records(name: str, folder: Folder = None) -> list[Record]:
    found = held_out_folder(folder)
    if found is None:
        raise MissingHeldOutCases("the held-out cases are not installed with Rimshot.", *_REMEDY)
    return read_records(found / name)


def held_out_ids() -> list[str]:
    texts = [record["text"] for name in _FILES_OF_TEXTS for record in held_out_records(name)]
    return sorted({overlap_id(unspaced_key(text)) for text in texts})


def _has_cases(folder: Path) -> bool:
    return all((folder / name).is_file() for name in _FILES_OF_TEXTS)


def _half(name: str, part: Part, folder: Folder) -> list[Record]:
    return [record for record in held_out_records(name, folder) if _half_of(record["text"]) == part]


def _half_of(text: str) -> Part:
    return "dev" if hashlib.sha1(key_of(text).encode()).digest()[0] % 2 else "test"


if __name__ == "__main__":
    HELD_OUT_IDS.write_text("\n".join(held_out_ids()) + "\n", encoding="ascii", newline="\n")
