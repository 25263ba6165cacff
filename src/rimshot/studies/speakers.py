"""Who speaks: main speakers, GUEST and MULTI (Purandare & Litman 2006, section 4), and the genders that were given."""

import os
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from rimshot.dialogue.labelling import MULTI
from rimshot.errors import RimshotError, offering
from rimshot.tables.read import Layout, read_cells
from rimshot.tables.table import Column, MissingColumn, text_of

GUEST = "GUEST"
UNKNOWN = "UNKNOWN"
POOLS = (GUEST, MULTI, UNKNOWN)

_COLUMNS = [
    Column("speaker", ("speaker", "name", "character", "participant"), preferred=True),
    Column("gender", ("gender", "sex"), preferred=True),
]
_GENDERS = {
    **dict.fromkeys(("m", "man"), "male"),
    **dict.fromkeys(("f", "w", "woman"), "female"),
    **dict.fromkeys(("?", "-", "na", "n/a", "unknown"), ""),
}
_EVERYONE = ("multi", "all", "both", "everyone", "everybody", "all together", "alltogether")


def key_of(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split()).rstrip(".")


def people(speakers: Sequence[str | None]) -> list[str]:
    """Give each person one spelling, and call several at once MULTI.

    >>> people(["Ross", "Joey", "ROSS", "Ross & Joey", "JOEYANDROSS", "Sandy", None])
    ['Ross', 'Joey', 'Ross', 'MULTI', 'MULTI', 'Sandy', 'UNKNOWN']
    """
    spellings = {"": UNKNOWN, "unknown": UNKNOWN, "guest": GUEST} | dict.fromkeys(_EVERYONE, MULTI)
    keys = {name: key_of(name or "") for name, _ in Counter(speakers).most_common()}
    for name, key in keys.items():
        spellings.setdefault(key, (name or "").strip())

    def is_several(key: str) -> bool:
        splits = (re.split(joint, key) for joint in (r" ?(?:\band\b|[&,/+]) ?", "and"))
        return any(len(parts) > 1 and all(part and part in spellings for part in parts) for parts in splits)

    named = {name: MULTI if is_several(key) else spellings[key] for name, key in keys.items()}
    return [named[name] for name in speakers]


def speaker_groups(persons: Sequence[str], guest_share: float) -> list[str]:
    guests = {name for name, count in Counter(persons).items() if count / len(persons) < guest_share} - {*POOLS}
    return [GUEST if name in guests else name for name in persons]


@offering("encoding")
def read_genders(source: str | os.PathLike[str] | Mapping[str, str], encoding: str | None = None) -> dict[str, str]:
    if isinstance(source, Mapping):
        return genders_by_key(source.items(), "The mapping of speakers")
    try:
        rows = read_cells(source, _COLUMNS, Layout(encoding=encoding))
    except MissingColumn:
        raise RimshotError(
            f"{source} is no table of speakers. It needs one speaker and one gender column, under those names."
        ) from None
    return genders_by_key(rows, os.fspath(source))


def genders_by_key(rows: Iterable[Sequence[object]], source: str) -> dict[str, str]:
    genders: dict[str, str] = {}
    for name, given in (map(text_of, row) for row in rows):
        gender = _GENDERS.get(key_of(given), key_of(given))
        if name.strip() and gender and genders.setdefault(key_of(name), gender) != gender:
            raise RimshotError(f"{source} gives {name} two genders. Give each person one row and a name of their own.")
        if gender == "all":
            raise RimshotError(f"{source} gives {name} the gender 'all', which stands for everyone here. Rename it.")
    return genders
