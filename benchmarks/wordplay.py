"""Time wordplay on one core: warm in Python, and from the start of a process.

python benchmarks/wordplay.py --data DATA
"""

import argparse
import os
import statistics
import sys
import time

os.environ["OPENBLAS_NUM_THREADS"] = "1"

from processes import run

import rimshot
from rimshot.corpora import wordplay
from rimshot.corpora.files import data_folder
from rimshot.language.lists import first_names

NOUNS = ["cheese", "boat", "pencil", "rain", "rabbit", "chair", "lemon", "window", "snow", "bear"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data")
    data = data_folder(parser.parse_args().data)
    jokes = [joke.raw for joke in wordplay.knock_knock_jokes(data, "dev") if joke.raw]
    puns = [pun.text for pun in wordplay.semeval_puns(data, "homographic")[:200]]
    features = {
        "knock check": (rimshot.check_knock_knock, jokes),
        "knock tell": (rimshot.tell_knock_knock, first_names()[400:500]),
        "pun check": (rimshot.check_pun, puns),
        "pun tell": (rimshot.tell_pun, NOUNS),
        "sounds-like": (rimshot.sounds_like, first_names()[400:500]),
    }
    print("| Command | Warm mean, ms | Warm slowest, ms | From process start, s |\n|---|---|---|---|")
    for name, (function, inputs) in features.items():
        for text in inputs[:10]:
            function(text)
        times = []
        for text in inputs:
            start = time.perf_counter()
            function(text)
            times.append(1000 * (time.perf_counter() - start))
        cold = statistics.median(run([sys.executable, "-m", "rimshot", *name.split(), text])[0] for text in inputs[:5])
        print(f"| `{name}` | {statistics.mean(times):.0f} | {max(times):.0f} | {cold:.2f} |", flush=True)


if __name__ == "__main__":
    main()
