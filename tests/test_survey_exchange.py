"""What goes out of a survey and comes back: crowd platforms' files, removed raters, and surveys of format 1."""

import csv
import html
import json
import shutil
import sqlite3
from collections import Counter
from contextlib import closing
from dataclasses import asdict
from itertools import count
from pathlib import Path

import pytest

import rimshot
from rimshot import RimshotError, export_survey, import_answers, survey_progress, survey_results
from rimshot.surveys import schema
from rimshot.surveys.store import open_survey

FORMAT_1 = Path(__file__).parent / "fixtures/surveys_format_1"
BATCH = ["AssignmentId", "WorkerId", "AssignmentStatus", "Input.task"]
ANSWERS = {
    "label": {"label": "joke"},
    "rate": {"fluency": "4", "humor": "2", "author": "person"},
    "compare": {"funnier": "left"},
}


@pytest.fixture
def table(tmp_path):
    numbers = count()

    def table(*rows, encoding="utf-8"):
        path = tmp_path / f"table{next(numbers)}.csv"
        with path.open("w", newline="", encoding=encoding) as file:
            csv.writer(file).writerows(rows)
        return path

    return table


@pytest.fixture
def make(table, tmp_path):
    def make(kind, size=1, **options):
        header = ["question", "title"] if kind == "label" else ["original", "edited"]
        rows = ([f"First {at}", f"Second {at}"] for at in range(size))
        rimshot.create_survey(kind, table(header, *rows), tmp_path / f"{kind}.survey", **options)
        return tmp_path / f"{kind}.survey"

    return make


def records(path):
    return list(csv.DictReader(path.read_text(encoding="utf-8-sig").splitlines(keepends=True)))


def exported(survey, what):
    export_survey(survey, what, survey.with_suffix(f".{what}.csv"))
    return records(survey.with_suffix(f".{what}.csv"))


def first_task(survey):
    return exported(survey, "tasks")[0]["task"]


def votes(survey):
    return [(row["rater"], row["label"]) for row in exported(survey, "answers")]


def test_answers_are_imported_once_and_the_rest_asked_again(make, table):
    survey = make("label", 2)
    red, art = (row["task"] for row in exported(survey, "tasks"))
    rows = [[red, w, "Approved", "No"] for w in "abc"] + [[art, w, "", v] for w, v in zip("abc", "110", strict=True)]
    rows += [[art, "d", "Rejected", "1"], [art, "e", "Approved", "{}"], [red, "a", "Approved", "joke"]]
    batch = table(["Input.task", "WorkerId", "AssignmentStatus", "Answer.label"], *rows)
    others = {"rejected": 1, "blank": 1, "conflicting": 1}
    assert import_answers(survey, batch) == {"new": 6, **others}
    assert import_answers(survey, batch) == {"new": 0, "repeated": 6, **others}
    assert [(row["task"], row["answers_wanted"]) for row in exported(survey, "tasks")] == [(art, "1")]


@pytest.mark.parametrize(
    ("bad", "message"),
    [((None, "b", "maybe"), "joke, serious"), (("t0", "b", "1"), "no task 't0'"), ((None, "", "1"), "the rater")],
)
def test_one_bad_row_imports_nothing(make, table, bad, message):
    survey = make("label")
    task = first_task(survey)
    with pytest.raises(RimshotError, match=f"row 2: .*{message}"):
        import_answers(survey, table(["task", "rater", "label"], [task, "a", "1"], [bad[0] or task, *bad[1:]]))
    assert survey_progress(survey).answers == 0


@pytest.mark.parametrize(
    "fields",
    [
        {"Answer.label.label": "A joke"},
        {"Answer.category.label": "Joke", "Answer.confidence.label": "High", "Input.label": "serious"},
        {"Answer.label.joke": "true", "Answer.label.serious": "false"},
        {"Answer.joke.on": "TRUE", "Answer.serious.on": "FALSE", "Answer.consent.on": "TRUE"},
        {"Answer.taskAnswers": '[{"label": "yes", "comment": "no"}]'},
        {"Answer.taskAnswers": '[{"intent": {"label": "funny"}}]'},
        {"Answer.taskAnswers": '[{"btn1": {"yes": true}, "btn2": {"no": false}}]'},
    ],
)
def test_mechanical_turks_ways_to_give_a_label(make, table, fields):
    survey = make("label")
    header = [*BATCH, *fields, "Approve", "Reject"]  # its rows stop short of the last two
    import_answers(survey, table(header, ["A1", "W1", "Submitted", first_task(survey), *fields.values()]))
    assert votes(survey) == [("W1", "joke")]


@pytest.mark.parametrize(
    "fields",
    [
        {"Answer.fluency.label": "4 - Good", "Answer.humor": "2", "Answer.author.label": "A person"},
        {"Answer.taskAnswers": '[{"fluency": 4, "humor": {"1": false, "2": true}, "author": {"label": "Human"}}]'},
        {"Answer.fluency_4.on": "true", "Answer.humor1.1": "false", "Answer.humor2.2": "true", "author": "person"},
    ],
)
def test_mechanical_turks_ways_to_give_a_rating(make, table, fields):
    survey = make("rate")
    import_answers(survey, table([*BATCH, *fields], ["A1", "W1", "Submitted", first_task(survey), *fields.values()]))
    assert exported(survey, "answers")[0].items() >= ANSWERS["rate"].items()


def test_an_unclear_answer_is_refused_until_it_is_named(make, table):
    survey = make("label")
    row = ["A1", "W1", "Submitted", first_task(survey)]
    with pytest.raises(RimshotError, match="'joke and serious'"):
        import_answers(survey, table([*BATCH, "Answer.label.joke", "Answer.label.serious"], [*row, "true", "true"]))
    with pytest.raises(RimshotError, match="'Unsure'"):
        import_answers(survey, table([*BATCH, "Answer.category.label"], [*row, "Unsure"]))
    batch = table([*BATCH, "Answer.rude.label", "Answer.witty.label"], [*row, "Yes", "No"])
    with pytest.raises(RimshotError, match="answer_column="):
        import_answers(survey, batch)
    import_answers(survey, batch, answer_column="witty")
    assert votes(survey) == [("W1", "serious")]


@pytest.mark.parametrize("kind", ANSWERS)
@pytest.mark.parametrize("id", ["A1", ""])
def test_a_later_rejection_counts_and_an_older_file_does_not_undo_it(make, table, kind, id):
    survey = make(kind)
    task = first_task(survey)
    wanted = survey_progress(survey).answers_wanted

    def review(status):
        counts = import_answers(
            survey, table([*BATCH, *ANSWERS[kind]], [id, "W1", status, task, *ANSWERS[kind].values()])
        )
        progress = survey_progress(survey)
        assert progress.answers + progress.answers_wanted == wanted
        return list(+Counter(counts)), progress.answers

    assert review("Submitted") == (["new"], 1)
    assert review("Rejected") == (["withdrawn", "rejected"], 0)
    assert review("Submitted") == (["rejected"], 0)
    assert review("Approved") == (["reinstated"], 1)
    assert review("Rejected") == (["repeated"], 1)


def test_a_rejection_is_of_one_assignment_and_needs_no_answer(make, table):
    survey = make("label")
    task = first_task(survey)
    header = [*BATCH, "Answer.label", "Reject"]
    rows = [[id, "W1", "Submitted", task, label, ""] for id, label in (("A1", "1"), ("A2", "1"), ("A3", "0"))]
    import_answers(survey, table(header, *rows))
    import_answers(survey, table(header, ["A2", "W1", "Submitted", task, "1", "Did it twice"]))
    assert votes(survey) == [("W1", "joke")]
    import_answers(survey, table(BATCH, ["A1", "W1", "Rejected", task]))
    assert votes(survey) == [("W1", "serious")]


def test_a_removed_rater_stays_out_until_restored(make, table, rimshot_command):
    survey = make("label", 2)
    first, second = (row["task"] for row in exported(survey, "tasks"))
    header = ["task", "rater", "label"]
    batch = table(header, *([first, rater, "joke"] for rater in ("Ann", "Ben", "Łucja")), encoding="cp1250")
    assert rimshot_command("survey", "import", survey, "-i", batch, "--encoding", "cp1250").code == 0
    assert "nothing was changed" in rimshot_command("survey", "remove", survey, "Ann", "Nobody").err
    assert survey_progress(survey).finished == 1

    assert rimshot_command("survey", "remove", survey, "Łucja").code == 0
    later = table(header, [first, "Łucja", "joke"], [second, "Łucja", "serious"])
    assert import_answers(survey, later) == {"new": 0, "removed": 2}
    assert (survey_progress(survey).answers_wanted, survey_results(survey).raters) == (4, 2)
    assert "removed: 2" in rimshot_command("survey", "export", survey, "answers", "-o", "answers.csv").err
    assert rimshot_command("survey", "raters", survey).out.splitlines()[-1].split() == ["Łucja", "2", "0", "removed"]

    assert rimshot_command("survey", "restore", survey, "Łucja").code == 0
    assert votes(survey)[2:] == [("Łucja", "joke"), ("Łucja", "serious")]
    assert survey_progress(survey).answers_wanted == 2


@pytest.mark.parametrize("raters", [1, 3, 4])
def test_workers_who_do_a_whole_batch_of_pairs_lose_nothing(make, table, raters):
    survey = make("compare", 10, raters=raters)
    tasks = exported(survey, "tasks")
    assert [row["answers_wanted"] for row in tasks] == [str(raters)] * 10
    rows = ([row["task"], f"W{worker}", "A"] for row in tasks for worker in range(raters))
    assert import_answers(survey, table(["task", "rater", "funnier"], *rows)) == {"new": 10 * raters}
    assert exported(survey, "tasks") == []
    assert survey_results(survey).comparisons[0].value == 0.5


def test_tasks_for_mechanical_turk_are_ascii_and_show_as_they_were_written(table, tmp_path):
    texts = ["@shop my bag is lost", "Is 3 < 5 & <b>bold</b>? 😀", 'Café "noir"\n${task}', "=1+1"]
    survey = tmp_path / "my.survey"
    rimshot.create_survey("label", table(["question"], *([text] for text in texts)), survey)
    cells = [row["question"].replace("<br>", "\r") for row in exported(survey, "mturk")]
    assert survey.with_suffix(".mturk.csv").read_bytes().isascii()
    assert not any(mark in "".join(cells) for mark in ("<", '"', "'", "${"))
    assert {html.unescape(cell).replace("\r", "\n") for cell in cells} == set(texts)
    exported(survey, "tasks")
    assert survey.with_suffix(".tasks.csv").read_bytes().startswith(b"task,")


@pytest.mark.parametrize("ending", ["csv", "jsonl", "xlsx", "parquet"])
@pytest.mark.parametrize("what", ["tasks", "labels", "answers"])
def test_an_export_replaces_an_earlier_one(make, table, tmp_path, what, ending):
    survey = make("label")
    output = tmp_path / f"out.{ending}"
    export_survey(survey, what, output)
    import_answers(survey, table(["task", "rater", "label"], *([first_task(survey), rater, "1"] for rater in "ab")))
    for _ in range(2):
        assert export_survey(survey, what, output).rows
    assert export_survey(make("rate"), "tasks", output).rows == 2


def test_a_report_replaces_an_earlier_one(make, table, rimshot_command, tmp_path):
    for kind, answer in ANSWERS.items():
        survey = make(kind)
        import_answers(survey, table(["task", "rater", *answer], [first_task(survey), "a", *answer.values()]))
        assert rimshot_command("survey", "results", survey, "-o", "report.html").code == 0
        assert f"<h1>{survey.name}</h1>" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_a_task_that_opens_like_a_formula_shows_as_written_and_cannot_run(table, tmp_path):
    texts = {"@shop my bag is lost", "=1+1", "-5 stars?", "'Tis odd"}
    survey = tmp_path / "my.survey"
    rimshot.create_survey("label", table(["question"], *([text] for text in texts)), survey)
    cells = [row["question"] for row in exported(survey, "tasks")]
    assert not any(cell.startswith(("=", "@", "-")) for cell in cells)
    assert {cell.removeprefix("\u2060") for cell in cells} == texts
    export_survey(survey, "tasks", tmp_path / "tasks.jsonl")
    assert {json.loads(line)["question"] for line in (tmp_path / "tasks.jsonl").read_text().splitlines()} == texts


@pytest.mark.parametrize(
    ("column", "kept", "rejected"),
    [("AssignmentStatus", "Approved", "Rejected"), ("Reject", "", "too fast"), ("rejected", "no", "yes")],
)
def test_rejected_ratings_from_elsewhere_do_not_count(table, caplog, column, kept, rejected):
    rows = [["a", 1, "4 - Good", kept], ["a", 2, 2, kept], ["a", 1, 1, rejected], ["a", 2, "junk", rejected]]
    ratings = table(["system", "item", "humor", column], *rows)
    results = rimshot.analyse_ratings(ratings)
    assert (results.answers, results.means[0].value) == (2, 3.0)
    assert "left out 2 rows marked as rejected" in caplog.text


def test_a_system_typed_in_another_way_is_the_same(table):
    rows = [["Café", "a", 4], ["CAFE\u0301", "A", 2], ["café.", "b", 3]]
    results = rimshot.analyse_ratings(table(["system", "item", "humor"], *rows))
    assert (results.items, [(mean.system, mean.value) for mean in results.means]) == (2, [("Café", 3.0)])


def test_a_users_files_and_edits_are_never_replaced(make, table, rimshot_command, tmp_path):
    survey = make("label")
    batch = table(["task", "rater", "label"], [first_task(survey), "a", "1"])
    import_answers(survey, batch)
    [question] = exported(survey, "labels")
    labelled_by_hand = table(question, (question | {"label": "0"}).values())
    [task] = exported(survey, "tasks")
    filled_in = table([*task, "label"], [*task.values(), "joke"])
    with_title = table(["Checked on Monday"], [], question, question.values())
    page = tmp_path / "index.html"
    page.write_text("<title>My page</title>")
    commands = {
        tmp_path / "table0.csv": ("export", survey, "labels"),
        batch: ("export", survey, "answers"),
        labelled_by_hand: ("export", survey, "labels"),
        with_title: ("export", survey, "labels"),
        filled_in: ("export", survey, "tasks"),
        page: ("results", survey),
    }
    for path, command in commands.items():
        before = path.read_bytes()
        assert (rimshot_command("survey", *command, "-o", path).code, path.read_bytes()) == (2, before)
    assert [rimshot_command("survey", "results", survey, "-o", "report.html").code for _ in range(2)] == [0, 0]


@pytest.mark.parametrize("kind", ANSWERS)
def test_a_survey_of_format_1_opens_whole_and_takes_answers_to_its_old_export(table, tmp_path, kind):
    survey = Path(shutil.copy(FORMAT_1 / f"{kind}.survey", tmp_path))
    released = json.loads((FORMAT_1 / f"{kind}.json").read_bytes())

    def check_is_as_released():
        assert asdict(survey_progress(survey)) == released["status"]
        assert json.loads(json.dumps(asdict(survey_results(survey)))) == released["results"]
        assert exported(survey, "answers") == records(FORMAT_1 / f"{kind}_answers.csv")

    check_is_as_released()
    assert survey.read_bytes() == (FORMAT_1 / f"{kind}.survey").read_bytes()
    rimshot.remove_raters(survey, ["Ann", "Ben", "Cy"])
    assert survey_progress(survey).answers_wanted == {"label": 12, "rate": 24, "compare": 20}[kind]
    rimshot.restore_raters(survey, ["Ann", "Ben", "Cy"])
    check_is_as_released()

    tasks = records(FORMAT_1 / f"{kind}_tasks.csv")
    rows = ([f"A{at}", "W1", "Submitted", row["task"], *ANSWERS[kind].values()] for at, row in enumerate(tasks))
    assert import_answers(survey, table([*BATCH, *ANSWERS[kind]], *rows)) == {"new": len(tasks)}
    with open_survey(survey) as opened:
        assert opened.key == released["key"]
        assert opened.picture(tasks[0]["task"]) == ((b"\x89PNG pot", "image/png") if kind == "label" else None)


def test_both_orders_of_a_pair_are_one_raters_one_vote(table, tmp_path):
    survey = Path(shutil.copy(FORMAT_1 / "compare.survey", tmp_path))
    rimshot.remove_raters(survey, ["Ann", "Ben", "Cy"])
    orders = {row["left"]: row["task"] for row in records(FORMAT_1 / "compare_tasks.csv")}
    rows = [orders["Headline 2"], "W1", "left"], [orders["Edit 2"], "W1", "right"], [orders["Edit 2"], "W2", "left"]
    import_answers(survey, table(["task", "rater", "funnier"], *rows))
    [test] = survey_results(survey).comparisons
    assert (test.value, test.count, survey_progress(survey).answers_wanted) == (0.5, 3, 18)


def test_an_upgrade_that_fails_changes_nothing(tmp_path, monkeypatch):
    survey = Path(shutil.copy(FORMAT_1 / "rate.survey", tmp_path))
    monkeypatch.setattr(schema, "_TO_FORMAT_2", (*schema._TO_FORMAT_2, "SELECT * FROM nowhere"))
    with pytest.raises(OSError, match="nowhere"):
        rimshot.remove_raters(survey, "Ann")
    with closing(sqlite3.connect(survey)) as database:
        assert database.execute("SELECT count(*), user_version FROM answers, pragma_user_version").fetchone() == (6, 1)
