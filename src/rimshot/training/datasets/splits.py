"""Train, dev and test parts, and the filter that keeps held-out texts out of all training data."""

import hashlib
import re
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import Literal

from rimshot.training.datasets.files import Record, read_records

Part = Literal["train", "dev", "test"]

# Written by overlaps.py. With it, a downloadable set has the same training part whichever other sets are at hand.
KNOWN_OVERLAPS = Path(__file__).with_name("overlaps.txt")
# Written by held_out.py. The written held-out cases are not installed, and training must still keep them out.
HELD_OUT_IDS = Path(__file__).with_name("held_out_ids.txt")


def key_of(text: str) -> str:
    """Return the form under which two texts count as the same.

    >>> key_of("It's  BIG!")
    'it s big'
    """
    return " ".join(re.findall("[a-z0-9]+", text.lower()))


def part_of(text: str) -> Part:
    """Return the part that a text falls in: a tenth of keys are test, a tenth dev, the rest train."""
    fold = int(hashlib.sha1(key_of(text).encode()).hexdigest(), 16) % 10
    if fold == 0:
        return "test"
    return "dev" if fold == 1 else "train"


def label_id(text: str) -> str:
    """Return the name under which a label of someone else's text is kept, without the text."""
    return hashlib.sha1(key_of(text).encode()).hexdigest()[:10]


def _by_hash_of(column: str) -> Callable[[Record], bool]:
    return lambda record: part_of(record[column]) != "train"


def _whole(record: Record) -> bool:
    return True


# The files of each set, their text columns, and which of their records are held out.
_HELD_OUT: list[tuple[str, tuple[str, ...], Callable[[Record], bool]]] = [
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


def _public_held_out_texts(data: Path) -> Iterator[str]:
    for pattern, columns, is_held_out in _HELD_OUT:
        for path in data.glob(pattern):
            for record in filter(is_held_out, read_records(path)):
                for column in columns:
                    cell = record.get(column) or ""
                    yield cell if isinstance(cell, str) else " ".join(cell)


@cache
def held_out_keys(data: Path) -> frozenset[str]:
    """Return the unspaced keys of every dev, test or evaluation-only text in `data`."""
    return frozenset(map(unspaced_key, _public_held_out_texts(data)))


@cache
def overlap_filter(data: Path | None) -> Callable[[str], bool]:
    """Return a test that passes only texts found in no dev, test or evaluation-only part, written or in `data`."""
    held_out = frozenset() if data is None else held_out_keys(data)
    listed = {name for path in (KNOWN_OVERLAPS, HELD_OUT_IDS) for name in path.read_text(encoding="ascii").split()}

    def is_free(text: str) -> bool:
        key = unspaced_key(text)
        return key not in held_out and overlap_id(key) not in listed

    return is_free


def unspaced_key(text: str) -> str:
    """Return a key that is the same for "don't", "do n't", "don t" and "dont", all of which the sets have."""
    return key_of(text).replace(" ", "")


def overlap_id(key: str) -> str:
    """Return the name under which an unspaced key is listed as an overlap, without its text."""
    return hashlib.sha1(key.encode()).hexdigest()[:12]
