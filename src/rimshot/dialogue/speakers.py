"""Telling a speaker's name from words that only look like one."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

_MOST_NAME_WORDS = 7
_MOST_LOWER_CASE_WORDS = 5
_LONGEST_NAME = 50
# A line this long may have been wrapped.
_FULL_LINE = 45
NAMED_SHARE_OF_A_SCRIPT = 0.25
_NAMED_SHARE_OF_A_PLAY = 0.5


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_PARTICLES = _words("and & of the van von der den de del della di da du dos la le ter ten al el bin ibn y")
_TITLES = _words("mr mrs ms mx dr prof st jr sr sgt lt col capt cpt gen det rev fr sen rep gov hon mme mlle sra insp")
# Words of a clause, or that lead one in: "Here's the thing:", "Listen:".
_NO_NAME = _words(
    """i we it he she they you this that that's there here here's it's i'm there's what why how when if because but so
    then now also again is are was were be have has had do did said say says asked told goes went thought think know
    mean like listen look see remember imagine wait okay ok well yes no oh please sorry thanks seriously honestly
    anyway note ps warning reminder update example fact idea news thing things problem rule rules step tip lesson
    reason reasons answer plan point result advice translation spoiler word words number first second third finally
    two three http https"""
)
_REPLIES = _words("yeah yep nope right sure exactly absolutely good great fine nice cool wow really um uh hmm hi hello")
_PRONOUNS = _words("i we he she they you")
_LEADS_ON = _words("a an the one two my your his her our their this that of to in for with and or but is was")

SOUND_WORD = (
    r"(?:(?:laugh|chuckl|giggl|applau|clap|cheer|sigh|cough|breath|gasp|groan|sniff|whisper|nois|music|paus|silen"
    r"|vocal|scream|grunt|scoff)\w*|(?:lol|sil|unk|beat|speech|inaudible|unintelligible|crosstalk)\b)"
)
# A nickname may be in quotes.
_WORD = r"(?:[^\s:：()\[\]{}<>\"“”!?;=…]{1,40}|[\"“]\w{1,20}[\"”])"
_NAME = rf"(?P<name>{_WORD}(?: {_WORD}){{0,{_MOST_NAME_WORDS}}}?)"
# An accent may be a character of its own, after its letter.
_CAPITAL = r"(?:[^\W\da-z]|[\u0300-\u036f])"
_CAPITALS = rf"(?:Ma?c)?{_CAPITAL}{{3,30}}"
_TITLE = r"(?:(?i:mrs?|ms|dr|st)\. )"
_ASIDE = r"(?:\([^()\n]*\)|\[[^\[\]\n]*\])"
_CLOCK = r"\d+:\d\d(?::\d\d)?(?:[.,]\d+)?(?: ?[AP]M)?"
# A bullet, a line's number, a time or a direction may come before the name.
_OPENING = rf"\s*(?:(?:>>|[-–—•♪>*]|\d+[.)](?!\d)|\d+\s\s|{_CLOCK}\s|{_ASIDE})\s*){{0,3}}"
# Not the colon of a time, an address or a smiley.
_COLON = r"\s{0,9}(?:：|(?!(?<=\d):\d)(?!(?<=\s):(?!\s|\w\w|$)):(?!//|\\|:|[()](?:\s|$)|[DP]$|-[()]))"
_LABELS = [
    re.compile(rf"{_OPENING}{_NAME}(?:\s*{_ASIDE}){{0,3}}{_COLON}"),
    re.compile(rf"{_OPENING}[\[(<]{_NAME}(?:[\])>]\s?:|:[\])>])"),
    re.compile(rf"{_OPENING}[\[(<](?P<name>(?i:speaker|spk)[ _-]?(?:\d+|[A-Z]))[\])>]"),
    re.compile(rf"{_NAME}\s{{2,}}{_CLOCK}$"),  # a meeting's transcript
]
# These set off a name only in a script that uses them throughout.
_AFTER_TAB = re.compile(rf"{_OPENING}{_NAME}(?: {_ASIDE})?(?<![.,])\s{{2,}}")
# One space is all that a PDF keeps of a short tab.
_AFTER_CAPITALS = re.compile(
    rf"(?P<name>{_TITLE}?{_CAPITALS}(?: {_CAPITALS}){{0,2}}) (?=(?:{_ASIDE} )?(?:I |[A-Z][a-z'’]|[A-Z]{{2}}[.!?]))"
)
_AFTER_DASH = re.compile(rf"{_OPENING}{_NAME}(?: {_ASIDE})?(?: --? |\s?[–—]\s?)")
_AFTER_STOP = re.compile(
    rf"\s*(?P<name>{_TITLE}?(?:Ma?c|[OD]['’])?{_CAPITAL}{{2,}}(?: (?:{_CAPITAL}|\d)+){{0,3}})"
    rf"(?: {_ASIDE})?\. "
)
# A printed play has names in small capitals, which are saved as small letters.
_SMALL_CAPITALS = re.compile(rf"(?P<name>{_TITLE}?(?!{_TITLE})[^\s.]+(?: [^\s.]+){{0,2}}?)(?: {_ASIDE})?\. ")
# Captions put sounds and manners in brackets too.
_AFTER_BRACKETS = re.compile(
    rf"\s*[\[<](?=[^\Wa-z])(?!(?i:(?:\w+ )?{SOUND_WORD})){_NAME}(?i:(?<!ing)(?<!ly))[\]>] (?=\S)"
)
_SMALL_LETTERS_OF_A_NAME = re.compile(
    r"^(?:Ma?c|D[aeiu]|L[ae]|Van|Fitz|[a-z]{1,2}['’-]?)(?=\w\w)|(?:['’]s|nd|rd|st|th)$"
)
_HOUSE_STYLES = [[_AFTER_TAB, _AFTER_CAPITALS], [_AFTER_DASH], [_AFTER_STOP], [_AFTER_BRACKETS]]


def is_name(text: str) -> bool:
    """Tell whether some words are written as a name is.

    >>> [is_name(text) for text in ("Mrs. van der Berg", "COP #2", "ana", "Listen", "No. Ben")]
    [True, True, False, False, False]
    """
    words = text.split()
    if not _is_shaped_like_a_name(words) or ("," in text and not is_in_capitals(text)):
        return False
    has_capitals = all(word in _PARTICLES or _has_capital(word) for word in words) and _has_capital(words[-1])
    has_capitals = has_capitals and words[0] != "and"
    keys = [_key(word) for word in words if not word.isdigit()]
    is_lead_in = all(key in _NO_NAME or key in _LEADS_ON for key in keys) and not _is_short_name(text)
    return has_capitals and not is_lead_in


def could_be_name(text: str) -> bool:
    """Tell whether some words could stand for a speaker, in any letter case.

    >>> [could_be_name(text) for text in ("ana", "Old man", "me", "Here's the thing", "and Ben")]
    [True, True, True, False, False]
    """
    if is_name(text):
        return True
    words = text.split()
    if not _is_shaped_like_a_name(words) or len(words) > _MOST_LOWER_CASE_WORDS:
        return False
    is_clause = words[0].lower() == "and" or any(_key(word) in _NO_NAME for word in words)
    return _is_short_name(text) or not is_clause


def is_in_capitals(name: str) -> bool:
    """
    >>> [is_in_capitals(name) for name in ("ZOË", "McCOY", "ANA and de la CRUZ", "Ana", "007")]
    [True, True, True, False, False]
    """
    words = [word for word in name.split() if word not in _PARTICLES and _key(word) not in _TITLES]
    stems = [_SMALL_LETTERS_OF_A_NAME.sub("", word) for word in words]
    return " ".join(stems).isupper() and sum(map(str.isupper, name)) > sum(map(str.islower, "".join(words)))


def _key(word: str) -> str:
    return word.lower().replace("’", "'").replace(".", "").strip(",")


def _has_capital(word: str) -> bool:
    """Digits, and alphabets without capitals, pass."""
    return not word[0].islower() or not word.islower()


def _is_short_name(text: str) -> bool:
    """A letter, a number, a pronoun, or a word in capitals such as ONE or SECOND."""
    key = _key(text)
    if re.fullmatch(r"(?:no|number) \d+|00\d", key):
        return True
    return len(key) == 1 or key in _PRONOUNS or key in ("her", "answer") or (text.isupper() and key not in ("ps", "ok"))


def _is_shaped_like_a_name(words: Sequence[str]) -> bool:
    text = unicodedata.normalize("NFC", " ".join(words))
    has_letter = re.search(r"[^\W\d_]|^(?:#|00)\d+$", text) is not None
    if len(text) > _LONGEST_NAME or not has_letter or not re.fullmatch(rf'(?=[\w#@"“]){_WORD}(?: {_WORD})*', text):
        return False
    if re.fullmatch(r'["“]\w+["”]', text):
        return False
    # A full stop ends a sentence, unless it ends a title, an initial or "No. 2".
    stops = re.findall(r"(\S+)\.(?= \D)", text)
    is_one_phrase = all(_key(word) in _TITLES or len(word.rpartition(".")[2]) == 1 for word in stops)
    return is_one_phrase and len(words) <= _MOST_NAME_WORDS


def _label(line: str, patterns: Sequence[re.Pattern[str]]) -> re.Match[str] | None:
    for pattern in patterns:
        found = pattern.match(line)
        if found and could_be_name(found["name"]):
            return found
    return None


def speaker_and_words(line: str) -> tuple[str | None, str]:
    """Split a line that stands alone. Here a name needs its capitals.

    >>> speaker_and_words("[SPEAKER_00]: Hi"), speaker_and_words("At 10:30 we left")
    (('SPEAKER_00', 'Hi'), (None, 'At 10:30 we left'))
    """
    found = _label(line, _LABELS)
    if found and is_name(found["name"]) and line[found.end() :].strip():
        return found["name"], line[found.end() :].lstrip()
    return None, line


def speakers_and_words(lines: Sequence[str], may_wrap: bool = True) -> list[tuple[str | None, str]]:
    """Split each line of one script. The other lines settle what one alone leaves open.

    `may_wrap` says that a sentence may run on from one line to the next.

    >>> speakers_and_words(["Ana: I have only one", "worry: you.", "ben:Me?"])
    [('Ana', 'I have only one'), (None, 'worry: you.'), ('ben', 'Me?')]
    """
    labels = [_label(line, _LABELS) for line in lines]
    labels = _with_house_style(lines, labels)
    names = [label["name"] for label in labels if label]
    counts = Counter(name.casefold() for name in names)
    is_script = len(names) >= NAMED_SHARE_OF_A_SCRIPT * len(lines)
    is_lower_case = bool(names) and not is_name(names[0])
    split: list[tuple[str | None, str]] = []
    for at, (line, label) in enumerate(zip(lines, labels, strict=True)):
        if label is None:
            split.append((None, line))
            continue
        name = label["name"]
        words = line[label.end() :].lstrip()
        recurs = counts[name.casefold()] > 1
        # "I have only one / worry: you."
        goes_on = may_wrap and at > 0 and _breaks_off(lines[at - 1]) and words[:1].islower()
        if is_script:
            is_prose = goes_on and re.search(r"[.?!,]", words) is not None
            is_speaker = is_name(name) or recurs or is_lower_case or not is_prose
        else:
            is_speaker = is_in_capitals(name) or ((is_name(name) or recurs) and not goes_on)
        split.append((name, words) if is_speaker else (None, line))
    return split


def _with_house_style(lines: Sequence[str], labels: list[re.Match[str] | None]) -> list[re.Match[str] | None]:
    """Add the labels of a script that sets names off by a tab, a dash, a full stop or brackets."""
    for patterns in _HOUSE_STYLES:
        found = [_label(line, patterns) for line in lines]
        names = [label["name"] for label in found if label]
        recurs = len(names) > len(set(names)) > 1
        is_all = len(names) == len(lines) and all(map(is_name, names))
        is_cast = recurs or is_all or all(map(is_in_capitals, names))
        has_colons = sum(label is not None for label in labels) >= len(names) / 2
        if len(names) >= max(2, len(lines) / 8) and is_cast and not has_colons:
            return [label or other for label, other in zip(found, labels, strict=True)]
    return labels if any(labels) else _small_capital_labels(lines)


def _small_capital_labels(lines: Sequence[str]) -> list[re.Match[str] | None]:
    """In "Hobbs. Tea is served.", the name looks like a sentence. So most lines must open with one that recurs."""
    found = [_label(line, [_SMALL_CAPITALS]) for line in lines]
    counts = Counter(label["name"] for label in found if label and is_name(label["name"]))
    cast = {name for name, count in counts.items() if count > 1 and _key(name) not in _REPLIES}
    if len(cast) < 2 or sum(counts[name] for name in cast) < _NAMED_SHARE_OF_A_PLAY * len(lines):
        return [None] * len(lines)
    return [
        label if label and label["name"] in counts and _key(label["name"]) not in _REPLIES else None for label in found
    ]


def _breaks_off(line: str) -> bool:
    """Tell whether a line ends in the middle of a sentence."""
    if not re.search(r"[\w,]$", line[-1:]):
        return False
    return len(line) >= _FULL_LINE or line.split()[-1].lower() in _LEADS_ON
