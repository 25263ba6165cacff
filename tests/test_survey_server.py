import csv
import re
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx2
import pytest
from playwright.sync_api import expect, sync_playwright

from rimshot.surveys.design import create_survey
from rimshot.surveys.raters import remove_raters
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

    def serve(*surveys, options=()):
        started.append(server := rimshot_process("survey", "serve", *surveys, *options, "--port", 0, stderr=None))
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
            pages.add(re.sub(r'"t\w{16}"|Headline \d of kind \d|\d+ answered', "", page.text))
            assert not re.search("|".join(SYSTEMS), page.text + str(page.headers))
        assert len(pages) == 2  # the first has nothing to take back


def test_only_the_last_answer_is_taken_back_and_only_once(make, serve, client):
    path = make("rate", *headlines(1), raters=1)
    address = serve(path)[1] + "?rater=Ann"
    tasks = []
    for _ in range(3):
        tasks.append(task_in(client.get(address)))
        client.post(address, data={"task": tasks[-1], **RATING})
    for task in (tasks[0], tasks[2], tasks[2], tasks[1]):
        page = client.post(address, data={"take_back": task}, follow_redirects=True)
    assert (task_in(page), "take_back" in page.text) == (tasks[2], False)
    assert [answer.task.id for answer in stored(path)] == tasks[:2]
    assert survey_progress(path).answers_wanted == 2


def test_a_prolific_participant_gets_the_code_after_their_share(make, serve, client):
    path = make("label", ["question"], *([f"Is it {at}?"] for at in range(5)))
    link = serve(path, options=["--tasks-per-rater", 2, "--completion-code", "C1A2B3C4"])[1]
    address = f"{link}?PROLIFIC_PID=5f0c1d&STUDY_ID=60aa&SESSION_ID=61bb"
    page = client.get(address)
    for _ in range(2):
        assert "C1A2B3C4" not in page.text
        page = client.post(address, data={"task": task_in(page), "label": "joke"}, follow_redirects=True)
    assert 'href="https://app.prolific.com/submissions/complete?cc=C1A2B3C4"' in page.text
    assert task_in(page) is None
    assert [answer.rater for answer in stored(path)] == ["5f0c1d"] * 2
    assert "Start" in client.get(link, params={"PROLIFIC_PID": "{{%PROLIFIC_PID%}}"}).text


def test_a_rater_who_is_removed_while_rating_gets_no_more_tasks(make, serve, client):
    path = make("label", ["question"], *([f"Is it {at}?"] for at in range(5)))
    address = serve(path)[1] + "?rater=Ann"
    page = client.post(address, data={"task": task_in(client.get(address)), "label": "joke"}, follow_redirects=True)
    remove_raters(path, "Ann")
    page = client.post(address, data={"task": task_in(page), "label": "joke"}, follow_redirects=True)
    assert (task_in(page), stored(path), survey_progress(path).answers_wanted) == (None, [], 15)


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("google-chrome")
    if not program:
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def phone(browser):
    with browser.new_context(viewport={"width": 375, "height": 667}, has_touch=True, is_mobile=True) as context:
        page = context.new_page()
        # The tests move the page's clock, so a busy machine cannot stretch a double tap into two taps.
        page.clock.install(time=0)
        page.clock.pause_at(60)
        yield page


def settle(page, answered):
    """Wait for the page that follows this many answers, and until it takes input."""
    expect(page.locator(".brand")).to_have_text(f"{answered} answered" if answered else "A survey")
    page.wait_for_load_state()
    page.clock.run_for(600)


def centre_of(page, name):
    box = page.get_by_role("button", name=name).bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def test_repeated_taps_and_keys_answer_one_task(make, serve, phone):
    path = make("label", ["question"], *([f"Is it {at}?"] for at in range(20)))
    phone.goto(serve(path)[1] + "?rater=Ann")
    settle(phone, 0)
    spot = centre_of(phone, "A joke")
    presses = (
        lambda: phone.touchscreen.tap(*spot),
        lambda: phone.mouse.click(*spot),
        lambda: phone.keyboard.press("1"),
    )
    for answered, press in enumerate(presses, 1):
        with phone.expect_navigation():
            press()
        for gap in (150, 350, 350):
            phone.clock.run_for(gap)
            press()
        settle(phone, answered)
        assert len(stored(path)) == answered

    with phone.expect_navigation():
        phone.keyboard.down("2")
    settle(phone, 4)
    phone.keyboard.down("2")  # still held, so it repeats
    phone.keyboard.up("2")

    phone.reload()
    phone.mouse.down()  # too early, however late it is let go
    settle(phone, 4)
    phone.mouse.up()
    phone.reload()
    assert [answer.choices["label"] for answer in stored(path)] == ["joke", "joke", "joke", "serious"]


def test_back_shows_the_open_task_and_an_answer_can_be_taken_back(make, serve, phone):
    path = make("label", ["question"], ["Is it red?"], ["Is it blue?"])
    phone.goto(serve(path)[1] + "?rater=Ann")
    settle(phone, 0)
    phone.get_by_role("button", name="A joke").tap()
    settle(phone, 1)
    second = phone.locator(".text").inner_text()
    phone.go_back()
    settle(phone, 1)
    expect(phone.locator(".text")).to_have_text(second)
    phone.get_by_role("button", name="A joke").tap()
    settle(phone, 2)
    phone.get_by_role("button", name="Take back").tap()
    settle(phone, 1)
    expect(phone.locator(".text")).to_have_text(second)
    expect(phone.get_by_role("status")).to_contain_text("taken back")
    phone.get_by_role("button", name="Serious").tap()
    settle(phone, 2)
    assert [answer.choices["label"] for answer in stored(path)] == ["joke", "serious"]


def test_people_rate_by_keyboard_and_markup_stays_text(make, serve, browser, tmp_path):
    shutil.copy(Path(__file__).parents[1] / "docs/page.png", tmp_path / "pot.png")
    labels = make("label", ["title", "image", "question"], [MARKUP, "pot.png", MARKUP])
    ratings = make("rate", ["original", "edited"], ["One", "Two"])
    _, label_link, rate_link = serve(labels, ratings)
    page = browser.new_page()
    page.goto(label_link)
    page.get_by_text("Start").click()
    expect(page.locator(".item p")).to_contain_text([MARKUP, MARKUP])
    expect(page.get_by_alt_text("The product")).not_to_have_js_property("naturalWidth", 0)
    page.goto(rate_link)
    expect(page.get_by_role("button", name="Next")).to_be_enabled()
    page.keyboard.type("532\n")
    expect(page.get_by_text("1 answered")).to_be_visible()
    assert [answer.choices for answer in stored(ratings)] == [{"fluency": "5", "humor": "3", "author": "machine"}]
