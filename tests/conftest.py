import os
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import settings

from rimshot.cli import main

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture
def data():
    if not os.environ.get("RIMSHOT_DATA"):
        pytest.skip("RIMSHOT_DATA is not set")
    return Path(os.environ["RIMSHOT_DATA"])


@pytest.fixture
def rimshot_command(capsys, monkeypatch, tmp_path):
    """Run the command in this process, in a scratch folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(os, "environ", os.environ.copy())

    def run(*arguments):
        code = main([str(argument) for argument in arguments])
        out, err = capsys.readouterr()
        return SimpleNamespace(code=code, out=out, err=err)

    return run


@pytest.fixture
def rimshot_process(tmp_path):
    """Start the command as a process of its own, in a scratch folder."""

    def start(*arguments, env=None, **options):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen(
            [sys.executable, "-m", "rimshot", *map(str, arguments)],
            cwd=tmp_path,
            env=os.environ | (env or {}),
            encoding="utf-8",
            **(pipes | options),
        )

    return start


@pytest.fixture(scope="session")
def base_folder():
    from rimshot.models import base

    return base.base_folder(base.MINILM)
