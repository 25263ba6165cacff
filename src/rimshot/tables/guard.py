"""The apostrophe that keeps a spreadsheet from running a cell of CSV as a formula."""

import re

_GUARD = "'"
# Found in any text that holds a guarded cell.
GUARD_MARK = r"'(?:[=+\-@]|\s+[=+\-@]|[ \t]*[\r\n])"
# A quick test, before the patterns, for whether a cell could need the guard.
RISKY_STARTS = frozenset("=+-@' \t\r\n")

# A formula that is already behind apostrophes gets one more, so that taking one off always gives the cell back.
_FORMULA = re.compile(r"'*\s*([=+\-@].+)", re.DOTALL)
# Amounts, phone numbers, bare punctuation and the ="007" by which exports keep zeros name no function, cell or program.
_HARMLESS = re.compile(r'[+-][$€£¥]?[\d\s().,:/-]*(?:[eE][+-]?\d+)?[%$€£¥]?\s*|[+\-@][\W_]*|="[\w +./-]*"')


def guarded(text: str) -> str:
    """Return a cell's text, behind an apostrophe if a spreadsheet would take it for a formula.

    >>> [guarded(text) for text in ("=1+1", "@shop hello", "-5.5", "+49 30 12340")]
    ["'=1+1", "'@shop hello", '-5.5', '+49 30 12340']
    """
    return _GUARD + text if _needs_guard(text) else text


def unguarded(text: str) -> str:
    """Undo `guarded`, and leave every other apostrophe."""
    return text[1:] if text.startswith(_GUARD) and _needs_guard(text) else text


def _needs_guard(text: str) -> bool:
    formula = _FORMULA.fullmatch(text)
    return formula is not None and not _HARMLESS.fullmatch(formula[1])
