"""The word check for anything that Rimshot makes up."""

import re
from collections.abc import Iterable, Sequence
from functools import cache

from rimshot.language.english import English
from rimshot.language.lists import lines_of
from rimshot.language.words import spoken_words

_OBSCENE = ("profanity", "slur", "sex")
_LONGEST_TERM = 5
_ENDINGS = (
    "s es ed ing in er ers y ie ies ier iest ness iness ish ly ous ist ism ity ion ment ful head hole".split()  # noqa: SIM905
)
# These only look like an unfit word with an ending.
_INNOCENT = frozenset(
    """
    ally assist brain bray bulletin butter crony cumin gravity gravy groggy luster peer pillion prickly shaggy
    shatter spice spicy twitter wary willis
    """.split()  # noqa: SIM905
)
_SHORTEST_INSIDE = 4


class WordFilter:
    """Finds the words and phrases that are unfit for children, and any that a user has `blocked`."""

    def __init__(self, english: English, blocked: Iterable[str] = ()) -> None:
        self._english = english
        self._kinds = _listed_kinds()
        terms = [term for line in blocked for term in re.split("[,;\t]", line)]
        if terms:  # copy the long list only then, since `rewrite` makes many filters
            self._kinds = self._kinds | {" ".join(spoken_words(term)): "blocked" for term in terms}

    def objection(self, words: Sequence[str]) -> str | None:
        """Return the kind, such as "violence", of the first unfit word or phrase among lower-case words, if any."""
        for start, word in enumerate(words):
            last_end = min(start + _LONGEST_TERM, len(words))
            phrases = [" ".join(words[start:end]) for end in range(start + 2, last_end + 1)]
            for form in _forms(word, self._english) + phrases:
                if kind := self._kinds.get(form):
                    return kind
        return None

    def objection_to_name(self, words: Sequence[str]) -> str | None:
        """As `objection`, and also look across spaces and inside made-up words, where names hide things."""
        joined = "".join(words).replace("'", "")
        if kind := self.objection(words) or self.objection([joined]):
            return kind
        if all(word in self._english.pronouncer.dictionary for word in words):
            return None
        for start in range(len(joined)):
            for end in range(start + _SHORTEST_INSIDE, len(joined) + 1):
                kind = self._kinds.get(joined[start:end])
                if kind in _OBSCENE:
                    return kind
        return None


def is_obscene(word: str, english: English) -> bool:
    kinds = _listed_kinds()
    return any(kinds.get(form) in _OBSCENE for form in _forms(word, english))


@cache
def _listed_kinds() -> dict[str, str]:
    rows = (line.split("\t") for line in lines_of("unfit.tsv")[1:])
    return {" ".join(spoken_words(term)): kind for kind, term in rows}


def _forms(word: str, english: English) -> list[str]:
    """Return a word, its lemma, and what it might be derived from by an ending."""
    forms = [word, english.lemma(word)]
    if not _INNOCENT.isdisjoint(forms):
        return forms
    for form in dict.fromkeys(forms):
        for ending in _ENDINGS:
            if form.endswith(ending):
                forms += _stems(form, ending)
    return forms


def _stems(word: str, ending: str) -> list[str]:
    stem = word.removesuffix(ending)
    stems = [stem]
    # An ending may have replaced an e, as in "hating", but a plural has not: "hats" is not from "hate".
    if ending != "s":
        stems.append(f"{stem}e")
    if stem[-1:] == stem[-2:-1]:  # a doubled letter, as in "stabbed"
        stems.append(stem[:-1])
    return [stem for stem in stems if len(stem) > 2]
