"""Word forms by their Penn tags: NN, NNS, VB, VBZ, VBD, VBN, VBG, JJ, JJR, JJS and RB."""

from functools import lru_cache

import lemminflect

from rimshot.language.phones import is_vowel
from rimshot.language.pronouncer import Pronouncer

_CLASSES = {"NN": "NOUN", "VB": "VERB", "JJ": "ADJ", "RB": "ADV"}


@lru_cache(maxsize=50_000)
def tags_of(word: str) -> frozenset[str]:
    """Return what a lower-case word can be. One that the dictionary lacks goes by its ending.

    >>> sorted(tags_of("rules")), sorted(tags_of("selfies"))
    (['NNS', 'VBZ'], ['NNS'])
    """
    tags = set()
    for word_class, lemmas in lemminflect.getAllLemmas(word).items():
        for lemma in lemmas:
            for tag, forms in lemminflect.getAllInflections(lemma, word_class).items():
                # A mass noun is listed as a second plural of itself.
                true_forms = forms[:1] if tag == "NNS" else forms
                if word in true_forms and tag != "VBP":
                    tags.add(tag)
    if "VBD" in tags and word.endswith("ed"):
        tags.add("VBN")
    return frozenset(tags or _guessed(word))


def _guessed(word: str) -> set[str]:
    if word.endswith("ing"):
        return {"VBG"}
    if word.endswith("ed"):
        return {"VBD", "VBN"}
    return {"NNS"} if word.endswith("s") and not word.endswith(("ss", "us", "is")) else {"NN"}


@lru_cache(maxsize=50_000)
def inflected(word: str, tag: str) -> str | None:
    """Return a word in the form that `tag` names, if it has one.

    >>> inflected("ate", "VBZ"), inflected("geese", "NN"), inflected("goose", "JJ")
    ('eats', 'goose', None)
    """
    if tag in tags_of(word):
        return word
    for lemma in lemminflect.getAllLemmas(word).get(_CLASSES[tag[:2]], ()):
        if forms := lemminflect.getInflection(lemma, tag, inflect_oov=False):
            return str(forms[0])
    return None


def article_for(word: str, pronouncer: Pronouncer) -> str:
    """Return "a" or "an" by a word's first sound: "an hour", but "a unicorn"."""
    return "an" if is_vowel(pronouncer.say([word])[:1]) else "a"
