"""Install Rimshot as users do, in clean environments, and use each with no network and a read-only cache.

Needs Linux, with uv, git, ip, unshare and Java. For example:

    python .ci/installs.py package size platforms git
    python .ci/installs.py core speech study web spark --python 3.11 --lowest
    python .ci/installs.py train --torch CPU_WHEEL
"""

import argparse
import csv
import json
import os
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
import time
import urllib.request
import zipfile
from importlib.metadata import distributions
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
EXAMPLES = ROOT / "docs/examples"
MOST_MEGABYTES = 350
PLATFORMS = ("aarch64-apple-darwin", "x86_64-apple-darwin", "x86_64-pc-windows-msvc", "x86_64-manylinux_2_28")
# Mounted, since permissions do not stop root from writing.
OFFLINE = 'ip link set lo up && mount --bind -o ro "$RIMSHOT_CACHE" "$RIMSHOT_CACHE" && exec "$@"'
RIMSHOT = Path(sys.executable).with_name("rimshot")
NEW_SURVEY = (RIMSHOT, "survey", "create", "label", "-i", EXAMPLES / "survey_questions.csv", "-o", "q.survey")
NEEDS = {
    "speech": (RIMSHOT, "listen", ROOT / "tests/fixtures/show.ogg", "-o", "heard"),
    "study": (RIMSHOT, "study", EXAMPLES / "turns.csv", "-o", "study.html"),
    "web": (RIMSHOT, "serve", "--port", "0"),
    "spark": (sys.executable, "-c", "import rimshot.spark"),
    "train": (RIMSHOT, "train", "text", "-i", "labelled.csv", "-o", "own"),
}


def run(*command: object, status: int = 0, cwd: Path | None = None) -> str:
    done = subprocess.run(list(map(str, command)), cwd=cwd, capture_output=True, text=True)
    assert done.returncode == status, f"{' '.join(map(str, command))}\n{done.stdout}{done.stderr[-3000:]}"
    return done.stdout + done.stderr


def smoke_core() -> None:
    assert "verdict" in run(RIMSHOT, "detect", "I used to be a banker, but I lost interest.", "--explain", "--json")
    assert "verdict" in run(RIMSHOT, "detect", "Will it make espresso?", "--about", "Knife", "--explain", "--json")
    Path("0.csv").write_text("question;title\n" + "Is the café crème jug déjà vu?;Jug\n" * 9, "cp1252")
    for source, target in (("0.csv", "1.xlsx"), ("1.xlsx", "2.parquet"), ("2.parquet", "3.csv")):
        run(RIMSHOT, "detect", "-i", source, "-o", target)
    assert Path("3.csv").read_text("utf-8").count("Is the café crème jug déjà vu?") == 9
    assert "what are" in run(RIMSHOT, "knock", "check", "Knock knock. Who's there? Water. Water who? Water you doing?")
    assert "Anita who?" in run(RIMSHOT, "knock", "tell", "Anita")
    Path("puns.txt").write_text("".join(f"Gardener {number} said it was about thyme.\n" for number in range(180)))
    run(RIMSHOT, "pun", "check", "-i", "puns.txt", "-o", "puns.csv", "--jobs", 2)
    assert Path("puns.csv").read_text("utf-8").count("thyme.") == 180
    assert "protest" in run(RIMSHOT, "rewrite", "Unions protest as overtime rules take effect", "-n", 5)
    assert "hamster" in run(RIMSHOT, "rate", "Mayor hires a lawyer", "Mayor hires a hamster")
    assert run(RIMSHOT, "predict", EXAMPLES / "script.txt")
    for extra, command in NEEDS.items():
        assert f'".[{extra}]"' in run(*command, status=1 if extra == "spark" else 2)
    run(*NEW_SURVEY)
    for command in ("serve", "results"):
        assert '".[web]"' in run(RIMSHOT, "survey", command, "q.survey", status=2)
    assert '".[train]"' in run(RIMSHOT, "evaluate", "text", status=2)


def smoke_speech() -> None:
    run(*NEEDS["speech"])
    assert list(Path("heard").rglob("*.html"))


def smoke_study() -> None:
    run(*NEEDS["study"])
    assert "<svg" in Path("study.html").read_text("utf-8")


def smoke_web() -> None:
    run(*NEW_SURVEY)
    run(RIMSHOT, "survey", "export", "q.survey", "tasks", "-o", "tasks.csv")
    with subprocess.Popen(NEEDS["web"], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as server:
        try:
            address = next(found[0] for line in server.stdout if (found := re.search(r"http://[\d.]+:\d+", line)))
            for page in ("/health", "/", "/openapi.json"):
                assert urllib.request.urlopen(address + page, timeout=60).read()
            body, headers = b'{"text": "Will it fit my regrets?"}', {"Content-Type": "application/json"}
            request = urllib.request.Request(f"{address}/v1/detect", body, headers)
            assert json.load(urllib.request.urlopen(request, timeout=60))["verdict"]
        finally:
            server.terminate()


def smoke_spark() -> None:
    from pyspark.sql import SparkSession

    from rimshot import spark

    os.environ.update(SPARK_LOCAL_IP="127.0.0.1", SPARK_LOCAL_HOSTNAME="localhost", PYSPARK_PYTHON=sys.executable)
    with SparkSession.builder.master("local[2]").config("spark.ui.enabled", "false").getOrCreate() as session:
        rows = session.createDataFrame([("Does this make espresso?", "Knife")] * 4, ["question", "title"])
        assert [bool(row.verdict) for row in spark.detect(rows).collect()] == [True] * 4


def smoke_train() -> None:
    with Path("labelled.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerow(("text", "label"))
        for label, name in enumerate(("understated_sincere", "understated_quips")):
            lines = (ROOT / f"src/rimshot/training/datasets/written/{name}.tsv").read_text("utf-8").splitlines()
            csv.writer(file).writerows((line.split("\t")[1], label) for line in lines[1:41])
    # Training writes checkpoints into its cache.
    run(*NEEDS["train"], "--cache", shutil.copytree("cache", "writable", symlinks=True))
    assert "verdict" in run(RIMSHOT, "detect", "Is it waterproof?", "--model", "own", "--json", "--cache", "writable")


def check_package(wheel: Path) -> None:
    tracked = set(run("git", "ls-files", cwd=ROOT).splitlines())
    packed = {f"src/{name}" for name in zipfile.ZipFile(wheel).namelist() if ".dist-info/" not in name}
    assert not (odd := packed ^ {name for name in tracked if name.startswith("src/")}), odd
    held_out = {(ROOT / name).read_bytes() for name in tracked if name.startswith("held_out/")}
    assert held_out, "the repository has no held-out cases"
    assert not (odd := {name for name in packed if (ROOT / name).read_bytes() in held_out}), odd
    with tarfile.open(next(wheel.parent.glob("*.tar.gz"))) as sdist:
        assert not (odd := {name.split("/", 1)[1] for name in sdist.getnames()} - {"PKG-INFO"} ^ tracked), odd


def check_size(wheel: Path, work: Path) -> None:
    run(sys.executable, "-m", "venv", "--without-pip", work / "env")
    run(sys.executable, "-m", "pip", "--python", work / "env/bin/python", "install", wheel)
    [packages] = work.glob("env/lib/*/site-packages")
    for package in distributions(path=[str(packages)]):
        fields = ("License", "License-Expression", "Classifier")
        licence = " ".join(value[:100] for field in fields for value in package.metadata.get_all(field, []))
        assert package.name != "torch", "the core brings torch"
        assert "GPL" not in licence, package.name
    megabytes = sum(path.stat().st_size for path in packages.rglob("*") if path.is_file()) / 1e6
    print(f"The core takes {megabytes:.1f} MB.")
    assert megabytes < MOST_MEGABYTES


def check_platforms(resolution: list[str], python: str) -> None:
    os.environ["MACOSX_DEPLOYMENT_TARGET"] = "14.0"
    minor, failures = int(run("uv", "python", "find", python, "--show-version").split(".")[1]), []
    for platform in PLATFORMS:
        for extra in ("", *NEEDS):
            if platform == "x86_64-apple-darwin" and (extra == "train" or minor > 13):
                continue  # torch, and onnxruntime after Python 3.13, are not built for Intel Macs
            command = ["uv", "pip", "compile", ROOT / "pyproject.toml", *resolution, "--python", python]
            # PySpark is published as source alone, and needs no compiler.
            command += ["--python-platform", platform, "--only-binary", ":all:", "--no-binary", "pyspark"]
            try:
                run(*command, *(["--extra", extra] if extra else []))
            except AssertionError as error:
                failures.append(str(error))
    assert not failures, "\n".join(failures)


def check_install(part: str, wheel: Path, work: Path, resolution: list[str], options: argparse.Namespace) -> None:
    run("uv", "venv", "--python", options.python, work / "env")
    python, extra = work / "env/bin/python", part if part in NEEDS else ""
    install = ["uv", "pip", "install", "--python", python, *([options.torch] if part == "train" else [])]
    if resolution:  # to uv, the dependencies of a wheel are not direct
        run(*install, *resolution, "-r", ROOT / "pyproject.toml", *(["--extra", extra] if extra else []))
    run(*install, f"git+{ROOT.as_uri()}" if part == "git" else f"{wheel}[{extra}]")
    os.environ["RIMSHOT_CACHE"] = str(work / "cache")
    run(python.with_name("rimshot"), "download", "--cache", work / "cache")
    run("unshare", "-rnm", "sh", "-c", OFFLINE, "sh", python, Path(__file__).resolve(), "--smoke", part, cwd=work)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="+", choices=("package", "size", "platforms", "git", "core", *NEEDS))
    parser.add_argument("--python", default=sys.executable, help="a version or a path")
    parser.add_argument("--lowest", action="store_true", help="take the lowest declared versions")
    parser.add_argument("--torch", metavar="WHEEL", help="a CPU build, for train: the default is gigabytes of CUDA")
    parser.add_argument("--smoke", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.smoke:
        globals().get(f"smoke_{options.parts[0]}", smoke_core)()
        return 0
    if "train" in options.parts and not options.torch:
        parser.error("train needs --torch")
    for variable in ("HF_HUB_OFFLINE", "RIMSHOT_BASE", "RIMSHOT_DATA"):
        os.environ.pop(variable, None)
    resolution, failed = ["--resolution", "lowest-direct"] if options.lowest else [], False
    with tempfile.TemporaryDirectory() as built:
        run("uv", "build", ROOT, "-o", built)
        [wheel] = Path(built).glob("*.whl")
        for part in options.parts:
            started = time.monotonic()
            with tempfile.TemporaryDirectory() as work:
                try:
                    if part == "package":
                        check_package(wheel)
                    elif part == "size":
                        check_size(wheel, Path(work))
                    elif part == "platforms":
                        check_platforms(resolution, options.python)
                    else:
                        check_install(part, wheel, Path(work), resolution, options)
                    print(f"{part}: passed in {time.monotonic() - started:.0f} s", flush=True)
                except AssertionError as error:
                    print(f"{part}: FAILED\n{error}", flush=True)
                    failed = True
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
