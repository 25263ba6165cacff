import shutil
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

import rimshot

SHOW = Path(__file__).parent / "fixtures/show.ogg"
MARKUP = "<img src=x onerror=alert(1)> &amp; </script>"


@pytest.fixture(scope="module")
def reports(tmp_path_factory):
    folder = tmp_path_factory.mktemp("nights")
    nights = [shutil.copy(SHOW, folder / name) for name in ("first #1.ogg", "second's & co.ogg")]
    rimshot.listen(nights, speaker=MARKUP, output=folder / "out")
    return folder / "out"


@pytest.fixture
def page():
    if not (browser := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        page, faults = playwright.chromium.launch(executable_path=browser).new_page(), []
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda request: request.url.startswith(("file:", "data:")) or faults.append(request.url))
        yield page
        assert faults == []


def test_a_click_plays_the_line_and_markup_stays_text(reports, page):
    page.goto((reports / "first #1.html").as_uri())
    assert page.locator("#best b").inner_text() == f"{MARKUP}:"
    page.locator("#transcript tbody tr").nth(2).click()
    page.wait_for_selector("#transcript tbody tr:nth-child(3).playing")
    assert 13.5 < page.evaluate("document.querySelector('audio').currentTime") < 19


def test_a_joke_is_followed_to_each_nights_line(reports, page):
    page.goto((reports / "index.html").as_uri())
    [joke] = page.locator("#jokes tbody tr").all()
    assert "kitchen" in joke.inner_text()
    joke.locator("a").nth(1).click()
    assert "kitchen" in page.wait_for_selector("tr.playing").inner_text()
    assert page.locator("h1").inner_text() == "second's & co.ogg"
