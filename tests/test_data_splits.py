import csv

from rimshot.training.datasets import overlaps, questions, splits


def test_a_training_text_that_an_absent_set_holds_out_is_dropped(tmp_path, monkeypatch):
    titles = (f"Kettle {number}" for number in range(99))
    title = next(title for title in titles if splits.part_of(title) == "train")
    monkeypatch.setattr(splits, "KNOWN_OVERLAPS", tmp_path / "overlaps.txt")
    splits.KNOWN_OVERLAPS.write_text(splits.overlap_id("doesntitwhistle"))
    (tmp_path / "text/epqa").mkdir(parents=True)
    with (tmp_path / "text/epqa/title_question.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("title", "question"), (title, "Does n't it whistle?"), (title, "Is it teal?")])
    assert [question.text for question in questions.epqa_questions(tmp_path, "train")] == ["Is it teal?"]


def test_the_known_overlaps_are_current(data):
    assert splits.KNOWN_OVERLAPS.read_text().split() == overlaps.overlap_ids(data)
