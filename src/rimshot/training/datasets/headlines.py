"""People's funny edits of headlines, plain news, and model labels of which headlines are tragic."""

import json
import re
from pathlib import Path

from rimshot.headlines.edits import SLOT, Edit, untokenised
from rimshot.training.datasets import texts
from rimshot.training.datasets.files import Record, read_records, require
from rimshot.training.datasets.held_out import Folder, held_out_records
from rimshot.training.datasets.splits import Part, label_id, overlap_filter
from rimshot.training.datasets.written import written_headlines, written_records

EDIT_SOURCES = [{"name": "Humicroedit (Hossain et al. 2019, 2020)", "licence": "unstated"}]
SOURCES = [
    *EDIT_SOURCES,
    {"name": "FunLines (Hossain et al. 2020)", "licence": "unstated"},
    {"name": "Real headlines of Sarcasm headlines (Misra & Arora) and Onion or Not (Feilberg)", "licence": "unstated"},
    {"name": "Real headlines of ColBERT (Annamoradnejad & Zoghi 2020)", "licence": "MIT repository"},
    {"name": "Rimshot's written headlines and tragedy labels (model-labelled)", "licence": "Apache-2.0"},
]


def _edit(record: Record, suffix: str = "") -> Edit:
    """In a record with two edits, each one's columns end in the `suffix` 1 or 2."""
    before, replaced, after = SLOT.split(untokenised(record[f"original{suffix}"]))
    return Edit(before, replaced, after, record[f"edit{suffix}"].strip(), float(record[f"meanGrade{suffix}"]))


def read_edits(path: Path) -> list[Edit]:
    """Return every edit in a file of Humicroedit's first subtask."""
    return [_edit(record) for record in read_records(path)]


def _edits(path: Path, data: Path, part: Part) -> list[Edit]:
    edits = read_edits(path)
    if part != "train":
        return edits
    is_free = overlap_filter(data)
    return [edit for edit in edits if is_free(edit.original)]


def humicroedit(data: Path, part: Part) -> list[Edit]:
    """Return one of Humicroedit's official parts."""
    return _edits(data / f"headlines/humicroedit/subtask1-{part}.csv", data, part)


def funlines(data: Path) -> list[Edit]:
    """Return the edits of FunLines, which are all for training."""
    return _edits(data / "headlines/funlines/subtask1-train_funlines.csv", data, "train")


def rival_edits(data: Path, part: Part) -> list[tuple[Edit, Edit]]:
    """Return two edits of one headline, the funnier first. Ties are left out, as the shared task left them."""
    pairs = []
    for record in read_records(data / f"headlines/humicroedit/subtask2-{part}.csv"):
        first = _edit(record, "1")
        second = _edit(record, "2")
        if record["label"] == "1":
            pairs.append((first, second))
        elif record["label"] == "2":
            pairs.append((second, first))
    return pairs


def paper_pairs(data: Path) -> tuple[list[tuple[str, str]], list[tuple[str, str]]]:
    """Return the plain and funny headlines that Weller et al. trained on, and those that they validated on."""

    def pairs_in(file: str, plain: str, funny: str) -> list[tuple[str, str]]:
        records = read_records(data / "headlines/weller2020" / file)
        return [(untokenised(record[plain]), untokenised(record[funny])) for record in records]

    validation = pairs_in("val_data.csv", "original", "edited")
    everything = pairs_in("full_unique.csv.gz", "original_clean", "edited_version")
    held_out = set(validation)
    training = [pair for pair in dict.fromkeys(everything) if pair not in held_out]
    return training, validation


def real_headlines(data: Path, part: Part) -> list[str]:
    """Return the headlines that are not satire in the sets of the general detector."""
    loaders = (texts.LABELLED["Sarcasm"], texts.LABELLED["ColBERT"], texts.onion_or_not)
    return list(dict.fromkeys(sample.text for load in loaders for sample in load(data, part) if not sample.is_joke))


def fresh_news(data: Path, part: Part | None = None) -> list[str]:
    """Return AG News, which trains nothing: all of it, its even rows as dev, or its odd ones as test."""
    records = read_records(data / "headlines/agnews/headlines.csv")
    headlines = list(dict.fromkeys(record["headline"] for record in records))
    if part is None:
        return headlines
    return headlines[1::2] if part == "test" else headlines[::2]


def profanity_pattern(data: Path) -> re.Pattern[str]:
    """Return a pattern for the terms of a public profanity list, in which a star repeats the letter before it."""
    entries = json.loads(require(data / "headlines/profanity/en.json").read_bytes())
    terms = [term for entry in entries for term in entry["match"].split("|")]
    return re.compile("|".join(re.escape(term).replace(r"\*", "+") for term in terms))


def tragedy_labels(data: Path, part: Part, held_out: Folder = None) -> dict[str, str]:
    """Return headlines with their kind: harmless, death, violence, abuse or disaster. Dev and test are AG News."""
    if part == "train":
        records = written_records("tragedy_labels.tsv", data)
        headlines = [edit.original for edit in humicroedit(data, part) + funlines(data)] + real_headlines(data, part)
        invented = written_headlines(data)
    else:
        name = "tragedy_labels_agnews.tsv"
        records = written_records(name, data) if part == "dev" else held_out_records(name, held_out)
        headlines = fresh_news(data)
        invented = []
    kinds = {record["id"]: record["kind"] for record in records}
    labelled = {label_id(headline): headline for headline in headlines if label_id(headline) in kinds}
    real = {headline: kinds[name] for name, headline in labelled.items()}
    return real | {sample.text: sample.kind for sample in invented}
