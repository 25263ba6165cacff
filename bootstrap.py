"""Set up `.venv` in this clone, then run Rimshot or its tests. Needs only Python 3.11 to 3.14.

python bootstrap.py detect "Does this make espresso?" --about "Swiss Army knife"
python bootstrap.py test [--spark]
"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
TESTED_TORCH = "torch==2.13.0"
# A file stays in one process, so that its models and servers start once.
WHOLE_SUITE = ["--numprocesses=logical", "--maxprocesses=4", "--dist=loadfile"]
EXTRAS = {"listen": "speech", "study": "study", "serve": "speech,web", "survey": "web"}
EXTRAS |= dict.fromkeys(("train", "evaluate"), "speech,study,train")


def install(name: str, *requirements: str) -> None:
    """Install into the environment, unless the same was installed for the same `pyproject.toml`."""
    stamp = ENVIRONMENT / f"installed-{name}"
    wanted = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + repr(requirements).encode()).hexdigest()
    if stamp.exists() and stamp.read_text() == wanted:
        return
    print(f"Installing into {ENVIRONMENT}. This happens once.", file=sys.stderr)
    if not PYTHON.exists():
        venv.create(ENVIRONMENT, with_pip=True)
    if subprocess.call([PYTHON, "-m", "pip", "install", "--quiet", *requirements], cwd=ROOT, stdout=sys.stderr):
        sys.exit("The installation failed; pip's message is above.")
    stamp.write_text(wanted)


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036 (this runs before anything checks the version)
        sys.exit("Rimshot needs Python 3.11 or later.")
    if arguments[:1] == ["test"]:
        install("tests", TESTED_TORCH, "--editable", ".[speech,study,web,train,dev]")
        if "--spark" in arguments:  # a large download, and of no use without Java
            install("spark", "--editable", ".[spark]")
            arguments.remove("--spark")
        return subprocess.call([PYTHON, "-m", "pytest", *(arguments[1:] or WHOLE_SUITE)], cwd=ROOT)
    extras = EXTRAS.get(arguments[0] if arguments else "", "")
    torch = [TESTED_TORCH] if "train" in extras else []
    install(extras or "core", *torch, "--editable", f".[{extras}]" if extras else ".")
    return subprocess.call([PYTHON, "-m", "rimshot", *arguments])


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
