"""Rimshot's per-row functions over a Spark DataFrame. Each returns it with the result's columns added.

A column is given by name or as an expression, or else found by its name as in the command. The other options are
those of the function in `rimshot`. See docs/spark.md.
"""

import inspect
import os
import tempfile
import zipfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import rimshot
from rimshot.commands import COMMANDS
from rimshot.declarations import Arguments, Command, as_sentence
from rimshot.errors import RimshotError, require_extra
from rimshot.files.digests import digest
from rimshot.models.backends import prepare_encoders
from rimshot.models.cache import borrow_cache
from rimshot.models.folder import CARD, SHIPPED, read_model
from rimshot.models.in_use import Models
from rimshot.runner.batches import call_on_batch
from rimshot.tables import table
from rimshot.tables.schema import TypeSystem, names_beside

require_extra("spark")

import pyarrow as pa  # noqa: E402
from pyspark import SparkContext, SparkFiles  # noqa: E402
from pyspark.sql import Column, DataFrame, functions  # noqa: E402
from pyspark.sql.pandas.functions import arrow_udf  # noqa: E402
from pyspark.sql.pandas.types import from_arrow_type  # noqa: E402

__all__ = [name for name, command in COMMANDS.items() if command.shape == "row"]

_ARROW = TypeSystem({float: pa.float64(), bool: pa.bool_(), int: pa.int64(), str: pa.string()}, pa.list_, pa.struct)


def __getattr__(name: str) -> Callable[..., DataFrame]:
    if name not in __all__:
        raise AttributeError(f"module 'rimshot.spark' has no attribute {name!r}")
    return _over_frame(COMMANDS[name])


def __dir__() -> list[str]:
    return __all__


def _over_frame(command: Command) -> Callable[..., DataFrame]:
    signature = _signature(command)

    def function(*positional: Any, **keywords: Any) -> DataFrame:
        options = dict(signature.bind(*positional, **keywords).arguments)
        frame = options.pop("df")
        inputs = [_input(frame, column, options.pop(column.role, None)) for column in command.columns]
        models = Models.of(options.pop("model", None), command.models)
        options.pop("jobs", None)  # Spark gives each task one core
        return _with_results(frame, inputs, command, options, models)

    function.__name__ = command.function
    function.__doc__ = _docstring(command)
    function.__signature__ = signature  # type: ignore[attr-defined]
    return function


def _docstring(command: Command) -> str:
    lines = [as_sentence(f"{command.summary}, in each row"), "", "Args:", "    df: The frame to add the results to."]
    for source, column in zip(command.inputs, command.columns, strict=True):
        lines.append(f"    {column.role}: The column, by name or as an expression, that holds {source.help}.")
    return "\n".join([*lines, "", f"The other options are those of `rimshot.{command.function}`."])


def _signature(command: Command) -> inspect.Signature:
    """Return the library's own signature, with a frame first and each input as a column that may be left out."""
    roles = {source.keyword: column.role for source, column in zip(command.inputs, command.columns, strict=True)}
    parameters = [inspect.Parameter("df", inspect.Parameter.POSITIONAL_OR_KEYWORD, annotation=DataFrame)]
    for name, parameter in inspect.signature(command.load_function()).parameters.items():
        if name in roles:
            parameters.append(parameter.replace(name=roles[name], default=None, annotation=str | Column | None))
        else:
            parameters.append(parameter.replace(kind=inspect.Parameter.KEYWORD_ONLY))
    return inspect.Signature(parameters, return_annotation=DataFrame)


def _input(frame: DataFrame, wanted: table.Column, chosen: str | Column | None) -> Column:
    """Return a column's text as bytes, since Spark's strings need not be valid UTF-8 and Arrow's must."""
    if not isinstance(chosen, Column):
        at = replace(wanted, chosen=chosen, keyword=wanted.role).locate("The DataFrame", frame.columns)
        chosen = functions.lit(None) if at is None else frame[f"`{frame.columns[at].replace('`', '``')}`"]
    return chosen.cast("string").cast("binary")


def _with_results(
    frame: DataFrame, inputs: list[Column], command: Command, options: Arguments, models: Models
) -> DataFrame:
    """Only `inputs` travel to Python."""
    call_on_batch(command, options, models, 1, [])  # a wrong option is refused here, not in every task
    context = frame.sparkSession.sparkContext
    sent_models = {task: _send_model(context, folder) for task, folder in models.chosen.items()}
    sent_caches = [
        name for task in command.encoders_for(options) for name in _send_encoders(context, models.folder(task))
    ]
    record = pa.struct(_ARROW.columns(command.load_result_type()))
    release = _release()

    def judge(*columns: pa.Array) -> pa.Array:
        if _release() != release:
            raise RimshotError("This worker's Rimshot differs from the driver's. Install the same one on both.")
        for name in sent_caches:
            borrow_cache(Path(SparkFiles.get(name)))
        received = Models({task: Path(SparkFiles.get(name)) for task, name in sent_models.items()})
        texts = [[(cell or b"").decode(errors="replace") for cell in cells.to_pylist()] for cells in columns]
        results = call_on_batch(command, options, received, 1, [*zip(*texts, strict=True)])
        return _as_arrow(results, record)

    # Or Spark would run the model a second time to filter on a result.
    udf = arrow_udf(judge, from_arrow_type(record)).asNondeterministic()  # type: ignore[call-overload]
    whole, *names = names_beside(frame.columns, ["rimshot_result", *record.names])
    parts = (functions.col(whole)[field].alias(name) for field, name in zip(record.names, names, strict=True))
    return frame.select("*", udf(*inputs).alias(whole)).select("*", *parts).drop(whole)


def _as_arrow(results: list[Any], record: pa.StructType) -> pa.Array:
    """Go column by column where no field holds records, which is several times faster."""
    if any(pa.types.is_struct(getattr(field.type, "value_type", field.type)) for field in record):
        return pa.array(map(asdict, results), record)
    columns = [pa.array([getattr(result, field.name) for result in results], field.type) for field in record]
    return pa.StructArray.from_arrays(columns, fields=list(record))


def _release() -> str:
    return digest(rimshot.__version__, sorted(SHIPPED.glob(f"*/{CARD}")))


def _send_model(context: SparkContext, folder: Path) -> str:
    return _send(context, folder, [folder / CARD, *folder.glob("*.safetensors*")])


def _send_encoders(context: SparkContext, folder: Path) -> Iterator[str]:
    """Build a model's encoders here, and send each as a cache that holds it alone."""
    for built in prepare_encoders(read_model(folder)):
        yield _send(context, built.parents[1], built.iterdir())


def _send(context: SparkContext, root: Path, files: Iterable[Path]) -> str:
    """Have Spark unpack files on each executor, once. Return their folder's name for `SparkFiles.get`."""
    places = {file: os.fspath(file.relative_to(root)) for file in sorted(files)}
    name = f"rimshot-{digest([*places.values()], places)[:20]}.zip"
    if not any(sent.endswith(name) for sent in context.listArchives):
        # Executors may ask for it at any time. Spark removes this folder when it stops.
        path = Path(tempfile.mkdtemp(dir=SparkFiles.getRootDirectory()), name)
        with zipfile.ZipFile(path, "w", strict_timestamps=False) as archive:
            for file, place in places.items():
                archive.write(file, place)
        context.addArchive(str(path))
    return name
