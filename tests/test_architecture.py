import ast
import re
import subprocess
import sys
from pathlib import Path

import pytest

import rimshot

SOURCE = Path(rimshot.__file__).parent
ROWS = re.findall(r"^\| (`.*?) \|", (Path(__file__).parents[1] / "docs/architecture.md").read_text(), re.MULTILINE)
LEVELS = {name: level for level, row in enumerate(ROWS) for name in re.findall(r"`(\w+)", row)}


def imports_of(package):
    for path in [*SOURCE.glob(f"{package}/**/*.py"), *SOURCE.glob(f"{package}.py")]:
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("rimshot."):
                yield node.module.split(".")[1], path.name


def test_the_table_names_every_package():
    assert set(LEVELS) == {path.stem for path in SOURCE.iterdir() if path.stem[0] != "_"} - {"weights", "py"}


@pytest.mark.parametrize("package", LEVELS)
def test_no_import_runs_up_the_table(package):
    assert not {(other, file) for other, file in imports_of(package) if LEVELS[other] < LEVELS[package]}


@pytest.mark.parametrize("package", sorted(LEVELS.keys() - {"training"}))
def test_nothing_else_imports_training(package):
    assert not {file for other, file in imports_of(package) if other == "training"}


def test_running_loads_nothing_from_training():
    program = """
import contextlib, sys, rimshot
from rimshot.cli import main
for name in set(rimshot.__all__) - {"train", "evaluate"}:
    getattr(rimshot, name)
with contextlib.redirect_stdout(None), contextlib.suppress(SystemExit):
    main(["--help"])
print(*(name for name in sys.modules if name.startswith("rimshot.training")))
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == ""


def test_the_core_runs_without_the_extras():
    program = """
import sys, rimshot
rimshot.detect("The baker quit because he didn't knead the money.", explain=True)
rimshot.rewrite("Mayor hires a lawyer"), rimshot.predict_laughs(["Ana: Hello."]), rimshot.tell_knock_knock("Anita")
unwanted = {"torch", "transformers", "scipy", "sklearn", "pandas", "av", "jinja2", "fastapi", "rimshot.training"}
print(*unwanted & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == ""


def test_the_shipped_weights_fit_in_30_megabytes():
    assert sum(path.stat().st_size for path in SOURCE.glob("weights/*/*")) < 30e6
