"""The shape of an entry in `commands.py`."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from typing import Annotated, Any, Literal

from rimshot.files.names import FORMATS
from rimshot.tables.table import Column

Arguments = Mapping[str, Any]
"""A function's keywords, with their values."""

Files = list[Path]
Seconds = Annotated[float, "a time in a recording"]
Channel = int | Literal["each"]


@dataclass(frozen=True, slots=True)
class Option:
    """A keyword of a function. Its default is the function's own, so an interface passes only what it is given.

    Attributes:
        name: The keyword. The command's option is the same with hyphens.
        kind: `bool`, `int`, `float`, `str`, `list[str]`, a `Literal` of choices, `Files`, `Seconds` or `Channel`.
        help: What it does, in a few words.
        metavar: What stands for its value in `--help`.
        negated: It is true by default, so the command has `--no-NAME`, which `help` describes.
        file_columns: For a maker: the command reads this list from a file, where its column may have these names.
        local: It is not offered over HTTP, since it names a file or a cost that only this machine's user may choose.
    """

    name: str
    kind: Any
    help: str
    metavar: str | None = None
    negated: bool = False
    file_columns: tuple[str, ...] = ()
    local: bool = False


FORMAT = Option("format", Literal[FORMATS], "the format, if the file does not show it")
ENCODING = Option("encoding", str, "the encoding, if it cannot be worked out", "NAME")
SHEET = Option("sheet", str, "the sheet, if a workbook has several that fit", "NAME")


def table_options(*roles: str) -> tuple[Option, ...]:
    """Return the options for reading a table with these columns."""
    return (*map(column_option, roles), SHEET, ENCODING, FORMAT)


def column_option(role: str) -> Option:
    return Option(f"{role}_column", str, f"the {role} column, if it is not obvious", "NAME")


def as_sentence(summary: str) -> str:
    """Unlike `str.capitalize`, this keeps the capitals of names."""
    return f"{summary[0].upper()}{summary[1:]}."


@dataclass(frozen=True, slots=True)
class Input:
    """What a function works on, under its `keyword`. In a table it is the `column`.

    A row function gets "" for a row that has no value. `splitter` names the public function that makes texts of a
    file's lines, where one text may span several.
    """

    keyword: str
    help: str
    column: Column | None = None
    required: bool = True
    splitter: str | None = None


@dataclass(frozen=True, slots=True)
class Command:
    """A public function, with all that the command line, HTTP and Spark need to offer it.

    Attributes:
        words: The command, such as "knock check". Its route is then `/v1/knock/check`.
        summary: What it does, for a list of commands.
        module: Where the function and its result are, under `rimshot`. It is imported only to be run.
        function: The function's name, in that module and in `rimshot`.
        result: The name of the result's dataclass, likewise.
        inputs: A row has its own value of the first. Each of the others is one for all rows, or one for each.
        shape: A "row" function takes columns and gives a result, with an `error` field, for each row. A "maker"
            takes one prompt and gives a list. The others read files, and have a module in `cli/`.
        options: The other keywords, apart from `model` and `jobs`.
        models: The tasks whose models it may use, so that `model` may name a folder for them.
        encoders: The tasks whose encoders some arguments need, which Spark sends. The default is the first of `models`.
        example: Arguments that show it over HTTP, and warm its models in a server.
        usage: Lines for the end of its `--help`.
        milliseconds: Roughly what a short input takes. It sizes batches and chooses where they run.
        effort: The factor by which some arguments multiply that time.
        most_inputs: The largest batch over HTTP.
        uses_cores: Whether it takes `jobs` and spreads over threads. Otherwise a long run is spread over processes.
    """

    words: str
    summary: str
    module: str
    function: str
    result: str
    inputs: tuple[Input, ...]
    shape: Literal["row", "maker", "script", "recording", "turns"] = "row"
    options: tuple[Option, ...] = ()
    models: tuple[str, ...] = ()
    encoders: Callable[[Arguments], tuple[str, ...]] | None = None
    example: Arguments = field(default_factory=dict)
    usage: tuple[str, ...] = ()
    milliseconds: float = 1.0
    effort: Callable[[Arguments], float] | None = None
    most_inputs: int = 10_000
    uses_cores: bool = False

    @property
    def columns(self) -> list[Column]:
        return [source.column for source in self.inputs if source.column is not None]

    def load_function(self) -> Callable[..., Any]:
        function: Callable[..., Any] = getattr(import_module(f"rimshot.{self.module}"), self.function)
        return function

    def load_result_type(self) -> type:
        result_type: type = getattr(import_module(f"rimshot.{self.module}"), self.result)
        return result_type

    def call(self, arguments: Arguments, models: object, jobs: int | None) -> Any:
        """Call the function, with the models and the cores if it takes them."""
        keywords = dict(arguments)
        if self.models:
            keywords["model"] = models
        if self.uses_cores:
            keywords["jobs"] = jobs
        return self.load_function()(**keywords)

    def default_of(self, keyword: str) -> Any:
        import inspect

        return inspect.signature(self.load_function()).parameters[keyword].default

    def milliseconds_for(self, arguments: Arguments) -> float:
        return self.milliseconds * (self.effort(arguments) if self.effort else 1)

    def encoders_for(self, arguments: Arguments) -> tuple[str, ...]:
        return self.encoders(arguments) if self.encoders else self.models[:1]
