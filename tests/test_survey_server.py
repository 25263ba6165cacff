import csv
import re
import shutil
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx2
import pytest
from playwright.sync_api import expect, sync_playwright

from rimshot.surveys.design import create_survey
from rimshot.surveys.store import open_survey, survey_progress

MARKUP = "<img src=x onerror=alert(1)> &amp; </script>"
SYSTEMS = ("original", "edited", "translated", "random")
RATING = {"fluency": "4", "humor": "2", "author": "person"}


@pytest.fixture
def make(tmp_path):
    def make(kind, *rows, **options):
        with (tmp_path / "table.csv").open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows(rows)
        create_survey(kind, tmp_path / "table.csv", tmp_path / f"{kind}.survey", **options)
        return tmp_path / f"{kind}.survey"

    return make


@pytest.fixture
def serve(rimshot_process):
    started = []

    def serve(*surveys):
        started.append(server := rimshot_process("survey", "serve", *surveys, "--port", 0, stderr=None))
        return server, *(server.stdout.readline().split()[-1] for _ in surveys)

    yield serve
    for server in started:
        server.kill()
        server.communicate()


@pytest.fixture
def client():
    with httpx2.Client(trust_env=False, timeout=60) as client:
        yield client


def headlines(count):
    return [SYSTEMS, *([f"Headline {row} of kind {at}" for at in range(4)] for row in range(count))]


def task_in(page):
    return (found := re.search(r'name="task" value="(\w+)"', page.text)) and found[1]


def stored(path):
    with open_survey(path) as survey:
        return survey.contents()[1]


def test_fifty_raters_double_clicks_and_a_kill_lose_and_double_nothing(make, serve, client):
    path, acknowledged, halfway = make("rate", *headlines(20), raters=5), set(), threading.Event()

    def rate(link, rater):
        address = f"{link}?rater={rater}"
        try:
            while task := task_in(client.get(address)):
                for _ in range(2):
                    assert client.post(address, data={"task": task, **RATING}).status_code == 303
                    acknowledged.add((task, rater))
                if len(acknowledged) > 150:
                    halfway.set()
        except httpx2.TransportError:
            assert halfway.is_set()

    server, first = serve(path)
    with ThreadPoolExecutor(50) as threads:
        raters = [threads.submit(rate, first, f"r{at}") for at in range(50)]
        assert halfway.wait(60)
        server.kill()
        for rater in raters:
            rater.result()
        _, second = serve(path)
        assert first.split("/s/")[1] == second.split("/s/")[1]
        assert acknowledged <= {(answer.task.id, answer.rater) for answer in stored(path)}
        assert survey_progress(path).answers_wanted > 0
        list(threads.map(rate, [second] * 50, (f"r{at}" for at in range(50))))
    answers = [(answer.task.id, answer.rater) for answer in stored(path)]
    assert acknowledged <= set(answers)
    assert (len(answers), len(set(answers)), survey_progress(path).finished) == (400, 400, 80)


def test_the_same_answer_sent_many_times_at_once_counts_once(make, serve, client):
    path = make("label", ["question"], ["Is it red?"])
    address = serve(path)[1] + "?rater=Ann"
    answer = {"task": task_in(client.get(address)), "label": "joke"}
    with ThreadPoolExecutor(10) as threads:
        assert set(threads.map(lambda _: client.post(address, data=answer).status_code, range(10))) == {303}
    changed = client.post(address, data=answer | {"label": "serious"}, follow_redirects=True)
    assert "first answer stands" in changed.text
    assert [(answer.rater, answer.choices) for answer in stored(path)] == [("Ann", {"label": "joke"})]


def test_a_link_allows_rating_its_survey_and_nothing_else(make, serve, client):
    paths = make("rate", *headlines(2), raters=1), make("compare", *headlines(2))
    _, rate, compare = serve(*paths)
    root = rate.split("/s/")[0]
    # A tunnel that forwards bytes looks like this very client, and a proxy adds its headers.
    for headers in ({}, {"Host": "tunnel.example", "X-Forwarded-For": "192.0.2.1"}):
        for path in ("/", "/health", "/openapi.json", "/docs", "/v1/detect", "/s/", "/s/guess", "/s/%ff"):
            assert client.get(root + path, headers=headers).status_code == 404
        assert client.post(f"{root}/v1/detect", json={"text": "Hi"}, headers=headers).status_code == 404
        task = task_in(client.get(f"{rate}?rater=a", headers=headers))
        assert task
    assert client.post(f"{compare}?rater=a", data={"task": task, "funnier": "left"}).status_code == 422
    answer = {"task": task, **RATING}
    assert client.post(f"{rate}?rater=a", data=answer, headers={"Sec-Fetch-Site": "cross-site"}).status_code == 403
    assert client.post(f"{rate}?rater=a", data=answer | {"humor": "6"}).status_code == 422
    assert client.post(f"{rate}?rater=a", data=answer | {"more": "x" * 5000}).status_code == 413
    assert client.post(rate, data=answer).status_code == 400
    assert [stored(path) for path in paths] == [[], []]

    for link, answer in ((rate, RATING), (compare, {"funnier": "left"})):
        pages = set()
        while task := task_in(page := client.get(f"{link}?rater=a")):
            client.post(f"{link}?rater=a", data={"task": task, **answer})
            pages.add(re.sub(rf"{task}|Headline \d of kind \d|\d+ answered|A survey", "", page.text))
            assert not re.search("|".join(SYSTEMS), page.text + str(page.headers))
        assert len(pages) == 1


def test_people_answer_by_mouse_and_keyboard_and_markup_stays_text(make, serve, tmp_path):
    if not (browser := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("Chromium is not installed")
    shutil.copy(Path(__file__).parents[1] / "docs/page.png", tmp_path / "pot.png")
    labels = make("label", ["title", "image", "question"], *([MARKUP, "pot.png", f"{MARKUP}{at}"] for at in range(3)))
    ratings = make("rate", ["original", "edited"], ["One", "Two"])
    _, label_link, rate_link = serve(labels, ratings)
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=browser).new_page()
        page.goto(label_link)
        page.get_by_text("Start").click()
        expect(page.locator(".item p")).to_contain_text([MARKUP, MARKUP])
        expect(page.get_by_alt_text("The product")).not_to_have_js_property("naturalWidth", 0)
        page.get_by_role("button", name="A joke").hover()
        for count in (1, 2):
            page.mouse.down(click_count=count)
            page.mouse.up(click_count=count)
            time.sleep(0.15)
        expect(page.get_by_text("1 answered")).to_be_visible()
        page.goto(label_link)
        page.keyboard.press("2")
        expect(page.get_by_text("2 answered")).to_be_visible()
        page.goto(rate_link)
        page.keyboard.type("532\n")
        expect(page.get_by_text("1 answered")).to_be_visible()
    assert [answer.choices["label"] for answer in stored(labels)] == ["joke", "serious"]
    assert [answer.choices for answer in stored(ratings)] == [{"fluency": "5", "humor": "3", "author": "machine"}]
