"""Downloads, against a hub on loopback that serves the real encoder's files."""

import hashlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest

from rimshot.models.hub import DEFAULT_BASE, REVISIONS

DETECT = ("detect", "Will it make me immortal?", "--cache", "cache")


@pytest.fixture
def hub(base_folder):
    """Only the pinned revision has the right bytes. `refusals` are the statuses to answer with first."""
    refusals = []

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            *_, revision, name = self.path.split("/")
            is_served = revision == REVISIONS[DEFAULT_BASE] and (base_folder / name).is_file()
            content = (base_folder / name).read_bytes() if is_served else b"changed"
            self.send_response(refusals.pop() if refusals and is_served else 200)
            self.send_header("Retry-After", "0")
            self.send_header("X-Repo-Commit", revision)
            self.send_header("ETag", hashlib.sha256(content).hexdigest())
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            return content

        def do_GET(self):
            self.wfile.write(self.do_HEAD())

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}"
        env = {"HF_ENDPOINT": address, "RIMSHOT_BASE": "", "NO_PROXY": "*", "HF_HUB_OFFLINE": "0", "HF_TOKEN": ""}
        yield SimpleNamespace(refusals=refusals, env=env)
        server.shutdown()


def test_a_busy_hub_is_waited_for_and_a_damaged_download_is_fetched_again(hub, rimshot_process, tmp_path):
    hub.refusals += [429] * 3
    out, err = rimshot_process(*DETECT, env=hub.env).communicate()
    assert out.startswith("joke"), err

    [config] = tmp_path.glob("cache/hub/*/snapshots/*/config.json")
    config.write_text("{}")
    out, err = rimshot_process("rate", "Mayor quits", "Hamster quits", "--cache", "cache", env=hub.env).communicate()
    assert "Hamster" in out, err


@pytest.mark.parametrize(("status", "cause"), [(401, "refused your token (401)"), (403, "refused the request (403)")])
def test_a_refusal_is_named(hub, rimshot_process, status, cause):
    hub.refusals += [status] * 50
    assert cause in rimshot_process(*DETECT, env=hub.env).communicate()[1]


def test_a_lasting_rate_limit_is_named(hub, rimshot_process):
    hub.refusals += [429] * 50
    assert "limiting requests" in rimshot_process(*DETECT, env=hub.env).communicate()[1]


def test_offline_mode_is_named(hub, rimshot_process):
    assert "HF_HUB_OFFLINE is set" in rimshot_process(*DETECT, env=hub.env | {"HF_HUB_OFFLINE": "1"}).communicate()[1]
