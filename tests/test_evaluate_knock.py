import csv
import json

import pytest

import rimshot
from rimshot.tables.read import Layout
from rimshot.training.datasets.user_jokes import read_user_jokes
from rimshot.wordplay.knock.form import five_lines

WATER = five_lines("Water", "Water you doing tonight?")
LETTUCE = five_lines("Lettuce", "Lettuce in, it is cold out here!")
LITERAL = five_lines("Water", "Water boils at a hundred degrees.")
UNFINISHED = "Knock, knock.\nWho's there?"


def save(path, *rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)
    return path


def default_figures(evaluation):
    return {figure.row: (figure.value, figure.count) for figure in evaluation.figures if figure.column == "phonemes"}


def test_a_text_file_counts_a_broken_joke_as_missed_and_a_heading_as_left_out(tmp_path):
    path = tmp_path / "jokes.txt"
    path.write_text("\n\n".join(["Knock-knock jokes", WATER, LETTUCE.replace("\n", " "), UNFINISHED]))
    evaluation = rimshot.evaluate("knock", table=path)
    figures = default_figures(evaluation)
    assert figures["Recognised"] == (0.6667, 3)
    assert figures["Another joke's last line"] == (0, 2)
    assert not [row for row in figures if "wordplay" in row or "type" in row]
    assert evaluation.notes == ('Left out: 1 of your texts, without "Knock, knock" and "Who\'s there?".',)


def test_a_table_is_measured_by_its_labels_and_readings(tmp_path, rimshot_command):
    rows = [(WATER, "yes", "warder; What are you"), (LETTUCE, "1", ""), (LITERAL, "no", ""), (WATER, "", "")]
    path = save(tmp_path / "jokes.csv", ("Joke", "Label", "meant"), *rows)
    evaluation = rimshot.evaluate("knock", table=path, reading_column="meant")
    figures = default_figures(evaluation)
    assert figures["Recognised"] == (1, 2)
    assert figures["Intended wordplay first"] == (1, 1)
    assert figures["Your non-jokes"] == (0, 1)
    assert "  with other wordplay" not in figures
    assert evaluation.notes == ("Left out: 1 of your texts, without a label.",)

    run = rimshot_command("evaluate", "knock", "-i", path, "--reading-column", "meant", "--json")
    assert [json.loads(line)["value"] for line in run.out.splitlines()] == [f.value for f in evaluation.figures]


def test_a_wrong_reading_is_other_wordplay(tmp_path):
    path = save(tmp_path / "jokes.csv", ("text", "reading"), (WATER, "giraffe"))
    figures = default_figures(rimshot.evaluate("knock", table=path))
    assert figures["  with other wordplay"] == (1, 1)
    assert figures["Intended wordplay in the first five"] == (0, 1)


def test_non_jokes_alone_give_false_alarms_alone(tmp_path):
    path = save(tmp_path / "jokes.csv", ("text", "is_joke"), (LITERAL, "false"))
    assert default_figures(rimshot.evaluate("knock", table=path)) == {"Your non-jokes": (0, 1)}


@pytest.mark.parametrize("cell", ["what are|what're", " what are ; what're;", ["what are", "what're"]])
def test_several_readings_are_told_apart(tmp_path, cell):
    path = tmp_path / "jokes.jsonl"
    path.write_text(json.dumps({"text": WATER, "readings": cell}))
    assert read_user_jokes(path, Layout()).jokes[0].readings == ("what are", "what're")


@pytest.mark.parametrize(
    ("row", "message"), [((WATER, "maybe"), "row 1, has the label 'maybe'"), (("Hello.", ""), "no knock-knock joke")]
)
def test_a_file_that_cannot_be_measured_is_refused(tmp_path, row, message):
    with pytest.raises(rimshot.RimshotError, match=message):
        rimshot.evaluate("knock", table=save(tmp_path / "jokes.csv", ("text", "label"), row))
