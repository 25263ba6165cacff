"""Making a replacement fit its slot: number, tense, capitals and the article before it."""

import re
from collections import Counter
from collections.abc import Container, Iterable

from rimshot.headlines.slots import Slot
from rimshot.language.english import english
from rimshot.language.grammar import article_for, inflected, tags_of

_ARTICLE = re.compile(r"\b(an?)(\s+[\"'“‘(\[*_]*)$", re.IGNORECASE)
_COUNTED = re.compile(
    r"\b(?:an?|one|each|every|this|that|another|these|those|many|several|two|three|four|five|ten|\d+)\W+(?:\S+\s+){0,2}$",
    re.IGNORECASE,
)
_ENDS_A_PHRASE = re.compile(
    r"[\"'”’]?\s*(?:$|[.:;?!)—–]|(?:in|on|at|for|with|from|to|as|after|before|over|amid|by|despite|and)\b)",
    re.IGNORECASE,
)
_TAKES_AN_OBJECT = re.compile(r"\b(?:in|on|at|for|with|from|of|over|about|against|by|amid)\s+$", re.IGNORECASE)
_LETTERED = re.compile(r"(?:[&.-]|\b(?:vitamin|plan|series|type|grade|class|group|serie|hepatitis)\s+)$", re.IGNORECASE)
_SEVERAL = re.compile(r"\b(?:[2-9]|\d\d{1,2}|two|three|four|five|ten|many|several)\s+$", re.IGNORECASE)
_NOUNS = ("NN", "NNS")


class Fit:
    """The forms that a slot takes. `proposals` are likely replacements with their chances.

    They settle whether "rules" is a noun or a verb here. `attested` words may be used though they are rare.
    """

    def __init__(self, slot: Slot, proposals: Iterable[tuple[str, float]], attested: Container[str]) -> None:
        self._slot, self._attested = slot, attested
        self._before, after = slot.headline[: slot.start], slot.headline[slot.end :]
        word = slot.text.lower().split()[-1]
        support: Counter[str] = Counter()
        for proposal, chance in proposals:
            for tag in (tags := tags_of(proposal)):
                support[tag] += chance / len(tags) ** 2  # type: ignore[assignment]
        own = tags_of(word)
        if self.is_name:
            own = frozenset(["NNS" if "NNS" in own and "NN" not in own and _is_plural(word, support) else "NN"])
        self.tag = (
            "NNS" if "NNS" in own and _SEVERAL.search(self._before) else max(sorted(own), key=support.__getitem__)
        )
        self._same_class = {tag for tag in own if tag[:2] == self.tag[:2]} if self.tag in ("VBD", "VBN") else {self.tag}
        # An adjective and a noun can each stand before a noun.
        self._also = {
            tag for tag in ("NN", "JJ") if self.tag in ("NN", "JJ") and support[tag] > 0.4 * support[self.tag]
        }
        self._takes_either_number = (
            self.tag in _NOUNS
            and bool(_ENDS_A_PHRASE.match(after))
            and not _COUNTED.search(self._before)
            and (bool(_TAKES_AN_OBJECT.search(self._before)) or not re.search(r"\w", after))
        )

    @property
    def is_name(self) -> bool:
        """Capitals tell only where the headline has words without them, and not at its start."""
        text, words = self._slot.text, english()
        is_marked = (
            text[0].isupper() and self._before.strip(" \"'“‘")[-1:].isalnum() and _has_small_words(self._slot.headline)
        )
        return is_marked or bool(words.is_proper[words.numbers.get(text.lower(), 0)]) or not words.is_word(text.lower())

    def form_of(self, word: str) -> str | None:
        """Return a lower-case word as the slot needs it, or None if it cannot stand there."""
        tags = tags_of(word)
        if self._same_class <= tags or self._also & tags or (self._takes_either_number and "NNS" in tags):
            return word
        form = inflected(word, self.tag)
        is_in_use = form is not None and (form in self._attested or form in english().numbers)
        return form if form and is_in_use and self._same_class <= tags_of(form) else None


def _is_plural(word: str, support: Counter[str]) -> bool:
    """The ending does not tell "Democrats" from "Sessions", but what could replace them does."""
    return english().lemma(word) != word or support["NNS"] > support["NN"]


def _has_small_words(headline: str) -> bool:
    return any(len(word) > 4 and word.islower() for word in headline.split())


def written(slot: Slot, words: str) -> tuple[str, str]:
    """Return lower-case words with the capitals of those that they replace, and the whole headline with them.

    >>> written(Slot("Mayor Hires a Lawyer", 14, 20), "otter")
    ('Otter', 'Mayor Hires an Otter')
    """
    before, old = slot.headline[: slot.start], slot.text
    is_shouted = slot.headline.isupper() and len(slot.headline) > 1
    words_known = english()
    is_ordinary = (
        bool(words_known.senses(old.lower())) and not words_known.is_proper[words_known.numbers.get(old.lower(), 0)]
    )
    if is_shouted or (old.isupper() and len(old) > 3 and is_ordinary):
        words = words.upper()
    elif old[:1].isupper() or (not old.islower() and not (before.strip() and _has_small_words(slot.headline))):
        words = words[:1].upper() + words[1:]
    elif not words_known.senses(words):
        words = words_known.written(words.split())
    if words and (article := _ARTICLE.search(before)) and not _is_a_letter(article, slot.headline):
        ending = article_for(words.split()[0].lower())[1:]
        before = f"{before[: article.start() + 1]}{ending.upper() if is_shouted else ending}{article[2]}"
    return words, f"{before}{words}{slot.headline[slot.end :]}"


def _is_a_letter(article: re.Match[str], headline: str) -> bool:
    """Tell the A of "Series A deal" and "Q&A session" from an article."""
    earlier = headline[: article.start()]
    return bool(_LETTERED.search(earlier)) or (
        article[1] == "A" and earlier.rstrip()[-1:].isalnum() and _has_small_words(headline)
    )
