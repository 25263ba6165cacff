"""A miniature of all that the recipes read: tiny random base models, and generated data sets in the real layout."""

import csv
import gzip
import json
import shutil
import wave
from itertools import cycle, product
from pathlib import Path
from random import Random

import numpy as np
import pytest
import torch
import transformers

from rimshot.language.english import English
from rimshot.language.phones import to_arpabet
from rimshot.models.in_use import Models
from rimshot.speech.audio import RATE, samples_of
from rimshot.training.datasets import written
from rimshot.training.datasets.splits import label_id, part_of

ROOT = Path(__file__).parents[2]
WRITTEN = Path(written.__file__).parent
PEOPLE = ["mayor", "teacher", "farmer", "doctor", "driver", "lawyer", "sailor", "baker", "pilot", "student"]
VERBS = ["opens", "buys", "paints", "sells", "visits", "cleans", "repairs", "moves"]
ADJECTIVES = ["new", "old", "small", "large", "green", "heavy", "cheap", "quiet"]
THINGS = ["kettle", "bridge", "lamp", "tent", "sofa", "school", "table", "garden", "window", "boat"]
PLACES = ["today", "downtown", "outside", "again", "upstairs", "tonight"]
# Every generated joke, and nothing else, names these.
ANIMALS = ["llama", "walrus"]
HOMOPHONES = [("knead", "need"), ("whale", "wail"), ("paws", "pause"), ("flour", "flower"), ("bare", "bear")]


class Generator:
    """Writes tables of sentences, no two of which are the same."""

    def __init__(self, folder):
        self.folder = folder
        self.random = Random(0)
        self._unused = list(product(PEOPLE, VERBS, ADJECTIVES, THINGS, PLACES))
        self.random.shuffle(self._unused)

    def sentence(self, is_joke=False):
        person, verb, adjective, thing, place = self._unused.pop()
        if is_joke:
            thing = " ".join([*ANIMALS, thing])
        return f"The {person} {verb} the {adjective} {thing} {place}"

    def in_part(self, part, is_joke=False):
        """Return a sentence whose hash puts it in that part."""
        sentence = self.sentence(is_joke)
        return sentence if part_of(sentence) == part else self.in_part(part, is_joke)

    def sentences(self, is_joke=False, train=20, dev=8):
        return [self.in_part("train", is_joke) for _ in range(train)] + [
            self.in_part("dev", is_joke) for _ in range(dev)
        ]

    def labelled(self):
        return [(text, label) for label in (0, 1) for text in self.sentences(is_joke=label == 1)]

    def open(self, name):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        opener = gzip.open if path.suffix == ".gz" else open
        return opener(path, "wt", encoding="utf-8", newline="")

    def table(self, name, header, rows):
        with self.open(name) as file:
            csv.writer(file, delimiter="\t" if name.endswith(".tsv") else ",").writerows([header.split(), *rows])

    def lines(self, name, lines):
        with self.open(name) as file:
            file.writelines(f"{line}\n" for line in lines)

    def sound(self, name, samples):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        with wave.open(str(path), "wb") as file:
            file.setparams((1, 2, RATE, 0, "NONE", ""))
            file.writeframes((samples.clip(-1, 1) * 32767).astype("<i2").tobytes())
        return path.name


def read_tsv(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def copy_some_rows(source, target, step):
    target.mkdir(exist_ok=True)
    for path in source.glob("*.tsv"):
        header, *rows = path.read_text(encoding="utf-8").splitlines(keepends=True)
        (target / path.name).write_text("".join([header, *rows[::step]]), encoding="utf-8", newline="")


def write_questions(make):
    titles = make.sentences(train=40, dev=12)
    for name, label in (("Humorous", 1), ("Non-humorous-unbiased", 0), ("Non-humours-biased", 0)):
        rows = [(make.sentence(is_joke=label == 1), title, label) for title in titles]
        make.table(f"text/pqa_humor/{name}.csv.gz", "question product_description label", rows)
    make.table("text/epqa/title_question.csv", "title question", [(title, make.sentence()) for title in titles])
    make.table("text/appliance_questions/questions.csv", "question", zip(make.sentences()))
    reviews = [(text, source) for source in ("review", "description") for text in make.sentences()]
    make.table("text/epqa/review_vs_description.csv.gz", "text source", reviews)
    rows = [(f"I love how {make.sentence()}", 1, "toys", title) for title in titles]
    rows += [(make.sentence(), 0, "toys", title) for title in titles]
    make.table("text/subjectivity/sentences.csv.gz", "text label source doc", rows)


def write_texts(make):
    for name, header in {
        "colbert/dev.csv.gz": "text humor",
        "oneliners16k/data.csv.gz": "text label",
        "pun_of_the_day/data.csv": "text label",
        "onion_or_not/data.csv.gz": "text label",
        "sarcasm_headlines/data.csv.gz": "headline is_sarcastic",
    }.items():
        make.table(f"text/{name}", header, make.labelled())
    for name in ("train.csv.gz", "dev.csv"):
        rows = [(make.sentence(is_joke=True), 1, 2.5, 0.5) for _ in range(8)]
        rows += [(make.sentence(), 0, "", 0) for _ in range(8)]
        make.table(f"text/hahackathon/{name}", "text is_humor humor_rating offense_rating", rows)
    for part in ("train", "dev"):
        rows = [(make.sentence(is_joke=True), make.sentence()) for _ in range(10)]
        make.table(f"text/unfun/{part}.csv", "satire serious", rows)
    make.table("text/rjokes/test.csv.gz", "text", zip(make.sentences(is_joke=True)))
    make.table("text/banking77/train.csv", "text", zip(make.sentences()))
    rows = [(make.sentence(), split) for split in ("train", "val") for _ in range(10)]
    make.table("text/clinc150/data.csv.gz", "text split", rows)
    make.table("text/self_dialogue/utterances.csv", "text", zip(make.sentences()))
    make.lines("wordplay/sentences/tatoeba_en.txt.gz", make.sentences())
    make.lines("wordplay/sentences/commonvoice_en.txt.gz", [f"I think Tom knows {text}" for text in make.sentences()])


def write_headlines(make):
    for name in ("humicroedit/subtask1-train", "humicroedit/subtask1-dev", "humicroedit/subtask1-test"):
        make.table(f"headlines/{name}.csv", "original edit meanGrade", edits(make, 68 if "train" in name else 8))
    make.table("headlines/funlines/subtask1-train_funlines.csv", "original edit meanGrade", edits(make, 12))
    news = [make.sentence() for _ in range(10)]
    make.table("headlines/agnews/headlines.csv", "headline", zip(news))
    make.table("written/tragedy_labels_agnews.tsv", "id kind", [(label_id(text), "harmless") for text in news])


def edits(make, count):
    """People replace the thing, and an animal in its place is funny."""
    dull = cycle(THINGS + PEOPLE + ADJECTIVES + PLACES)
    for number in range(count):
        *before, thing, place = make.sentence().split()
        word, grade = (make.random.choice(ANIMALS), 2.0) if number % 2 else (next(dull), 0.2)
        yield f"{' '.join(before)} <{thing}/> {place}", word, grade


def write_wordplay(make):
    for kind in ("heterographic", "homographic"):
        records = []
        for number, (word, _) in enumerate(HOMOPHONES * 4):
            tokens = make.sentence().split()
            records.append({"id": f"{kind}{number}", "tokens": [*tokens, word], "is_pun": 1, "pun_index": len(tokens)})
            records.append({"id": f"plain{number}", "tokens": make.sentence().split(), "is_pun": 0})
        make.lines(f"wordplay/semeval2017_task7/{kind}.jsonl", map(json.dumps, records))
    targets = [(f"heterographic{number}", target) for number, (_, target) in enumerate(HOMOPHONES * 4)]
    make.table("wordplay/semeval2017_task7/heterographic_targets.tsv", "id target_word", targets)

    # Some of the project's labels, each given a joke that fits it.
    labels = read_tsv(WRITTEN / "knock_labels.tsv")
    chosen = [label for label in labels if label["type"] == "1"][:9]
    chosen += [label for label in labels if label["type"] == "3"][:5]
    jokes = []
    for label in chosen:
        name = label["span"].removesuffix(" who")
        punchline = f"{name} the {make.random.choice(THINGS)} today" if label["type"] == "1" else make.sentence()
        jokes.append({"id": label["id"], "name": name, "punchline": punchline, "raw": None, "non_joke_tatoeba": None})
    make.lines("wordplay/knock_knock/train.jsonl", map(json.dumps, jokes))
    shutil.copy(WRITTEN / "knock_labels.tsv", make.folder / "written")


def write_sitcoms(make):
    """A line that names an animal gets a laugh."""
    for show, part in product(("friends", "bbt"), ("train", "dev")):
        name = next(name for name in (f"{show}{number}.merged" for number in range(99)) if part_of(name) == part)
        lines = []
        for number in range(40):
            is_joke = make.random.random() < 0.5
            start = 4.0 * number
            lines += [f"# {('ANA', 'BEN')[number % 2]}", start, f"Well. {make.sentence(is_joke)}.", start + 2]
            if is_joke:
                lines += [start + 2.2, "**LOL**"]
        make.lines(f"speech/sitcom_laughs/{show}/{name}", lines)


def write_sounds(make):
    """Laughter is noise in pulses, applause steady noise, and the rest tones."""
    times = np.arange(2 * RATE) / RATE
    noise = np.random.default_rng(0).normal(0, 0.1, len(times))
    tone = 0.3 * np.sin(2 * np.pi * 440 * times)
    pulses = noise * (1 + np.sin(2 * np.pi * 5 * times))
    sounds = {"audience_laugh": pulses, "solo_laugh": pulses / 2, "applause": noise, "clap": noise, "whistle": tone}
    rows = [(make.sound(f"speech/sounds/{label}.wav", samples), label, "made") for label, samples in sounds.items()]
    make.table("speech/sounds/clips.csv", "file label repo", rows)
    speech = samples_of(ROOT / "tests/fixtures/show.ogg", end=8)
    make.table(
        "speech/librispeech/clips.csv", "file subset", [(make.sound("speech/librispeech/a.wav", speech), "train")]
    )
    make.table("speech/openmic/clips.csv", "file", [(make.sound("speech/openmic/a.wav", np.r_[speech, pulses]),)])
    make.sound("music/tune.wav", tone)


def write_dictionaries(make):
    """A dictionary in CMUdict's format, with the shipped sounds, and a WordNet that knows a few nouns."""
    english = Models().load(English, "language")
    known = english.pronouncer.dictionary
    words = [word for word in english.words[:400] + THINGS + ANIMALS if word.isalpha() and word in known]
    make.lines("cmudict.dict", [f"{word} {to_arpabet(known[word].split()[0])}" for word in words])
    for kind in ("noun", "verb", "adj", "adv"):
        for name in (f"data.{kind}", f"index.{kind}", f"{kind}.exc"):
            make.lines(f"wordnet/{name}", [])
    nouns = dict(enumerate(["animal", *ANIMALS, *THINGS], 1))
    pointers = {number: "001 @ 00000001 n 0000" if noun in ANIMALS else "000" for number, noun in nouns.items()}
    make.lines(
        "wordnet/data.noun", [f"{at:08} 05 n 01 {noun} 0 {pointers[at]} | a gloss" for at, noun in nouns.items()]
    )
    make.lines("wordnet/index.noun", [f"{noun} n 1 0 1 0 {number:08}" for number, noun in nouns.items()])


@pytest.fixture(scope="session")
def miniature(tmp_path_factory):
    """A data folder, which also holds `held_out`, `music`, `wordnet` and `cmudict.dict`."""
    folder = tmp_path_factory.mktemp("miniature")
    copy_some_rows(WRITTEN, folder / "written", step=150)
    copy_some_rows(ROOT / "held_out", folder / "held_out", step=9)
    make = Generator(folder)
    for write in (write_questions, write_texts, write_headlines, write_wordplay, write_sitcoms, write_sounds):
        write(make)
    write_dictionaries(make)
    return folder


@pytest.fixture(scope="session")
def cache_with_tiny_models(tmp_path_factory, base_folder):
    """A cache whose hub holds `tiny/bert` and `tiny/roberta`: random, one layer deep, with MiniLM's tokenizer."""
    cache = tmp_path_factory.mktemp("cache")
    sizes = {"vocab_size": 30522, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 32}
    torch.manual_seed(0)
    models = {
        "bert": transformers.BertModel(transformers.BertConfig(hidden_size=160, **sizes)),
        "roberta": transformers.RobertaForMaskedLM(transformers.RobertaConfig(hidden_size=32, pad_token_id=0, **sizes)),
    }
    for name, model in models.items():
        repository = cache / f"hub/models--tiny--{name}"
        model.save_pretrained(repository / "snapshots/first")
        shutil.copyfile(base_folder / "tokenizer.json", repository / "snapshots/first/tokenizer.json")
        (repository / "refs").mkdir()
        (repository / "refs/main").write_text("first")
    return cache


@pytest.fixture(autouse=True)
def _own_cache_and_one_thread(cache_with_tiny_models, base_folder, monkeypatch):
    monkeypatch.setenv("RIMSHOT_CACHE", str(cache_with_tiny_models))
    monkeypatch.setenv("RIMSHOT_BASE", str(base_folder))
    threads = torch.get_num_threads()
    torch.set_num_threads(1)  # networks this small only lose by more
    yield
    torch.set_num_threads(threads)
