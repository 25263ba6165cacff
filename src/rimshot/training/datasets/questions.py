"""Product questions, and the sets that pretrain the incongruity and subjectivity modules."""

from collections.abc import Sequence
from pathlib import Path

from rimshot.training.datasets.files import WRITTEN, read_records
from rimshot.training.datasets.samples import Sample, for_part, half_of, written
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


def _paper_file(data: Path, name: str, part: Part) -> list[Sample]:
    questions = [
        Sample(record["question"], record["product_description"], record["label"] == "1")
        for record in read_records(data / "text/pqa_humor" / f"{name}.csv.gz")
        if part_of(record["product_description"]) == part
    ]
    return for_part(questions, data, part)


def ordinary_questions(data: Path, part: Part) -> list[Sample]:
    """Return serious questions about products drawn at random: the negatives of the paper's biased set."""
    return _paper_file(data, "Non-humours-biased", part)


def paper_questions(data: Path, part: Part, *, biased: bool = False) -> list[Sample]:
    """Return the paper's jokes, with serious questions about the same products or (`biased`) others."""
    serious = ordinary_questions(data, part) if biased else _paper_file(data, "Non-humorous-unbiased", part)
    return _paper_file(data, "Humorous", part) + serious


def epqa_questions(data: Path, part: Part) -> list[Sample]:
    """Return unlabelled questions with their titles."""
    records = read_records(data / "text/epqa/title_question.csv")
    questions = [Sample(record["question"], record["title"]) for record in records if part_of(record["title"]) == part]
    return for_part(questions, data, part)


def appliance_questions(data: Path, part: Part) -> list[Sample]:
    """Return unlabelled questions without titles, nearly all serious."""
    records = read_records(data / "text/appliance_questions/questions.csv")
    questions = [Sample(record["question"]) for record in records if part_of(record["question"]) == part]
    return for_part(questions, data, part)


def support_queries(data: Path) -> list[Sample]:
    """Return the training part of Banking77: customers with a problem."""
    records = read_records(data / "text/banking77/train.csv")
    return for_part([Sample(record["text"]) for record in records], data, "train")


def reviews_and_descriptions(data: Path, part: Part) -> list[Sample]:
    """Return sentences of kind `review` or `description`, with their source as `department`."""
    sentences = []
    for record in read_records(data / "text/subjectivity/sentences.csv.gz"):
        if part_of(record["doc"]) == part:
            kind = "review" if record["label"] == "1" else "description"
            sentences.append(Sample(record["text"], kind=kind, department=record["source"]))
    for record in read_records(data / "text/epqa/review_vs_description.csv.gz"):
        if part_of(record["text"]) == part:
            kind = "review" if record["source"] == "review" else "description"
            sentences.append(Sample(record["text"], kind=kind, department="epqa"))
    return for_part(sentences, data, part)


def written_questions(data: Path | None, names: Sequence[str] = ("*",)) -> list[Sample]:
    """Return written training questions: jokes, and serious ones of the kinds that get mistaken for them."""
    return for_part(written(*(f"questions_{name}.tsv" for name in names)), data, "train")


def finishing_questions(data: Path | None) -> list[Sample]:
    """Return written serious questions of a kind that a trained model still took for jokes."""
    return for_part(written("finishing_*.tsv"), data, "train")


def written_catalogue(data: Path | None, names: Sequence[str] = ("*",)) -> list[Sample]:
    """Return written serious questions: `specific` to their kind of product, or `generic`."""
    return for_part(written(*(f"catalogue_{name}.tsv" for name in names)), data, "train")


def hard_questions(part: Part) -> list[Sample]:
    """Return the dev or test half of the written serious questions that nothing is trained on."""
    return [q for q in written("hard_questions_held_out.tsv") if half_of(q.text) == part]


def title_pairs(part: Part) -> tuple[list[Sample], list[Sample]]:
    """Return held-out questions with a title that makes them sensible, and with one that makes them absurd."""
    records = [r for r in read_records(WRITTEN / "title_pairs_held_out.tsv") if half_of(r["text"]) == part]
    return (
        [Sample(record["text"], record["sensible"]) for record in records],
        [Sample(record["text"], record["absurd"], is_joke=True) for record in records],
    )
