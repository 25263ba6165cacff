"""Turning a set's original files into the layout that the readers expect.

Each converter takes the originals' bytes by name, and returns the bytes of the set's files by name.
"""

import csv
import io
import json
from collections.abc import Callable, Iterable
from xml.etree import ElementTree

Files = dict[str, bytes]

_FRIENDS_GENDERS = {
    "CHANDLER": "male",
    "JOEY": "male",
    "MONICA": "female",
    "PHOEBE": "female",
    "RACHEL": "female",
    "ROSS": "male",
}


def _unchanged(originals: Files) -> Files:
    return originals


def _product_questions(originals: Files) -> Files:
    """The pinned copy ends its rows with LF. Writing them again restores the CRLF of the authors' files."""
    files = {}
    for name, content in originals.items():
        rows = csv.reader(io.StringIO(content.decode(), newline=""))
        text = io.StringIO(newline="")
        csv.writer(text).writerows(rows)
        files[name] = text.getvalue().encode()
    return files


def _sitcom_laughs(originals: Files) -> Files:
    speakers = [f"{speaker},{gender}" for speaker, gender in _FRIENDS_GENDERS.items()]
    return originals | {"friends_speakers.csv": _lines(["speaker,gender", *speakers])}


def _semeval_puns(originals: Files) -> Files:
    """Join each text's words with the answers of the three subtasks: is it a pun, which word, and which senses."""
    files = {"LICENCE.md": originals["LICENCE.md"]}
    for kind in ("heterographic", "homographic"):
        labels = _answers(originals[f"subtask1-{kind}-test.gold"])
        locations = _answers(originals[f"subtask2-{kind}-test.gold"])
        senses = _answers(originals[f"subtask3-{kind}-test.gold"])
        lines = []
        targets = ["id\tpun_word\ttarget_word"]
        for text in ElementTree.fromstring(originals[f"subtask1-{kind}-test.xml"]):
            text_id = text.attrib["id"]
            tokens = [word.text or "" for word in text]
            pun_index = None
            sense_keys = None
            if text_id in locations:
                (word_id,) = locations[text_id]
                pun_index = [word.attrib["id"] for word in text].index(word_id)
                if word_id in senses:
                    sense_keys = [meaning.split(";") for meaning in senses[word_id]]
                    target = _lemma_of(sense_keys[1][0])
                    targets.append(f"{text_id}\t{tokens[pun_index].lower()}\t{target}")
            record = {
                "id": text_id,
                "tokens": tokens,
                "is_pun": int(labels[text_id][0]),
                "pun_index": pun_index,
                "senses": sense_keys,
            }
            lines.append(json.dumps(record, ensure_ascii=False))
        files[f"{kind}.jsonl"] = _lines(lines)
        if kind == "heterographic":
            files["heterographic_targets.tsv"] = _lines(targets)
    return files


def _answers(gold: bytes) -> dict[str, list[str]]:
    """Read one of SemEval's answer files, whose lines hold an id and then its answers."""
    rows = [line.split() for line in gold.decode().splitlines()]
    return {row[0]: row[1:] for row in rows}


def _lemma_of(sense_key: str) -> str:
    """Return the word that a WordNet sense key starts with.

    >>> _lemma_of("ledge%1:17:00::")
    'ledge'
    """
    return sense_key.partition("%")[0]


def _lines(lines: Iterable[str]) -> bytes:
    return "".join(f"{line}\n" for line in lines).encode()


CONVERTERS: dict[str, Callable[[Files], Files]] = {
    "text/pqa_humor": _product_questions,
    "headlines/humicroedit": _unchanged,
    "headlines/funlines": _unchanged,
    "headlines/weller2020": _unchanged,
    "wordplay/semeval2017_task7": _semeval_puns,
    "speech/sitcom_laughs": _sitcom_laughs,
}
"""The sets that can be downloaded, by their folders."""
