"""A sheet's numbers as their number formats show them."""

import re
from dataclasses import dataclass
from decimal import Decimal
from functools import cache

# Quoted text, an escaped character, a currency in brackets, a colour or padding, or any single character.
_TOKEN = re.compile(
    r'"(?P<quoted>[^"]*)"|\\(?P<escaped>.)|\[\$(?P<currency>[^\]-]*)[^\]]*\]|\[[^\]]*\]|[_*].|(?P<bare>.)'
)
_DIGIT = "\0"


class FormattedNumber:
    """A number that CSV writes as `shown`. Typed formats write the number."""

    shown: str


class _FormattedInt(int, FormattedNumber):
    pass


class _FormattedFloat(float, FormattedNumber):
    pass


@dataclass(frozen=True, slots=True)
class _Format:
    """`template` is the literal text, with `_DIGIT` for each place before the decimal point."""

    template: str
    whole_digits: int
    decimals: int
    is_percent: bool


def formatted(number: int | float, code: str) -> int | float | str:
    """Return a number that knows how it is shown. One padded with zeros is a code, such as a postcode, so it is text.

    Digits are never rounded away, and thousands are not grouped.

    >>> formatted(7, "000"), formatted(0.15, "0%").shown, formatted(-1234.5, '"$"#,##0.00').shown
    ('007', '15%', '-$1234.50')
    """
    format = _parsed(code)
    if format is None:
        return number
    exact = Decimal(abs(number) if isinstance(number, int) else f"{abs(number):.15g}")  # later digits are noise
    whole, _, fraction = f"{exact.scaleb(2) if format.is_percent else exact:f}".partition(".")
    fraction = fraction.rstrip("0").ljust(format.decimals, "0")
    text = _filled_in(format.template, whole.zfill(format.whole_digits), f".{fraction}" if fraction else "")
    shown = f"-{text}" if number < 0 else text
    is_code = format.whole_digits > 1 or bool(re.search(f"{_DIGIT}[^{_DIGIT}]+{_DIGIT}", format.template))
    if is_code and not fraction and not format.is_percent:
        return shown
    cell = _FormattedInt(number) if isinstance(number, int) else _FormattedFloat(number)
    cell.shown = shown
    return cell


def _filled_in(template: str, whole: str, fraction: str) -> str:
    """Put digits into a template's places from the right. The first place takes all that are left."""
    first, *later = template.split(_DIGIT)
    text = fraction + later.pop()
    for literal in reversed(later):
        text = literal + whole[-1:] + text
        whole = whole[:-1]
    return (first + whole + text).strip()


@cache
def _parsed(code: str) -> _Format | None:
    """Return a format's first section, or None for General, exponents, fractions and numbers scaled by thousands."""
    template = ""
    whole_digits = 0
    decimals = 0
    is_past_point = False
    is_percent = False
    for token in _TOKEN.finditer(code):
        bare = token["bare"]
        if bare is None:
            template += token["quoted"] or token["escaped"] or token["currency"] or ""
        elif bare == ";":
            break
        elif bare.isalpha() or bare in "/@" or (bare == "," and not code.startswith(("#", "0"), token.end())):
            return None
        elif bare == "0" and is_past_point:
            decimals += 1
        elif bare == "0":
            whole_digits += 1
            template += _DIGIT
        elif bare in "#?":
            template += "" if is_past_point else _DIGIT
        elif bare == ".":
            is_past_point = True
        elif bare != ",":
            is_percent = is_percent or bare == "%"
            template += bare
    return _Format(template, whole_digits, decimals, is_percent) if _DIGIT in template else None
