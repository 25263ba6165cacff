"""Compiling WordNet's database files into words, parts of speech and synonym sets, without glosses."""

import re
from collections.abc import Container, Iterator
from pathlib import Path

_FILES = {"n": "noun", "v": "verb", "a": "adj", "r": "adv"}
_BROADER = ("@", "@i", "&", "\\")
_ENDINGS = {
    "n": [("s", ""), ("es", ""), ("ies", "y"), ("men", "man")],
    "v": [("s", ""), ("es", ""), ("ies", "y"), ("ed", "e"), ("ed", ""), ("ing", "e"), ("ing", "")],
    "a": [("er", ""), ("er", "e"), ("est", ""), ("est", "e")],
}

_ANY = re.compile("")
# Any stem but one short syllable, whose last consonant would be doubled.
_UNDOUBLED = re.compile(r"^(?![^aeiou]*[aeiou][^aeiouwxy]$)")
_TAKES = {
    "es": re.compile(r"([sxzo]|[cs]h)$"),
    "ed": _UNDOUBLED,
    "ing": _UNDOUBLED,
    "er": _UNDOUBLED,
    "est": _UNDOUBLED,
}


class WordNet:
    """`senses` maps a lemma to its synonym sets, commonest first within a part of speech."""

    def __init__(self, folder: Path) -> None:
        self.members: dict[str, list[str]] = {}
        self.broader: dict[str, str] = {}
        self.senses: dict[str, list[str]] = {}
        self._irregular: dict[str, str] = {}
        for tag, name in _FILES.items():
            for fields in _rows(folder / f"data.{name}"):
                count = int(fields[3], 16)
                self.members[tag + fields[0]] = [re.sub(r"\(.*", "", word) for word in fields[4 : 4 + 2 * count : 2]]
                pointers = fields[5 + 2 * count :][: 4 * int(fields[4 + 2 * count])]
                for at in reversed(range(0, len(pointers), 4)):
                    if pointers[at] in _BROADER:
                        self.broader[tag + fields[0]] = pointers[at + 2].replace("s", "a") + pointers[at + 1]
            for fields in _rows(folder / f"index.{name}"):
                self.senses.setdefault(fields[0], []).extend(tag + offset for offset in fields[-int(fields[2]) :])
            self._irregular |= {fields[0]: fields[1] for fields in _rows(folder / f"{name}.exc")}

    def is_common_word(self, word: str) -> bool:
        """Tell whether a word is a lemma that is written in lower case."""
        return any(word in self.members[synset] for synset in self.senses.get(word, ()))

    def lemma(self, word: str, known: Container[str]) -> str | None:
        """Return the `known` lemma that a word is an inflection of, if there is one."""
        irregular = self._irregular.get(word, word)
        if irregular != word and irregular in known:
            return irregular
        stems = [stem for tag in _ENDINGS for stem in self._regular_stems(word, tag) if stem in known]
        return max(stems, key=lambda stem: len(self.senses[stem]), default=None)

    def _regular_stems(self, word: str, tag: str) -> Iterator[str]:
        """Yield the lemmas of one part of speech that a regular ending turns into `word`."""
        # "Corner" is no more "corn" than "seed" is "see".
        if word.endswith("ss") or (word in self.senses and (tag == "a" or word.endswith("eed"))):
            return
        for ending, replacement in _ENDINGS[tag]:
            stem = word.removesuffix(ending) + replacement
            # "Hat" would give "hats" and "hatted", so "hates" and "hated" are not its forms.
            takes_ending = bool(replacement or _TAKES.get(ending, _ANY).search(stem))
            is_lemma = any(synset[0] == tag for synset in self.senses.get(stem, ()))
            if word.endswith(ending) and len(stem) > 2 and takes_ending and is_lemma:
                yield stem


def _rows(path: Path) -> list[list[str]]:
    """The licence at the top of a file is indented, and a gloss follows a bar."""
    lines = path.read_text(encoding="utf-8").splitlines()
    return [line.partition("|")[0].split() for line in lines if not line.startswith(" ")]
