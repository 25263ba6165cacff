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

from processes import run, timed

from rimshot.stats import share
from rimshot.training.datasets import questions as corpus
from rimshot.training.datasets import texts
from rimshot.training.datasets.files import data_folder
from rimshot.training.datasets.samples import LabelledText

RIMSHOT = [sys.executable, "-m", "rimshot", "detect"]
PEERS = [sys.executable, str(Path(__file__).with_name("text_peers.py"))]


def write_rows(path, questions, count):
    """Repeat questions to `count` rows. Repeats lie further apart than a batch, so that none is reused."""
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(["id", "question", "title"])
        writer.writerows((n, q.text, q.about) for n, q in enumerate(islice(cycle(questions), count)))
    return path


def plot(rates, data, path):
    """Draw accuracy on the paper's test fold against speed. The peers are not trained for it, so they are lines."""
    from matplotlib.figure import Figure

    from rimshot.detection.classifier import JokeClassifier
    from rimshot.models.in_use import Models
    from rimshot.training.evaluation.detector.measure import detections, jokes_in, values_of
    from rimshot.training.recipes.detector.tfidf import fit_tfidf

    train, test = (corpus.paper_questions(data, part) for part in ("train", "test"))
    tfidf, ordinary = fit_tfidf([q.text for q in train], jokes_in(train)), corpus.ordinary_questions(data, "train")
    rates = rates | {"TF-IDF, one core": len(ordinary) / timed(lambda: tfidf([q.text for q in ordinary]))[0]}
    scores = {
        "rimshot detect": values_of(detections(Models().load(JokeClassifier, "questions"), test), "score"),
        "rimshot detect --fast": values_of(
            detections(Models().load(JokeClassifier, "questions"), test, fast=True), "score"
        ),
        "TF-IDF, one core": tfidf([q.text for q in test]),
    }
    figure = Figure((7, 3.6), layout="constrained")
    axes = figure.add_subplot(
        xscale="log", xlabel="Rows a second", ylabel="Accuracy on product questions (%)", ylim=(83, 92)
    )
    for name, rate in rates.items():
        if name in scores:
            accuracy = share((scores[name] > 0.5) == jokes_in(test))
            value, colour = 100 * accuracy.value, "#8e1b24" if "rimshot" in name else "grey"
            axes.errorbar(rate, value, 100 * (accuracy.high - accuracy.low) / 2, fmt="o", color=colour)
            axes.annotate(f"{name}  ", (rate, value), ha="right", va="center", color=colour)
        elif "rimshot" not in name and "batches" not in name:
            axes.axvline(rate, color="grey", linestyle=":")
            axes.annotate(f"{name} ", (rate, 92), rotation=90, ha="right", va="top", color="grey")
    axes.margins(x=0.12)
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=110)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data")
    parser.add_argument("--memory", action="store_true", help="also run 1,000,000 rows through both stages")
    parser.add_argument("--plot", default="speed.png", help="where to draw accuracy against speed")
    options = parser.parse_args()
    data = data_folder(options.data)
    # The classifiers never trained on these: serious questions about products drawn at random.
    questions = [q for part in ("test", "dev", "train") for q in corpus.ordinary_questions(data, part)]
    with tempfile.TemporaryDirectory() as scratch:
        source, target, graph = (Path(scratch, name) for name in ("in.csv", "out.csv", "int8.onnx"))
        untitled = texts.ORDINARY[texts.NEVER_TRAINED_ON](data, "train") + texts.ORDINARY["Self-dialogue"](data, "test")
        run([*PEERS, "prepare", graph])
        run([*RIMSHOT[:-1], "download"])
        systems = {
            "transformers pipeline, DistilBERT": ([*PEERS, "pipeline", source, target], 1_000),
            "the same, in batches of 32": ([*PEERS, "batched", source, target], 2_000),
            "plain int8 MiniLM": ([*PEERS, "int8", source, target, graph], 10_000),
            "rimshot detect": ([*RIMSHOT, "-i", source, "-o", target], 50_000),
            "rimshot detect --fast": ([*RIMSHOT, "--fast", "-i", source, "-o", target], 200_000),
            "rimshot detect, messages with no titles": ([*RIMSHOT, "-i", source, "-o", target], 50_000),
        }
        print("| System | Rows a second | Ratio | First answer, s | Peak MB |\n|---|---|---|---|---|")
        slowest, rates = None, {}
        for name, (command, count) in systems.items():
            # One row that the first stage cannot settle, so that the encoder loads.
            write_rows(source, [LabelledText("Does this make espresso?", "Swiss Army knife")], 1)
            start_up = statistics.median(run(command)[0] for _ in range(3))
            write_rows(source, untitled if "no titles" in name else questions, count)
            seconds, megabytes = run(command)
            # Only the peers, which get fewer rows, are forgiven their start-up.
            rate = count / (seconds - (0 if name.startswith("rimshot") else start_up))
            slowest, rates[name] = slowest or rate, rate
            print(f"| {name} | {rate:,.0f} | {rate / slowest:.0f}× | {start_up:.2f} | {megabytes:.0f} |", flush=True)
        plot(rates, data, options.plot)
        for count in (100_000, 1_000_000) if options.memory else ():
            write_rows(source, questions, count)
            print(f"{count:,} rows: peak {run(systems['rimshot detect'][0])[1]:.0f} MB", flush=True)


if __name__ == "__main__":
    main()
