"""Hold the ADTree to Weka's, in output and in speed, and time the whole study. Needs java and weka.jar.

python benchmarks/study.py --data DATA
"""

import argparse
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from processes import run
from scipy.io import arff
from sklearn.model_selection import StratifiedKFold, cross_val_score

from rimshot import ADTreeClassifier
from rimshot.training.datasets import sitcoms
from rimshot.training.datasets.files import data_folder
from rimshot.turns.corpus import read_turns
from rimshot.turns.turn import PAPER_NAMES


def weka(jar, *arguments):
    command = ["java", "-Xmx4g", "-cp", jar, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def read_arff(path):
    rows, header = arff.loadarff(path)
    frame = pd.DataFrame(rows)
    for name in frame:
        if values := header[name][1]:
            cells = frame[name].str.decode("utf-8").str.strip("' ")
            frame[name] = pd.Categorical(cells.where(cells != "?"), [value.strip("' ") for value in values])
    return frame.iloc[:, :-1], frame.iloc[:, -1]


def agreement(folder, jar):
    for name in ("labor", "vote", "diabetes", "credit-g"):
        X, y = read_arff(folder / f"{name}.arff")
        tree, theirs = ADTreeClassifier().fit(X, y), pd.read_csv(folder / f"{name}.pred.csv")
        gap = np.abs(tree.predict_proba(X)[:, 1] - theirs[f"p_{tree.classes_[1]}"]).max()
        print(f"{name}: probabilities within {gap:.0e}")
        for count in (10, 50):
            shown = weka(jar, "weka.classifiers.trees.ADTree", "-t", folder / f"{name}.arff", "-B", count, "-no-cv")
            ours = str(ADTreeClassifier(count).fit(X, y))
            verdict = "the same" if ours in shown else "different"
            if ours not in shown and all(line in shown for line in ours.splitlines()):
                verdict = "the same lines in another order"
            print(f"  {count} iterations print {verdict}")


def speed(path, jar, scratch):
    weka(jar, "weka.filters.unsupervised.instance.SparseToNonSparse", "-i", path, "-o", scratch / "dense.arff")
    X, y = read_arff(scratch / "dense.arff")
    start = time.perf_counter()
    shown = weka(jar, "weka.classifiers.trees.ADTree", "-t", path, "-x", 10)
    # Weka also builds a tree of all rows, which is no part of the ten folds.
    theirs = time.perf_counter() - start - float(re.search(r"build model: ([\d.]+)", shown)[1])
    start = time.perf_counter()
    accuracy = cross_val_score(ADTreeClassifier(), X, y, cv=StratifiedKFold(10, shuffle=True, random_state=0)).mean()
    ours = time.perf_counter() - start
    their_accuracy = re.findall(r"Correctly Classified Instances\s+\d+\s+([\d.]+)", shown)[-1]
    print(f"10 folds: Weka {theirs:.1f} s ({their_accuracy}% right), Rimshot {ours:.2f} s ({accuracy:.1%})")
    print(
        f"  {theirs / ours:.0f} times as fast; the same tree of all rows: {str(ADTreeClassifier().fit(X, y)) in shown}"
    )


def whole_study(data, jar, scratch):
    """Friends has no audio, so its 13 prosodic features are noise: no ties, and no cut that rules others out."""
    episodes = sitcoms.episodes(data, "friends")
    turns = read_turns(episodes)
    frame = pd.DataFrame(turns)[["recording", "speaker", "text", "humorous"]]
    frame[[*PAPER_NAMES][:13]] = np.random.default_rng(0).lognormal(size=(len(turns), 13))
    frame.to_csv(scratch / "turns.csv", index=False)
    for name, source in (("transcripts", episodes[0].parent), ("with prosody", scratch / "turns.csv")):
        options = ["--speakers", sitcoms.friends_genders(data), "-o", scratch / "report.html"]
        seconds, megabytes = run([sys.executable, "-m", "rimshot", "study", source, *options])
        print(f"study of {len(turns):,} turns, {name}: {seconds:.0f} s, {megabytes:.0f} MB")
    summary = weka(jar, "weka.core.Instances", scratch / "report.tables/features.arff")
    print("Weka opens the features:", *summary.splitlines()[1:3])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data")
    parser.add_argument("--weka", default="/usr/share/java/weka.jar", help="default: Debian's")
    parser.add_argument("--only", choices=("tree", "study"))
    options = parser.parse_args()
    data = data_folder(options.data)
    with tempfile.TemporaryDirectory() as scratch:
        if options.only != "study":
            agreement(data / "adtree_weka", options.weka)
            speed(data / "adtree_weka/synthetic_1629x2025.arff", options.weka, Path(scratch))
        if options.only != "tree":
            whole_study(data, options.weka, Path(scratch))


if __name__ == "__main__":
    main()
