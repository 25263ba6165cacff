"""The word check for anything that Rimshot makes up."""

import re
from collections.abc import Iterable, Sequence
from functools import cache

from rimshot.language.english import english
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


class Taste:
    """Knows the words and phrases that are unfit for children, and any that a user has `blocked`."""

    def __init__(self, blocked: Iterable[str] = ()) -> None:
        terms = (term for line in blocked for term in re.split("[,;\t]", line))
        own = {" ".join(spoken_words(term)): "blocked" for term in terms}
        self._kinds = _listed() | own if own else _listed()  # `rewrite` makes many, and the list is long

    def objection(self, words: Sequence[str]) -> str | None:
        """Return the kind of the first unfit word or phrase among lower-case words, if there is one.

        >>> [Taste().objection(text.split()) for text in ("pass the butter", "he stabbed it", "shut up now")]
        [None, 'violence', 'insult']
        """
        for at, word in enumerate(words):
            phrases = (" ".join(words[at:end]) for end in range(at + 2, min(at + _LONGEST_TERM, len(words)) + 1))
            for form in (*_forms(word), *phrases):
                if kind := self._kinds.get(form):
                    return kind
        return None

    def objection_to_name(self, words: Sequence[str]) -> str | None:
        """As `objection`, and also look across spaces and inside made-up words, where names hide things."""
        joined = "".join(words).replace("'", "")
        if kind := self.objection(words) or self.objection([joined]):
            return kind
        if all(word in english().pronouncer.dictionary for word in words):
            return None
        inside = (joined[a:b] for a in range(len(joined)) for b in range(a + _SHORTEST_INSIDE, len(joined) + 1))
        return next((kind for part in inside if (kind := self._kinds.get(part)) in _OBSCENE), None)


def is_obscene(word: str) -> bool:
    return any(_listed().get(form) in _OBSCENE for form in _forms(word))


@cache
def _listed() -> dict[str, str]:
    rows = (line.split("\t") for line in lines_of("unfit.tsv")[1:])
    return {" ".join(spoken_words(term)): kind for kind, term in rows}


def _forms(word: str) -> list[str]:
    """Return a word, its lemma, and what it might be derived from by an ending."""
    forms = [word, english().lemma(word)]
    for form in dict.fromkeys(forms) if _INNOCENT.isdisjoint(forms) else ():
        for stem in (form.removesuffix(ending) for ending in _ENDINGS if form.endswith(ending)):
            undoubled = stem[:-1] if stem[-1:] == stem[-2:-1] else stem
            # An ending may have swallowed an e, as in "hating", but a plural does not: "hats" is not "hates".
            forms += [base for base in (stem, stem + "e" * (form != stem + "s"), undoubled) if len(base) > 2]
    return forms
