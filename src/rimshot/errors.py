"""The one error that users are meant to see, and how each interface words it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from importlib.util import find_spec

_EXTRAS = {
    "speech": ("av", "faster_whisper", "jinja2", "praatio"),
    "study": ("jinja2", "matplotlib", "pandas", "pooch", "sklearn", "statsmodels"),
    "web": ("fastapi", "jinja2", "python_multipart", "scipy", "uvicorn"),
    "spark": ("pandas", "pyarrow", "pyspark"),
    "train": ("pooch", "torch", "transformers", "sklearn"),
}
# Functions take these from the environment, where the command also has an option.
VARIABLES = {"cache": "RIMSHOT_CACHE", "base": "RIMSHOT_BASE"}


@dataclass(frozen=True, slots=True)
class Fix:
    """An option that mends an error: its Python keyword, and a value to give it, or a word such as NAME for one.

    `keyword` is what a Python caller writes, where that is not `option`. An option for reading a file also says what
    to do `otherwise`, since not every file that a function reads has such options: see `offering`.
    """

    option: str
    value: str | bool | None = None
    keyword: str | None = None
    otherwise: str | None = None


Wording = Callable[[Fix], str]


def as_keyword(fix: Fix) -> str:
    """Word an option for a Python caller.

    >>> as_keyword(Fix("text_column", "body")), as_keyword(Fix("start")), as_keyword(Fix("cache", "DIR"))
    ('text_column="body"', '`start`', 'RIMSHOT_CACHE')
    """
    if fix.option in VARIABLES:
        return VARIABLES[fix.option]
    keyword = fix.keyword or fix.option
    return f"`{keyword}`" if fix.value is None else f"{keyword}={_as_code(fix.value)}"


def _as_code(value: str | bool) -> str:
    return f'"{value}"' if isinstance(value, str) else str(value)


_wording: ContextVar[Wording] = ContextVar("wording", default=as_keyword)


@contextmanager
def worded_by(wording: Wording) -> Iterator[None]:
    """Within the block, errors and notes name options in an interface's own terms."""
    token = _wording.set(wording)
    try:
        yield
    finally:
        _wording.reset(token)


def advice(sentence: str, *fixes: Fix) -> str:
    """Return a sentence with each `{}` filled by an option, as the current interface words it."""
    pieces = sentence.split("{}", len(fixes))
    options = [*map(_wording.get(), fixes), ""]
    return "".join(piece + option for piece, option in zip(pieces, options, strict=True))


class RimshotError(Exception):
    """A problem that the user can mend.

    Args:
        cause: What is wrong. A problem that no option mends may name its way out here too.
        remedy: The way out, with `{}` in the place of each of `fixes`.
        *fixes: The options that mend it.

    >>> str(RimshotError("It has two sheets.", "Choose with {}.", Fix("sheet", "May")))
    'It has two sheets. Choose with sheet="May".'
    """

    def __init__(self, cause: str, remedy: str = "", *fixes: Fix) -> None:
        super().__init__(cause, remedy, *fixes)  # so that it survives the way back from a worker process
        self.cause = cause
        self.remedy = remedy
        self.fixes = fixes

    def __str__(self) -> str:
        return f"{self.cause} {advice(self.remedy, *self.fixes)}".strip()


@contextmanager
def offering(*options: str) -> Iterator[None]:
    """Mark a block or function that reads a file with only these options, so that its errors advise no other."""
    try:
        yield
    except RimshotError as error:
        ways_out = [fix.otherwise for fix in error.fixes if fix.otherwise and fix.option not in options]
        if ways_out:
            error.remedy = " ".join(ways_out)
            error.fixes = ()
        raise


def has_extra(extra: str) -> bool:
    return all(find_spec(package) is not None for package in _EXTRAS[extra])


def require_extra(extra: str) -> None:
    """Say what to install if the packages of an optional extra are missing."""
    if not has_extra(extra):
        raise RimshotError(f'This needs the {extra} extra. In your clone of Rimshot, run: pip install ".[{extra}]"')


def checked_count(n: int, most: int) -> int:
    """Refuse a request for too few or too many results."""
    if not 1 <= n <= most:
        raise RimshotError(f"Ask for 1 to {most} results, not {n}.")
    return n
