"""Listing the texts of the downloadable sets that are held out somewhere, so that they are dropped everywhere.

After a change to the held-out parts, run this module with the folder of all sets as its argument.
"""

import sys
from collections.abc import Iterator
from pathlib import Path

from rimshot.dialogue.transcripts import read_transcript
from rimshot.training.datasets import headlines, sitcoms, wordplay
from rimshot.training.datasets.files import read_records
from rimshot.training.datasets.splits import KNOWN_OVERLAPS, held_out_keys, overlap_id, part_of, unspaced_key

_MOST_CUES_IN_A_RUN = 6


def overlap_ids(data: Path) -> list[str]:
    """Return the ids of the downloadable sets' training texts that are held out in any of the sets in `data`."""
    keys = {*map(unspaced_key, _training_texts(data)), *_sitcom_keys(data)}
    return sorted(map(overlap_id, keys & held_out_keys(data)))


def _training_texts(data: Path) -> Iterator[str]:
    for path in (data / "text/pqa_humor").glob("*.csv.gz"):
        for record in read_records(path):
            if part_of(record["product_description"]) == "train":
                yield record["question"]
    for file in ("humicroedit/subtask1-train.csv", "funlines/subtask1-train_funlines.csv"):
        for edit in headlines.read_edits(data / "headlines" / file):
            yield edit.original
    for pun in wordplay.semeval_puns(data, "heterographic"):
        yield pun.text


def _sitcom_keys(data: Path) -> Iterator[str]:
    """A turn or a sentence is a run of subtitles, so every short run counts."""
    for path in sitcoms.episodes(data, "friends", "train") + sitcoms.episodes(data, "bbt", "train"):
        keys = [unspaced_key(cue.text) for cue in read_transcript(path)]
        for start in range(len(keys)):
            for length in range(1, _MOST_CUES_IN_A_RUN + 1):
                yield "".join(keys[start : start + length])


if __name__ == "__main__":
    KNOWN_OVERLAPS.write_text("\n".join(overlap_ids(Path(sys.argv[1]))) + "\n", encoding="ascii", newline="\n")
