"""Time every feature through Python, the command and HTTP: on one item, a usual input and ten times that.

python benchmarks/interfaces.py --data DATA [FEATURE...]
"""

import argparse
import csv
import os
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path
from random import Random

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import httpx2
from listen import write_wav
from processes import run, started, timed

import rimshot
from rimshot.language.lists import first_names
from rimshot.speech.audio import samples_of
from rimshot.training.datasets import headlines, questions, sitcoms, speech, texts, wordplay
from rimshot.training.datasets.files import data_folder
from rimshot.turns.corpus import read_turns

RIMSHOT = [sys.executable, "-m", "rimshot"]
REPEATS = 5


@dataclass
class Feature:
    """Three ways to do one job. Each takes rows, and returns something to call or a command to run."""

    name: str
    rows: list
    usual: int | None
    python: Callable
    command: Callable
    http: Callable | None
    unit: str = "rows"


def post(path, body):
    return lambda client: client.post(path, json=body).raise_for_status().json()


def per_row(scratch, name, function, rows, usual, columns, *options, **keywords):
    """A feature that takes columns of text. The HTTP route is named as the command is."""
    words = name.split(",")[0].removesuffix(" --fast").split()

    def command(rows):
        with (source := scratch / "in.csv").open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([columns, *rows])
        return [*words, *options, "-i", source, "-o", scratch / "out.csv"]

    def http(rows):
        return post(f"/v1/{'/'.join(words)}", dict(zip(columns, zip(*rows, strict=True), strict=True)) | keywords)

    return Feature(
        name, rows, usual, lambda rows: (function, [*map(list, zip(*rows, strict=True))], keywords), command, http
    )


def per_word(name, function, field, words):
    def http(rows):
        return post(f"/v1/{name.replace(' ', '/')}", {field: rows[0]})

    return Feature(
        name, words, None, lambda rows: (function, rows[:1], {}), lambda rows: [*name.split(), rows[0]], http
    )


def from_file(name, function, rows, usual, write, make_options, http, unit):
    return Feature(
        name,
        rows,
        usual,
        lambda rows: (function, [write(rows)], {}),
        lambda rows: [name, write(rows), *make_options()],
        http,
        unit,
    )


def features(data, scratch):
    def new_output():
        """A folder that has heard a recording would answer from its collection."""
        return ["-o", tempfile.mkdtemp(dir=scratch)]

    random, names = Random(0), list(first_names()[400:500])
    asked = [(q.text, q.about) for part in ("test", "dev", "train") for q in questions.ordinary_questions(data, part)]
    # A tenth are jokes. Nothing trained on CLINC150 or on these jokes.
    messages = (
        texts.ORDINARY[texts.NEVER_TRAINED_ON](data, "train")[:9000] + texts.LABELLED["ColBERT"](data, "test")[:2000]
    )
    messages = [(sample.text,) for sample in random.sample(messages, len(messages))]
    jokes = [(joke.raw,) for joke in wordplay.knock_knock_jokes(data, "dev") if joke.raw]
    puns = [(pun.text,) for pun in wordplay.semeval_puns(data, "homographic")]
    news = [(headline,) for headline in random.sample(headlines.fresh_news(data), 1000)]
    edits = [(edit.original, edit.edited) for edit in headlines.humicroedit(data, "test")]
    turns = read_turns(sitcoms.episodes(data, "bbt"))
    lines = [f"{turn.speaker}: {turn.text}" for turn in turns if turn.text]

    def script(rows):
        (path := scratch / "script.txt").write_text("\n".join(rows), encoding="utf-8")
        return str(path)

    def table(rows):
        with (path := scratch / "turns.csv").open("w", newline="", encoding="utf-8") as file:
            rows = ((Path(t.recording).name, t.speaker, t.text, t.humorous) for t in rows)
            csv.writer(file).writerows([("file", "speaker", "text", "humorous"), *rows])
        return str(path)

    def recording(rows):
        write_wav(
            path := scratch / "show.wav",
            (samples_of(clip)[: 16000 * 30] for clip in speech.open_mic(data)[30:]),
            30 * len(rows),
        )
        return str(path)

    def upload(rows):
        content = Path(recording(rows)).read_bytes()

        def call(client):
            job = client.post("/v1/listen", files={"file": ("show.wav", content)}).raise_for_status().json()
            while job["state"] in ("waiting", "running"):
                time.sleep(0.05)
                job = client.get(job["url"]).json()
            assert job["state"] == "done", job

        return call

    return [
        per_row(scratch, "detect, questions", "detect", asked, 1000, ["text", "about"]),
        per_row(scratch, "detect --fast, questions", "detect", asked, 1000, ["text", "about"], "--fast", fast=True),
        per_row(scratch, "detect, messages", "detect", messages, 1000, ["text"]),
        per_row(scratch, "knock check", "check_knock_knock", jokes, 20, ["text"]),
        per_row(scratch, "pun check", "check_pun", puns, 100, ["text"]),
        per_row(scratch, "rewrite", "rewrite", news, 20, ["headline"]),
        per_row(scratch, "rate", "rate", edits, 200, ["original", "edited"]),
        per_word("knock tell", "tell_knock_knock", "name", names),
        per_word("pun tell", "tell_pun", "word", ["cheese", "boat", "pencil", "rain", "rabbit", "chair", "lemon"]),
        per_word("sounds-like", "sounds_like", "phrase", names),
        from_file(
            "predict",
            "predict_laughs",
            lines,
            250,
            script,
            list,
            lambda rows: post("/v1/predict", {"script": rows}),
            "lines",
        ),
        from_file("listen", "listen", [None], 3, recording, new_output, upload, "half-minutes"),
        from_file("study", "study", turns, 1500, table, new_output, None, "turns"),
    ]


def shown(seconds):
    return f"{1000 * seconds:.2g} ms" if seconds < 0.1 else f"{seconds:.2f} s" if seconds < 10 else f"{seconds:.0f} s"


def measure(feature, client):
    def in_python(rows):
        function, arguments, keywords = feature.python(rows)
        return timed(lambda: getattr(rimshot, function)(*arguments, **keywords))[0]

    def in_new_python(rows):
        function, arguments, keywords = feature.python(rows)
        return run([sys.executable, "-c", f"import rimshot; rimshot.{function}(*{arguments!r}, **{keywords!r})"])[0]

    def by_command(rows):
        return run([*RIMSHOT, *feature.command(rows)])[0]

    def by_http(rows):
        call = feature.http(rows)
        return timed(lambda: call(client))[0]

    def take(start, count):
        return list(islice(cycle(feature.rows), start, start + count))

    # Each input is new to the process, so that no cache answers it. A study of one turn would be no study.
    one, repeats = (100, 1) if feature.name == "study" else (1, 2 if feature.name == "listen" else REPEATS)
    singles = [take(number, one) for number in range(repeats + 1)]
    batches = (
        [take(REPEATS + 1, feature.usual), take(REPEATS + 1 + feature.usual, 10 * feature.usual)]
        if feature.usual
        else []
    )
    cells = [shown(statistics.median(map(in_new_python, singles[:3])))]
    for way in (in_python, by_command, by_http if feature.http else None):
        times = [statistics.median([*map(way, singles)][1:]), *map(way, batches)] if way else []
        cells.append(" / ".join(map(shown, times)))
    return (
        f"| `{feature.name}` | {f'{feature.usual:,} {feature.unit}' if feature.usual else ''} | {' | '.join(cells)} |"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data")
    parser.add_argument("only", nargs="*", metavar="FEATURE")
    options = parser.parse_args()
    rimshot.download()
    print(f"`rimshot --help`: {statistics.median(run([*RIMSHOT, '--help'])[0] for _ in range(REPEATS)):.2f} s")
    start = time.perf_counter()
    with tempfile.TemporaryDirectory() as scratch, started(*RIMSHOT[1:], "serve", "--port", "0") as (_, address):
        print(f"`rimshot serve` is ready after {time.perf_counter() - start:.1f} s\n")
        print("| Feature | Usual input | Python, cold | Python, warm | Command | HTTP |\n|---|---|---|---|---|---|")
        client = httpx2.Client(base_url=f"http://{address}", timeout=600, trust_env=False)
        for feature in features(data_folder(options.data), Path(scratch)):
            if not options.only or feature.name.startswith(tuple(options.only)):
                print(measure(feature, client), flush=True)


if __name__ == "__main__":
    main()
