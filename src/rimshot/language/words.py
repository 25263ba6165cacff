"""Text as the models see it: no case, accents, markup or decorative punctuation."""

import html
import re
import unicodedata

BREAK = "."

_TAG = re.compile(
    r"</?(?:br|[pbiua]|em|strong|span|div|li|[ou]l|h[1-6]|blockquote|t[dr]|code|img)(?:\s+[a-z-]+=[^<>]{0,300})?\s*/?>",
    re.I,
)
_INVISIBLE = re.compile("[\u0300-\u036f\u00ad\u200b-\u200f\u2060\ufeff]")
_APOSTROPHE = re.compile("[‘’ʼ`´]")
_SIGN = re.compile("[™®©]")
# The product questions that the detector learned from have no commas in their numbers.
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3})")
_WORD = re.compile(r"[^\W_]+(?:(?:'|(?<=\d)\.(?=\d))[^\W_]+)*|[$%.]")
_ENDS = bytes.maketrans(b"?!`", b"..'")
_CLITICS = frozenset(["s", "t", "m", "re", "ve", "ll", "d"])
_MARKS = frozenset(".$%")
_CONTRACTIONS = {
    word.replace("'", ""): word
    for word in """
    ain't aren't can't couldn't didn't doesn't don't hadn't hasn't haven't he's here's i'm i've isn't she's shouldn't
    that's there's they'll they're they've wasn't we've weren't what's who's won't wouldn't you'd you'll you're you've
    """.split()  # noqa: SIM905
}
_NOT_BARE = _CLITICS | _MARKS | set(_CONTRACTIONS)
_BREAKS = re.compile(r"\.[^\w$%]*\.")


def words_of(text: str) -> list[str]:
    """Return the lower-case words of `text`, with `BREAK` between sentences and nowhere else.

    >>> words_of("“DOESN’T it fit?!” It&#39;s 3.5 in, Café size...")
    ["doesn't", 'it', 'fit', '.', "it's", '3.5', 'in', 'cafe', 'size']
    """
    if "&" in text:
        text = html.unescape(html.unescape(text))  # exports often escape twice
    if "<" in text:
        text = _TAG.sub(" ", text)
    if not text.isascii():
        text = _SIGN.sub(" ", _APOSTROPHE.sub("'", text))
        text = _INVISIBLE.sub("", unicodedata.normalize("NFKD", text))
    if "," in text:
        text = _THOUSANDS.sub("", text)
    text = text.lower().encode(errors="replace").translate(_ENDS).decode()
    words: list[str] = _WORD.findall(_BREAKS.sub(BREAK, text))
    while words and words[-1] == BREAK:
        words.pop()
    return words[1:] if words and words[0] == BREAK else words


def plain(text: str) -> str:
    """Return `words_of(text)` as one string.

    >>> plain("Really?? Yes!")
    'really . yes'
    """
    return " ".join(words_of(text))


def bare(words: list[str]) -> list[str]:
    """Return words without marks, and with one spelling of each contraction, so that punctuation tells nothing.

    >>> bare(words_of("I m sure. Dont pay $5!"))
    ["i'm", 'sure', "don't", 'pay', '5']
    """
    if _NOT_BARE.isdisjoint(words):
        return words
    kept: list[str] = []
    for word in words:
        if word in _CLITICS and kept and _is_contraction(kept[-1], word):
            kept[-1] += f"'{word}"
        elif word not in _MARKS:
            kept.append(_CONTRACTIONS.get(word, word))
    return kept


def _is_contraction(word: str, clitic: str) -> bool:
    """A lone "t", "m" or "d" may be a letter, as in "t shirt", so it joins only a known contraction."""
    return clitic in ("s", "re", "ve", "ll") or f"{word}{clitic}" in _CONTRACTIONS


def passages(words: list[str], longest: int) -> list[list[str]]:
    """Cut words into passages of at most `longest`, between sentences where possible.

    >>> passages("a b c . d e f g h".split(), 5)
    [['a', 'b', 'c'], ['d', 'e', 'f', 'g', 'h']]
    """
    parts = []
    start = 0
    while len(words) - start > longest:
        # Leave at least a third for the last passage, since a few words are hard to judge.
        end = start + min(longest, (len(words) - start) * 2 // 3)
        end = next((at for at in range(end, start + longest // 3, -1) if words[at] == BREAK), end)
        parts.append(words[start:end])
        start = end + 1 if words[end] == BREAK else end
    return [*parts, words[start:]]


def spoken_words(text: str) -> list[str]:
    """Return `words_of(text)` without any marks.

    >>> spoken_words("Alex-plain later. OK?")
    ['alex', 'plain', 'later', 'ok']
    """
    return [word for word in words_of(text) if word[0].isalnum()]
