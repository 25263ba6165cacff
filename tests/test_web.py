import gzip
import json
import os
import select
import shutil
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path
from types import SimpleNamespace

import httpx2
import pytest
import schemathesis
from fastapi.testclient import TestClient
from hypothesis import HealthCheck, given, settings
from playwright.sync_api import expect, sync_playwright
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance

import rimshot
from rimshot.models.folder import SHIPPED
from rimshot.web import limits
from rimshot.web.calls import TEXT_COMMANDS
from rimshot.web.jobs import Jobs
from rimshot.web.server import bare_app
from rimshot.web.settings import Settings
from rimshot.web.uploads import job_routes

SHOW = Path(__file__).parent / "fixtures/show.ogg"
QUESTIONS = Path(__file__).parents[1] / "docs/examples/survey_questions.csv"
MARKUP = "<img src=x onerror=alert(1)>"
KNOCK = "Knock knock. Who's there? Water. Water who? Water you doing tonight?"
PUN = "The baker quit because he didn't knead the money."
HEADLINE = "City council approves new budget for road repairs"
EDITED = "City council approves new excuse for road repairs"


@contextmanager
def started(scratch, *options):
    command = [sys.executable, "-m", "rimshot", "serve", "--port", "0", *map(str, options)]
    environment = os.environ | dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(scratch))
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as process:
        try:
            url = process.stdout.readline().split()[4].rstrip("/")
            with httpx2.Client(base_url=url, trust_env=False, timeout=120) as client:
                yield SimpleNamespace(url=url, client=client, process=process, scratch=scratch)
        finally:
            process.terminate()


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with started(tmp_path_factory.mktemp("scratch")) as server:
        yield server


@pytest.fixture
def client(server):
    return server.client


@pytest.fixture
def page():
    if not (browser := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        context = playwright.chromium.launch(executable_path=browser).new_context(
            viewport={"width": 360, "height": 700}
        )
        page, faults = context.new_page(), []
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda r: r.url.startswith(("http://127.0.0.1:", "data:")) or faults.append(r.url))
        expect.set_options(timeout=60_000)
        yield page
        assert faults == []


def until(condition):
    deadline = time.monotonic() + 120
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


def finished(client, path, name, content, **options):
    accepted = client.post(path, files={"file": (name, content)}, params=options)
    assert accepted.status_code == 202, accepted.text
    address = accepted.headers["Location"]
    return until(lambda: (job := client.get(address).json())["state"] in ("done", "failed") and job)


def uploads_in(server):
    return [*server.scratch.glob("rimshot-*/*/in/*")]


@pytest.mark.parametrize(
    ("path", "body", "command"),
    [
        ("detect", {"text": "Will it fit my regrets?", "about": "Tent"}, ["--about", "Tent"]),
        ("detect", {"text": PUN, "explain": True}, ["--explain"]),
        ("detect", {"text": " ", "fast": True}, ["--fast"]),
        ("knock/check", {"text": KNOCK}, []),
        ("knock/tell", {"name": "Olive", "n": 2}, ["-n", 2]),
        ("pun/check", {"text": PUN}, []),
        ("pun/tell", {"word": "brie"}, []),
        ("sounds-like", {"phrase": "ice cream", "n": 3}, ["-n", 3]),
        ("rewrite", {"headline": HEADLINE, "seed": 3}, ["--seed", 3]),
        ("rate", {"edited": EDITED, "original": HEADLINE}, None),
    ],
)
def test_a_function_answers_as_its_command_does_alone_and_in_a_batch(client, rimshot_command, path, body, command):
    field, item = next(iter(body.items()))
    arguments = [HEADLINE, EDITED] if command is None else [item, *command]
    printed = [json.loads(line) for line in rimshot_command(*path.split("/"), *arguments, "--json").out.splitlines()]
    alone = client.post(f"/v1/{path}", json=body).json()
    assert printed == (alone if isinstance(alone, list) else [alone]) != []
    assert client.post(f"/v1/{path}", json=body | {field: [item] * 3}).json() == [alone] * 3
    assert client.post(f"/v1/{path}", json=body | {field: []}).json() == []


def test_a_script_is_a_text_or_lines_and_never_a_path(client, rimshot_command, tmp_path):
    lines = ["Ada: Did you water my plants?", "Ben: Every day.", "Ada: They're plastic."]
    (tmp_path / "scene.txt").write_text("\n".join(lines))
    printed = [json.loads(line) for line in rimshot_command("predict", "scene.txt", "--json").out.splitlines()]
    answers = [client.post("/v1/predict", json={"script": s}).json() for s in ("\n".join(lines), lines, [lines] * 2)]
    assert answers == [printed, printed, [printed] * 2]
    assert len(client.post("/v1/predict", json={"script": lines * 50}).json()) == 50 * len(lines)
    assert "plastic" not in client.post("/v1/predict", json={"script": str(tmp_path / "scene.txt")}).text


def test_a_batch_of_several_slices_keeps_its_order_and_titles(client):
    texts = [f"Does it fit a {at} inch pipe?" if at % 7 else None for at in range(8000)]
    titles = [("Hose clamp", "Wedding cake")[at % 3 == 0] for at in range(8000)]
    answers = client.post("/v1/detect", json={"text": texts, "about": titles, "fast": True}).json()
    expected = rimshot.detect(texts, titles, fast=True)
    assert [(one["score"], one["error"]) for one in answers] == [(one.score, one.error) for one in expected]


def test_short_requests_overtake_a_long_batch(client):
    with ThreadPoolExecutor(1) as thread:
        batch = thread.submit(client.post, "/v1/knock/check", json={"text": [KNOCK] * 200})
        time.sleep(0.2)
        assert client.post("/v1/pun/check", json={"text": [PUN] * 10}).is_success
        assert all(client.post("/v1/detect", json={"text": "Is it red?"}).is_success for _ in range(10))
        assert not batch.done()
        assert len(batch.result().json()) == 200


@pytest.mark.parametrize(
    ("content", "status", "message"),
    [
        ('{"text": "Hi", "title": "Tent"}', 422, "title"),
        ('{"text": ["a", "b"], "about": ["c"]}', 422, "same length"),
        ('{"text": "\\ud800"}', 422, "text"),
        ('{"text": "Hi", "\\ud800": 1}', 422, ""),
        ('{"text": "Hi", "false_alarms": 0.99}', 422, "false-alarm rate"),
        ("{", 422, "body"),
        ("[" * 100_000, 400, "body"),
        (json.dumps({"text": [""] * (limits.LIST_ITEMS + 1)}), 413, "limit is 10,000"),
        (" " * (limits.BODY_BYTES + 1), 413, "10,000,000 bytes"),
        ((b" " * 1_000_000 for _ in range(11)), 413, "10,000,000 bytes"),
    ],
    ids=range(10),
)
def test_a_bad_request_is_told_why(client, content, status, message):
    answer = client.post("/v1/detect", content=content, headers={"Content-Type": "application/json"})
    assert answer.status_code == status
    assert message in answer.json()["error"]


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Origin": "http://other.example"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "cross-site"}, 403),
        ({"Host": "rebound.example", "Origin": "http://rebound.example"}, 403),
        ({"Host": "127.0.0.1.rebound.example"}, 403),
        ({"X-Forwarded-For": "192.0.2.1"}, 403),
        ({"Content-Type": "text/plain"}, 415),
        ({"Content-Type": "application/x-www-form-urlencoded"}, 415),
        ({"Host": "localhost:9", "Origin": "http://localhost:9"}, 200),
        ({"Host": "[::1]:9"}, 200),
    ],
)
def test_only_this_machine_and_the_servers_own_page_may_call(client, headers, status):
    answer = client.post("/v1/detect", json={"text": "Is it red?"}, headers=headers)
    assert (answer.status_code, "Access-Control-Allow-Origin" in answer.headers) == (status, False)
    if status == 403:
        assert client.post("/v1/listen", files={"file": b"x"}, headers=headers).status_code == 403


def test_a_full_queue_and_a_large_upload_are_refused_before_the_upload(server, client):
    def opened(length):
        connection = socket.create_connection(("127.0.0.1", client.base_url.port), 60)
        head = "POST /v1/detect/table HTTP/1.1\r\nHost: localhost\r\nContent-Type: multipart/form-data; boundary=b\r\n"
        connection.sendall(f"{head}Content-Length: {length}\r\n\r\n".encode())
        return connection

    with opened(limits.UPLOAD_BYTES + 1) as connection:
        assert connection.recv(12).endswith(b"413")
    with ExitStack() as stalled:
        for _ in range(limits.UNFINISHED_JOBS):
            stalled.enter_context(opened(1000))
        until(lambda: len([*server.scratch.glob("rimshot-*/*/in")]) == limits.UNFINISHED_JOBS)
        assert stalled.enter_context(opened(1000)).recv(12).endswith(b"429")
    until(lambda: not [*server.scratch.glob("rimshot-*/*/in")])


def test_too_many_long_requests_are_refused_and_abandoned_ones_stop(client):
    body = json.dumps({"text": [KNOCK] * 1000})
    head = f"POST /v1/knock/check HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(body)}\r\n"

    with ExitStack() as waiting:
        address, count = ("127.0.0.1", client.base_url.port), limits.WAITING_LONG_REQUESTS + 1
        connections = [waiting.enter_context(socket.create_connection(address, 60)) for _ in range(count)]
        for connection in connections:
            connection.sendall(f"{head}Content-Type: application/json\r\n\r\n{body}".encode())
        [refused], _, _ = select.select(connections, [], [], 60)
        assert refused.recv(12).endswith(b"429")
        assert client.post("/v1/knock/tell", json={"name": "Olive"}).is_success
    until(lambda: client.post("/v1/knock/check", json={"text": [KNOCK] * 20}).is_success)


def test_a_table_comes_back_as_the_command_writes_it(server, client, rimshot_command, tmp_path):
    content = "Shop export\nid;Question;Title\n007;=Is it café safe?;Teapot\n8;;Tent\n".encode("cp1252")
    (tmp_path / "in.csv").write_bytes(content)
    rimshot_command("detect", "-i", "in.csv", "-o", "out.csv")
    job = finished(client, "/v1/detect/table", "../../in.csv.gz", gzip.compress(content))
    assert client.get(job["output"]).content == (tmp_path / "out.csv").read_bytes()
    assert (job["result"]["rows"], job["result"]["verdicts"]["error"], uploads_in(server)) == (2, 1, [])
    assert client.get(f"{job['url']}/files/..%2Fin").status_code == 404
    assert client.delete(job["url"]).status_code == 204
    assert (client.get(job["url"]).status_code, [*server.scratch.glob(f"*/{job['id']}")]) == (404, [])
    failed = finished(client, "/v1/detect/table", "ids.csv", b"id,body\n1,Hi\n")
    assert failed["error"].endswith("(found: id, body). Name one with `text_column=NAME`.")
    assert failed["error"].startswith("ids.csv has no text column")


def test_a_recording_gives_the_commands_result(server, client, rimshot_command):
    shutil.copy(SHOW, "show.ogg")
    job = finished(client, "/v1/listen", "show.ogg", SHOW.read_bytes(), transcript=False)
    assert job["result"] == json.loads(rimshot_command("listen", "show.ogg", "--no-transcript", "--json").out)
    assert (job["progress"], uploads_in(server)) == (1, [])
    assert not any(str(server.scratch).encode() in client.get(file).content for file in job["files"].values())
    assert "no audio track 2" in finished(client, "/v1/listen", "show.ogg", SHOW.read_bytes(), track=2)["error"]


def test_an_upload_cannot_point_the_decoder_elsewhere(server, client):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        address = f"http://127.0.0.1:{listener.getsockname()[1]}/a.ogg"
        playlist = "#EXTM3U\n#EXT-X-TARGETDURATION:20\n#EXTINF:20,\n{}\n#EXT-X-ENDLIST\n"
        uploads = {
            "remote.m3u8": playlist.format(address),
            "local.m3u8": playlist.format(SHOW.as_uri()),
            "concat.wav": f"ffconcat version 1.0\nfile '{SHOW}'\nfile '{address}'\n",
        }
        for name, content in uploads.items():
            job = finished(client, "/v1/listen", name, content.encode(), transcript=False)
            assert job["error"].startswith(f"{name} is not readable audio")
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()
    assert uploads_in(server) == []


@pytest.mark.parametrize("command", TEXT_COMMANDS, ids=lambda command: command.function)
def test_generated_requests_get_answers_that_fit_the_schema(server, client, command):
    schema = schemathesis.openapi.from_dict(client.get("/openapi.json").json())

    @settings(max_examples=6, suppress_health_check=[*HealthCheck])
    @given(schema[f"/v1/{command.words.replace(' ', '/')}"]["POST"].as_strategy())
    def call(case):
        case.call_and_validate(base_url=server.url, checks=[not_a_server_error, response_schema_conformance])

    call()


def test_the_page_works_on_a_phone_and_shows_markup_as_text(server, page):
    def stage(form):
        return page.locator(f"#{form} + .stage")

    page.goto(server.url)
    page.locator("#detect textarea").fill(f"Will this {MARKUP} help me find the meaning of life?")
    for key in ("Tab", *"Speaker", "Enter"):
        page.keyboard.press(key)
    expect(stage("detect").locator(".said")).to_contain_text(MARKUP)
    page.get_by_text("a joker").click()
    expect(stage("detect").locator("h2")).to_have_text("Joke")
    expect(stage("detect").locator("mark").first).to_be_visible()
    screens = {"Knock-knock": ["knock-check", "knock-tell"], "Puns": ["pun-check", "pun-tell"]}
    for screen, forms in (screens | {"Headlines": ["rewrite"], "Script": ["predict"]}).items():
        page.get_by_role("link", name=screen).press("Enter")
        for form in forms:
            page.locator(f"#{form} .tries button").first.click()
            expect(stage(form).locator(".said").first).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") == 360
    page.get_by_role("link", name="API").click()
    expect(page.locator("#routes")).to_contain_text("POST /v1/listen")


def test_a_server_with_a_token_and_its_own_model(tmp_path, page):
    model = shutil.copytree(SHIPPED / "questions", tmp_path / "model")
    (model / "card.json").write_text(json.dumps(json.loads((model / "card.json").read_bytes()) | {"name": "ours"}))
    (scratch := tmp_path / "scratch").mkdir()
    with started(scratch, "--token", "sesame", "--model", model) as server:
        client, ask = server.client, {"text": "Is it red?", "about": "Tent"}
        assert client.get("/health").json()["own_models"] == ["questions"]
        for headers in ({}, {"Authorization": "Bearer guess"}, {"Cookie": "rimshot_reader=sesame"}):
            assert client.post("/v1/detect", json=ask, headers=headers).status_code == 401
            assert client.get("/v1/jobs/1", headers=headers).status_code == 401
        proxied = {"Authorization": "Bearer sesame", "Host": "shop.example", "X-Forwarded-For": "192.0.2.1"}
        assert client.post("/v1/detect", json=ask, headers=proxied).json()["model"] == "ours"

        page.goto(f"{server.url}/#table")
        page.get_by_label("This server's token").fill("sesame")
        page.keyboard.press("Enter")
        table = {"name": f"{MARKUP}.csv", "mimeType": "text/csv", "buffer": QUESTIONS.read_bytes()}
        page.locator("#score [type=file]").set_input_files(table)
        expect(page.locator("#score + .stage")).to_contain_text(f"8 rows scored{MARKUP}.csv")
        with page.expect_download() as download:
            page.get_by_text("Download the scored table").click()
        assert download.value.path().read_text().count("ours") == 8
        cookie = {"Cookie": "{name}={value}".format(**page.context.cookies()[0])}
        assert client.post("/v1/detect", json=ask, headers=cookie).status_code == 401

        page.get_by_role("link", name="Recording").click()
        page.locator("#listen select").select_option("false")
        page.locator("#listen [type=file]").set_input_files(SHOW)
        with page.expect_popup(timeout=60_000) as report:
            page.get_by_text("Open the report").click(timeout=60_000)
        expect(report.value.locator("audio")).not_to_have_js_property("readyState", 0)

        client.post("/v1/listen", files={"file": ("show.ogg", SHOW.read_bytes())}, headers=proxied).raise_for_status()
        server.process.kill()
        until(lambda: not [*scratch.glob("rimshot-*")])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--host", "0.0.0.0"], "needs a token"),
        (["--token", ""], "token is empty"),
        (["--port", 70000], "Choose another --port"),
        (["--model", "."], "not a model folder"),
        (["--model", SHIPPED / "pun", "--model", SHIPPED / "pun"], "Name one"),
    ],
)
def test_a_server_that_cannot_start_says_why(rimshot_command, options, message):
    done = rimshot_command("serve", "--port", 0, *options)
    assert done.code == 2
    assert message in done.err


def test_without_the_speech_extra_listen_says_what_to_install(monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "faster_whisper", None)
    app = bare_app(lambda *_: 1000)
    app.include_router(job_routes(Jobs(tmp_path), Settings.of([], 1), None))
    answer = TestClient(app).post("/v1/listen", files={"file": b"sound"})
    assert answer.status_code == 501
    assert 'pip install ".[speech]"' in answer.json()["error"]
