"""Short texts of every kind, for the general detector."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from rimshot.training.datasets import questions
from rimshot.training.datasets.files import read_records
from rimshot.training.datasets.samples import LabelledText, for_part
from rimshot.training.datasets.sentences import chat_lines
from rimshot.training.datasets.splits import Part, part_of

Loader = Callable[[Path, Part], list[LabelledText]]

SOURCES = [
    {"name": "HaHackathon, SemEval-2021 task 7 (Meaney et al.)", "licence": "unstated"},
    {"name": "ColBERT (Annamoradnejad & Zoghi 2020)", "licence": "MIT repository"},
    {"name": "One-liners (Mihalcea & Strapparava 2005)", "licence": "unstated"},
    {"name": "Pun of the Day (Yang et al. 2015)", "licence": "unstated"},
    {"name": "rJokes (Weller & Seppi 2020)", "licence": "Reddit's terms"},
    {"name": "Sarcasm headlines (Misra & Arora); Onion or Not (Feilberg)", "licence": "unstated"},
    {"name": "Unfun (West & Horvitz 2019)", "licence": "unstated"},
    {"name": "Humicroedit and FunLines (Hossain et al. 2019, 2020)", "licence": "unstated"},
    {"name": "Self-dialogue (Fainberg et al.)", "licence": "BSD-3-Clause"},
    {"name": "Rimshot's written messages (model-written, model-labelled)", "licence": "Apache-2.0"},
    *questions.SOURCES,
]
NEVER_TRAINED_ON = "CLINC150"


def _by_key(file: str, text: str, label: str | None, data: Path, part: Part) -> list[LabelledText]:
    """Return one part of a set with no official split. Without a `label` column, every text is a joke."""
    samples = []
    for record in read_records(data / "text" / file):
        if part_of(record[text]) == part:
            is_joke = label is None or record[label] in ("1", "True")
            samples.append(LabelledText(record[text], is_joke=is_joke))
    return for_part(samples, data, part)


def hahackathon(data: Path, part: Part) -> list[LabelledText]:
    """Return one of HaHackathon's official parts. Only its jokes have a humor rating."""
    file = "train.csv.gz" if part == "train" else f"{part}.csv"
    samples = [
        LabelledText(
            record["text"],
            is_joke=record["is_humor"] == "1",
            humor=float(record["humor_rating"]) if record["humor_rating"] else None,
            offense=float(record["offense_rating"]),
        )
        for record in read_records(data / "text/hahackathon" / file)
    ]
    return for_part(samples, data, part)


def _unfun(data: Path, part: Part) -> list[LabelledText]:
    samples = []
    for record in read_records(data / f"text/unfun/{part}.csv"):
        samples.append(LabelledText(record["satire"], is_joke=True))
        samples.append(LabelledText(record["serious"]))
    return for_part(samples, data, part)


def _product_questions(data: Path, part: Part) -> list[LabelledText]:
    return [LabelledText(question.text, is_joke=question.is_joke) for question in questions.paper_questions(data, part)]


def _banking(data: Path, part: Part) -> list[LabelledText]:
    """It has no dev part, so that comes out of its training file."""
    file = "test.csv" if part == "test" else "train.csv"
    samples = [LabelledText(record["text"]) for record in read_records(data / "text/banking77" / file)]
    if part == "dev":
        samples = [sample for sample in samples if part_of(sample.text) == "dev"]
    elif part == "train":
        samples = [sample for sample in samples if part_of(sample.text) != "dev"]
    return for_part(samples, data, part)


def _clinc(data: Path, part: Part) -> list[LabelledText]:
    records = read_records(data / "text/clinc150/data.csv.gz")
    split = "val" if part == "dev" else part
    return [LabelledText(record["text"]) for record in records if record["split"].endswith(split)]


def _chat(data: Path, part: Part) -> list[LabelledText]:
    return [LabelledText(line) for line in chat_lines(data, part)]


def _reviews(data: Path, part: Part) -> list[LabelledText]:
    return [sentence for sentence in questions.reviews_and_descriptions(data, part) if sentence.kind == "review"]


LABELLED: dict[str, Loader] = {
    "HaHackathon": hahackathon,
    "ColBERT": partial(_by_key, "colbert/dev.csv.gz", "text", "humor"),
    "One-liners": partial(_by_key, "oneliners16k/data.csv.gz", "text", "label"),
    "Puns": partial(_by_key, "pun_of_the_day/data.csv", "text", "label"),
    "Sarcasm": partial(_by_key, "sarcasm_headlines/data.csv.gz", "headline", "is_sarcastic"),
    "Unfun": _unfun,
    "Product questions": _product_questions,
}
ORDINARY: dict[str, Loader] = {
    "Banking77": _banking,
    NEVER_TRAINED_ON: _clinc,
    "Self-dialogue": _chat,
    "Appliance questions": questions.appliance_questions,
    "Reviews": _reviews,
}
onion_or_not: Loader = partial(_by_key, "onion_or_not/data.csv.gz", "text", "label")
reddit_jokes: Loader = partial(_by_key, "rjokes/test.csv.gz", "text", None)
