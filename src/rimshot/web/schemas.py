"""What a request may hold, built from a command's entry."""

from collections.abc import Iterable
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, create_model

from rimshot.declarations import Command, Input, Option, Seconds
from rimshot.web.limits import BODY_BYTES, LIST_ITEMS

# With a length to check, pydantic also refuses half of a surrogate pair, which no response could hold.
Text = Annotated[str, Field(max_length=BODY_BYTES)]
Short = Annotated[str, Field(max_length=200)]
Fields = dict[str, Any]

# The functions check their own ranges. These only keep out what no caller could mean.
_BOUNDED: dict[Any, Any] = {
    int: Annotated[int, Field(gt=-(2**32), lt=2**32)],
    float: Annotated[float, Field(ge=-1e6, le=1e6)],
    Seconds: Annotated[float, Field(ge=0, le=1e6)],
    str: Short,
    list[str]: Annotated[list[Short], Field(max_length=LIST_ITEMS)],
}


def body_schema(command: Command) -> type[BaseModel]:
    """Return the JSON body of a text function."""
    inputs = {source.keyword: _input_field(command, source) for source in command.inputs}
    name = command.function.title().replace("_", "")
    return schema(f"{name}Request", inputs | option_fields(command), strict=True)


def schema(name: str, fields: Fields, *, strict: bool = False) -> type[BaseModel]:
    # A misspelt field must not be ignored: without its title, a question gets another verdict.
    return create_model(name, __config__=ConfigDict(extra="forbid", strict=strict), **fields)


def response_type(command: Command) -> Any:
    """Return what one input gives, or a batch of them."""
    result: Any = command.load_result_type()
    for_one = result if command.shape == "row" else list[result]
    return for_one | list[for_one]  # type: ignore[valid-type]


def option_fields(command: Command) -> Fields:
    offered = (option for option in command.options if not option.local)
    return {option.name: _option_field(option, command.default_of(option.name)) for option in offered}


def unset_option_fields(options: Iterable[Option]) -> Fields:
    """Return fields for options that are worked out from a file unless they are given."""
    return {option.name: _option_field(option, None) for option in options}


def _option_field(option: Option, default: Any) -> tuple[Any, Any]:
    kind = _BOUNDED.get(option.kind, option.kind)
    if default is None:
        kind = kind | None
    if isinstance(default, tuple):
        default = list(default)
    return kind, Field(default, description=f"If false: {option.help}" if option.negated else option.help)


def _input_field(command: Command, source: Input) -> tuple[Any, Any]:
    batch_size = Field(max_length=command.most_inputs)
    kind: Any
    if command.shape == "row":
        kind = Text | Annotated[list[Text | None], batch_size]
    elif command.shape == "maker":
        kind = Text | Annotated[list[Text], batch_size]
    else:
        lines = Annotated[list[Text], Field(max_length=LIST_ITEMS)]
        kind = Text | lines | Annotated[list[lines], batch_size]
    if source.required:
        return kind, Field(description=source.help)
    return kind | None, Field(None, description=source.help)
