import json
import re
from pathlib import Path

import pytest

import rimshot
from rimshot.models.hub import REVISIONS, hub_folder
from rimshot.speech import whisper

SHOW = Path(__file__).parent / "fixtures/show.ogg"
BASE = "openai/whisper-base"
FILES = ["config.json", "generation_config.json", "tokenizer.json", "model.safetensors"]


def words_by_turn(listening):
    return [re.findall(r"\w+", turn.text.lower()) for turn in listening.turns]


@pytest.fixture(scope="module")
def finetuned(tmp_path_factory):
    """Whisper as a user's training leaves it: saved by transformers, in bfloat16 shards, with no alignment heads."""
    import torch
    from transformers import PreTrainedTokenizerFast, WhisperForConditionalGeneration

    original = hub_folder(BASE, FILES)
    assert original.name == REVISIONS[BASE]
    folder = tmp_path_factory.mktemp("whisper")
    model = WhisperForConditionalGeneration.from_pretrained(original, dtype=torch.bfloat16)
    del model.generation_config.alignment_heads
    model.save_pretrained(folder, max_shard_size="60MB")
    PreTrainedTokenizerFast(tokenizer_file=str(original / "tokenizer.json")).save_pretrained(folder)
    return folder


def test_a_finetuned_whisper_hears_what_the_original_does(finetuned, tmp_path, monkeypatch):
    assert len([*finetuned.glob("*.safetensors")]) > 1
    assert "alignment_heads" not in (finetuned / "generation_config.json").read_text()
    expected = words_by_turn(rimshot.listen(SHOW))
    monkeypatch.setenv("RIMSHOT_CACHE", str(tmp_path))
    assert words_by_turn(rimshot.listen(SHOW, whisper=str(finetuned))) == expected


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({}, "is no Whisper model"),
        ({"config.json": {}}, "lacks tokenizer.json"),
        ({"config.json": {}, "tokenizer.json": {}, "pytorch_model.bin": {}}, "has no model.safetensors"),
        ({"config.json": {"model_type": "bert"}, "tokenizer.json": {}, "model.safetensors": {}}, "holds a bert model"),
        ({"config.json": {"model_type": "whisper"}, "tokenizer.json": {}, "model.safetensors": {}}, "is damaged"),
        (
            {"config.json": {}, "tokenizer.json": {}, "model.safetensors.index.json": {"weight_map": {"a": "b"}}},
            "lacks b",
        ),
    ],
)
def test_a_folder_that_is_no_whole_whisper_names_its_fault(tmp_path, files, cause):
    for name, content in files.items():
        (tmp_path / name).write_text(json.dumps(content))
    with pytest.raises(rimshot.RimshotError, match=cause):
        rimshot.listen(SHOW, whisper=str(tmp_path))


def test_a_converted_whisper_that_was_cut_short_is_named(tmp_path):
    for name in ("config.json", "tokenizer.json", "model.bin"):
        (tmp_path / name).write_text("{}")
    with pytest.raises(rimshot.RimshotError, match=r"cannot be loaded .* Copy it again"):
        rimshot.listen(SHOW, whisper=str(tmp_path))


def test_a_damaged_download_is_fetched_again(tmp_path, monkeypatch):
    whole = hub_folder(BASE, FILES)
    (tmp_path / "config.json").write_text('{"model_ty')
    monkeypatch.setenv("RIMSHOT_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(whisper, "hub_folder", lambda name, files, refresh=False: whole if refresh else tmp_path)
    assert (whisper.whisper_folder("base") / "model.bin").stat().st_size > 70e6
