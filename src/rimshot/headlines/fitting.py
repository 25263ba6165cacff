"""Making a replacement fit its slot: number, tense, capitals and the article before it."""

import re
from collections import defaultdict
from collections.abc import Container, Iterable

from rimshot.headlines.slots import Slot
from rimshot.language.english import English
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


class SlotGrammar:
    """The word forms that a slot takes.

    `proposals` are likely replacements with their chances, which settle whether "rules" is a noun or a verb here.
    `attested` words may be used though they are rare.

    Attributes:
        is_name: Whether the slot holds a proper name.
        tag: The Penn tag of the slot's last word.
    """

    def __init__(
        self, slot: Slot, proposals: Iterable[tuple[str, float]], attested: Container[str], english: English
    ) -> None:
        self._attested = attested
        self._english = english
        self.is_name = _is_name(slot, english)
        support = _support_by_tag(proposals)
        word = slot.text.lower().split()[-1]
        possible = frozenset([_tag_of_name(word, support, english)]) if self.is_name else tags_of(word)
        if "NNS" in possible and _SEVERAL.search(slot.before):
            self.tag = "NNS"
        else:
            self.tag = max(sorted(possible), key=lambda tag: support[tag])

        self._needed_tags = {self.tag}
        if self.tag in ("VBD", "VBN"):
            # These two are hard to tell apart, so a replacement must be every verb form that the word could be.
            self._needed_tags = {tag for tag in possible if tag.startswith("VB")}
        self._other_tags = set()
        if self.tag in ("NN", "JJ"):
            # An adjective and a noun can each stand before a noun.
            self._other_tags = {tag for tag in ("NN", "JJ") if support[tag] > 0.4 * support[self.tag]}
        if self.tag in _NOUNS and _takes_either_number(slot):
            self._other_tags.add("NNS")

    def form_of(self, word: str) -> str | None:
        """Return a lower-case word as the slot needs it, or None if it cannot stand there."""
        tags = tags_of(word)
        if self._needed_tags <= tags or self._other_tags & tags:
            return word
        form = inflected(word, self.tag)
        if not form:
            return None
        is_in_use = form in self._attested or form in self._english.numbers
        return form if is_in_use and self._needed_tags <= tags_of(form) else None


def _support_by_tag(proposals: Iterable[tuple[str, float]]) -> defaultdict[str, float]:
    """Add up the proposals' chances. A word that has many tags says little about any."""
    support: defaultdict[str, float] = defaultdict(float)
    for word, chance in proposals:
        tags = tags_of(word)
        for tag in tags:
            support[tag] += chance / len(tags) ** 2
    return support


def _is_name(slot: Slot, english: English) -> bool:
    """A capital marks a name only in a headline that has words without one, and not at its start."""
    word = slot.text.lower()
    follows_a_word = slot.before.strip(" \"'“‘")[-1:].isalnum()
    is_marked = slot.text[0].isupper() and follows_a_word and _is_sentence_case(slot.headline)
    return is_marked or english.is_proper_word(word) or not english.is_word(word)


def _tag_of_name(word: str, support: defaultdict[str, float], english: English) -> str:
    """The ending does not tell "Democrats" from "Sessions", but what could replace them does."""
    tags = tags_of(word)
    looks_plural = "NNS" in tags and "NN" not in tags
    is_plural = looks_plural and (english.lemma(word) != word or support["NNS"] > support["NN"])
    return "NNS" if is_plural else "NN"


def _takes_either_number(slot: Slot) -> bool:
    """A noun does if nothing counts it and no verb agrees with it: it ends the headline, or a preposition's phrase."""
    if not _ENDS_A_PHRASE.match(slot.after) or _COUNTED.search(slot.before):
        return False
    return bool(_TAKES_AN_OBJECT.search(slot.before)) or not re.search(r"\w", slot.after)


def _is_sentence_case(headline: str) -> bool:
    return any(len(word) > 4 and word.islower() for word in headline.split())


def written(slot: Slot, words: str, english: English) -> tuple[str, str]:
    """Return lower-case words with the capitals of those that they replace, and the whole headline with them.

    "Mayor Hires a Lawyer" with "otter" gives "Otter" and "Mayor Hires an Otter".
    """
    is_all_capitals = slot.headline.isupper() and len(slot.headline) > 1
    words = words.upper() if is_all_capitals else _with_capitals(words, slot, english)
    before = slot.before
    article = _ARTICLE.search(before)
    if words and article and not _is_a_letter(article, slot.headline):
        # The article keeps its own first letter, and gains or loses an n.
        ending = article_for(words.split()[0].lower(), english.pronouncer).removeprefix("a")
        if is_all_capitals:
            ending = ending.upper()
        before = before[: article.start() + 1] + ending + article[2]
    return words, before + words + slot.after


def _with_capitals(words: str, slot: Slot, english: English) -> str:
    old = slot.text
    is_ordinary = bool(english.senses(old.lower())) and not english.is_proper_word(old.lower())
    if old.isupper() and len(old) > 3 and is_ordinary:  # emphasis, not an abbreviation
        return words.upper()
    # A word such as "iPhone" does not show whether its place calls for a capital.
    is_inside_a_sentence = bool(slot.before.strip()) and _is_sentence_case(slot.headline)
    if old[:1].isupper() or not (old.islower() or is_inside_a_sentence):
        return words[:1].upper() + words[1:]
    return words if english.senses(words) else english.written(words.split())


def _is_a_letter(article: re.Match[str], headline: str) -> bool:
    """Tell the A of "Series A deal" and "Q&A session" from an article."""
    earlier = headline[: article.start()]
    if _LETTERED.search(earlier):
        return True
    return article[1] == "A" and earlier.rstrip()[-1:].isalnum() and _is_sentence_case(headline)
