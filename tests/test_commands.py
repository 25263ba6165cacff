"""The entries of `commands.py`, and what follows from adding one."""

import inspect
import json
import os
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

import rimshot
from rimshot.commands import COMMANDS
from rimshot.models.folder import SHIPPED

MODULE = """
from dataclasses import dataclass

from rimshot.inputs import each_text, fault_in


@dataclass(frozen=True)
class Shouting:
    shouted: str | None
    error: str | None = None


def shout(text, *, marks=1):
    def one(text):
        error = fault_in(text)
        return Shouting(None, error) if error else Shouting(text.upper() + "!" * marks)

    return each_text(one, text)
"""
ENTRY = """_ENTRIES = (
    Command(
        "shout",
        "say it louder",
        module="shouting",
        function="shout",
        result="Shouting",
        inputs=(Input("text", "what to say", text_column()),),
        options=(Option("marks", int, "how many exclamation marks", "N"),),
    ),
"""
EXPECTED = [{"shouted": "HI!!", "error": None}, {"shouted": None, "error": "text is empty"}]


@pytest.mark.parametrize("command", COMMANDS.values(), ids=COMMANDS)
def test_an_entry_agrees_with_its_function(command):
    function = getattr(rimshot, command.function)
    parameters = set(inspect.signature(function).parameters)
    declared = {source.keyword for source in command.inputs} | {option.name for option in command.options}
    declared |= {name for name, is_taken in (("model", command.models), ("jobs", command.uses_cores)) if is_taken}
    assert declared == parameters if command.shape in ("row", "maker") else declared <= parameters
    assert getattr(rimshot, command.result) is command.load_result_type()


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
    """Run Python on a copy of the package that has one more module and one more entry."""
    root = tmp_path_factory.mktemp("extended")
    package = shutil.copytree(
        Path(rimshot.__file__).parent, root / "rimshot", ignore=shutil.ignore_patterns("training")
    )
    (package / "shouting.py").write_text(MODULE)
    entries = package / "commands.py"
    entries.write_text(entries.read_text("utf-8").replace("_ENTRIES = (\n", ENTRY), "utf-8")
    env = os.environ | {"PYTHONPATH": str(root), "PYSPARK_PYTHON": sys.executable, "SPARK_LOCAL_IP": "127.0.0.1"}
    return lambda *arguments: subprocess.check_output([sys.executable, *arguments], env=env, cwd=root, text=True)


def test_a_new_command_works_in_python(extended):
    assert extended("-c", "import rimshot; print(rimshot.shout('hi', marks=2).shouted)") == "HI!!\n"


def test_a_new_command_works_on_the_command_line(extended, tmp_path):
    assert extended("-m", "rimshot", "shout", "hi") == "hi  shouted HI!\n"
    (tmp_path / "in.csv").write_text("id,text\n1,hi\n2,\n")
    printed = extended(
        "-m", "rimshot", "shout", "-i", tmp_path / "in.csv", "-o", tmp_path / "out.csv", "--marks=2", "--json"
    )
    assert [*map(json.loads, printed.splitlines())] == EXPECTED
    assert (tmp_path / "out.csv").read_text() == "id,text,shouted,error\n1,hi,HI!!,\n2,,,text is empty\n"


def test_a_new_command_works_over_http(extended):
    program = """if True:
        from fastapi.testclient import TestClient
        from rimshot.web.app import application

        with application(jobs=1) as app:
            client = TestClient(app, "http://localhost", client=("127.0.0.1", 1))
            print(client.post("/v1/shout", json={"text": ["hi", ""], "marks": 2}).text)
    """
    assert json.loads(extended("-c", program)) == EXPECTED


@pytest.mark.skipif(not (find_spec("pyspark") and shutil.which("java")), reason="needs PySpark and Java")
def test_a_new_command_works_on_spark(extended):
    program = """if True:
        import json
        from pyspark.sql import SparkSession
        from rimshot import spark

        with SparkSession.builder.master("local[1]").config("spark.ui.enabled", "false").getOrCreate() as session:
            frame = session.sql("SELECT * FROM VALUES ('hi'), ('') AS rows(text)")
            print(json.dumps([row.asDict() for row in spark.shout(frame, marks=2).drop("text").collect()]))
    """
    assert json.loads(extended("-c", program).splitlines()[-1]) == EXPECTED
