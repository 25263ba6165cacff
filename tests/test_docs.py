"""Runs the examples of the README and the docs, page by page, in a folder of files such as a user would have."""

import csv
import json
import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest

import rimshot
from rimshot.cli import _parser
from rimshot.training.datasets.written import written

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"^```(console|sh|python)\n(.*?)^```", re.MULTILINE | re.DOTALL)
SHOW = ROOT / "tests/fixtures/show.ogg"
# These install, which `.ci/run` does for real.
SET_UP = ("pip ", "python bootstrap.py ", "git clone ", "cd ")


def save(name, header, rows):
    with Path(name).open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([header.split(), *rows])


def both_classes(pattern, start):
    samples = written(pattern)
    return [s for is_joke in (True, False) for s in [s for s in samples if s.is_joke == is_joke][start : start + 24]]


def lay_out_files():
    shutil.copytree(ROOT / "docs/examples", ".", dirs_exist_ok=True)
    questions = both_classes("questions_*.tsv", 0)
    save("questions.csv", "title question", [(q.about, q.text) for q in questions])
    shutil.copy("questions.csv", "catalogue.csv")
    save("labelled.csv", "title question label", [(q.about, q.text, q.is_joke) for q in questions])
    for name, start in (("messages.csv", 0), ("other-messages.csv", 24)):
        save(name, "text label", [(s.text, s.is_joke) for s in both_classes("messages_everyday.tsv", start)])
    save("headlines.csv", "headline", [["Mayor hires a lawyer"]])
    save("edits.csv", "original edited", [["Mayor hires a lawyer", "Mayor hires a hamster"]])
    Path("jokes.txt").write_text("Knock knock. Who's there? Water. Water who? Water you doing?")
    subtitles = (
        "1\n00:00:01,000 --> 00:00:04,000\nGood evening.\n\n2\n00:00:06,000 --> 00:00:09,000\nA house! [laughter]\n"
    )
    for name in ("episode.srt", "subtitles/one.srt", "annotations/one.srt"):
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(subtitles)
    for name in ("tuesday.m4a", "episode.wav", "shows/one.ogg", "episodes/one.wav"):
        Path(name).parent.mkdir(exist_ok=True)
        shutil.copy(SHOW, name)


def files_that_take_work(arguments):
    """Make what comes from Praat or from a crowd."""
    if "episode.TextGrid" in arguments:
        rimshot.listen("episode.wav", transcript=False, output="praat")
        shutil.copy("praat/episode.TextGrid", ".")
    if "answers.csv" in arguments:
        with Path("tasks.csv").open(encoding="utf-8") as file:
            tasks = [(row["task"], rimshot.detect(row["question"], row["title"]).score) for row in csv.DictReader(file)]
        save(
            "answers.csv",
            "task rater label",
            [(task, rater, int(score > 0.5)) for task, score in tasks for rater in "abc"],
        )


def examples_in(page):
    """Yield each Python block, and each command with the output that is shown for it."""
    for language, block in BLOCK.findall(page.read_text(encoding="utf-8")):
        if language == "python":
            yield "python", block, ""
        elif block.startswith("$ "):
            yield from (
                ("shell", *part.partition("\n")[::2]) for part in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]
            )
        else:
            yield from (("shell", line, "") for line in block.splitlines() if line)


def without_figures(text):
    """The last digit differs between processors."""
    return re.sub(r"[\d█]+", "", text).split()


@pytest.mark.parametrize("page", [page for page in PAGES if any(examples_in(page))], ids=lambda page: page.name)
def test_the_examples_run(page, rimshot_command, rimshot_process):
    if page.name == "spark.md" and not shutil.which("java"):
        pytest.skip("Java is not installed")
    lay_out_files()
    address = job = ""
    with ExitStack() as servers:
        for kind, source, shown in examples_in(page):
            if kind == "python":
                if "pyspark" in source:
                    pytest.importorskip("pyspark")
                environment = os.environ | {"SPARK_LOCAL_IP": "127.0.0.1", "PYSPARK_PYTHON": sys.executable}
                subprocess.run([sys.executable, "-c", source], check=True, env=environment)
                continue
            if source.startswith(SET_UP):
                continue
            words = shlex.split(source, comments=True)
            program, *arguments = (
                name for word in words for name in (map(str, Path().glob(word)) if "*" in word else [word])
            )
            files_that_take_work(arguments)
            if program == "curl":
                job = (
                    curl([word.replace("localhost:8000", address).replace("/ID", f"/{job}") for word in arguments])
                    or job
                )
            elif "DATA" in arguments:  # these take from minutes to hours, and have tests of their own
                assert _parser().parse_args([word.replace("TASK", "pun") for word in arguments]).run
            elif "serve" in arguments:
                server = servers.enter_context(rimshot_process(*arguments, "--port", "0"))
                servers.callback(server.send_signal, signal.SIGINT)
                address = next(found[0] for line in server.stdout if (found := re.search(r"127\.0\.0\.1:\d+", line)))
            else:
                run = rimshot_command(*arguments)
                assert (program, run.code) == ("rimshot", 0), f"{source}: {run.err}"
                if shown.strip() and not shown.startswith("Resuming"):
                    assert without_figures(run.out) == without_figures(shown)


def curl(arguments):
    """Return the id of the job that a call starts, once that is done."""
    if not shutil.which("curl"):
        pytest.skip("curl is not installed")
    answer = subprocess.check_output(["curl", "--silent", "--fail", "--noproxy", "*", *arguments])
    if "-F" not in arguments:
        return None
    job = json.loads(answer)
    while job["state"] != "done":
        assert job["state"] != "failed"
        job = json.loads(
            subprocess.check_output(["curl", "-s", "--noproxy", "*", arguments[-1].split("/")[0] + job["url"]])
        )
    return job["id"]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, heading in re.findall(r"\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)", page.read_text(encoding="utf-8")):
        path = page.parent / target if target else page
        assert path.exists(), target
        if heading:
            headings = re.findall(r"^#+ (.*)", path.read_text(encoding="utf-8"), re.MULTILINE)
            assert heading in [re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings]
