import os
import subprocess
import sys
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import settings

from rimshot.cli import main

if os.environ.get("PYTEST_XDIST_WORKER"):  # or each process's idle threads would spin on the others' cores
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


class MirrorHandler(SimpleHTTPRequestHandler):
    def log_request(self, *_):
        self.server.requests.append(self.path)

    def log_error(self, *_):
        pass


@pytest.fixture(scope="session", autouse=True)
def data_mirror(tmp_path_factory):
    """Send every download of a data set, by any test or its processes, to a folder that is served on loopback."""
    folder = tmp_path_factory.mktemp("mirror")
    with (
        ThreadingHTTPServer(("127.0.0.1", 0), partial(MirrorHandler, directory=folder)) as server,
        pytest.MonkeyPatch.context() as patch,
    ):
        server.folder = folder
        server.requests = []
        patch.setenv("RIMSHOT_DATA_MIRROR", f"http://127.0.0.1:{server.server_port}")
        patch.setenv("no_proxy", f"127.0.0.1,{os.environ.get('no_proxy', os.environ.get('NO_PROXY', ''))}")
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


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
    from rimshot.models.base import shipped_base

    return shipped_base().folder()


@pytest.fixture(scope="session")
def english():
    from rimshot.language.english import English
    from rimshot.models.in_use import Models

    return Models().load(English, "language")
