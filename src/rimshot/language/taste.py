"""The word check for anything that Rimshot makes up."""

from collections.abc import Iterable, Sequence
from functools import cache

from rimshot.language.english import english
from rimshot.language.lists import lines_of
from rimshot.language.words import spoken_words

_OBSCENE = ("profanity", "slur", "sex")
_LONGEST_TERM = 5
_ENDINGS = ("s", "es", "ed", "ing", "in", "er", "ers", "y", "ies", "ness", "ish")
_SHORTEST_INSIDE = 4


class Taste:
    """Knows the words and phrases that are unfit for children, and any that a user has `blocked`."""

    def __init__(self, blocked: Iterable[str] = ()) -> None:
        self._kinds = _listed() | {" ".join(spoken_words(term)): "blocked" for term in blocked}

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
    """A word of the language is matched by its lemma. Only others lose endings, or "butter" would go with "butt"."""
    forms = [word, english().lemma(word)]
    if not english().is_word(word):
        stems = [word.removesuffix(ending) for ending in _ENDINGS if word.endswith(ending)]
        forms += [form for stem in stems for form in (stem, stem + "e", stem[:-1]) if len(form) > 2]
    return forms
