import csv
import json
import random
import re
import sqlite3
from collections import Counter
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import ttest_1samp
from statsmodels.stats import inter_rater
from statsmodels.stats.multitest import multipletests

from rimshot import RimshotError, rewrite
from rimshot.models.folder import write_model
from rimshot.surveys import design, store
from rimshot.surveys.agreement import fleiss_kappa, is_agreed, votes_wanted
from rimshot.surveys.design import create_survey
from rimshot.surveys.exchange import export_survey
from rimshot.surveys.inference import contrast, holm
from rimshot.surveys.ratings import Judgment, analyse_ratings, choice_results, rating_results
from rimshot.surveys.records import Answer, Task
from rimshot.surveys.results import survey_results
from rimshot.surveys.store import open_survey
from rimshot.tables.read import Layout
from rimshot.training.recipes.detector.labelled import read_labelled
from rimshot.training.recipes.seq2seq import fit_pairs

EXAMPLES = Path(__file__).parents[1] / "docs/examples"
MARKUP = "<img src=x onerror=alert(1)>"


def write(path, *rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)
    return path


def read(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def made(folder, kind, *rows, **options):
    create_survey(kind, write(folder / "table.csv", *rows), folder / "my.survey", **options)
    return folder / "my.survey"


def headlines(count):
    systems = ("original", "edited", "translated", "random")
    return [systems, *([f"Headline {row} of kind {at}" for at in range(4)] for row in range(count))]


def finish(path, choose, raters=12):
    """Let raters take turns until nothing is left for any."""
    with open_survey(path) as survey:
        while handed := [(task, f"r{at}") for at in range(raters) if (task := survey.next_task(f"r{at}"))]:
            survey.record((task.id, rater, choose(task, rater)) for task, rater in handed)
        return survey.contents()


@given(st.integers(0, 2**32), st.integers(2, 7), st.integers(2, 4))
def test_kappa_agrees_with_statsmodels(seed, raters, categories):
    generator = np.random.default_rng(seed)
    counts = np.array([generator.multinomial(raters, p) for p in generator.dirichlet([0.4] * categories, 40)])
    assert fleiss_kappa(counts) == pytest.approx(inter_rater.fleiss_kappa(counts))


def test_holm_agrees_with_statsmodels():
    p_values = [0.04, 0.9, 0.001, 0.04, 0.011, 0.6, 0.012]
    assert holm(p_values) == pytest.approx(multipletests(p_values, method="holm")[1])


@given(st.lists(st.booleans(), min_size=7, max_size=7))
def test_asking_in_rounds_stops_where_asking_one_at_a_time_does(votes):
    asked = 0
    while more := votes_wanted(sum(votes[:asked]), asked - sum(votes[:asked])):
        asked += more
    assert asked == next((n for n in range(3, 7) if is_agreed(sum(votes[:n]), n - sum(votes[:n]))), 7)


def test_a_question_gets_three_raters_and_more_until_they_agree(tmp_path):
    scripts = ["jjj", "sss", "jsjj", "jjssjjj", "jsjsjsj"]
    path, votes = made(tmp_path, "label", ["question"], *([s] for s in scripts)), {s: iter(s) for s in scripts}
    finish(path, lambda task, _: {"label": {"j": "joke", "s": "serious"}[next(votes[task.shown["question"]])]})
    export_survey(path, "labels", tmp_path / "labels.csv")
    rows = read(tmp_path / "labels.csv")
    assert [(row["label"], row["votes"]) for row in rows] == [("1", "3"), ("0", "3"), ("1", "4"), ("1", "7"), ("", "7")]
    results = survey_results(path)
    assert results.outcomes == {"joke": 3, "serious": 1, "disputed": 1, "open": 0}
    assert results.kappa.value == pytest.approx(inter_rater.fleiss_kappa([[3, 0], [0, 3], [2, 1], [2, 1], [2, 1]]))
    assert results.mean_agreement.value == pytest.approx((1 + 1 + 3 / 4 + 5 / 7 + 4 / 7) / 5)


def test_a_task_is_held_for_three_raters_and_freed_if_they_leave(tmp_path, monkeypatch):
    with open_survey(made(tmp_path, "label", ["question"], ["Is it red?"])) as survey:
        assert [survey.next_task(rater) is not None for rater in "abcda"] == [True, True, True, False, True]
        assert survey.standing("d") == (0, True)
        monkeypatch.setattr(store, "HOLD_SECONDS", -1)
        survey.next_task("a")
        assert survey.next_task("d") is not None


@pytest.mark.parametrize("what", ["unbiased", "biased"])
def test_training_sets_pair_each_joke_and_train_reads_them(tmp_path, what):
    rows = [[f"Product {at}", f"{kind} {at}?"] for at in range(6) for kind in ("joke", "serious", "serious too")]
    path = made(tmp_path, "label", ["title", "question"], *rows, ["Lonely", "joke alone?"])
    finish(path, lambda task, _: {"label": task.shown["question"].split()[0]})
    exported = export_survey(path, what, tmp_path / "train.csv")
    questions = read_labelled(tmp_path / "train.csv", Layout())
    assert (exported.rows, exported.unpaired) == ((12, 1) if what == "unbiased" else (14, 0))
    assert len({question.text for question in questions}) == exported.rows
    for joke, serious in zip(questions[::2], questions[1::2], strict=True):
        assert (joke.is_joke, serious.is_joke, joke.about == serious.about) == (True, False, what == "unbiased")


def test_the_unsure_rows_of_detect_become_a_survey(rimshot_command, tmp_path):
    write(tmp_path / "in.csv", ["question", "verdict"], ["Is it dishwasher safe?", "unsure"], ["这是什么", "fine"])
    rimshot_command("detect", "-i", "in.csv", "-o", "scored.csv")
    done = rimshot_command("survey", "create", "label", "-i", "scored.csv", "--only", "unsure", "-o", "my.survey")
    assert "1 not unsure" in done.err
    with open_survey(tmp_path / "my.survey") as survey:
        assert [task.shown["question"] for task in survey.contents()[0]] == ["这是什么"]


def test_a_formulas_guard_reaches_no_rater_and_no_training_set(rimshot_command, tmp_path):
    write(tmp_path / "in.csv", ["id", "question"], [7, "@shop my bag is lost"], [8, "#N/A"])
    rimshot_command("detect", "-i", "in.csv", "-o", "scored.csv")
    rimshot_command("survey", "create", "label", "-i", "scored.csv", "-o", "my.survey")
    tasks, _ = finish(tmp_path / "my.survey", lambda *_: {"label": "serious"})
    assert [task.shown["question"] for task in tasks] == ["@shop my bag is lost"]
    export_survey(tmp_path / "my.survey", "labels", tmp_path / "labels.csv")
    assert [question.text for question in read_labelled(tmp_path / "labels.csv", Layout())] == ["@shop my bag is lost"]


def test_plain_headlines_are_given_translated_and_random_versions(tmp_path):
    plain = ["City council approves new budget for road repairs"], ["Twelve children killed in school bus crash"]
    plan = create_survey("rate", write(tmp_path / "t.csv", ["headline"], *plain), tmp_path / "my.survey")
    assert (plan.systems, plan.left_out) == (("original", "translated", "random"), {"lacking a version": 1})
    with open_survey(tmp_path / "my.survey") as survey:
        assert len({task.shown["headline"] for task in survey.contents()[0]}) == 3


def shown_in(path):
    with open_survey(path) as survey:
        return [(task.systems, *task.shown.values()) for task in survey.contents()[0]]


def test_several_edits_of_a_headline_share_its_machine_versions(tmp_path):
    original = "City council approves new budget for road repairs"
    rows = [[original, original.replace("budget", word)] for word in ("excuse", "haircut", "sandwich", "excuse")]
    shown = shown_in(made(tmp_path, "compare", ["original", "edited"], *rows, fill=True))
    assert len(set(shown)) == len(shown) == 2 * (3 + 3 + 1)


def test_rows_that_give_no_pair_are_counted(tmp_path):
    table = write(tmp_path / "t.csv", ["original", "edited"], ["A b", "A c"], ["A b", "A  c"], ["D", "D"], ["E", ""])
    plan = create_survey("compare", table, tmp_path / "my.survey")
    assert plan.left_out == {"repeated": 1, "with versions alike": 1, "lacking a version": 1}


def test_a_seq2seq_model_writes_the_translated_version(tmp_path, monkeypatch):
    monkeypatch.setattr("rimshot.training.checkpoints.cache_folder", lambda: tmp_path)
    things = ("budget", "bridge", "school", "museum")
    pairs = [(f"Council opens new {thing}", f"Council tickles new {thing}") for thing in things]
    write_model(tmp_path / "model", fit_pairs(pairs, split="official", epochs=15, seed=0))
    rows = ["original", "edited"], ["Council opens new bridge", "Council opens new wound"]
    shown = dict(shown_in(made(tmp_path, "rate", *rows, model=tmp_path / "model")))
    assert shown["translated",] == rewrite(rows[1][0], 1, model=tmp_path / "model").rewrites[0].text
    assert shown["random",] == rewrite(rows[1][0], 1, method="random").rewrites[0].text


def test_a_question_is_asked_for_each_picture_and_every_id_gets_its_label(tmp_path):
    header = ["id", "text", "image", "label", "is_joke", "asked"]
    rows = [
        ["007", "Is it red?", "https://shop.example/1.png", "old", "no", "Monday"],
        ["008", "Is it red?", "https://shop.example/2.png", "old", "no", "Tuesday"],
        ["009", "Is it red?", "https://shop.example/1.png", "old", "no", "Friday"],
    ]
    path = made(tmp_path, "label", header, *rows, rows[0])
    tasks, _ = finish(path, lambda task, _: {"label": "joke" if "1.png" in task.shown["picture"] else "serious"})
    assert len(tasks) == 2
    export_survey(path, "labels", tmp_path / "labels.csv")
    kept = ("id", "question", "image", "input_label", "input_is_joke", "asked")
    assert [[row[name] for name in kept] for row in read(tmp_path / "labels.csv")] == rows
    assert [question.is_joke for question in read_labelled(tmp_path / "labels.csv", Layout())] == [True, False, True]
    export_survey(path, "biased", tmp_path / "train.csv")
    assert [row["id"] for row in read(tmp_path / "train.csv")] == ["007", "008"]


def test_a_headlines_other_columns_reach_its_answers_and_no_rater(tmp_path):
    rows = ([f"h{at}", f"Headline {at}", f"Edit {at}", "Desk", "v2"] for at in range(3))
    path = made(tmp_path, "rate", ["id", "original", "edited", "author", "model"], *rows, raters=2)
    finish(path, lambda *_: {"fluency": "4", "humor": "2", "author": "person"})
    export_survey(path, "answers", tmp_path / "answers.csv")
    for row in read(tmp_path / "answers.csv"):
        assert (row["id"], row["input_author"], row["author"]) == (f"h{row['headline'][-1]}", "Desk", "person")
    assert analyse_ratings(tmp_path / "answers.csv") == survey_results(path)
    assert "Desk" not in str(shown_in(path))


def test_a_name_that_is_taken_while_a_survey_is_made_is_left_alone(tmp_path, monkeypatch):
    def slow_fill(rows, *_):
        (tmp_path / "my.survey").write_text("Another run's")
        return rows

    monkeypatch.setattr(design, "_filled", slow_fill)
    with pytest.raises(RimshotError, match="already exists"):
        made(tmp_path, "rate", *headlines(1), fill=True)
    assert (tmp_path / "my.survey").read_text() == "Another run's"


def test_the_drive_is_asked_to_store_each_answer(tmp_path):
    with open_survey(made(tmp_path, "label", ["question"], ["Is it red?"])) as survey:
        assert [survey._database.execute(f"PRAGMA {name}").fetchone()[0] for name in ("fullfsync", "synchronous")] == [
            1,
            3,
        ]


@pytest.mark.parametrize("raters", [1, 3, 4])
def test_sides_are_balanced_and_nobody_sees_a_pair_twice(tmp_path, raters):
    path = made(tmp_path, "compare", *headlines(6), raters=raters)
    _, answers = finish(path, lambda *_: {"funnier": "left"}, raters=raters)
    orders = Counter(answer.task.systems for answer in answers)
    assert list(orders.values()) == [3 * raters] * 6
    assert len({(a.rater, a.task.row, frozenset(a.task.systems)) for a in answers}) == len(answers)
    assert {(test.value, test.winner) for test in survey_results(path).comparisons} == {(0.5, None)}


def test_exported_tasks_say_nothing_of_their_systems(tmp_path):
    path = made(tmp_path, "rate", *headlines(100), ["A <marked/>  word", "An edit", "Another", "A third"])
    export_survey(path, "tasks", tmp_path / "tasks.csv")
    rows = read(tmp_path / "tasks.csv")
    assert list(rows[0]) == ["task", "headline", "answers_wanted"]
    assert "A marked word" in [row["headline"] for row in rows]
    for order in (rows, sorted(rows, key=lambda row: row["task"])):
        kinds = [int(row["headline"][-1]) for row in order if row["headline"][-1].isdecimal()]
        assert abs(np.corrcoef(kinds, range(400))[0, 1]) < 0.25
        assert max(Counter(np.diff(kinds) % 4).values()) < 160


def test_a_known_preference_is_found_and_charted(rimshot_command, tmp_path):
    path, generator = made(tmp_path, "rate", *headlines(30), raters=5), random.Random(0)
    humor = {"original": 1.5, "edited": 3.5, "translated": 3.5, "random": 2.3}

    def choose(task, rater):
        value = round(min(5, max(1, generator.gauss(humor[task.systems[0]] + int(rater[1:]) % 3 / 3, 0.7))))
        return {"fluency": "4", "humor": str(value), "author": generator.choice(["person", "machine"])}

    finish(path, choose)
    results = json.loads(rimshot_command("survey", "results", path, "--json", "-o", "report.html").out)
    tests = {(t["first"], t["second"]): t for t in results["comparisons"] if t["measure"] == "humor"}
    assert tests["translated", "random"]["p"] < 0.01 < tests["translated", "random"]["low"]
    assert abs(tests["edited", "translated"]["value"]) < 0.4
    assert {test["p"] for test in results["comparisons"] if test["measure"] == "fluency"} == {1}
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert (page.count("<svg"), re.search("https?:", page)) == (3, None)
    rimshot_command("survey", "export", path, "answers", "-o", "answers.csv")
    assert json.loads(rimshot_command("survey", "results", "-i", "answers.csv", "--json").out) == results


def simulated_winner(generator, kind, preference, raters=12, items=40):
    """Raters and items each lean to one system or the other, which a plain t test mistakes for a preference."""
    rater_lean, item_lean = generator.normal(0, 0.5, raters), generator.normal(0, 0.5, items)
    asked = [(rater, item) for item in range(items) for rater in generator.choice(raters, 4, replace=False)]
    leans = [preference + rater_lean[rater] + item_lean[item] for rater, item in asked]
    if kind == "compare":
        answers = [
            Answer(Task(item, item, {}, ("a", "b"), 0, ""), str(rater), {"funnier": side}, "")
            for (rater, item), lean in zip(asked, leans, strict=True)
            for side in ["left" if generator.normal(lean) > 0 else "right"]
        ]
        return choice_results(answers).comparisons[0].winner
    ratings = [
        Judgment("humor", system, str(item), str(rater), min(5, max(1, round(generator.normal(3 + sign * lean, 0.8)))))
        for (rater, item), lean in zip(asked, leans, strict=True)
        for system, sign in (("a", 0.5), ("b", -0.5))
    ]
    return rating_results(ratings, len(ratings)).comparisons[0].winner


@pytest.mark.parametrize("kind", ["rate", "compare"])
def test_no_preference_is_found_about_one_time_in_twenty_and_a_real_one_nearly_always(kind):
    generator = np.random.default_rng(0)
    assert 0.01 <= np.mean([simulated_winner(generator, kind, 0) is not None for _ in range(400)]) <= 0.07
    assert np.mean([simulated_winner(generator, kind, 0.9) == "a" for _ in range(50)]) >= 0.9


def test_without_repeats_the_test_is_students():
    values = np.random.default_rng(0).normal(0.3, 1, 50)
    found, expected = contrast(values, np.ones(50, int), np.arange(50), np.arange(50)), ttest_1samp(values, 0)
    assert (found.p, found.low, found.high) == pytest.approx((expected.pvalue, *expected.confidence_interval()))


def test_a_few_unanimous_answers_prove_nothing():
    assert contrast(np.full(3, 0.5), np.ones(3, int), np.zeros(3, int), np.arange(3)).p > 0.2
    assert contrast(np.full(3, 0.5), np.ones(3, int), np.arange(3), np.zeros(3, int)).p is None


def test_the_published_means_of_six_systems(data):
    results = analyse_ratings(data / "headlines/humor_mechanics/ratings.csv")
    published = {"0shot": 2.56, "noassoc": 2.66, "assocv1": 2.67, "assocv2": 2.55, "full": 2.72, "reddit": 2.38}
    assert {mean.system: round(mean.value, 2) for mean in results.means} == published


def test_a_system_named_in_markup_stays_text(rimshot_command, tmp_path):
    write(
        tmp_path / "r.csv",
        ["system", "text", "humor"],
        *([name, at, 2 + at] for name in (MARKUP, "b") for at in (0, 1)),
    )
    assert rimshot_command("survey", "results", "-i", "r.csv", "-o", "r.html").code == 0
    page = (tmp_path / "r.html").read_text(encoding="utf-8")
    assert ("<img" in page, "&lt;img" in page) == (False, True)


def test_a_survey_is_never_replaced_and_a_newer_or_other_file_is_refused(rimshot_command, tmp_path):
    create = ("survey", "create", "label", "-i", EXAMPLES / "survey_questions.csv", "-o", "my.survey")
    assert rimshot_command(*create).code == 0
    assert "already exists" in rimshot_command(*create).err
    assert "0 of 8 tasks" in rimshot_command("survey", "status", "my.survey").out
    assert "no answers yet" in rimshot_command("survey", "results", "my.survey").err
    assert "not a whole survey" in rimshot_command("survey", "status", EXAMPLES / "survey_questions.csv").err
    with closing(sqlite3.connect(tmp_path / "my.survey")) as database:
        database.execute("PRAGMA user_version = 99")
    assert "Upgrade Rimshot" in rimshot_command("survey", "status", "my.survey").err


@pytest.mark.parametrize("picture", ["../private.png", "notes.png", "missing.png"])
def test_only_pictures_beside_the_table_are_taken(tmp_path, picture):
    (folder := tmp_path / "shop").mkdir()
    (tmp_path / "private.png").write_bytes(b"\x89PNG private")
    (folder / "notes.png").write_bytes(b"not a picture")
    with pytest.raises(RimshotError, match="picture"):
        made(folder, "label", ["question", "picture"], ["Is it red?", picture])
    assert not (folder / "my.survey").exists()
