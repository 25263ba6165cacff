"""Yes and no, as people and programs write them in a cell."""

import re

_HUMOROUS = r"(?:humou?r(?:ous)?|funny|laugh(?:ter|ed)?|joke)"
_YES = re.compile(rf"true|t|yes|y|{_HUMOROUS}")
_NO = re.compile(rf"false|f|no|n|serious|(?:non?|not|un)[ _-]?(?:a )?{_HUMOROUS}")

SPELLINGS = "1 and 0, true and false, yes and no, or joke and serious"
# The columns that say whether a text is a joke.
LABEL_NAMES = ("label", "is_joke", "joke", "humor", "is_humor", "humorous")


def yes_or_no(cell: str) -> bool | None:
    """Return what a cell says, or None if it says neither. A humorous text is a yes.

    >>> [yes_or_no(cell) for cell in ("TRUE", " 1,0", "0E+00", "Not funny", "maybe", "2")]
    [True, True, False, False, None, None]
    """
    answer = cell.strip().casefold()
    if _YES.fullmatch(answer):
        return True
    if _NO.fullmatch(answer):
        return False
    try:
        number = float(answer.replace(",", "."))
    except ValueError:
        return None
    return {1.0: True, 0.0: False}.get(number)
