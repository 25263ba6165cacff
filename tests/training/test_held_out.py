from pathlib import Path

import pytest

import rimshot
from rimshot.training.datasets import held_out, written
from rimshot.training.datasets.splits import HELD_OUT_IDS, key_of

WRITTEN_TABLE = "Held-out written questions, model-labelled (%)"


@pytest.fixture
def outside_a_clone(tmp_path, monkeypatch):
    monkeypatch.setattr(rimshot, "__file__", str(tmp_path / "lib/site-packages/rimshot/__init__.py"))
    monkeypatch.chdir(tmp_path)


def test_the_package_lists_every_held_out_text():
    assert HELD_OUT_IDS.read_text().split() == held_out.held_out_ids()


def test_training_keeps_the_cases_out_where_they_are_not_installed(request):
    cases = [case for part in ("dev", "test") for case in held_out.hard_questions(part) + held_out.hard_messages(part)]
    cases += held_out.title_pairs("dev")[0] + held_out.title_pairs("test")[0]
    request.getfixturevalue("outside_a_clone")
    trained = written.written_questions(None) + written.written_catalogue(None)
    trained += written.written_messages(None) + written.understated_messages(None)
    assert len(trained) > 20_000
    assert not {key_of(text.text) for text in trained} & {key_of(case.text) for case in cases}


@pytest.mark.usefixtures("outside_a_clone")
def test_evaluate_says_what_it_leaves_out_until_it_is_told_of_the_folder(rimshot_command, miniature):
    command = ("evaluate", "questions", "--data", miniature, "--part", "dev", "--quick")
    without = rimshot_command(*command)
    assert (without.code, WRITTEN_TABLE in without.out) == (0, False)
    assert "Left out: the figures on written questions" in without.out
    assert "--held-out" in without.out
    told = rimshot_command(*command, "--held-out", miniature / "held_out")
    assert (WRITTEN_TABLE in told.out, "Left out" in told.out) == (True, False)
    assert "lacks the held-out cases" in rimshot_command(*command, "--held-out", miniature).err


@pytest.mark.usefixtures("outside_a_clone")
def test_an_installed_package_finds_the_clone_that_it_is_run_in(monkeypatch):
    clone = Path(__file__).parents[2]
    assert held_out.held_out_folder(None) is None
    monkeypatch.chdir(clone)
    assert held_out.held_out_folder(None) == clone / "held_out"
