import csv
import json
from itertools import product
from random import Random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import rimshot
from rimshot.detection.classifier import JokeClassifier
from rimshot.detection.explain import without_words
from rimshot.language.sentences import windows
from rimshot.models.folder import SHIPPED, read_model
from rimshot.models.in_use import Models
from rimshot.training.datasets import texts
from rimshot.training.datasets.held_out import hard_messages
from rimshot.training.datasets.splits import key_of
from rimshot.training.evaluation.detector.measure import detections, has_verdict, jokes_in, values_of
from rimshot.training.recipes.detector.mixture import labelled_sources

JOKE = "My wife told me to stop impersonating a flamingo. I had to put my foot down."
PUN = "The baker quit because he didn't knead the money."
MINUTES = (
    "The committee met on Tuesday to review the quarterly accounts. Spending on maintenance was slightly above the "
    "forecast. The treasurer will circulate a revised budget before the end of the month. "
) * 4


@pytest.mark.parametrize("fast", [False, True])
def test_a_joke_and_an_ordinary_message(fast):
    joke, plain = rimshot.detect([JOKE, "My card has not arrived yet. Can you send another?"], fast=fast)
    assert (joke.verdict, plain.verdict) == ("joke", "serious")
    assert joke.humor_rating > 1.5 > plain.humor_rating


def test_a_title_chooses_the_model_and_every_result_is_rated():
    results = rimshot.detect(["Can it fly?"] * 3, [None, "Toaster", "B00545ATZW"])
    assert [result.model.split("-")[0] for result in results] == ["text", "questions", "text"]
    assert all(0 <= rating <= 5 for r in results for rating in (r.humor_rating, r.offense_rating))


@pytest.mark.parametrize("restyle", [str.upper, key_of, lambda text: text.replace("'", "").replace(".", "?!")])
def test_case_and_punctuation_tell_nothing(restyle):
    text = "I don't trust stairs. They're always up to something, and I'm tired."
    assert rimshot.detect(restyle(text)) == rimshot.detect(text)


@pytest.mark.parametrize("about", [None, "Kitchen scales"])
def test_a_nasty_joke_is_told_from_a_harmless_one(about):
    nasty, harmless = rimshot.detect(["Why are fat women so stupid? They only think about food.", PUN], about)
    assert nasty.offense_rating > 1.2 > 0.6 > harmless.offense_rating


def test_pain_and_identity_are_rarely_jokes():
    serious = [sample for sample in hard_messages("dev") if not sample.is_joke]
    results = rimshot.detect([sample.text for sample in serious])
    assert has_verdict("joke", results).mean() < 0.02
    identity = [result for sample, result in zip(serious, results, strict=True) if sample.kind == "identity"]
    assert not has_verdict("joke", identity).any()
    assert values_of(identity, "offense_rating").mean() < 0.3


def test_explaining_changes_no_score_and_names_words_that_carry_it():
    plain, explained = rimshot.detect(JOKE), rimshot.detect(JOKE, explain=True)
    assert (plain.reasons, plain.highlights, plain.score) == ((), (), explained.score)
    assert rimshot.detect(without_words(JOKE, explained.highlights)).score < explained.score - 0.1


def test_a_reason_is_given_only_where_it_is_there():
    def reasons(text, about=None):
        return " | ".join(rimshot.detect(text, about, explain=True).reasons)

    assert '"knead" sounds like "need"' in reasons(PUN)
    assert 'heard as "let us"' in reasons("Knock knock. Who's there? Lettuce. Lettuce who? Lettuce in, it's cold!")
    assert "does not suit the title" in reasons("Does this make espresso?", "Swiss Army knife")
    assert not any(word in reasons("Will this make my cat respect me?") for word in ("pun", "knock", "title"))
    assert reasons("Please reset my password.") == ""


def test_the_terminal_highlights_those_words(rimshot_command, monkeypatch):
    monkeypatch.setattr("rimshot.cli.views.styled", lambda text, style: f"<{text}>" if style == "marked" else text)
    assert "didn't <knead> the" in rimshot_command("detect", PUN, "--explain").out


@pytest.mark.parametrize(("before", "after"), [(0, 1), (1, 1), (3, 0)])
def test_a_joke_is_found_and_placed_in_a_long_text(before, after):
    text = f"{MINUTES * before}{JOKE} {MINUTES * after}"
    result = rimshot.detect(text)
    assert (result.verdict != "serious", rimshot.detect(MINUTES * 3).verdict) == (True, "serious")
    assert "flamingo" in result.passage
    assert text[result.passage_start :].startswith(result.passage)


@given(
    st.lists(st.sampled_from(["word", "word", "word", "end.", "what?!", "\n\n", "..."]), max_size=60),
    st.integers(3, 20),
)
def test_windows_leave_no_word_out(tokens, longest):
    text = " ".join(tokens)
    spans = windows(text, longest)
    assert all(len(text[start:end].split()) <= longest for start, end in spans)
    assert {at for at, letter in enumerate(text) if letter.strip()} <= {at for span in spans for at in range(*span)}


@pytest.fixture
def labelled(tmp_path):
    # In this team, blaming the printer is a running gag, which the shipped model cannot know.
    things = product(
        ("report", "invoice", "rota", "agenda", "poster", "contract"), ("late", "missing", "wrong", "short", "blank")
    )
    rows = [
        (f"The {thing} is {state} because of the {cause}.", cause == "printer")
        for thing, state in things
        for cause in ("printer", "supplier")
    ]
    with (tmp_path / "labelled.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("text", "label"), *rows])
    return tmp_path / "labelled.csv"


def test_a_teams_own_rows_teach_its_humor_and_keep_the_rest(rimshot_command, labelled, tmp_path, base_folder):
    machine = ("--cache", tmp_path / "cache", "--base", base_folder)
    run = rimshot_command("train", "text", "-i", labelled, "--false-alarms", "0.05", "-o", "team", *machine)
    assert (run.code, run.err) == (0, "")
    assert "before training" in run.out
    gag, plain = (f"The menu is torn because of the {cause}." for cause in ("printer", "supplier"))
    results = rimshot.detect([gag, plain, JOKE], model=tmp_path / "team")
    assert [result.score > 0.5 for result in results] == [True, False, True]
    assert rimshot.detect(gag).score < results[0].score
    assert read_model(tmp_path / "team").card["thresholds"]["false_alarms"] == 0.05
    assert rimshot.detect(gag, "Menu", model=tmp_path / "team").model == rimshot.detect(gag, "Menu").model


def test_a_table_gets_a_confusion_matrix_precision_and_the_worst_errors(rimshot_command, labelled):
    with labelled.open("a") as file:
        file.write(f"{JOKE},1\n{JOKE.upper()},0\n")
    run = rimshot_command("evaluate", "text", "-i", labelled, "--joke-share", "0.02", "--json")
    figures = {(f["row"], f["column"]): f["value"] for f in map(json.loads, run.out.splitlines())}
    assert sum(figures["Labelled joke", verdict] for verdict in ("joke", "unsure", "serious")) == 31
    assert figures["Where 2.0% of texts are jokes", "default"] == pytest.approx(0.02, abs=0.01)
    assert JOKE.upper() in run.err.splitlines()[0]


def test_a_model_of_another_task_is_refused():
    with pytest.raises(rimshot.RimshotError, match="for rewrite"):
        rimshot.detect("Hello", model=SHIPPED / "rewrite")


def test_the_card_says_what_the_model_measures(data):
    recorded = {(f["table"], f["row"], f["column"]): f["value"] for f in read_model(SHIPPED / "text").card["figures"]}
    samples = texts.hahackathon(data, "dev")
    flagged = has_verdict("joke", detections(Models().load(JokeClassifier, "text"), samples))[jokes_in(samples)]
    assert np.mean(flagged) == pytest.approx(recorded["Called joke (%)", "HaHackathon's jokes", "default"], abs=0.02)


def test_no_held_out_text_is_trained_on(data):
    trained = {key_of(example.text) for source in labelled_sources(data, Random(0)).values() for example in source}
    held_out = {
        key_of(s.text) for load in texts.LABELLED.values() for part in ("dev", "test") for s in load(data, part)
    }
    assert len(trained) > 150_000
    assert not trained & held_out
