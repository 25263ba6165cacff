"""What every request to a text function shares: it is one item or a batch, has a cost, and can be cut into slices."""

from collections.abc import Callable, Iterator, Sequence
from typing import Annotated, Any, ClassVar, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator
from pydantic_core import to_json

from rimshot.errors import RimshotError
from rimshot.web.limits import BODY_BYTES
from rimshot.web.settings import Settings

# With a length to check, pydantic also refuses half of a surrogate pair, which no response could hold.
Text = Annotated[str, Field(max_length=BODY_BYTES)]

_PASSAGE_CHARACTERS = 300


class Ask(BaseModel):
    """A request to the function at `path`, which `returns` one result for each item.

    `itemised` names the fields that may hold a value for each item of a batch. The first decides whether it is one.
    `milliseconds` is roughly what a short item takes. It only chooses where work runs, and in what slices.
    """

    # A misspelt field must not be ignored: without its title, a question gets another verdict.
    model_config = ConfigDict(extra="forbid", strict=True)

    path: ClassVar[str]
    returns: ClassVar[Any]
    itemised: ClassVar[tuple[str, ...]]
    milliseconds: ClassVar[float]
    example: ClassVar[dict[str, Any]]

    def answer(self, settings: Settings) -> Any:
        raise NotImplementedError

    def effort(self) -> float:
        """Return the factor by which the options multiply the time of an item."""
        return 1

    @property
    def batch(self) -> list[Any] | None:
        items = getattr(self, self.itemised[0])
        return items if isinstance(items, list) else None

    @model_validator(mode="after")
    def _check_lengths(self) -> Self:
        first, *others = self.itemised
        for name in others:
            if isinstance(column := getattr(self, name), list) and (
                self.batch is None or len(column) != len(self.batch)
            ):
                raise ValueError(f"`{name}` is a list, so `{first}` must be a list of the same length")
        return self

    def costs(self) -> list[float]:
        """Return the milliseconds expected for each item."""
        each = self.milliseconds * self.effort()
        items = [getattr(self, self.itemised[0])] if self.batch is None else self.batch
        return [each * (1 + len(str(item)) // _PASSAGE_CHARACTERS) for item in items]

    def slices(self, costs: Sequence[float], most: float) -> Iterator[Self]:
        """Cut a batch into requests that each cost about `most`. A single item stays whole."""
        itemised = () if self.batch is None else self.itemised  # one script is a list too, of lines
        columns = {name: column for name in itemised if isinstance(column := getattr(self, name), list)}
        start, spent = 0, 0.0
        for stop, cost in enumerate(costs, 1):
            spent += cost
            if spent >= most or stop == len(costs):
                yield self.model_copy(update={name: column[start:stop] for name, column in columns.items()})
                start, spent = stop, 0.0

    def each(self, function: Callable[[Any], Any]) -> Any:
        """Apply a function that takes a single item. In a batch, its error says which item it is about."""
        if self.batch is None:
            return function(getattr(self, self.itemised[0]))
        results = []
        for item in self.batch:
            try:
                results.append(function(item))
            except RimshotError as error:
                raise RimshotError(f"{str(item)[:40]!r}: {error}") from None
        return results


def answer_as_json(ask: Ask, settings: Settings) -> bytes:
    return to_json(ask.answer(settings), inf_nan_mode="null")
