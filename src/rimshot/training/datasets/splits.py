"""Train, dev and test parts, and the filter that keeps held-out texts out of all training data."""

import hashlib
import re
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import Any, Literal

from rimshot.training.datasets.files import WRITTEN, read_records

Part = Literal["train", "dev", "test"]
_Record = dict[str, Any]


def key_of(text: str) -> str:
    """Return the form under which two texts count as the same.

    >>> key_of("It's  BIG!")
    'it s big'
    """
    return " ".join(re.findall("[a-z0-9]+", text.lower()))


def part_of(text: str) -> Part:
    """Return the part that a text falls in: a tenth of keys are test, a tenth dev, the rest train."""
    fold = int(hashlib.sha1(key_of(text).encode()).hexdigest(), 16) % 10
    return "test" if fold == 0 else "dev" if fold == 1 else "train"


def label_id(text: str) -> str:
    """Return the name under which a label of someone else's text is kept, without the text."""
    return hashlib.sha1(key_of(text).encode()).hexdigest()[:10]


def _by_hash_of(column: str) -> Callable[[_Record], bool]:
    return lambda record: part_of(record[column]) != "train"


def _whole(record: _Record) -> bool:
    return True


# The files of each set, their text columns, and which of their records are held out.
_HELD_OUT: list[tuple[str, tuple[str, ...], Callable[[_Record], bool]]] = [
    ("text/pqa_humor/*.csv.gz", ("question",), _by_hash_of("product_description")),
    ("text/epqa/title_question.csv", ("question",), _by_hash_of("title")),
    ("text/epqa/review_vs_description.csv.gz", ("text",), _by_hash_of("text")),
    ("text/subjectivity/sentences.csv.gz", ("text",), _by_hash_of("doc")),
    ("text/appliance_questions/questions.csv", ("question",), _by_hash_of("question")),
    ("text/hahackathon/[dt]e*.csv", ("text",), _whole),
    ("text/unfun/[dt]e*.csv", ("serious", "satire"), _whole),
    ("text/banking77/test.csv", ("text",), _whole),
    ("text/clinc150/data.csv.gz", ("text",), lambda record: "train" not in record["split"]),
    ("text/colbert/dev.csv.gz", ("text",), _by_hash_of("text")),
    ("text/oneliners16k/data.csv.gz", ("text",), _by_hash_of("text")),
    ("text/pun_of_the_day/data.csv", ("text",), _by_hash_of("text")),
    ("text/rjokes/test.csv.gz", ("text",), _by_hash_of("text")),
    ("text/sarcasm_headlines/data.csv.gz", ("headline",), _by_hash_of("headline")),
    ("text/onion_or_not/data.csv.gz", ("text",), _by_hash_of("text")),
    ("text/self_dialogue/utterances.csv", ("text",), _by_hash_of("text")),
    ("headlines/humicroedit/subtask1-[dt]e*.csv", ("original",), _whole),
    ("headlines/agnews/headlines.csv", ("headline",), _whole),
    ("wordplay/knock_knock/dev.jsonl", ("punchline", "non_joke_tatoeba", "non_joke_model_written"), _whole),
    ("wordplay/semeval2017_task7/homographic.jsonl", ("tokens",), _whole),
    ("wordplay/sentences/*.txt.gz", ("text",), _by_hash_of("text")),
]


def _held_out_texts(data: Path | None) -> Iterator[str]:
    for pattern, columns, is_held_out in _HELD_OUT:
        for path in data.glob(pattern) if data else ():
            for record in filter(is_held_out, read_records(path)):
                cells = (record.get(column) or "" for column in columns)
                yield from (cell if isinstance(cell, str) else " ".join(cell) for cell in cells)
    for path in WRITTEN.glob("*_held_out.tsv"):
        yield from (record["text"] for record in read_records(path))


@cache
def overlap_filter(data: Path | None) -> Callable[[str], bool]:
    """Return a test that passes only texts found in no dev, test or evaluation-only part, written or in `data`."""
    held_out = frozenset(map(_unspaced, _held_out_texts(data)))
    return lambda text: _unspaced(text) not in held_out


def _unspaced(text: str) -> str:
    """The sets spell "don't" as "do n't", "don t" and "dont", which are different keys."""
    return key_of(text).replace(" ", "")
