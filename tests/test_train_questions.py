import csv
import json
from itertools import product

import numpy as np
import pytest
import torch

import rimshot
from rimshot.detection.first_stage import first_stage_logits
from rimshot.detection.modules import Modules
from rimshot.models.folder import SHIPPED, read_model
from rimshot.training.datasets import questions as corpus
from rimshot.training.datasets.samples import LabelledText
from rimshot.training.datasets.splits import key_of
from rimshot.training.evaluation.detector import experiment
from rimshot.training.networks.word_table import padded
from rimshot.training.recipes.detector.finetune import split_for_finetuning
from rimshot.training.recipes.detector.first_stage import FirstStage

TITLES = [f"{brand} {thing}" for brand in ("Norvik", "Ambra") for thing in "kettle lamp tent drill sofa bike".split()]  # noqa: SIM905
# In this shop, asking about the warranty is a running gag, which the shipped model cannot know.
GAGS = ["How long is the warranty on the {}?", "Is the {} under warranty?", "What warranty comes with the {}?"]
PLAIN = ["How heavy is the {}?", "What colour is the {}?", "Where is the {} made?"]
SHOP = [LabelledText(form.format(title), title, form in GAGS) for title, form in product(TITLES, GAGS + PLAIN)]


def save(path, header, rows):
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([header, *rows])
    return path


@pytest.fixture
def labelled(tmp_path):
    rows = [(q.text, q.about, "Yes" if q.is_joke else "no") for q in SHOP]
    return save(tmp_path / "labelled.csv", ["question", "title", "Label"], [*rows, ("Not yet labelled?", "", "")])


def test_a_shops_table_gives_a_better_model_for_that_shop(rimshot_command, labelled, tmp_path, base_folder):
    rows = [(title, f"Is the {title} sturdy?", "I love it. So good!", "Solid steel frame.") for title in TITLES]
    catalogue = save(tmp_path / "catalogue.csv", ["title", "question", "review", "description"], rows)
    machine = ("--cache", tmp_path / "cache", "--base", base_folder)
    run = rimshot_command("train", "questions", "-i", labelled, "--catalogue", catalogue, "-o", "shop", *machine)
    assert (run.code, run.err) == (0, "")
    assert "before training" in run.out

    def accuracy(*model):
        run = rimshot_command("evaluate", "questions", "-i", labelled, "--json", *model)
        return json.loads(run.out.splitlines()[0])["value"]

    assert accuracy() < 0.6 < 0.9 < accuracy("--model", "shop")
    unseen = rimshot.detect(
        [GAGS[0].format("oak table"), PLAIN[0].format("oak table")], "Oak table", model=tmp_path / "shop"
    )
    assert unseen[0].score > 0.5 > unseen[1].score
    own, shipped = (read_model(folder, "questions") for folder in (tmp_path / "shop", SHIPPED / "questions"))
    assert own.card["training_data"][-1]["name"] == "labelled.csv (72 rows)"
    for table in ("topic", "tone.scale"):
        assert not np.array_equal(own.parts["modules"][table], shipped.parts["modules"][table])


def test_held_out_rows_share_no_product_or_text_with_training():
    train, held_out = split_for_finetuning(SHOP + SHOP, seed=0)
    assert len(train) + len(held_out) == len(SHOP)
    assert not {q.about for q in train} & {q.about for q in held_out}


@pytest.mark.parametrize(
    ("rows", "cause"),
    [([("Red?", "maybe")], "row 1, has the label 'maybe'"), ([("Red?", "1"), ("Blue?", "0")], "got 1 and 1")],
)
def test_a_table_that_cannot_train_says_why(rimshot_command, tmp_path, rows, cause):
    run = rimshot_command("train", "questions", "-i", save(tmp_path / "few.csv", ["text", "label"], rows))
    assert (run.code, cause in run.err) == (2, True)
    assert not (tmp_path / "questions-model").exists()


def test_training_never_replaces_a_folder(rimshot_command, labelled):
    assert "already exists" in rimshot_command("train", "questions", "-i", labelled, "-o", ".").err


def test_the_first_stage_in_numpy_is_the_one_trained_in_torch():
    parts = read_model(SHIPPED / "questions", "questions").parts
    modules, texts = Modules(parts["modules"]), [["can", "it", "fly"], ["hi"], ["is", "zzyzx", "4k", "ok", "now"]]
    reading = modules.read(texts, [["toaster"], [], ["tv"]])
    numbers = padded([[modules.vocabulary.number(word) for word in text] for text in texts])
    network = FirstStage(parts["first_stage"]).eval()
    expected = network.head(network(numbers), torch.tensor(reading.scores()).float())
    np.testing.assert_allclose(first_stage_logits(parts["first_stage"], reading), expected.detach(), atol=1e-4)


def test_no_held_out_product_or_question_is_trained_on(data):
    train = corpus.paper_questions(data, "train") + corpus.ordinary_questions(data, "train")
    held_out = corpus.paper_questions(data, "dev") + corpus.paper_questions(data, "test", biased=True)
    assert len(corpus.paper_questions(data, "test")) == 2048
    assert not {key_of(q.about) for q in train} & {key_of(q.about) for q in held_out}
    assert not {key_of(q.text) for q in train} & {key_of(q.text) for q in held_out}


def test_the_experiment_exposes_product_bias(data, tmp_path, monkeypatch, base_folder):
    monkeypatch.setenv("RIMSHOT_CACHE", str(tmp_path))
    monkeypatch.setenv("RIMSHOT_BASE", str(base_folder))

    def sample(data, part, *, biased):
        # Row i of the jokes and of the unbiased negatives is the same product.
        questions = corpus.paper_questions(data, part, biased=biased)
        return [q for label in (True, False) for q in [q for q in questions if q.is_joke == label][::7][:100]]

    monkeypatch.setattr(experiment, "paper_questions", sample)
    modules = Modules(read_model(SHIPPED / "questions", "questions").parts["modules"])
    figures = {(f.table, f.row, f.column): f.value for f in experiment.experiment_figures(modules, data, "dev")}
    assert len(figures) == 2 * 8 * 2
    by_title = {
        test: figures["Trained on the biased set (%)", "Title only", f"{test} test"] for test in ("biased", "unbiased")
    }
    assert by_title["unbiased"] == 0.5 < by_title["biased"]
