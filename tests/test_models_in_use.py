"""A user's folder really takes a shipped model's place: an altered copy changes the results that stand on it."""

import csv
import hashlib
import json
import shutil
from dataclasses import asdict
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import save

import rimshot
from rimshot.commands import COMMANDS
from rimshot.models.folder import SHIPPED, read_model
from rimshot.models.packing import pack_words, unpack_words

KNOCK = "Knock knock. Who's there? Lettuce. Lettuce who? Lettuce in, it's cold out here!"
PUN = "The baker quit because he didn't knead the money."
HEADLINE = "Bank raises its rates again"
SHOW = Path(__file__).parent / "fixtures/show.ogg"
# A text for each function, and the tasks whose models must each change its result.
CASES = {
    "detect": (KNOCK, ["knock", "language"]),
    "detect on a pun": (PUN, ["pun", "language"]),
    "check_knock_knock": (KNOCK, ["knock", "language"]),
    "tell_knock_knock": ("Lettuce", ["knock", "language"]),
    "check_pun": (PUN, ["pun", "language"]),
    "tell_pun": ("brie", ["pun", "knock", "language"]),
    "sounds_like": ("ice cream", ["knock", "language"]),
    "rewrite": (HEADLINE, ["pun", "knock", "language"]),
}


def altered_copy(task, part, array, alter, parent):
    """Copy a shipped folder, and change one array of one file."""
    folder = shutil.copytree(SHIPPED / task, parent / task)
    model = read_model(folder)
    content = save(model.parts[part] | {array: alter(model.parts[part][array])})
    (folder / f"{part}.safetensors").write_bytes(content)
    del model.card["files"][f"{part}.safetensors.gz"]
    model.card["files"][f"{part}.safetensors"] = hashlib.sha256(content).hexdigest()
    (folder / "card.json").write_text(json.dumps(model.card))
    return folder


def rotated(packed):
    entries = unpack_words(packed)
    return pack_words(entries[500:] + entries[:500])


@pytest.fixture(scope="module")
def altered(tmp_path_factory):
    """Copies in which every sound is as like any other, and in which each word has another's pronunciation."""
    parent = tmp_path_factory.mktemp("altered")
    level = partial(np.full_like, fill_value=1.5)
    return {
        "knock": altered_copy("knock", "costs", "substitute", level, parent),
        "pun": altered_copy("pun", "costs", "substitute", level, parent),
        "language": altered_copy("language", "dictionary", "sounds", rotated, parent),
    }


def as_json(results):
    return json.loads(json.dumps([asdict(result) for result in (results if isinstance(results, list) else [results])]))


def test_every_function_that_lists_the_language_tables_is_tested_here():
    assert {name for name, command in COMMANDS.items() if "language" in command.models} <= {*CASES, "listen"}


@pytest.mark.parametrize(("case", "task"), [(case, task) for case, (_, tasks) in CASES.items() for task in tasks])
def test_an_altered_model_changes_the_result_in_python_and_in_the_command(case, task, altered, rimshot_command):
    command = COMMANDS[case.split()[0]]
    text = CASES[case][0]
    function = command.load_function()
    options = {"explain": True} if command.function == "detect" else {}
    shipped = function(text, **options)
    changed = function(text, model=altered[task], **options)
    assert changed != shipped
    assert function(text, **options) == shipped

    flags = [f"--{option}" for option in options]
    run = rimshot_command(*command.words.split(), text, *flags, "--json", "--model", altered[task])
    printed = [json.loads(line) for line in run.out.splitlines()]
    assert len(printed) == len(as_json(changed))
    assert all(expected.items() <= line.items() for expected, line in zip(as_json(changed), printed, strict=True))


def test_the_letters_method_and_nearby_names_use_the_language_tables(altered, tmp_path):
    capitals = altered_copy("language", "vocabulary", "is_proper", np.ones_like, tmp_path)
    shipped = rimshot.sounds_like("water", method="letters")
    changed = rimshot.sounds_like("water", method="letters", model=capitals)
    assert [alike.text.lower() for alike in changed] == [alike.text.lower() for alike in shipped]
    assert all(alike.text[0].isupper() for alike in changed)
    assert rimshot.nearby_names("Anita", 1, model=altered["language"]) != rimshot.nearby_names("Anita", 1)


def test_listen_counts_syllables_by_the_language_tables(altered, rimshot_command, tmp_path):
    turns = tmp_path / "show.srt"
    turns.write_text("1\n00:00:01,000 --> 00:00:05,000\nI am on at six\n")
    [shipped] = rimshot.listen(SHOW, turns=turns).turns
    [changed] = rimshot.listen(SHOW, turns=turns, model=altered["language"]).turns
    assert changed.prosody.tempo > shipped.prosody.tempo
    run = rimshot_command("listen", SHOW, "--turns", turns, "--json", "--model", altered["language"])
    assert json.loads(run.out)["turns"][0]["prosody"]["tempo"] == changed.prosody.tempo


def test_a_survey_is_filled_with_the_models_given(altered, rimshot_command, tmp_path):
    with (tmp_path / "headlines.csv").open("w", newline="") as file:
        csv.writer(file).writerows([["original"], [HEADLINE]])
    folders = [altered["knock"], altered["language"]]
    [expected] = rimshot.rewrite(HEADLINE, 1, model=folders).rewrites
    assert expected.text != rimshot.rewrite(HEADLINE, 1).rewrites[0].text
    rimshot.create_survey("rate", tmp_path / "headlines.csv", tmp_path / "python.survey", model=folders)
    flags = [part for folder in folders for part in ("--model", folder)]
    assert rimshot_command("survey", "create", "rate", "-i", "headlines.csv", "-o", "command.survey", *flags).code == 0
    for name in ("python.survey", "command.survey"):
        assert expected.text.encode() in (tmp_path / name).read_bytes()


def test_evaluate_takes_a_model_with_its_language_tables(altered, rimshot_command, tmp_path):
    with (tmp_path / "jokes.csv").open("w", newline="") as file:
        csv.writer(file).writerows([["text", "reading"], [KNOCK, "let us"]])

    def intended_first(*flags):
        run = rimshot_command("evaluate", "knock", "-i", "jokes.csv", "--json", *flags)
        figures = map(json.loads, run.out.splitlines())
        return next(figure["value"] for figure in figures if figure["row"] == "Intended wordplay first")

    assert intended_first() == 1
    assert intended_first("--model", altered["language"], "--model", altered["knock"]) == 0


def test_download_prepares_each_folder_that_it_is_given(altered, rimshot_command, base_folder, tmp_path):
    flags = [part for folder in altered.values() for part in ("--model", folder)]
    assert rimshot_command("download", *flags, "--cache", tmp_path, "--base", base_folder).code == 0
    assert len(list(tmp_path.glob("encoders/*/encoder.onnx"))) == 2
