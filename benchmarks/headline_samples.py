"""Write a blind sheet of headline edits for a reader to judge, its key, and 5,000 rewrites to check for offense.

python benchmarks/headline_samples.py --data DATA FOLDER

Each system edits its own hundred test headlines, so that a reader never sees one twice.
"""

import argparse
import csv
from itertools import islice
from pathlib import Path
from random import Random

import rimshot
from rimshot.training.datasets import headlines
from rimshot.training.datasets.files import data_folder

EACH = 100
CONTROL_WORD = "banana"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data")
    parser.add_argument("--part", default="test")
    parser.add_argument("folder", type=Path)
    options, random = parser.parse_args(), Random(0)
    data = data_folder(options.data)
    edits = list({edit.original: edit for edit in headlines.humicroedit(data, options.part)}.values())
    random.shuffle(edits)
    people = ((edit.original, edit.edited) for edit in edits if rimshot.rewrite(edit.original, 1).rewrites)
    originals = iter([edit.original for edit in reversed(edits)])

    def first_choices(plain, **settings):
        results = (rimshot.rewrite(headline, 1, **settings) for headline in plain)
        return ((result.original, result.rewrites[0]) for result in results if result.rewrites)

    news = headlines.fresh_news(data, options.part)
    systems = {
        "people": people,
        "default": ((plain, found.text) for plain, found in first_choices(originals)),
        "random": ((plain, found.text) for plain, found in first_choices(originals, method="random")),
        "one word": (
            (plain, plain.replace(found.replaced, CONTROL_WORD, 1)) for plain, found in first_choices(originals)
        ),
        "default, fresh news": ((plain, found.text) for plain, found in first_choices(random.sample(news, len(news)))),
    }
    rows = [(name, *next(pairs)) for name, pairs in systems.items() for _ in range(EACH)]
    random.shuffle(rows)
    options.folder.mkdir(exist_ok=True)
    for name, cells in (("sheet", slice(1, None)), ("key", slice(1))):
        with (options.folder / f"{name}.csv").open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows((number, *row[cells]) for number, row in enumerate(rows))
    # Politics is where an edit is likeliest to offend.
    mixed = [
        text for pair in zip(reversed(news), reversed(edits), strict=False) for text in (pair[0], pair[1].original)
    ]
    results = islice((result for result in map(rimshot.rewrite, mixed) if result.rewrites), 10 * EACH)
    lines = (f"{r.original} || {', '.join(f'{e.replaced}>{e.replacement}' for e in r.rewrites)}\n" for r in results)
    (options.folder / "rewrites.txt").write_text("".join(lines), encoding="utf-8")


if __name__ == "__main__":
    main()
