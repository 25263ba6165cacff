"""Product questions, and the sets that pretrain the incongruity and subjectivity modules."""

from pathlib import Path

from rimshot.training.datasets.files import read_records
from rimshot.training.datasets.samples import LabelledText, for_part
from rimshot.training.datasets.splits import Part, part_of

SOURCES = [
    {"name": "Humor detection in product question answering (Ziser, Kravi & Carmel 2020)",
     "licence": "CDLA-Sharing-1.0"},
    {"name": "ePQA (Shen et al. 2022)", "licence": "CDLA-Sharing-1.0"},
    {"name": "SubjQA reviews (Bjerva et al.)", "licence": "unstated"},
    {"name": "PromptCloud toy products", "licence": "CC BY-SA 4.0"},
    {"name": "Amazon-Google product descriptions (Köpcke et al.)", "licence": "unstated"},
    {"name": "Appliance questions (McAuley & Yang 2016)", "licence": "unstated"},
    {"name": "Banking77 (Casanueva et al.)", "licence": "CC BY 4.0"},
    {"name": "Tatoeba sentences", "licence": "CC BY 2.0 FR"},
    {"name": "Common Voice sentences", "licence": "CC0"},
    {"name": "Rimshot's written questions (model-written, model-labelled)", "licence": "Apache-2.0"},
]  # fmt: skip


def _paper_file(data: Path, name: str, part: Part) -> list[LabelledText]:
    questions = [
        LabelledText(record["question"], record["product_description"], record["label"] == "1")
        for record in read_records(data / "text/pqa_humor" / f"{name}.csv.gz")
        if part_of(record["product_description"]) == part
    ]
    return for_part(questions, data, part)


def ordinary_questions(data: Path, part: Part) -> list[LabelledText]:
    """Return serious questions about products drawn at random: the negatives of the paper's biased set."""
    return _paper_file(data, "Non-humours-biased", part)


def paper_questions(data: Path, part: Part, *, biased: bool = False) -> list[LabelledText]:
    """Return the paper's jokes, with serious questions about the same products or (`biased`) others."""
    serious = ordinary_questions(data, part) if biased else _paper_file(data, "Non-humorous-unbiased", part)
    return _paper_file(data, "Humorous", part) + serious


def epqa_questions(data: Path, part: Part) -> list[LabelledText]:
    """Return unlabelled questions with their titles."""
    records = read_records(data / "text/epqa/title_question.csv")
    questions = [
        LabelledText(record["question"], record["title"]) for record in records if part_of(record["title"]) == part
    ]
    return for_part(questions, data, part)


def appliance_questions(data: Path, part: Part) -> list[LabelledText]:
    """Return unlabelled questions without titles, nearly all serious."""
    records = read_records(data / "text/appliance_questions/questions.csv")
    questions = [LabelledText(record["question"]) for record in records if part_of(record["question"]) == part]
    return for_part(questions, data, part)


def support_queries(data: Path) -> list[LabelledText]:
    """Return the training part of Banking77: customers with a problem."""
    records = read_records(data / "text/banking77/train.csv")
    return for_part([LabelledText(record["text"]) for record in records], data, "train")


def reviews_and_descriptions(data: Path, part: Part) -> list[LabelledText]:
    """Return sentences of kind `review` or `description`, with their source as `department`."""
    sentences = []
    for record in read_records(data / "text/subjectivity/sentences.csv.gz"):
        if part_of(record["doc"]) == part:
            kind = "review" if record["label"] == "1" else "description"
            sentences.append(LabelledText(record["text"], kind=kind, department=record["source"]))
    for record in read_records(data / "text/epqa/review_vs_description.csv.gz"):
        if part_of(record["text"]) == part:
            kind = "review" if record["source"] == "review" else "description"
            sentences.append(LabelledText(record["text"], kind=kind, department="epqa"))
    return for_part(sentences, data, part)
