"""Time `detect` against its peers in one run: rows a second, time to a first answer, and memory.

python benchmarks/detect.py --data DATA
"""

import argparse
import csv
import statistics
import sys
import tempfile
from itertools import cycle, islice
from pathlib import Path

from processes import run

from rimshot.corpora import questions as corpus
from rimshot.corpora.files import data_folder
from rimshot.corpora.samples import Sample

RIMSHOT = [sys.executable, "-m", "rimshot", "detect"]
PEERS = [sys.executable, str(Path(__file__).with_name("text_peers.py"))]


def write_rows(path, questions, count):
    """Repeat questions to `count` rows. Repeats lie further apart than a batch, so that none is reused."""
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(["id", "question", "title"])
        writer.writerows((n, q.text, q.about) for n, q in enumerate(islice(cycle(questions), count)))
    return path


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data")
    parser.add_argument("--memory", action="store_true", help="also run 1,000,000 rows through both stages")
    options = parser.parse_args()
    data = data_folder(options.data)
    # The classifiers never trained on these: serious questions about products drawn at random.
    questions = [q for part in ("test", "dev", "train") for q in corpus.ordinary_questions(data, part)]
    with tempfile.TemporaryDirectory() as scratch:
        source, target, graph = (Path(scratch, name) for name in ("in.csv", "out.csv", "int8.onnx"))
        run([*PEERS, "prepare", graph])
        run([*RIMSHOT[:-1], "download"])
        systems = {
            "transformers pipeline, DistilBERT": ([*PEERS, "pipeline", source, target], 1_000),
            "plain int8 MiniLM": ([*PEERS, "int8", source, target, graph], 10_000),
            "rimshot detect": ([*RIMSHOT, "-i", source, "-o", target], 50_000),
            "rimshot detect --fast": ([*RIMSHOT, "--fast", "-i", source, "-o", target], 200_000),
        }
        print("| System | Rows a second | Ratio | First answer, s | Peak MB |\n|---|---|---|---|---|")
        slowest = None
        for name, (command, count) in systems.items():
            # One row that the first stage cannot settle, so that the encoder loads.
            write_rows(source, [Sample("Does this make espresso?", "Swiss Army knife")], 1)
            start_up = statistics.median(run(command)[0] for _ in range(3))
            write_rows(source, questions, count)
            seconds, megabytes = run(command)
            # Only the peers, which get fewer rows, are forgiven their start-up.
            rate = count / (seconds - (0 if name.startswith("rimshot") else start_up))
            slowest = slowest or rate
            print(f"| {name} | {rate:,.0f} | {rate / slowest:.0f}× | {start_up:.2f} | {megabytes:.0f} |", flush=True)
        for count in (100_000, 1_000_000) if options.memory else ():
            write_rows(source, questions, count)
            print(f"{count:,} rows: peak {run(systems['rimshot detect'][0])[1]:.0f} MB", flush=True)


if __name__ == "__main__":
    main()
