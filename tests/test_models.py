import json
import shutil

import pytest
import torch

import rimshot
from rimshot.models.base import Base
from rimshot.models.encoder import Encoder
from rimshot.models.folder import SHIPPED, read_model
from rimshot.models.hub import DEFAULT_BASE
from rimshot.training.networks.adapter import AdaptedEncoder


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(SHIPPED / "questions", tmp_path / "model")


def edit_card(folder, **changes):
    card = json.loads((folder / "card.json").read_bytes())
    (folder / "card.json").write_text(json.dumps(card | changes))


def test_a_copy_of_the_shipped_model_is_the_shipped_model(folder):
    assert rimshot.detect("Can it fly?", "Toaster", model=folder) == rimshot.detect("Can it fly?", "Toaster")


@pytest.mark.parametrize(
    ("harm", "cause"),
    [
        (lambda folder: edit_card(folder, format_version=99), "Upgrade Rimshot"),
        (lambda folder: edit_card(folder, task="pitch"), "is for pitch"),
        (lambda folder: edit_card(folder, thresholds={"curve": 3}), "missing or wrong entry"),
        (lambda folder: (folder / "card.json").write_text("{"), "not a model card"),
        (lambda folder: (folder / "head.safetensors").unlink(), "head.safetensors is missing"),
        (lambda folder: (folder / "adapter.safetensors").write_bytes(b"x"), "does not match its checksum"),
    ],
)
def test_a_bad_model_folder_names_its_fault(folder, harm, cause):
    harm(folder)
    with pytest.raises(rimshot.RimshotError, match=cause):
        rimshot.detect("Can it fly?", model=folder)


def test_the_int8_graph_follows_torch():
    model = read_model(SHIPPED / "questions", "questions")
    pairs = [("can it fly", "toaster"), ("is the lid dishwasher safe . mine warped", "")]
    trained = AdaptedEncoder(DEFAULT_BASE, start=model.parts["adapter"]).eval()
    expected = trained.pooled([trained.tokenize(*pair) for pair in pairs])
    actual = torch.tensor(Encoder(Base.of(model.card), model.parts["adapter"]).pooled(pairs))
    unadapted = torch.tensor(Encoder(Base.of(model.card), {}).pooled(pairs))
    assert torch.cosine_similarity(expected, actual).min() > 0.96
    assert torch.cosine_similarity(expected, unadapted).max() < 0.8


def test_shipped_weights_stay_small():
    assert sum(path.stat().st_size for path in SHIPPED.rglob("*") if path.is_file()) < 30_000_000
