"""The encoding of a text file: the right one, or a refusal."""

import codecs
import re
from pathlib import Path

from rimshot.errors import Fix, RimshotError

_BLOCK = 1 << 16
_AS_LIKELY = 0.8
_USUAL = "Windows-1252"
_REPLACEMENT = "\ufffd"
_OPTION = Fix("encoding", otherwise="Save it as UTF-8.")
_NAME_IT = "Save it as UTF-8, or name its encoding with {}, such as cp1252, cp1250, mac-roman or gbk."

# The Windows code pages agree on these, so they tell nothing.
_PUNCTUATION = re.compile("[‘’“”„–—…•«»\xa0\xad]")
# DOS code pages read other alphabets as pieces of boxes.
_LETTER_OR_BOX = re.compile(r"[\w─-▟]")
_SMALL = "àáâãäåæçèéêëíîïñòóôõöøœùúûüšß"
_CAPITAL = "ÀÁÂÄÅÆÇÈÉÍÑÓÖØŒÚÜŠ"
_SIGNS = "¡¿§°£€¢¥©®™½¼¾±÷µº²³"
# What English has nowhere, even in its loan words and names.
_NOT_ENGLISH = re.compile(
    rf"""
      [^\0-\x7f{_SMALL}{_CAPITAL}{_SIGNS}´·×]
    | [{_SMALL}{_CAPITAL}]{{3}} | ø[{_SMALL}] | (?<!ç)õ | ñ[^aeiouáéíóú] | (?<![aeiou])š  # accents in the wrong company
    | [a-z{_SMALL}][{_CAPITAL}]                                                         # a capital inside a word
    | [a-z{_SMALL}][{_SIGNS}][a-z{_SMALL}] | [£¥][a-z]{{2}} | [a-z]{{3}}³ | \w[¡¿]      # a sign in a letter's place
    | [±¼½¾÷]{{2}}
    """,
    re.VERBOSE,
)
# Real exports hold some junk.
_MOST_ODD_SHARE = 0.25


def encoding_of(path: Path, name: str, chosen: str | None = None) -> str:
    """Return Python's name for the `chosen` encoding, or else the file's own. `name` is the file's, for messages."""
    if chosen is None and _is_utf8(path):
        return "utf-8"
    try:
        encoding = codecs.lookup(chosen or _detected(path, name)).name
        is_whole = _decodes(path, encoding)
    except (LookupError, ValueError):
        raise RimshotError(f"{chosen} is not an encoding. Try utf-8 or cp1252.") from None
    if not is_whole:
        raise _undecodable(path, name, encoding)
    return encoding


def _detected(path: Path, name: str) -> str:
    import chardet

    content = path.read_bytes()
    guesses = chardet.detect_all(content, ignore_threshold=True, max_bytes=len(content), prefer_superset=True)
    best = guesses[0]["encoding"]
    if best is None:
        raise RimshotError(f"{name} is not text in a known encoding.", _NAME_IT, _OPTION)
    if best.lower().startswith(("utf-16", "utf-32")):
        return best
    if _is_mostly_utf8(content):
        raise _undecodable(path, name, "utf-8")

    least = _AS_LIKELY * guesses[0]["confidence"]
    likely = [guess for guess in guesses if guess["confidence"] >= least]
    if all(guess["language"] != "en" for guess in likely):
        return best
    # English reads alike in most encodings, so it outvotes a few foreign names and leaves their letters to chance.
    for encoding in (_USUAL, best):
        is_likely = any(guess["encoding"] == encoding for guess in likely)
        if is_likely and _reads_as_english(content.decode(encoding, "replace")):
            return encoding
    raise RimshotError(f"{name} is not UTF-8, and has too few accents to show which encoding it is.", _NAME_IT, _OPTION)


def _reads_as_english(text: str) -> bool:
    pieces = _PUNCTUATION.sub(" ", text).split()
    words = [piece for piece in pieces if not piece.isascii() and _LETTER_OR_BOX.search(piece)]
    odd = [word for word in words if _NOT_ENGLISH.search(word)]
    return len(odd) <= _MOST_ODD_SHARE * len(words)


def _undecodable(path: Path, name: str, encoding: str) -> RimshotError:
    text = path.read_bytes().decode(encoding, "replace")
    line = text.partition(_REPLACEMENT)[0].count("\n") + 1 if _REPLACEMENT in text else 1
    return RimshotError(
        f"{name}, line {line}, is not {encoding.removesuffix('-sig')} text.",
        "Retype the odd character there, or name the right encoding with {}.",
        _OPTION,
    )


def _is_utf8(path: Path) -> bool:
    with path.open("rb") as file:
        opening = file.read(_BLOCK)
    # English in UTF-16 is valid UTF-8 too, with a zero beside each letter.
    return opening.count(0) <= len(opening) // 10 and _decodes(path, "utf-8")


def _decodes(path: Path, encoding: str) -> bool:
    """Read in blocks, so that the usual file never has to fit in memory."""
    try:
        with path.open(encoding=encoding, newline="") as file:
            while file.read(_BLOCK):
                pass
    except UnicodeError:
        return False
    return True


def _is_mostly_utf8(content: bytes) -> bool:
    """Another encoding would fit such a file's stray bytes, and garble all its good ones."""
    text = content.decode("utf-8", "replace")
    stray = text.count(_REPLACEMENT)
    beyond_ascii = len(text) - len(text.encode("ascii", "ignore"))
    return 0 < stray <= beyond_ascii / 2
