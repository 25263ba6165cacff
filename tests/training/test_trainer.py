import importlib.util
import os
import subprocess
import sys
from dataclasses import replace
from functools import partial

import pytest
import torch

from rimshot.training.checkpoints import key_of_work
from rimshot.training.networks.scorer import Scorer
from rimshot.training.trainer import Schedule, fit

SCHEDULE = Schedule(epochs=2, batch_size=2, learning_rate=0.1)
STEPS = 10
LOSS = """
import torch

batches = []
stop_after = None

def loss(network, rows, power=2):
    if len(batches) == stop_after:
        raise KeyboardInterrupt
    batches.append(rows)
    return (network(torch.ones(4)) - sum(rows)).abs().pow(power).sum()
"""


@pytest.fixture
def train(tmp_path, monkeypatch):
    """Train as a new run of a program would, and return the weights and the number of steps that this run took."""
    monkeypatch.setenv("RIMSHOT_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def run(code=LOSS, rows=range(10), schedule=SCHEDULE, seed=0, start=0.5, dropout=0.5, stop_after=None, **arguments):
        (tmp_path / "losses.py").write_text(code)
        spec = importlib.util.spec_from_file_location("losses", tmp_path / "losses.py")
        losses = importlib.util.module_from_spec(spec)
        monkeypatch.setitem(sys.modules, "losses", losses)
        spec.loader.exec_module(losses)
        losses.stop_after = stop_after
        network = torch.nn.Sequential(torch.nn.Dropout(dropout), torch.nn.Linear(4, 1, bias=False))
        torch.nn.init.constant_(network[1].weight, start)
        loss = partial(losses.loss, **arguments)
        fit("test", network, loss, [rows], schedule, seed=seed, seconds_between_checkpoints=0)
        return network[1].weight.tolist(), len(losses.batches)

    return run


def test_a_finished_run_is_not_repeated(train):
    weights, steps = train()
    assert steps == STEPS
    assert train() == (weights, 0)


def test_an_interrupted_run_resumes_and_ends_as_an_unbroken_one(train, tmp_path, monkeypatch):
    with pytest.raises(KeyboardInterrupt):
        train(stop_after=6)
    resumed, steps = train()
    assert steps == STEPS - 6
    monkeypatch.setenv("RIMSHOT_CACHE", str(tmp_path / "another"))
    assert train() == (resumed, STEPS)


@pytest.mark.parametrize(
    "change",
    [
        {"seed": 1},
        {"code": LOSS.replace("- sum(rows)", "+ sum(rows)")},
        {"power": 0.5},
        {"rows": range(-10, 0)},
        {"start": 0.25},
        {"dropout": 0.1},
        {"schedule": replace(SCHEDULE, learning_rate=0.2)},
        {"schedule": replace(SCHEDULE, weight_decay=0.5)},
    ],
    ids=["seed", "loss", "argument of the loss", "data", "start", "network", "learning rate", "weight decay"],
)
def test_whatever_shapes_the_result_trains_afresh(train, change):
    before, _ = train()
    after, steps = train(**change)
    assert steps == STEPS
    assert after != before


def test_a_loss_that_hides_values_in_a_closure_is_refused():
    with pytest.raises(Exception, match="local object"):
        fit("test", torch.nn.Linear(1, 1), lambda network, rows: network.weight.sum(), [[1]], SCHEDULE, seed=0)


def test_the_key_covers_the_frozen_base():
    scorer = Scorer("tiny/bert", seed=0)
    before = key_of_work(scorer)
    assert key_of_work(Scorer("tiny/bert", seed=0)) == before
    scorer.encoder.base.embeddings.word_embeddings.weight[-1, -1] += 1
    assert key_of_work(scorer) != before


def test_the_key_is_the_same_in_another_process_until_imported_code_changes(tmp_path):
    program = """
import sys
from pathlib import Path
from rimshot.detection import head
from rimshot.training.checkpoints import key_of_work, _source_of
from rimshot.training.recipes.detector.head import stage_loss
print(key_of_work(stage_loss, ["a", {"b": 1.5}]))
Path(sys.argv[1]).write_text(Path(head.__file__).read_text() + "HUMOR = 3")
head.__file__ = sys.argv[1]
_source_of.cache_clear()
print(key_of_work(stage_loss, ["a", {"b": 1.5}]))
"""
    from rimshot.training.recipes.detector.head import stage_loss

    command = [sys.executable, "-c", program, tmp_path / "head.py"]
    same, changed = subprocess.check_output(command, text=True, env=os.environ | {"PYTHONHASHSEED": "1"}).split()
    assert same == key_of_work(stage_loss, ["a", {"b": 1.5}]) != changed
