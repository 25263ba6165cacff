"""Evaluating with nothing but the sets that can be downloaded, here made up in miniature."""

import csv
import gzip
import json
from random import Random

import pytest

import rimshot
from rimshot.training.datasets.download import DownloadFailed, downloads_folder
from rimshot.training.datasets.splits import part_of
from rimshot.training.evaluation.missing import left_out_if_missing

THINGS = ("kettle", "ladder", "pillow", "trumpet", "bucket", "carpet")


def save(name, header, rows):
    path = downloads_folder() / name
    path.parent.mkdir(parents=True, exist_ok=True)
    opener = gzip.open if path.suffix == ".gz" else open
    with opener(path, "wt", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([header.split(), *rows])


def in_part(part, pattern, count):
    names = (pattern.format(number) for number in range(500))
    return [name for name in names if part_of(name) == part][:count]


def make_questions():
    titles = in_part("test", "Steel kettle {}", 12)
    files = {
        "Humorous": ("Will it make my goldfish love me?", 1),
        "Non-humorous-unbiased": ("Is the lid steel?", 0),
        "Non-humours-biased": ("How long is the cord?", 0),
    }
    for name, (question, label) in files.items():
        rows = [(question, title, label) for title in titles]
        save(f"text/pqa_humor/{name}.csv.gz", "question product_description label", rows)


def make_headlines():
    headline = "Mayor hires a <lawyer/>"
    for part in ("train", "test"):
        rows = [(headline if part == "test" else "Town buys a <bus/>", thing, 1.5) for thing in THINGS[:2]]
        save(f"headlines/humicroedit/subtask1-{part}.csv", "original edit meanGrade", rows)
    header = "original1 edit1 meanGrade1 original2 edit2 meanGrade2 label"
    save("headlines/humicroedit/subtask2-test.csv", header, [(headline, "goat", 2, headline, "clerk", 0, 1)])


def make_puns():
    folder = "wordplay/semeval2017_task7"
    save(f"{folder}/heterographic_targets.tsv", "id", [])
    puns = [{"tokens": ["Tailors", "suit", "me"], "is_pun": 1, "pun_index": 1}] * 10
    plain = [{"tokens": ["Shops", "open", "early"], "is_pun": 0}] * 10
    lines = [json.dumps({"id": str(number), **record}) for number, record in enumerate(puns + plain)]
    for kind in ("homographic", "heterographic"):
        (downloads_folder() / folder / f"{kind}.jsonl").write_text("\n".join(lines))


def make_sitcoms():
    random = Random(0)
    names = [*in_part("train", "E{}.merged", 1), *in_part("test", "E{}.merged", 1)]
    episodes = [f"{show}/{name}" for show in ("friends", "bbt", "seinfeld_gold") for name in names]
    episodes += [
        f"friends/Friends.{code}.merged" for code in ("S01E01", "S01E16", "S01E17", "S01E18", "S02E07", "S02E14")
    ]
    for episode in episodes:
        lines = []
        for turn in range(24):
            words = " ".join(random.choices(THINGS, k=random.randint(1, 5)))
            lines += [f"# {('ANA', 'BEN')[turn % 2]}", f"{4 * turn}.000", f"My {words}.", f"{4 * turn + 2}.000"]
            if random.random() < 0.5:
                lines += [f"{4 * turn + 2}.100", "**LOL**"]
        path = downloads_folder() / "speech/sitcom_laughs" / episode
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("\n".join(lines))
    save("speech/sitcom_laughs/friends_speakers.csv", "speaker gender", [("ANA", "female"), ("BEN", "male")])


@pytest.fixture(autouse=True)
def _empty_downloads(monkeypatch, tmp_path):
    """Only the data moves, so that the cache's encoders need not be built again."""
    monkeypatch.delenv("RIMSHOT_DATA", raising=False)
    monkeypatch.setattr("rimshot.training.datasets.download._FOLDER_IN_CACHE", str(tmp_path))


@pytest.mark.parametrize(
    ("task", "options", "make", "table", "missing"),
    [
        ("questions", {"quick": True}, make_questions, "The paper's unbiased set", ["appliance_", "subjectivity"]),
        ("rewrite", {}, make_headlines, "Grading edits", ["agnews", "profanity", "agnews"]),
        ("pun", {}, make_puns, "Homographic", ["sentences", "self_dialogue", "pun_of_the_day"]),
        ("predict", {"quick": True}, make_sitcoms, "Which lines", ["ted_laughter"]),
        ("study", {}, make_sitcoms, "Six episodes", ["openmic"]),
    ],
)
def test_the_figures_that_can_be_had_are_given_and_the_others_named(task, options, make, table, missing):
    make()
    evaluation = rimshot.evaluate(task, **options)
    assert any(figure.table.startswith(table) for figure in evaluation.figures)
    notes = [note for note in evaluation.notes if note.startswith("Left out")]
    for note, name in zip(notes, missing, strict=True):
        assert f"/{name}" in note
        assert "not among the sets that Rimshot can download" in note


def test_a_failed_download_is_no_reason_to_leave_a_figure_out():
    with pytest.raises(DownloadFailed), left_out_if_missing("a table", []):
        raise DownloadFailed("an address", "no connection")
