"""A card names its base model, and the backend for that base's kind runs it."""

import csv
import json
import shutil
from pathlib import Path

import pytest
import torch
import transformers

import rimshot
from rimshot.models.base import Base, describe_base, shipped_base
from rimshot.models.encoder import Encoder
from rimshot.models.folder import SHIPPED, read_model
from rimshot.models.hub import DEFAULT_BASE
from rimshot.training.networks.adapter import AdaptedEncoder

PLAIN = "The nurse buys the red lamp"
JOKE = "The walrus tickles a llama"


@pytest.fixture(scope="module")
def other_base(tmp_path_factory, base_folder):
    """A small random BERT, saved with a task's head so that its weights' names have a prefix."""
    folder = tmp_path_factory.mktemp("bases") / "small-bert"
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 32}
    transformers.BertForSequenceClassification(transformers.BertConfig(**sizes)).save_pretrained(folder)
    shutil.copyfile(base_folder / "tokenizer.json", folder / "tokenizer.json")
    return folder


@pytest.fixture(autouse=True)
def _one_thread():
    threads = torch.get_num_threads()
    torch.set_num_threads(1)  # networks this small only lose by more
    yield
    torch.set_num_threads(threads)


@pytest.fixture
def rows(tmp_path):
    labelled = [(f"{text} at {hour}", int(text == JOKE)) for hour in range(24) for text in (PLAIN, JOKE)]
    for name, label in (("turns.csv", "humorous"), ("texts.csv", "label")):
        with (tmp_path / name).open("w", newline="") as file:
            csv.writer(file).writerows([("text", label), *labelled])


def test_a_card_that_names_no_kind_has_a_bert_from_the_hub():
    card = read_model(SHIPPED / "pun").card
    assert set(card["base"]) == {"name", "sha256"}
    assert (Base.of(card).kind, Base.of(card).source) == ("bert", "hub")


def test_an_unknown_kind_is_refused(tmp_path):
    folder = shutil.copytree(SHIPPED / "pun", tmp_path / "model")
    card = json.loads((folder / "card.json").read_bytes())
    card["base"]["kind"] = "mamba"
    (folder / "card.json").write_text(json.dumps(card))
    for use in (rimshot.download, lambda model: rimshot.check_pun("Is it red?", model=model)):
        with pytest.raises(rimshot.RimshotError, match="of the kind mamba, and this Rimshot runs only bert"):
            use(folder)


def test_an_altered_copy_of_the_base_is_refused(base_folder, tmp_path, monkeypatch):
    copy = shutil.copytree(base_folder, tmp_path / "base")
    (copy / "config.json").write_text("{}")
    monkeypatch.setenv("RIMSHOT_BASE", str(copy))
    monkeypatch.setenv("RIMSHOT_CACHE", str(tmp_path / "cache"))
    with pytest.raises(rimshot.RimshotError, match="not the file that this model was trained on"):
        Encoder(shipped_base(), {})


def test_the_shipped_models_keep_their_base_beside_another(other_base, base_folder, monkeypatch):
    monkeypatch.setenv("RIMSHOT_BASE", str(other_base))
    assert shipped_base().folder() == base_folder


def test_a_base_that_no_backend_runs_is_refused_before_training(other_base, rows, rimshot_command, tmp_path):
    copy = shutil.copytree(other_base, tmp_path / "base")
    (copy / "config.json").write_text('{"model_type": "mpnet"}')
    run = rimshot_command("train", "predict", "-i", "turns.csv", "--base", copy)
    assert run.code == 2
    assert "of the kind mpnet" in run.err


@pytest.mark.parametrize(
    ("task", "table", "use"),
    [("predict", "turns.csv", ["predict", "turns.csv"]), ("questions", "texts.csv", ["detect", JOKE])],
)
def test_a_model_trained_on_another_base_names_it_and_needs_it(task, table, use, other_base, rows, rimshot_command):
    assert rimshot_command("train", task, "-i", table, "-o", "model", "--base", other_base).code == 0
    text = Path("model/card.json").read_text(encoding="utf-8")
    assert "MiniLM" not in text
    base = Base.of(json.loads(text))
    assert (base.name, base.kind, base.source) == ("small-bert", "bert", "folder")

    # In an empty cache, as on another machine.
    elsewhere = (*use, "--json", "--model", "model", "--cache", "cache")
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("RIMSHOT_BASE", raising=False)
        run = rimshot_command(*elsewhere)
    assert run.code == 2
    assert "small-bert" in run.err
    assert "--base DIR" in run.err
    run = rimshot_command(*elsewhere, "--base", other_base)
    assert 0 <= json.loads(run.out.splitlines()[0])["score"] <= 1


def test_the_graph_of_another_base_follows_torch(other_base, tmp_path, monkeypatch):
    monkeypatch.setenv("RIMSHOT_BASE", str(other_base))
    monkeypatch.setenv("RIMSHOT_CACHE", str(tmp_path))
    twin = AdaptedEncoder(other_base).eval()
    expected = twin.pooled([twin.tokenize(JOKE)])
    actual = torch.tensor(Encoder(describe_base(DEFAULT_BASE), {}).pooled([(JOKE, "")]))
    assert torch.cosine_similarity(expected, actual).item() > 0.999
