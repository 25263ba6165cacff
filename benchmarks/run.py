"""Run every benchmark, one after another, and print the tables of docs/speed.md. It takes about half an hour.

python benchmarks/run.py --data DATA [PART...]

Beside Rimshot's extras, the peers need PyPI's `praat-parselmouth` and Debian's `tcl-snack` and `weka`.
"""

import argparse
import subprocess
import sys
from pathlib import Path

from rimshot.training.datasets.files import data_folder

PARTS = ("interfaces", "detect", "headlines", "listen", "study", "serve", "spark")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data")
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(PARTS)} (default: all)")
    options, failed = parser.parse_args(), []
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"there is no part named {unknown.pop()}")
    for part in options.parts or PARTS:
        print(f"\n## {part}\n", flush=True)
        if subprocess.call(
            [sys.executable, Path(__file__).with_name(f"{part}.py"), "--data", data_folder(options.data)]
        ):
            failed.append(part)
    if failed:
        sys.exit(f"Failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()
