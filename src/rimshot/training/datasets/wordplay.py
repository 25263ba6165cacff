"""Knock-knock jokes and puns."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from rimshot.training.datasets.files import read_records
from rimshot.training.datasets.splits import Part, key_of, label_id, overlap_filter
from rimshot.training.datasets.written import written_records

PUN_OF_THE_DAY = "pun_of_the_day/data.csv"
_OTHER_JOKES = ("colbert/dev.csv.gz", "oneliners16k/data.csv.gz")
# The label of a training joke that is of none of the paper's three types.
_OTHER_TYPE = "4"
KNOCK_SOURCES = [
    {"name": "Folk knock-knock jokes from public collections", "licence": "mixed"},
    {"name": "SemEval-2017 task 7, heterographic (Miller, Hempelmann & Gurevych)", "licence": "CC BY 4.0"},
    {"name": "Pun of the Day (Yang et al. 2015)", "licence": "unstated"},
    {"name": "Rimshot's labels and literal lines (model-written, model-labelled)", "licence": "Apache-2.0"},
]


@dataclass(frozen=True, slots=True)
class KnockKnock:
    """A joke, with what its `span` is meant to be heard as, and last lines that use the name literally.

    `type` is the paper's 1, 2 or 3, or 0 if nothing is heard differently.
    """

    name: str
    punchline: str
    raw: str | None
    type: int
    span: str
    targets: tuple[str, ...]
    tatoeba_line: str | None
    written_lines: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class PunText:
    """A text. For a pun, `word` is the word that carries it, and `target` the word that it sounds like, if any."""

    text: str
    is_pun: bool
    word: str | None = None
    target: str | None = None


def knock_knock_jokes(data: Path, part: Part) -> list[KnockKnock]:
    """Return the train or dev jokes. The training jokes' labels are Rimshot's own."""
    labels = {record["id"]: record for record in written_records("knock_labels.tsv", data)}
    jokes = []
    for record in read_records(data / f"wordplay/knock_knock/{part}.jsonl"):
        written: tuple[str, ...]
        if part == "train":
            label = labels[record["id"]]
            kind = 0 if label["type"] == _OTHER_TYPE else int(label["type"])
            span = label["span"]
            targets = [label["target"]]
            written = label["literal"], label["other_literal"], label["answer"]
        else:
            kind = record["type"]
            span = record["span"] or ""
            targets = record["targets"] or []
            written = (record["non_joke_model_written"],)
        jokes.append(
            KnockKnock(
                name=record["name"],
                punchline=record["punchline"],
                raw=record["raw"],
                type=kind,
                span=span,
                targets=tuple(filter(None, targets)),
                tatoeba_line=record["non_joke_tatoeba"],
                written_lines=written,
            )
        )
    if part != "train":
        return jokes
    is_free = overlap_filter(data)
    return [joke for joke in jokes if is_free(joke.punchline)]


def _untokenised(tokens: Sequence[str]) -> str:
    """Join the words of SemEval or Pun of the Day, which split "don't" in two."""
    return re.sub(r"(?<=\w) (?:' )?(s|t|m|d|re|ve|ll)\b", r"'\1", " ".join(tokens))


def semeval_puns(data: Path, kind: str) -> list[PunText]:
    """Return the `heterographic` or `homographic` texts of SemEval-2017 task 7. The latter train nothing."""
    folder = data / "wordplay/semeval2017_task7"
    targets = {record["id"]: record["target_word"] for record in read_records(folder / "heterographic_targets.tsv")}
    texts = []
    for record in read_records(folder / f"{kind}.jsonl"):
        tokens = record["tokens"]
        is_pun = bool(record["is_pun"])
        word = tokens[record["pun_index"]].lower() if is_pun else None
        target = targets.get(record["id"], "").lower() or None
        texts.append(PunText(_untokenised(tokens), is_pun, word, target))
    return texts


def labelled_jokes(data: Path, files: Sequence[str] = (PUN_OF_THE_DAY, *_OTHER_JOKES)) -> list[PunText]:
    """Return the short jokes whose pun, or lack of one, Rimshot has labelled, and Pun of the Day's serious texts.

    Only training parts are taken, less every text that is much like one of SemEval's.
    """
    labels = {record["id"]: record for record in written_records("pun_labels.tsv", data)}
    texts = {}
    for record in read_records(data / "text" / PUN_OF_THE_DAY):
        if record["label"] == "0":
            texts[label_id(record["text"])] = PunText(_untokenised(record["text"].split()), is_pun=False)
    for file in files:
        for record in read_records(data / "text" / file):
            label = labels.get(label_id(record["text"]))
            if label is not None:
                texts[label["id"]] = PunText(
                    _untokenised(record["text"].split()),
                    is_pun=bool(label["word"]),
                    word=label["word"] or None,
                    target=label["target"] or None,
                )
    is_free = overlap_filter(data)
    return unlike_semeval(data, [text for text in texts.values() if is_free(text.text)])


def unlike_semeval(data: Path, texts: Sequence[PunText]) -> list[PunText]:
    """Drop texts that share half their words with a SemEval text: the sets hold retellings as well as copies."""
    semeval = semeval_puns(data, "heterographic") + semeval_puns(data, "homographic")
    held_out = [set(key_of(pun.text).split()) for pun in semeval]
    texts_with: dict[str, list[set[str]]] = {}
    for words in held_out:
        for word in words:
            texts_with.setdefault(word, []).append(words)

    def is_unlike(words: set[str]) -> bool:
        # A text that shares half of the words must hold one of the rarer half.
        rarer = sorted(words, key=lambda word: len(texts_with.get(word, ())))[: len(words) // 2 + 1]
        return all(2 * len(words & other) < len(words | other) for word in rarer for other in texts_with.get(word, ()))

    return [text for text in texts if is_unlike(set(key_of(text.text).split()))]
