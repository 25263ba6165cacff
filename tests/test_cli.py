import csv
import dataclasses
import json
import os
import signal
import socket
import subprocess
import sys
import time

import pytest

import rimshot

TABLE = "id,Question,Product,score\n007,Will it make me immortal?,Toaster,5\n008,,Toaster,4\n009,Is it steel?,,3\n"
posix_only = pytest.mark.skipif(os.name != "posix", reason="uses POSIX signals or limits")


@pytest.fixture
def table(tmp_path):
    (tmp_path / "in.csv").write_text(TABLE)
    return tmp_path / "in.csv"


@pytest.fixture
def large_table(tmp_path):
    (tmp_path / "large.txt").write_text("".join(f"Will it fit model {number}?\n" for number in range(200_000)))
    return tmp_path / "large.txt"


@pytest.fixture
def no_hub():
    """Settings that point the hub's client at a loopback port that this test holds and never serves."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield {"HF_ENDPOINT": f"http://127.0.0.1:{held.getsockname()[1]}", "RIMSHOT_BASE": "", "NO_PROXY": "*"}


def test_json_is_the_librarys_result(rimshot_command, table):
    run = rimshot_command("detect", "-i", table, "--json")
    expected = rimshot.detect(["Will it make me immortal?", "", "Is it steel?"], ["Toaster", "Toaster", ""])
    assert run.out.splitlines() == [json.dumps(dataclasses.asdict(result)) for result in expected]
    assert (run.code, run.err[:26]) == (0, "1 of 3 could not be judged")


def test_a_file_keeps_its_columns_beside_the_results(rimshot_command, table):
    run = rimshot_command("detect", "-i", table, "-o", "out.csv")
    with (table.parent / "out.csv").open(newline="") as file:
        rows = list(csv.reader(file))
    assert [row[:4] for row in rows] == list(csv.reader(TABLE.splitlines()))
    assert rows[0][4:6] == ["verdict", "rimshot_score"]
    assert [(row[4], row[-1]) for row in rows[1:]] == [("joke", ""), ("", "text is empty"), ("serious", "")]
    assert run.out == "Wrote 3 rows to out.csv: 1 joke, 1 serious.\n"


def test_arguments_can_be_written_to_a_file(rimshot_command, tmp_path):
    run = rimshot_command("detect", "Is it steel?", "--about", "Toaster", "-o", "out.jsonl", "--json")
    written = json.loads((tmp_path / "out.jsonl").read_text())
    assert written == {"text": "Is it steel?", "about": "Toaster", **json.loads(run.out)}


def test_text_cannot_steer_the_terminal(rimshot_command):
    run = rimshot_command("detect", "Is it [bold]red[/]?\x1b[2J", "--about", "Kettle\x07")
    assert "Is it [bold]red[/]?\\x1b[2J" in run.out
    assert not {"\x1b", "\x07"} & set(run.out)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "Give texts"),
        (["a", "-i", "in.csv"], "Give texts"),
        (["-i", "missing.csv"], "does not exist"),
        (["-i", "in.csv", "-o", "./in.csv"], "is the input"),
        (["-i", "in.csv", "-o", "out.doc"], "does not name an output format"),
        (["-i", "in.csv", "-o", "nowhere/out.csv"], "does not exist"),
        (["-i", "in.csv", "--text-column", "body"], "no column named body (found: id, Question, Product, score)"),
        (["-i", "in.csv", "--about-column", "name"], "no column named name"),
        (["a", "--jobs", "0"], "at least 1"),
        (["a", "--model", "."], "not a model folder"),
    ],
)
def test_a_mistake_gets_one_line_and_exit_2(rimshot_command, table, arguments, cause):
    run = rimshot_command("detect", *arguments)
    assert (run.code, run.out, run.err.count("\n")) == (2, "", 1)
    assert cause in run.err
    assert [(file.name, file.read_text()) for file in table.parent.iterdir()] == [("in.csv", TABLE)]


def test_standard_input_is_read(rimshot_process):
    out, _ = rimshot_process("detect", "-i", "-", "--fast", "--json").communicate(TABLE)
    assert [json.loads(line)["incongruity"] is None for line in out.splitlines()] == [False, True, True]


@posix_only
def test_a_closed_pipe_ends_quietly(rimshot_process, large_table):
    with rimshot_process("detect", "-i", large_table, "--fast") as process:
        assert "serious" in process.stdout.readline()
        process.stdout.close()
        assert process.stderr.read() == ""


@posix_only
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_write_leaves_nothing(rimshot_process, large_table, tmp_path, stop):
    process = rimshot_process("detect", "-i", large_table, "--fast", "-o", "out.csv")
    while not list(tmp_path.glob(".rimshot-*/out.csv")) and process.poll() is None:
        time.sleep(0.01)
    process.send_signal(stop)
    assert process.communicate() == ("", "Interrupted. No file was left half written.\n")
    assert list(tmp_path.iterdir()) == [large_table]


@posix_only
@pytest.mark.parametrize("ending", ["csv", "jsonl.gz", "xlsx", "parquet"])
def test_a_full_disk_leaves_nothing(rimshot_process, large_table, tmp_path, ending):
    import resource

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))

    process = rimshot_process("detect", "-i", large_table, "--fast", "-o", f"out.{ending}", preexec_fn=limit)
    assert process.communicate() == ("", f"rimshot: out.{ending}: File too large. Free some space and run again.\n")
    assert list(tmp_path.iterdir()) == [large_table]


def test_without_a_network_fast_works_and_the_default_says_what_to_do(rimshot_process, no_hub):
    arguments = ("detect", "Will it make me immortal?", "--cache", "empty")
    assert rimshot_process(*arguments, "--fast", env=no_hub).communicate()[0].startswith("joke")
    process = rimshot_process(*arguments, env=no_hub)
    _, err = process.communicate()
    assert (process.returncode, err.count("\n")) == (2, 1)
    assert "rimshot download" in err


def test_processes_fill_the_cache_at_once_and_it_then_serves_unchanged(rimshot_process, base_folder, no_hub, tmp_path):
    arguments = ("detect", "Will it make me immortal?", "--json", "--cache", "cache")
    processes = [rimshot_process(*arguments, "--base", base_folder, env=no_hub) for _ in range(2)]
    first, second = (process.communicate() for process in processes)
    assert first == second == (json.dumps(dataclasses.asdict(rimshot.detect(arguments[1]))) + "\n", "")

    def listing():
        return {path: path.stat().st_mtime_ns for path in (tmp_path / "cache").rglob("*")}

    filled = listing()
    assert rimshot_process(*arguments, env=no_hub).communicate() == first
    assert listing() == filled


def test_detecting_opens_no_socket_and_imports_nothing_heavy(rimshot_command, table):
    assert rimshot_command("download").out.startswith("Ready for offline use")
    program = """if True:
        import os, sys
        sys.addaudithook(lambda event, _: event.startswith("socket.") and os._exit(9))
        from rimshot.cli import main
        assert main(["detect", "-i", "in.csv", "-o", "out.parquet"]) == 0
        assert "onnxruntime" in sys.modules and os.environ["ORT_DISABLE_TELEMETRY"] == "1"
        assert not {"torch", "onnx", "huggingface_hub", "sklearn", "scipy"} & set(sys.modules)
    """
    assert subprocess.run([sys.executable, "-c", program], cwd=table.parent).returncode == 0


def test_a_missing_extra_is_named(rimshot_command, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    assert 'pip install ".[train]"' in rimshot_command("train", "questions").err
