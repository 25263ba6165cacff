"""Time `rimshot serve` on loopback, in one run: against DistilBERT behind the same server, and against the library.

python benchmarks/serve.py --data DATA    (Linux, for the memory)
"""

import argparse
import http.client
import json
import os
import statistics
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import cycle, islice
from pathlib import Path

os.environ |= {"OPENBLAS_NUM_THREADS": "1", "HF_HUB_DISABLE_PROGRESS_BARS": "1", "TRANSFORMERS_VERBOSITY": "error"}

from processes import started

import rimshot
from rimshot.training.datasets import questions as corpus
from rimshot.training.datasets.files import data_folder

CLIENTS = 4
ROUNDS = 5
BATCH_SIZES = (1_000, 10_000)


def serve_peer():
    """The same server, with a transformers pipeline in the place of `detect`. Each thread takes one core."""
    import torch
    import transformers

    from rimshot.web.app import serve

    torch.set_num_threads(1)
    name = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
    classify = transformers.pipeline("text-classification", name)
    rimshot.detect = lambda text, about, **_: classify({"text": text, "text_pair": about})
    serve(port=0)


def post_all(address, bodies):
    """Return each request's seconds, over one connection. Encoding and decoding the JSON are counted."""
    times = []
    with closing(http.client.HTTPConnection(address)) as connection:
        for body in bodies:
            start = time.perf_counter()
            connection.request("POST", "/v1/detect", json.dumps(body).encode(), {"Content-Type": "application/json"})
            response = connection.getresponse()
            answer = json.load(response)
            assert response.status == 200, answer
            times.append(time.perf_counter() - start)
    return times


def singles(questions, count):
    return [{"text": question.text, "about": question.about} for question in islice(cycle(questions), count)]


def single_rate(address, bodies):
    start = time.perf_counter()
    with ThreadPoolExecutor(CLIENTS) as clients:
        list(clients.map(post_all, [address] * CLIENTS, (bodies[at::CLIENTS] for at in range(CLIENTS))))
    return len(bodies) / (time.perf_counter() - start)


def batches(questions, size):
    parts = (questions[start : start + size] for start in range(0, len(questions), size))
    return [{"text": [q.text for q in part], "about": [q.about for q in part]} for part in parts]


def library_seconds(bodies):
    start = time.perf_counter()
    for body in bodies:
        rimshot.detect(body["text"], body["about"])
    return time.perf_counter() - start


def megabytes(pid):
    """Return the resident memory of a process and its children."""
    children = [
        child for task in Path(f"/proc/{pid}/task").iterdir() for child in (task / "children").read_text().split()
    ]
    pages = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
    return pages * os.sysconf("SC_PAGE_SIZE") / 1e6 + sum(map(megabytes, children))


def report(name, rounds):
    """Each round is a pair of rates, taken one straight after the other."""
    ours, theirs = (statistics.median(rates) for rates in zip(*rounds, strict=True))
    ratios = sorted(first / second for first, second in rounds)
    spread = f"{statistics.median(ratios):.2f} ({ratios[0]:.2f} to {ratios[-1]:.2f})"
    print(f"| {name} | {ours:,.0f} | {theirs:,.0f} | {spread} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data")
    parser.add_argument("--memory", action="store_true", help="also send 100,000 requests")
    options = parser.parse_args()
    data = data_folder(options.data)
    ordinary = [q for part in ("test", "dev", "train") for q in corpus.ordinary_questions(data, part)]
    questions = [*islice(cycle(ordinary), max(BATCH_SIZES))]
    with started("-m", "rimshot", "serve", "--port", "0") as (pid, ours):
        print("| Texts a second | Server | Other | Ratio (range) |\n|---|---|---|---|")
        with started(__file__, "peer") as (_, peer):
            bodies = singles(questions, 3000)
            rounds = [(single_rate(ours, bodies), single_rate(peer, bodies[::15])) for _ in range(ROUNDS)]
            report("Single calls, against DistilBERT", rounds)
        library_seconds(batches(questions[:200], 200))
        for size in BATCH_SIZES:
            bodies, count = batches(questions, size), len(questions)
            rounds = [(count / sum(post_all(ours, bodies)), count / library_seconds(bodies)) for _ in range(ROUNDS)]
            report(f"Batches of {size:,}, against the library", rounds)
        with ThreadPoolExecutor(1) as background:
            for name, load in (("alone", []), ("beside batches of 10,000", bodies * 5)):
                background.submit(post_all, ours, load)
                cuts = statistics.quantiles(post_all(ours, singles(questions, 1000)), n=100)
                print(
                    f"A single call {name}: median {1000 * cuts[49]:.1f} ms, 99th percentile {1000 * cuts[98]:.1f} ms"
                )
        for done in range(0, 100_001, 20_000) if options.memory else ():
            print(f"After {done:,} more requests: {megabytes(pid):.0f} MB", flush=True)
            # Every text is new, so that a cache which grows would show.
            fresh = enumerate(singles(questions, 20_000 * (done < 100_000)), done)
            single_rate(ours, [body | {"text": f"{body['text']} x{number}"} for number, body in fresh])


if __name__ == "__main__":
    serve_peer() if sys.argv[1:] == ["peer"] else main()
