"""What stands above a script and is not spoken: its title, its authors, details of the episode and the cast."""

import re
from collections.abc import Sequence

from rimshot.dialogue.layout import ScriptRow, is_division
from rimshot.dialogue.speakers import could_be_name, is_name, speaker_and_words
from rimshot.files.documents.paragraph import HEADING

_MOST_TITLE_ROWS = 8
_LONGEST_TITLE = 60
_WORK = r"written|screenplay|teleplay|story|created|play|sketch|comedy|farce|drama|script|pilot|monologue|talk"
_BYLINE = re.compile(rf"(?i:(?:(?:an? (?:[\w-]+ )?|original )?(?:{_WORK})(?: in \w+ acts?)? )?by):?( [A-Z].*)?")
_FOUNTAIN_KEY = re.compile(r"(?:title|credit|authors?|source|draft date|date|contact|copyright|notes):", re.IGNORECASE)
_DETAIL = re.compile(
    r"(?P<key>title|authors?|date|podcast|show|episode(?: #?\d+)?|season|duration|length|recorded|time|place|location"
    r"|(?P<role>(?:co-?)?hosts?|guests?|cast|characters|speakers|participants)): +(?P<value>.*[^.?!])",
    re.IGNORECASE,
)
_CAST_HEADING = re.compile(r"(?:the )?(?:cast(?: of characters| list)?|characters|dramatis person(?:ae|æ)):?", re.I)
_CAST_ENTRY = re.compile(r"(?:[-•*] +)?(?P<name>.+?)(?:(?P<separator>[,:]| \(| ?[–—]| --? |\s\s|\.{3}).*[^?!])?")


def front_matter_length(rows: Sequence[ScriptRow]) -> int:
    """Return how many rows come before the script itself."""
    length = _fountain_title_length(rows) or _length_to_authors(rows)
    for length_of in (_length_to_last_detail, _length_to_end_of_cast, _length_to_last_detail):
        length += length_of(rows[length:])
    # A script of one short speech may look like any of these.
    return length if length < len(rows) else _fountain_title_length(rows)


def _fountain_title_length(rows: Sequence[ScriptRow]) -> int:
    """Fountain's title page is a block of keys, whose values may be indented below them."""
    if len(rows) < 2 or not rows[0].text.lower().startswith("title:"):
        return 0
    for at, row in enumerate(rows[1:], 1):
        if row.spaced or not (_FOUNTAIN_KEY.match(row.text) or row.indent > rows[0].indent):
            return at
    return len(rows)


def _could_be_title(row: ScriptRow) -> bool:
    is_short = len(row.text) <= _LONGEST_TITLE and not row.text.endswith((".", ","))
    return is_short and not is_division(row) and not speaker_and_words(row.text)[0]


def _length_to_authors(rows: Sequence[ScriptRow]) -> int:
    for at, row in enumerate(rows[:_MOST_TITLE_ROWS]):
        byline = _BYLINE.fullmatch(row.text)
        if byline and not byline[1]:
            has_author = at + 2 < len(rows) and could_be_name(rows[at + 1].text)
            return at + 2 if has_author else 0
        if byline and could_be_name(byline[1].strip()) and not row.text.endswith("."):
            goes_on = at + 1 < len(rows) and not rows[at + 1].spaced and rows[at + 1].text[0].islower()
            return 0 if goes_on else at + 1
        if not _could_be_title(row):
            break
    return 0


def _length_to_last_detail(rows: Sequence[ScriptRow]) -> int:
    """Count rows like "Guest: Ana Ruiz", and a title right above them."""
    first = 1 if rows and _could_be_title(rows[0]) and (rows[0].style == HEADING or is_name(rows[0].text)) else 0
    stop = first
    while stop < len(rows) and _is_detail(rows[stop], rows[stop + 1 :]):
        stop += 1
    return stop if stop - first > 1 or (stop > first and stop < len(rows) and rows[stop].spaced) else 0


def _is_detail(row: ScriptRow, later: Sequence[ScriptRow]) -> bool:
    detail = _DETAIL.fullmatch(row.text)
    if detail is None or (later and not later[0].spaced and later[0].text[0].islower()):
        return False
    if detail["role"]:
        names = [name.strip() for name in detail["value"].split(",")]
        speaks_later = any(other.text.startswith(f"{detail['key']}:") for other in later)
        return all(map(is_name, names)) and (" " in names[0] or not speaks_later)
    return True


def _length_to_end_of_cast(rows: Sequence[ScriptRow]) -> int:
    for at, row in enumerate(rows[:_MOST_TITLE_ROWS]):
        if _CAST_HEADING.fullmatch(row.text):
            entries = _cast_length(rows[at + 1 :])
            return at + 1 + entries if entries else 0
        if not _could_be_title(row):
            break
    return 0


def _cast_length(rows: Sequence[ScriptRow]) -> int:
    """Return how many rows list the cast. The list ends before any row that might be spoken."""
    is_one_block = len(rows) > 1 and not rows[1].spaced
    names = set()
    described = 0  # opening rows like "ANA, a nurse", which cannot be a speech or the name above one
    for at, row in enumerate(rows):
        if is_division(row) or row.style == HEADING or (is_one_block and at > 0 and row.spaced):
            return at
        entry = _CAST_ENTRY.fullmatch(row.text)
        if entry is None or not is_name(entry["name"]) or entry["name"].casefold() in names:
            break
        names.add(entry["name"].casefold())
        if described == at and entry["separator"] and not speaker_and_words(row.text)[0]:
            described += 1
    return described
