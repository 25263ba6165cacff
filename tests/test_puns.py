import csv

import pytest
from hypothesis import given
from hypothesis import strategies as st

import rimshot
from rimshot.training.datasets import wordplay
from rimshot.training.datasets.splits import key_of

DOUBLE = "The electrician lost his job, which came as a shock."


def test_a_sound_alike_gives_the_other_word():
    result = rimshot.check_pun("The baker's wife left him because she didn't feel kneaded.")
    assert (result.is_pun, result.word, result.kind) == (True, "kneaded", "sound-alike")
    assert result.readings[0].startswith("need")


def test_a_double_meaning_gives_two_senses():
    result = rimshot.check_pun(DOUBLE)
    assert (result.is_pun, result.word, result.kind) == (True, "shock", "double meaning")
    assert len(set(result.readings)) == 2


@pytest.mark.parametrize(
    "text", ["The train to Leeds leaves at six.", "¿Dónde está la estación de tren?", "xkq zzvr", "?!"]
)
def test_ordinary_and_unreadable_texts_hold_no_pun(text):
    result = rimshot.check_pun(text)
    assert (result.is_pun, result.word, result.readings) == (False, None, ())


def test_typography_changes_nothing():
    assert rimshot.check_pun(DOUBLE.upper().replace(",", "") + "!!") == rimshot.check_pun(DOUBLE)


@given(st.text())
def test_any_text_gets_an_answer(text):
    result = rimshot.check_pun(text)
    assert result.error or result.is_pun == (result.score > 0.5)


def test_a_table_gets_results_beside_it(rimshot_command, tmp_path):
    (tmp_path / "in.csv").write_text(f'id;Sentence\n01;"{DOUBLE}"\n02;\n')
    assert rimshot_command("pun", "check", "-i", "in.csv", "-o", "out.csv").code == 0
    with (tmp_path / "out.csv").open() as file:
        rows = [(row["id"], row["word"], row["error"]) for row in csv.DictReader(file, delimiter=";")]
    assert rows == [("01", "shock", ""), ("02", "", "text is empty")]


@pytest.mark.parametrize("word", ["brie", "Paws", "whale"])
def test_a_told_pun_is_a_phrase_twisted_to_hold_the_word(word):
    puns = rimshot.tell_pun(word, 4)
    assert len({pun.reading for pun in puns}) == 4
    assert all(word in pun.text and word.lower() not in pun.reading.split() for pun in puns)


def test_a_word_that_fits_no_phrase_is_said_to(rimshot_command):
    run = rimshot_command("pun", "tell", "xylophonist")
    assert (run.code, run.out, run.err[:18]) == (0, "", "No familiar phrase")


def test_no_homographic_text_is_trained_on(data):
    from rimshot.training.recipes.pun import read_pun_data

    material = read_pun_data(data, 0)
    held_out = {key_of(pun.text) for pun in wordplay.semeval_puns(data, "homographic")}
    assert len(material.puns) > 1000
    assert not held_out & {key_of(text.text) for text in material.puns + material.plain}
