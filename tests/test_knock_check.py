import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import rimshot

LINES = ["Knock, knock.", "Who's there?", "Dewey.", "Dewey who?", "Dewey have to wait much longer?"]


def joke(name, line):
    return f"Knock, knock. Who's there? {name}. {name} who? {line}"


@pytest.mark.parametrize(
    "text",
    [
        "\r\n".join(LINES),
        " ".join(LINES).upper(),
        "knock knock whos there dewey dewey who dewey have to wait much longer",
        " ".join(LINES).replace("Who's", "Who is"),
        " ".join(LINES).replace("'", "&#39;"),
        "\n".join(f"--{line}" for line in LINES),
        " ".join(f"“{line}”" for line in LINES).replace("'", "’"),
        "\n".join(f"{('Me', 'My dad')[at % 2]}: {line}" for at, line in enumerate(LINES)),
        " ".join(f"Person {1 + at % 2}: {line}" for at, line in enumerate(LINES)),
        "Here is a good one! Knock knock. Who's there? Banana. Banana who? " + " ".join(LINES),
    ],
)
def test_a_joke_reads_the_same_however_it_is_typed(text):
    result, plain = rimshot.check_knock_knock([text, " ".join(LINES)])
    assert (result.is_joke, result.type, result.name.lower(), result.readings[0]) == (True, 1, "dewey", "do we")
    assert result.score == plain.score


@pytest.mark.parametrize(
    ("name", "line", "kind", "reading"),
    [
        ("Water", "Water you doing tonight?", 1, "what are"),
        ("Alex", "Alex-plain later.", 1, "I'll explain"),
        ("Thyme", "I think it's thyme to go home.", 1, "time"),
        ("Ashley", "Actually, I don't know.", 2, "actually"),
        ("Tank", "You're welcome.", 3, "thank you"),
    ],
)
def test_each_type_is_recognised_and_explained(name, line, kind, reading):
    result = rimshot.check_knock_knock(joke(name, line))
    assert result.type == kind
    assert result.readings[0] == reading
    assert f'heard as "{reading}"' in result.reason


@pytest.mark.parametrize(
    ("text", "step"),
    [
        ("The meeting is at noon.", 1),
        ("Knock knock. Come in!", 1),
        ("Knock knock. Who's there? The plumber. Come in.", 1),
        ("Knock knock. Who's there? Dewey. Dewey who?", 1),
        (joke("Water", "Water boils at a hundred degrees."), 4),
        (joke("Dewey", "Dewey is my neighbour's name."), 4),
        (joke("Dewey", "Dewey xkq zzvr plmnb qwrt."), 4),
        (joke("Water", "Water table purple of seven quickly the."), 4),
        (joke("Supercalifragilistic" * 40, "Supercalifragilistic" * 40 + " today"), 2),
        (joke("Привет", "Привет мир"), 2),
    ],
)
def test_a_non_joke_names_the_step_that_failed(text, step):
    result = rimshot.check_knock_knock(text)
    assert (result.is_joke, result.type, result.reason[:13]) == (False, None, f"Step {step} failed")


def test_the_papers_method_finds_a_near_spelling_and_no_reply():
    found, missed = rimshot.check_knock_knock(
        [joke("Lettuce", "Lettuce go home now."), joke("Tank", "You're welcome.")], method="letters"
    )
    assert (found.is_joke, found.readings[0], missed.is_joke) == (True, "let us", False)


@given(st.text(max_size=30), st.text(max_size=60), st.sampled_from(["phonemes", "letters"]))
def test_any_name_and_line_get_an_answer(name, line, method):
    for result in rimshot.check_knock_knock([joke(name, line), joke(name, f"{name} {line}")], method=method):
        assert result.is_joke == (result.score > 0.5) == (result.type is not None)


def test_a_file_may_hold_jokes_of_one_line_and_of_five(rimshot_command, tmp_path):
    tank = joke("Tank", "You're welcome.")
    text = "\n".join(["My jokes", "", *LINES, *LINES[:2], *LINES, "", f"{tank} {tank}", "Knock knock."])
    (tmp_path / "jokes.txt").write_text(text)
    results = [
        json.loads(line) for line in rimshot_command("knock", "check", "-i", "jokes.txt", "--json").out.splitlines()
    ]
    assert [result["type"] for result in results] == [None, 1, None, 1, 3, 3, None]


def test_workers_give_the_same_results_in_order(rimshot_process, tmp_path):
    texts = [f"Line {number}" for number in range(160)] + [" ".join(LINES), "", joke("Tank", "You're welcome.")] * 20
    (tmp_path / "in.jsonl").write_text("".join(json.dumps({"joke": text}) + "\n" for text in texts))
    out, _ = rimshot_process("knock", "check", "-i", "in.jsonl", "--json").communicate()
    assert [json.loads(line)["score"] for line in out.splitlines()] == [
        r.score for r in rimshot.check_knock_knock(texts)
    ]


def test_the_default_beats_the_papers_method_on_the_dev_jokes(data, monkeypatch):
    monkeypatch.setattr("rimshot.training.evaluation.knock._NAMES", 5)
    figures = {(f.row, f.column): f.value for f in rimshot.evaluate("knock", data=data).figures}
    assert figures["Recognised", "phonemes"] > 0.7 > figures["Recognised", "letters"] > 0.1
    assert figures["Model-written lines", "phonemes"] < 0.08
