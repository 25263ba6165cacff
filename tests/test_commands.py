"""The entries of `commands.py`, and what follows from adding one."""

import csv
import dataclasses
import inspect
import json
import os
import re
import shutil
import subprocess
import sys
import typing
from importlib.util import find_spec
from pathlib import Path

import pyarrow.parquet
import pytest

import rimshot
from rimshot.commands import COMMANDS
from rimshot.declarations import Files
from rimshot.models.folder import SHIPPED
from rimshot.system import core_count

MODULE = """
import multiprocessing, os, time
from dataclasses import dataclass
from typing import Literal

from rimshot.inputs import fault_in, paired
from rimshot.tables.table import text_of


@dataclass(frozen=True)
class Word:
    text: str
    at: int


@dataclass(frozen=True)
class Echo:
    first: Word | None = None
    words: tuple[Word, ...] | None = None
    places: list[int] | None = None
    stars: Literal[1, 2] | None = None
    error: str | None = None


def echo(reply, setup_line, *, shift=0, pause=0.0):
    def one(reply, setup):
        time.sleep(pause)
        if multiprocessing.parent_process() and reply == os.environ.get("FATAL_REPLY"):
            os._exit(1)
        if error := fault_in(reply):
            return Echo(error=error)
        words = tuple(Word(word, at + shift) for at, word in enumerate(reply.split()) if word in setup.split())
        return Echo(words[0], words, [word.at for word in words], 2)

    results = [one(*map(text_of, pair)) for pair in paired(reply, setup_line, ("replies", "setups"))]
    return results[0] if isinstance(reply, str) else results


@dataclass(frozen=True)
class Turning:
    text: str


def turn(word, *, n=1):
    return [Turning(word[at:] + word[:at]) for at in range(1, n + 1)]
"""
ENTRY = """_ENTRIES = (
    Command(
        "echo",
        "find 100% of a TV reply's echoes",
        module="echoes",
        function="echo",
        result="Echo",
        inputs=(
            Input("reply", "the reply", Column("reply", ("answer",))),
            Input("setup_line", "the line before", Column("setup_line", ("setup",))),
        ),
        options=(Option("shift", int, "added to 100% of places", "N"), Option("pause", float, "seconds a row")),
        milliseconds=20,
    ),
    Command(
        "word turn",
        "turn a word",
        module="echoes",
        function="turn",
        result="Turning",
        inputs=(Input("word", "a word"),),
        shape="maker",
        options=(_COUNT,),
    ),
"""
CAT = {"text": "cat", "at": -1}
EXPECTED = [
    {"first": CAT, "words": [CAT], "places": [-1], "stars": 2, "error": None},
    {"first": None, "words": None, "places": None, "stars": None, "error": "text is empty"},
]


@pytest.mark.parametrize("command", COMMANDS.values(), ids=COMMANDS)
def test_an_entry_agrees_with_its_function(command):
    function = getattr(rimshot, command.function)
    parameters = set(inspect.signature(function).parameters)
    declared = {source.keyword for source in command.inputs} | {option.name for option in command.options}
    declared |= {name for name, is_taken in (("model", command.models), ("jobs", command.uses_cores)) if is_taken}
    assert declared == parameters if command.shape in ("row", "maker") else declared <= parameters
    assert getattr(rimshot, command.result) is command.load_result_type()
    assert all(option.local for option in command.options if option.kind is Files)
    assert command.shape == "maker" or not any(option.file_columns for option in command.options)


def public_functions():
    """Yield each with its docstring, which for a constructor is its class's."""
    for name in rimshot.__all__:
        public = getattr(rimshot, name)
        if not dataclasses.is_dataclass(public):
            yield public
        if inspect.isclass(public):
            members = (member for name, member in vars(public).items() if not name.startswith(("_", "set_")))
            yield from filter(inspect.isfunction, members)


def test_every_public_function_documents_each_parameter():
    for function in public_functions():
        section = inspect.getdoc(function).partition("\nArgs:\n")[2].partition("\n\n")[0]
        documented = re.findall(r"^    \**(\w+): \S", section, re.MULTILINE)
        assert set(documented) == set(inspect.signature(function).parameters) - {"self"}, function


def records_in(hint):
    if dataclasses.is_dataclass(hint):
        yield hint
        parts = typing.get_type_hints(hint).values()
    else:
        parts = typing.get_args(hint)
    for part in parts:
        yield from records_in(part)


def test_the_reference_has_every_record_that_a_function_returns():
    page = (Path(__file__).parents[1] / "docs/api.md").read_text()
    returned = (inspect.signature(function).return_annotation for function in public_functions())
    records = {record for hint in returned for record in records_in(hint) if record.__name__ not in rimshot.__all__}
    assert {f"{record.__module__}.{record.__name__}" for record in records} == set(
        re.findall(r"autoclass:: (.+)", page)
    )


def test_help_shows_the_functions_own_defaults(rimshot_command, capsys):
    with pytest.raises(SystemExit):
        rimshot_command("sounds-like", "--help")
    assert "how many, at most (default: 10)" in " ".join(capsys.readouterr().out.split())


def test_pun_tell_takes_a_pun_model(rimshot_command):
    done = rimshot_command("pun", "tell", "brie", "--model", SHIPPED / "pun")
    assert (done.code, "brie" in done.out.lower()) == (0, True)


def test_a_model_that_a_function_cannot_use_is_refused():
    with pytest.raises(rimshot.RimshotError, match=r"is for laughter\. This needs one for rewrite"):
        rimshot.rate("Mayor quits", "Hamster quits", model=SHIPPED / "laughter")


@pytest.fixture(scope="module")
def extended(tmp_path_factory):
    """Run Python on a copy of the package that has one more module, with an entry for each of its functions."""
    root = tmp_path_factory.mktemp("extended")
    package = shutil.copytree(
        Path(rimshot.__file__).parent, root / "rimshot", ignore=shutil.ignore_patterns("training")
    )
    (package / "echoes.py").write_text(MODULE)
    entries = package / "commands.py"
    entries.write_text(entries.read_text("utf-8").replace("_ENTRIES = (\n", ENTRY), "utf-8")
    env = os.environ | {"PYTHONPATH": str(root), "PYSPARK_PYTHON": sys.executable, "SPARK_LOCAL_IP": "127.0.0.1"}

    def run(*arguments, **variables):
        command = [sys.executable, *arguments]
        return subprocess.run(command, env=env | variables, cwd=root, text=True, capture_output=True, check=False)

    return run


def test_a_new_command_works_in_python(extended):
    program = "import rimshot; print(rimshot.echo('a cat', 'cat').places, rimshot.turn('cat'))"
    assert extended("-c", program).stdout == "[1] [Turning(text='atc')]\n"


def test_a_new_command_works_on_the_command_line(extended, tmp_path):
    echo = ("-m", "rimshot", "echo")
    assert "find 100% of" in extended("-m", "rimshot", "--help").stdout
    assert "added to 100% of places (default: 0)" in " ".join(extended(*echo, "--help").stdout.split())
    assert extended(*echo, "the cat", "cat").stdout.startswith('cat  first {"text": "cat", "at": 0} · words')
    assert extended("-m", "rimshot", "word", "turn", "cat", "--json").stdout == '{"text": "atc"}\n'

    (tmp_path / "in.csv").write_text("before,answer\nthe cat,a cat\nno,\n")
    output = tmp_path / "out.parquet"
    done = extended(
        *echo, "-i", tmp_path / "in.csv", "-o", output, "--setup-line-column=before", "--shift=-2", "--json"
    )
    assert [*map(json.loads, done.stdout.splitlines())] == EXPECTED
    assert pyarrow.parquet.read_table(output, columns=[*EXPECTED[0]]).to_pylist() == EXPECTED


@pytest.mark.skipif(core_count() < 2, reason="one core gets no worker processes")
def test_a_new_command_resumes_after_a_worker_is_killed(extended, tmp_path):
    (tmp_path / "in.csv").write_text("setup,answer\n" + "".join(f"cat,cat {number}\n" for number in range(160)))
    command = ("-m", "rimshot", "echo", "-i", tmp_path / "in.csv", "-o", tmp_path / "out.csv", "--pause=0.02")
    killed = extended(*command, FATAL_REPLY="cat 159")
    assert (killed.returncode, "A worker process was stopped" in killed.stderr) == (2, True)
    assert "Resuming" in extended(*command).stderr
    with (tmp_path / "out.csv").open(newline="") as file:
        _, *rows = csv.reader(file)
    word = '{"text": "cat", "at": 0}'
    assert rows == [["cat", f"cat {number}", word, word, "[0]", "2", ""] for number in range(160)]


def test_a_new_command_works_over_http(extended):
    program = """if True:
        from fastapi.testclient import TestClient
        from rimshot.web.app import application

        with application(jobs=1) as app:
            client = TestClient(app, "http://localhost", client=("127.0.0.1", 1))
            print(client.post("/v1/echo", json={"reply": ["a cat", ""], "setup_line": "cat", "shift": -2}).text)
            print(client.post("/v1/word/turn", json={"word": ["cat", "ox"]}).text)
            print(client.get("/openapi.json").json()["paths"]["/v1/echo"]["post"]["description"])
    """
    echoes, turnings, description = extended("-c", program).stdout.splitlines()
    assert json.loads(echoes) == EXPECTED
    assert json.loads(turnings) == [[{"text": "atc"}], [{"text": "xo"}]]
    assert description == "Find 100% of a TV reply's echoes."


@pytest.mark.skipif(not (find_spec("pyspark") and shutil.which("java")), reason="needs PySpark and Java")
def test_a_new_command_works_on_spark(extended):
    program = """if True:
        import json
        from pyspark.sql import SparkSession
        from rimshot import spark

        with SparkSession.builder.master("local[1]").config("spark.ui.enabled", "false").getOrCreate() as session:
            frame = session.sql("SELECT * FROM VALUES ('cat', 'a cat'), ('no', '') AS rows(setup, answer)")
            rows = spark.echo(frame, shift=-2).drop("setup", "answer").collect()
            print(json.dumps([row.asDict(recursive=True) for row in rows]))
    """
    assert json.loads(extended("-c", program).stdout.splitlines()[-1]) == EXPECTED
