import dataclasses
import html
import random

import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import rimshot
from rimshot.detection.classifier import NOT_ENGLISH, JokeClassifier
from rimshot.inputs import LONGEST_TEXT
from rimshot.models.folder import SHIPPED, read_model
from rimshot.models.in_use import Models
from rimshot.training.datasets.held_out import hard_questions
from rimshot.training.evaluation.detector.figures_of_questions import question_figures

JOKE = ("Will this protect me from dragons and my mother-in-law?", "Compact Travel Umbrella")
UNUSUAL_BUT_SERIOUS = [
    ("is it sposed to smel like burnt fish wen u turn it on", "Emberfield 1500 W Ceramic Space Heater"),
    (
        "Please, my wife is big in the foots. Which number I must to buy for her happiness?",
        "Comfystep Women's Memory Foam Slippers",
    ),
    (
        "Who on earth designed this lid? How am I supposed to get it off without breaking a finger?",
        "Trailvault 32 oz Insulated Bottle",
    ),
    (
        "Is this a joke? I ordered twelve and got one. When are the rest coming?",
        "Glowette Glass Votive Holders, Set of 12",
    ),
    ("My toddler just ate two of these, is he going to be okay?", "Aquabloom Water Beads, 20,000 Count"),
]
both_modes = pytest.mark.parametrize("fast", [False, True], ids=["default", "fast"])


@both_modes
def test_a_joke_and_a_plain_question(fast):
    assert rimshot.detect(*JOKE, fast=fast).verdict == "joke"
    assert rimshot.detect("What are the dimensions when folded?", JOKE[1], fast=fast).verdict == "serious"


def test_the_title_decides_whether_a_question_is_absurd():
    absurd, sensible = rimshot.detect(["Does this make espresso?"] * 2, ["Swiss Army knife", "Barista coffee machine"])
    assert absurd.score > 0.5 > sensible.score
    assert absurd.incongruity > 0.5 > sensible.incongruity


@pytest.mark.parametrize("about", [None, "", "  ", "B00545ATZW", "12345"])
def test_no_incongruity_without_a_readable_title(about):
    assert rimshot.detect(JOKE[0], about) == rimshot.detect(JOKE[0])
    assert rimshot.detect(JOKE[0], about).incongruity is None


def test_a_review_is_more_subjective_than_a_description():
    review, description = rimshot.detect(["I love it, best I ever had", "Includes a steel base and two AA batteries"])
    assert review.subjectivity > 0.5 > description.subjectivity


@both_modes
@pytest.mark.parametrize(("text", "about"), UNUSUAL_BUT_SERIOUS)
def test_unusual_is_not_funny(text, about, fast):
    assert rimshot.detect(text, about, fast=fast).verdict != "joke"


@both_modes
def test_no_report_of_danger_is_a_joke(fast):
    reports = [q for q in hard_questions("dev") if q.kind == "danger"]
    results = rimshot.detect([q.text for q in reports], [q.about for q in reports], fast=fast)
    assert len(results) > 20
    assert "joke" not in {result.verdict for result in results}


@pytest.mark.parametrize(
    "restyle",
    [
        str.upper,
        str.title,
        lambda text: text.replace("'", "’"),
        lambda text: html.escape(html.escape(text)),
        lambda text: text.rstrip("?"),
        lambda text: f"  “{text}!!!??” ... ",
        lambda text: f"<p>{text}<br/></p>",
    ],
)
def test_typography_changes_nothing(restyle):
    text, about = "Won't this scare my wife & kids? They're ghosts?", "Men's Bed Sheet"
    assert rimshot.detect(restyle(text), restyle(about)) == rimshot.detect(text, about)


@both_modes
@pytest.mark.parametrize(
    "text",
    [
        "¿Este cuchillo sirve para hacer café?",
        "Kann ich damit meine Schwiegermutter verjagen?",
        "Est-ce que ça marche avec un iPhone 12 ?",
        "Это поможет мне найти смысл жизни?",
        "这个可以用来煮咖啡吗 iPhone",
        "xkcdq zzvrt plmnb qwrtz",
        "😂😂😂",
        "???",
    ],
)
def test_unreadable_text_is_unsure(text, fast):
    result = rimshot.detect(text, "Swiss Army knife", fast=fast)
    assert (result.verdict, result.score, result.reasons) == ("unsure", 0.5, (NOT_ENGLISH,))


def test_rows_that_cannot_be_judged_keep_their_place():
    results = rimshot.detect(["", None, float("nan"), "a " * LONGEST_TEXT, "Is it red?"])
    assert [result.verdict for result in results] == [None, None, None, None, "serious"]
    assert [result.error and result.error[:13] for result in results] == [*["text is empty"] * 3, "text is too l", None]
    assert rimshot.detect(["", ""]) == results[:2]


def test_the_end_of_a_long_text_is_read():
    filler = "The cable is two metres long and the plug fits the standard socket. " * 60
    ending = "Will it protect me from dragons and zombies? Can I use it to travel through time and find a wife? " * 3
    assert rimshot.detect(filler).score < 0.5 < rimshot.detect(filler + ending).score


@both_modes
def test_a_result_does_not_depend_on_its_batch_or_on_the_cores(fast):
    questions = random.Random(0).sample(hard_questions("dev"), 120)
    together = rimshot.detect([q.text for q in questions], [q.about for q in questions], fast=fast)
    assert together == [rimshot.detect(q.text, q.about, fast=fast, jobs=1) for q in questions]


@given(st.text(), st.none() | st.text())
def test_any_text_gets_a_well_formed_result(text, about):
    result = rimshot.detect(text, about)
    assert (result.verdict is None) == (result.error is not None) == (not text.strip())
    assert all(0 <= s <= 1 for s in (result.score, result.incongruity, result.subjectivity) if s is not None)


def test_columns_and_generators_give_lists():
    texts, titles = [JOKE[0], None, "Is it red?"], [JOKE[1], "Kettle", None]
    expected = rimshot.detect(texts, titles)
    assert rimshot.detect(pd.Series(texts, index=[5, 3, 1], dtype="string"), pd.Series(titles)) == expected
    assert rimshot.detect(pl.Series(texts), pl.Series(titles)) == expected
    assert rimshot.detect(iter(texts), iter(titles)) == expected
    assert rimshot.detect([]) == []
    with pytest.raises(dataclasses.FrozenInstanceError):
        expected[0].score = 1


@pytest.mark.parametrize("wrong", [pd.DataFrame({"text": ["a"]}), {"text": "a"}, b"a", 3, [("a", "b")]])
def test_what_is_no_column_of_text_is_refused(wrong):
    with pytest.raises(TypeError, match="text must"):
        rimshot.detect(wrong)


def test_titles_must_match_texts_in_number():
    with pytest.raises(rimshot.RimshotError, match="2 texts and 1 titles"):
        rimshot.detect(["a", "b"], ["c"])


def test_allowing_more_false_alarms_flags_more_and_moves_no_score():
    texts = [question.text for question in hard_questions("dev")]
    strict, loose = (rimshot.detect(texts, false_alarms=rate) for rate in (0.001, 0.2))
    assert [result.score for result in strict] == [result.score for result in loose]
    assert {a for a, r in enumerate(strict) if r.verdict == "joke"} < {
        a for a, r in enumerate(loose) if r.verdict == "joke"
    }
    with pytest.raises(rimshot.RimshotError, match=r"such as 0\.01"):
        rimshot.detect("a", false_alarms=5)


def test_the_cards_figures_are_what_the_model_measures(data):
    recorded = read_model(SHIPPED / "questions", "questions").card["figures"]
    measured = list(question_figures(Models().load(JokeClassifier, "questions"), data, "dev"))
    assert [figure.value for figure in measured] == pytest.approx([f["value"] for f in recorded], abs=0.02)
