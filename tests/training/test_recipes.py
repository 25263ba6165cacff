"""Each recipe from its data to a model in use, in miniature. In the data, a text that names animals is the joke."""

import csv
import shutil
from pathlib import Path

import numpy as np
import pytest

import rimshot
from rimshot.language.english import English
from rimshot.models.folder import read_model
from rimshot.models.in_use import Models
from rimshot.speech.audio import samples_of
from rimshot.speech.laughter.detector import SPEECH, SoundDetector
from rimshot.tasks import TRAINABLE
from rimshot.training.recipes.detector.questions import QuestionsSettings
from rimshot.training.recipes.detector.text import TextSettings
from rimshot.training.recipes.knock.train import KnockSettings
from rimshot.training.recipes.language.train import LanguageSettings
from rimshot.training.recipes.laughter.train import LaughterSettings
from rimshot.training.recipes.predict.train import PredictSettings
from rimshot.training.recipes.pun import PunSettings
from rimshot.training.recipes.rewrite.distil import RewriteSettings
from rimshot.training.trainer import Schedule

BASE = "tiny/bert"
TEACHER = "tiny/roberta"
ONCE = Schedule(epochs=1, batch_size=32, learning_rate=1e-2)
ENOUGH = Schedule(epochs=6, batch_size=32, learning_rate=1e-2)
PLAIN = "The nurse buys the red lamp today"
JOKE = "The nurse buys the red llama walrus lamp today"
PREDICT = PredictSettings(BASE, TEACHER, Schedule(6, 16, 2e-2), ENOUGH, sentences_for_teacher=20, variants=20)


@pytest.fixture
def train(miniature, tmp_path):
    def run(task, name="model", **options):
        return rimshot.train(task, tmp_path / name, data=miniature, **options)

    return run


def test_every_recipe_has_its_test_here():
    assert {task for task in TRAINABLE if f"test_{task}" not in globals()} == set()


def test_questions(train, miniature):
    settings = QuestionsSettings(BASE, TEACHER, ENOUGH, ENOUGH, ENOUGH, 10, 10, 10, 20)
    model = train("questions", settings=settings, held_out=miniature / "held_out")
    plain, joke = rimshot.detect([PLAIN, JOKE], "Red lamp", model=model)
    assert plain.score < 0.5 < joke.score
    card = read_model(model).card
    assert (card["base"]["name"], card["recipe"]["teacher"]) == (BASE, TEACHER)
    assert "Held-out written questions, model-labelled (%)" in {figure["table"] for figure in card["figures"]}


def test_text(train, miniature):
    settings = TextSettings(BASE, TEACHER, Schedule(3, 32, 1e-2), Schedule(2, 32, 1e-2), ONCE, scale=0.002)
    model = train("text", settings=settings, held_out=miniature / "held_out")
    plain, joke = rimshot.detect([PLAIN, JOKE], model=model)
    assert plain.score < 0.5 < joke.score
    assert 1.5 < joke.humor_rating < 3.5


def test_knock(train):
    model = train("knock", settings=KnockSettings(BASE, ONCE, ONCE, synthetic_jokes=20, folds=2))
    result = rimshot.check_knock_knock("Knock, knock. Who's there? Lettuce. Lettuce who? Lettuce in!", model=model)
    assert "let us" in result.readings


def test_pun(train):
    model = train("pun", settings=PunSettings(BASE, ENOUGH, repeats=2, plain_texts=40))
    plain, pun = rimshot.check_pun([PLAIN, f"{PLAIN} paws"], model=model)
    assert (plain.is_pun, pun.is_pun, pun.word) == (False, True, "paws")


def test_rewrite(train):
    schedules = (ENOUGH, ONCE, Schedule(12, 16, 2e-2), Schedule(2, 32, 1e-2))
    settings = RewriteSettings(BASE, TEACHER, *schedules, joined_headlines=10, overuse_rounds=2, overuse_headlines=3)
    model = train("rewrite", settings=settings)
    assert rimshot.rewrite(PLAIN, model=model, allow_tragic=True).rewrites
    dull, funny = rimshot.rate([PLAIN] * 2, [PLAIN.replace("lamp", word) for word in ("sofa", "walrus")], model=model)
    assert dull.funniness < 1 < funny.funniness
    assert read_model(model).parts["tastes"]["habits"].max() > 0


def test_seq2seq(train, miniature):
    model = train("seq2seq", epochs=2)
    figures = {figure.row: figure for figure in rimshot.evaluate("seq2seq", data=miniature, model=model).figures}
    assert (figures["Headline was also in training"].value, figures["Matches a held-out edit"].count) == (0, 8)


def test_laughter(train, miniature):
    settings = LaughterSettings(Schedule(1, 4, 5e-3), scenes_per_round=(60, 60), seconds_per_source=1)
    model = train("laughter", settings=settings, music=[miniature / "music"])
    detector = Models({"laughter": model}).load(SoundDetector, "laughter")
    speech, tune = (
        detector.chances_in(samples_of(miniature / name))[:, SPEECH]
        for name in ("speech/librispeech/a.wav", "music/tune.wav")
    )
    assert speech.mean() > tune.mean()


def test_language(train, miniature):
    settings = LanguageSettings(BASE, Schedule(1, 256, 4e-3), Schedule(1, 128, 1e-2))
    model = train("language", settings=settings, cmudict=miniature / "cmudict.dict", wordnet=miniature / "wordnet")
    tables = English(read_model(model, "language"))
    assert [sense.broader for sense in tables.senses("llama")] == [("animal",)]
    assert tables.ngrams.has(tables.numbered(["the", "new"]))
    phrases = [tables.numbered(text.split()) for text in ("the new boat", "boat new the")]
    ordered, shuffled = tables.fluency([], phrases, ends=False)
    assert ordered > shuffled


def test_predict(train):
    model = train("predict", settings=PREDICT)
    script = [f"{name}: Well. {text}." for name, text in (("Ana", JOKE), ("Ben", PLAIN)) * 2]
    *_, joke, plain = rimshot.predict_laughs(script, model=model)
    assert plain.score < 0.5 < joke.score


@pytest.fixture
def turns(tmp_path):
    with (tmp_path / "turns.csv").open("w", newline="") as file:
        rows = [(f"{text} at {hour}", int(text == JOKE)) for hour in range(24) for text in (PLAIN, JOKE)]
        csv.writer(file).writerows([("text", "humorous"), *rows])
    return tmp_path / "turns.csv"


def test_finetuning_keeps_its_base_and_follows_its_seed(train, turns):
    start = train("predict", "start", settings=PREDICT)
    first, again, other = (
        read_model(train("predict", name, table=turns, model=start, seed=seed))
        for name, seed in (("first", 1), ("again", 1), ("other", 2))
    )
    assert first.card["base"] == read_model(start).card["base"]
    assert first.card["base"]["name"] == BASE
    assert first.card == again.card
    assert not np.array_equal(first.parts["head"]["head.weight"], other.parts["head"]["head.weight"])


def test_other_files_cannot_pass_for_the_base(train, turns, base_folder, tmp_path, monkeypatch):
    other = Path(shutil.copytree(base_folder, tmp_path / "base"))
    (other / "config.json").write_text((base_folder / "config.json").read_text().replace("gelu", "relu"))
    monkeypatch.setenv("RIMSHOT_BASE", str(other))
    for options in ({"table": turns}, {}):
        with pytest.raises(rimshot.RimshotError, match="Name a true copy"):
            train("predict", **options)


def test_trained_language_tables_serve_training_and_running(train, miniature):
    settings = LanguageSettings(BASE, Schedule(1, 256, 4e-3), Schedule(1, 128, 1e-2))
    tables = train("language", settings=settings, cmudict=miniature / "cmudict.dict", wordnet=miniature / "wordnet")
    quick = PunSettings(BASE, ONCE, repeats=1, plain_texts=10)
    on_shipped = train("pun", "on-shipped", settings=quick)
    on_tables = train("pun", "on-tables", settings=quick, model=tables)
    assert read_model(on_tables).card["weights"] != read_model(on_shipped).card["weights"]
    knock = train("knock", "knock", settings=KnockSettings(BASE, ONCE, ONCE, synthetic_jokes=20, folds=2), model=tables)

    known = set(English(read_model(tables)).words)
    alikes = rimshot.sounds_like("lamp", model=[knock, tables])
    assert alikes
    assert {word for alike in alikes for word in alike.text.lower().split()} <= known
    assert rimshot.check_pun(PLAIN, model=[on_tables, tables]).score is not None
    settings = RewriteSettings(BASE, TEACHER, *[ONCE] * 4, joined_headlines=2, overuse_rounds=1, overuse_headlines=1)
    rewrite = train("rewrite", "rewrite", settings=settings, model=[knock, tables])
    assert rimshot.rewrite(PLAIN, model=[rewrite, knock, tables], allow_tragic=True).error is None
    assert isinstance(rimshot.tell_knock_knock("Anita", model=tables), list)
