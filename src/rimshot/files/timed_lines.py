"""The marks of annotations that have one label a line, which a table or a list can resemble."""

import re
from itertools import pairwise
from typing import Literal

from rimshot.clock import seconds_of

NUMBER = r"\d+(?:[.,]\d+)?(?:[eE][+-]?\d+)?"
TIMED_LABEL = re.compile(rf"\s*({NUMBER})\s+({NUMBER})(?:\s+(.*))?$")
# In ELAN's export, the words before the dash are in the language of its menus.
TIME_HEADING = re.compile(r"[^\t,;]+ - (?:hh:mm:ss\.ms|ss\.msec|msec|PAL|NTSC)\b[^\t,;]*")

_TIME = rf"(?:\d+:\d+:\d+[:;]\d+|(?:\d+:){{0,2}}{NUMBER})"
_EXPORTED = re.compile(rf"(?P<tier>(?:[^\t]*\t){{0,2}}?)(?P<start>{_TIME})\t(?P<end>{_TIME})(?:\t|$)")
# As ELAN writes CSV, or as a spreadsheet saves its export again.
_DELIMITED_EXPORTS = {
    delimiter: re.compile(rf'(?:(?:"[^"]*"|[^"{delimiter}]*){delimiter}){{0,2}}(?:"?{_TIME}"?{delimiter}){{2}}')
    for delimiter in "\t;,"
}
_SPREADSHEET_ERROR = re.compile(r"#[A-Z/\d]+[!?]?\t")
_THREE_TIMES = re.compile(rf"(?:{_TIME}\t){{3}}")
_TWO_CLOCKS = re.compile(r"(?:[^\t]*\t){0,2}(?:\d\d:\d\d:\d\d\.\d{3}\t(?:[\d.]+\t){0,2}){2}")


def is_remark(line: str) -> bool:
    """Audacity puts a label's frequencies after a backslash, and ELAN its media after a hash."""
    is_marked = line.startswith(("\\", "#", '"#')) and not _SPREADSHEET_ERROR.match(line)
    return is_marked or not line.strip(" \t,;")


def export_delimiter(line: str) -> str | None:
    """Return what separates the cells of a line of ELAN's export, or None if it is no such line."""
    for delimiter, pattern in _DELIMITED_EXPORTS.items():
        if pattern.match(line) or (delimiter in line and TIME_HEADING.search(line)):
            return delimiter
    return None


def timed_format(opening: str, *, is_annotation: bool) -> Literal["spans", "elan export"] | None:
    """Return the format of some whole lines. Unless they are known to be an annotation, they must all look like one."""
    lines = [line for line in opening.split("\n") if not is_remark(line)]
    if not lines:
        return None
    first = lines[0]
    if len(TIME_HEADING.findall(first)) >= 2 or all(map(_TWO_CLOCKS.match, lines)):
        return "elan export"
    if TIMED_LABEL.match(first) and not _THREE_TIMES.match(first):
        labels = [("", *found.group(1, 2)) for found in map(TIMED_LABEL.match, lines) if found]
        return "spans" if is_annotation or _run_in_order(labels, lines) else None
    if _EXPORTED.match(first):
        labels = [found.group("tier", "start", "end") for found in map(_EXPORTED.match, lines) if found]
        return "elan export" if is_annotation or _run_in_order(labels, lines) else None
    return "elan export" if is_annotation and export_delimiter(first) else None


def _run_in_order(labels: list[tuple[str, ...]], lines: list[str]) -> bool:
    """Tell whether every line has a tier, a start and an end, and most labels follow the last one in their tier."""
    if len(labels) < len(lines):
        return False
    try:
        times = [(tier, seconds_of(start), seconds_of(end)) for tier, start, end in labels]
    except ValueError:
        return False
    if any(end < start for _, start, end in times) or all(end == start for _, start, end in times):
        return False
    # Ids and counts are whole numbers too, so such labels must not even overlap.
    is_whole = all(start.isdigit() for _, start, _ in labels)
    follows = [
        later_start >= (end if is_whole else start)
        for (tier, start, end), (later_tier, later_start, _) in pairwise(times)
        if tier == later_tier
    ]
    if not follows:
        # With nothing to compare, only tabs and times to the millisecond tell.
        return all(re.search(r"(?:^|\t)\d+[.,]\d+\t\d+[.,]\d{3,}\t", line) for line in lines)
    return follows.count(True) > 0.75 * len(follows)
