import csv
import itertools
import os
import random
import shutil
import signal
import time

import pytest

import rimshot
from rimshot.cli import results
from rimshot.models.folder import SHIPPED
from rimshot.runner import journal, resuming
from rimshot.runner.journal import Journal
from rimshot.system import companion, sole_writer

TEXTS = [
    "Mayor hires a lawyer",
    "",
    "I used to be a banker but I lost interest.",
    "Knock knock. Who's there? Water. Water who? Water you doing tonight?",
    "=Will this café toaster judge me?",
    "She brought her mother. And her lawyer.",
]
FAST = ("detect", "--fast", "-i", "in.csv", "-o", "out.csv")
posix_only = pytest.mark.skipif(os.name == "nt", reason="needs signals and file modes")


def write_rows(path, count):
    draw = random.Random(0)
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(["text", "edited", "recording"])
        writer.writerows([draw.choice(TEXTS), f"Mayor hires {n} otters", n // 50] for n in range(count))


def hidden(folder):
    return [path for path in folder.glob(".rimshot-*") if path.name != ".rimshot-outputs.json"]


@pytest.fixture
def interrupted(rimshot_command, monkeypatch, tmp_path, caplog):
    """Run a command over 12 rows, saving after each, with Ctrl-C after some."""
    write_rows(tmp_path / "in.csv", 12)

    def run(*arguments, after=7):
        added = itertools.count(1)
        add = results._Report.add

        def add_then_interrupt(*row):
            add(*row)
            if next(added) == after:
                raise KeyboardInterrupt

        with monkeypatch.context() as patch:
            patch.setattr(journal, "SAVE_SECONDS", -1)
            patch.setattr(results._Report, "add", add_then_interrupt)
            assert rimshot_command(*arguments).code == 130
        assert "The same command continues" in caplog.text
        [kept] = hidden(tmp_path)
        return kept

    return run


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("detect --explain -i", "out.csv"),
        ("knock check -i", "out.jsonl"),
        ("pun check -i", "out.tsv"),
        ("rewrite -n 2 -i", "out.parquet"),
        ("rate -i", "out.csv"),
        ("predict", "out.jsonl"),
    ],
)
def test_each_command_ends_as_an_unbroken_run_does(interrupted, rimshot_command, tmp_path, caplog, command, output):
    arguments = [*command.split(), "in.csv", "--json", "-o", output]
    whole = rimshot_command(*arguments)
    expected = (tmp_path / output).read_bytes()
    assert hidden(tmp_path) == []
    (tmp_path / output).unlink()
    interrupted(*arguments, after=4)
    interrupted(*arguments, after=9)
    again = rimshot_command(*arguments, "--jobs", 1)
    assert "Resuming: 9 of 12 rows are already done." in caplog.text
    assert again.err == whole.err
    assert (again.out, (tmp_path / output).read_bytes(), hidden(tmp_path)) == (whole.out, expected, [])


def test_predict_keeps_its_context_across_blocks_and_resumes(interrupted, rimshot_command, tmp_path, monkeypatch):
    monkeypatch.setattr(resuming, "_BLOCK_ROWS", 45)
    write_rows(tmp_path / "in.csv", 110)
    interrupted("predict", "in.csv", "-o", "out.csv", after=49)
    rimshot_command("predict", "in.csv", "-o", "out.csv")
    with (tmp_path / "out.csv").open(encoding="utf-8") as file:
        scores = [float(row["score"]) if row["score"] else None for row in csv.DictReader(file)]
    assert scores == [line.score for line in rimshot.predict_laughs(tmp_path / "in.csv")]


@pytest.mark.parametrize("change", ["input", "option", "model", "version"])
def test_nothing_stale_is_reused(interrupted, rimshot_command, tmp_path, monkeypatch, caplog, change):
    card = shutil.copytree(SHIPPED / "text", tmp_path / "model") / "card.json"
    source, arguments = tmp_path / "in.csv", [*FAST, "--model", "model"]
    interrupted(*arguments)
    if change == "input":
        before = source.stat()
        source.write_bytes(source.read_bytes().replace(b"lawyer", b"walrus"))
        os.utime(source, ns=(before.st_atime_ns, before.st_mtime_ns))
    elif change == "option":
        arguments += ["--about", "Toaster"]
    elif change == "model":
        card.write_bytes(card.read_bytes().replace(b'"name": "', b'"name": "new-', 1))
    else:
        monkeypatch.setattr(rimshot, "__version__", "99")
    again = rimshot_command(*arguments)
    assert (again.code, "Resuming" in caplog.text, hidden(tmp_path)) == (0, False, [])
    assert "Starting afresh" in caplog.text


def test_a_journal_cut_or_damaged_anywhere_never_gives_a_wrong_result(tmp_path, monkeypatch):
    monkeypatch.setattr(journal, "installation_digest", str)
    monkeypatch.setattr(journal, "SAVE_SECONDS", -1)
    saved = [rimshot.Rewriting(f"{n}\ud800", (rimshot.Rewrite("é", "a", "b", n / 3),) * n) for n in range(3)]
    output = tmp_path / "out.csv"
    path = companion(output, "progress")
    list(Journal(output, rimshot.Rewriting, "key").saving(saved))
    whole = path.read_bytes()
    counts = set()
    for at in (at for at, byte in enumerate(whole) if byte):
        for broken in (whole[:at], whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :]):
            path.write_bytes(broken)
            with Journal(output, rimshot.Rewriting, "key") as again:
                counts.add(again.count)
                assert list(again.results()) == saved[: again.count]
    assert {0, 3} <= counts


@posix_only
def test_progress_is_private_and_a_link_is_not_followed(interrupted, rimshot_command, tmp_path, caplog):
    kept = interrupted(*FAST)
    assert kept.stat().st_mode & 0o777 == 0o600
    content = kept.read_bytes()
    kept.symlink_to(kept.rename(tmp_path / "elsewhere"))
    assert rimshot_command(*FAST).code == 0
    assert "Resuming" not in caplog.text
    assert (tmp_path / "elsewhere").read_bytes() == content


def test_a_second_run_is_refused_and_disturbs_nothing(interrupted, rimshot_command, tmp_path, caplog):
    interrupted(*FAST)
    with sole_writer(tmp_path / "out.csv"):
        second = rimshot_command(*FAST)
        assert rimshot_command(*FAST[:-1], "other.csv").code == 0
    assert (second.code, "Another run is writing out.csv" in second.err) == (2, True)
    assert rimshot_command(*FAST).code == 0
    assert "Resuming: 7 of 12" in caplog.text


@posix_only
def test_a_run_killed_outright_resumes_and_its_scratch_is_cleared(rimshot_process, rimshot_command, tmp_path):
    write_rows(tmp_path / "in.csv", 20_000)
    # Nobody reads what it prints, so it cannot finish.
    with rimshot_process(*FAST, "--json") as process:
        process.stdout.readline()
        time.sleep(journal.SAVE_SECONDS)
        while not companion(tmp_path / "out.csv", "progress").exists():
            assert process.stdout.readline()
        process.stdout.read(200_000)
        process.send_signal(signal.SIGKILL)
    assert any(path.is_dir() for path in hidden(tmp_path))
    (bystander := companion(tmp_path / "other.csv", "scratch")).mkdir()
    assert "Resuming" in rimshot_process(*FAST).communicate()[1]
    assert hidden(tmp_path) == [bystander]
    rimshot_command(*FAST[:-1], "whole.csv")
    assert (tmp_path / "out.csv").read_bytes() == (tmp_path / "whole.csv").read_bytes()
