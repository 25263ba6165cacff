"""A request to a text function: one input or a batch, with a cost, that can be cut into slices."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from pydantic_core import to_json
from starlette.exceptions import HTTPException

from rimshot.commands import COMMANDS
from rimshot.declarations import Arguments, Command
from rimshot.errors import RimshotError
from rimshot.web.limits import LIST_ITEMS
from rimshot.web.settings import Settings

TEXT_COMMANDS = [command for command in COMMANDS.values() if command.shape in ("row", "maker", "script")]

_PASSAGE_CHARACTERS = 300


@dataclass(frozen=True, slots=True)
class Call:
    """`arguments` are those that the request gave."""

    command: Command
    arguments: Arguments

    def __post_init__(self) -> None:
        for source in self.command.inputs[1:]:
            column = self.arguments.get(source.keyword)
            if isinstance(column, list) and (self.batch is None or len(column) != len(self.batch)):
                raise RimshotError(
                    f"`{source.keyword}` is a list, so `{self._first}` must be a list of the same length."
                )

    @property
    def _first(self) -> str:
        return self.command.inputs[0].keyword

    @property
    def batch(self) -> list[Any] | None:
        """The first inputs, if there is a list of them. One script is a list too, of lines."""
        given = self.arguments.get(self._first)
        if not isinstance(given, list):
            return None
        if self.command.shape == "script" and not any(isinstance(script, list) for script in given):
            return None
        return given

    def costs(self) -> list[float]:
        """Return the milliseconds expected for each input."""
        each = self.command.milliseconds_for(self.arguments)
        inputs = [self.arguments.get(self._first)] if self.batch is None else self.batch
        if self.command.shape == "script":
            return [each * _line_count(script or "") for script in inputs]
        return [each * (1 + len(text or "") // _PASSAGE_CHARACTERS) for text in inputs]

    def slices(self, costs: Sequence[float], most: float) -> Iterator["Call"]:
        """Cut a batch into calls that each cost about `most`. A single input stays whole."""
        if self.batch is None:
            yield self
            return
        keywords = [source.keyword for source in self.command.inputs]
        columns = {name: self.arguments[name] for name in keywords if isinstance(self.arguments.get(name), list)}
        start = 0
        spent = 0.0
        for stop, cost in enumerate(costs, 1):
            spent += cost
            if spent >= most or stop == len(costs):
                sliced = {name: column[start:stop] for name, column in columns.items()}
                yield Call(self.command, {**self.arguments, **sliced})
                start = stop
                spent = 0.0

    def answer(self, settings: Settings) -> bytes:
        """Return the results as JSON."""
        if self.command.shape == "row":
            results = self.command.call(self.arguments, settings.models, settings.jobs)
        elif self.batch is None:
            results = self._results_for(self.arguments.get(self._first), settings)
        else:
            results = [self._results_in_batch(given, settings) for given in self.batch]
        return to_json(results, inf_nan_mode="null")

    def _results_for(self, given: Any, settings: Settings) -> Any:
        if self.command.shape == "script" and isinstance(given, str):
            given = f"{given}\n"  # with a line end it cannot be taken for the name of a file on this server
        return self.command.call({**self.arguments, self._first: given}, settings.models, settings.jobs)

    def _results_in_batch(self, given: Any, settings: Settings) -> Any:
        try:
            return self._results_for(given, settings)
        except RimshotError as error:
            raise RimshotError(f"{str(given)[:40]!r}: {error.cause}", error.remedy, *error.fixes) from None


def _line_count(script: str | list[str]) -> int:
    count = len(script.splitlines() if isinstance(script, str) else script)
    if count > LIST_ITEMS:
        raise HTTPException(413, f"A script has over {LIST_ITEMS:,} lines. Send it in parts.")
    return count


def warm(settings: Settings) -> None:
    """Load every model that a text function may need."""
    for command in TEXT_COMMANDS:
        if command.example:
            Call(command, command.example).answer(settings)
    # A text with no title has a model of its own.
    Call(COMMANDS["detect"], {"text": "I used to be a banker but I lost interest.", "explain": True}).answer(settings)
