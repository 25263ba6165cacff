"""Rimshot's per-row functions over a Spark DataFrame. Each returns it with the result's columns added.

A column is given by name or as an expression, or else found by its name as in the command. The other options are
those of the function in `rimshot`. See docs/spark.md.
"""

import os
import re
import tempfile
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any

import rimshot
from rimshot.errors import RimshotError, require_extra
from rimshot.headlines.rating import ratings_of
from rimshot.models.cache import borrow_cache
from rimshot.models.encoder import encoder_folder
from rimshot.models.folder import CARD, SHIPPED, read_model, task_of
from rimshot.tables import columns as obvious
from rimshot.tables.journal import digest
from rimshot.tables.schema import TypeSystem, names_beside
from rimshot.tables.table import Column as Wanted
from rimshot.tables.table import about_column, text_column

require_extra("spark")

import pyarrow as pa  # noqa: E402
from pyspark import SparkContext, SparkFiles  # noqa: E402
from pyspark.sql import Column, DataFrame, functions  # noqa: E402
from pyspark.sql.pandas.functions import arrow_udf  # noqa: E402
from pyspark.sql.pandas.types import from_arrow_type  # noqa: E402

__all__ = ["check_knock_knock", "check_pun", "detect", "rate", "rewrite"]

Chosen = str | Column | None

_ARROW = TypeSystem({float: pa.float64(), bool: pa.bool_(), int: pa.int64(), str: pa.string()}, pa.list_, pa.struct)


def detect(df: DataFrame, text: Chosen = None, about: Chosen = None, **options: Any) -> DataFrame:
    tasks = () if options.get("fast") else ("questions", "text", *("knock", "pun") * bool(options.get("explain")))
    inputs = [_input(df, text_column(), text), _input(df, about_column(), about)]
    return _with_results(df, inputs, partial(rimshot.detect, jobs=1), rimshot.Detection, tasks, options)


def check_knock_knock(df: DataFrame, text: Chosen = None, **options: Any) -> DataFrame:
    inputs = [_input(df, obvious.JOKE, text)]
    return _with_results(df, inputs, rimshot.check_knock_knock, rimshot.KnockKnockCheck, ["knock"], options)


def check_pun(df: DataFrame, text: Chosen = None, **options: Any) -> DataFrame:
    return _with_results(df, [_input(df, obvious.JOKE, text)], rimshot.check_pun, rimshot.PunCheck, ["pun"], options)


def rewrite(df: DataFrame, text: Chosen = None, **options: Any) -> DataFrame:
    inputs = [_input(df, obvious.HEADLINE, text)]
    return _with_results(df, inputs, rimshot.rewrite, rimshot.Rewriting, ["rewrite"], options)


def rate(df: DataFrame, original: Chosen = None, edited: Chosen = None, **options: Any) -> DataFrame:
    inputs = [_input(df, obvious.EDITED, edited), _input(df, obvious.ORIGINAL, original)]
    return _with_results(df, inputs, _ratings, rimshot.Rating, ["rewrite"], options)


def _ratings(*columns: Sequence[str | None], model: str | None = None) -> list[rimshot.Rating]:
    return list(ratings_of(zip(*columns, strict=True), model=model, jobs=1))


def _input(df: DataFrame, wanted: Wanted, chosen: Chosen) -> Column:
    """Return a column's text as bytes, since Spark's strings need not be valid UTF-8 and Arrow's must."""
    if not isinstance(chosen, Column):
        try:
            at = replace(wanted, chosen=chosen).locate("The DataFrame", df.columns)
        except RimshotError as error:
            raise RimshotError(re.sub(r"--(\w+)-column (.*)\.$", r'\1="\2".', str(error))) from None
        chosen = functions.lit(None) if at is None else df[f"`{df.columns[at].replace('`', '``')}`"]
    return chosen.cast("string").cast("binary")


def _with_results(
    df: DataFrame,
    inputs: list[Column],
    function: Callable[..., Any],
    result_type: type,
    tasks: Iterable[str],
    options: dict[str, Any],
) -> DataFrame:
    """Only `inputs` travel to Python. `tasks` are those whose encoders `function` may need."""
    function(*[[] for _ in inputs], **options)  # a wrong option is refused here, not in every task
    given = options.pop("model", None)
    own = [Path(folder) for folder in (given if isinstance(given, list | tuple) else [given]) if folder]
    context, folders = df.sparkSession.sparkContext, {task_of(folder): folder for folder in own}
    models = [_send(context, folder, [folder / CARD, *folder.glob("*.safetensors*")]) for folder in own]
    caches = [name for task in tasks for name in _send_encoders(context, folders.get(task, SHIPPED / task))]
    record, release = pa.struct(_ARROW.columns(result_type)), _release()
    is_nested = any(pa.types.is_list(field.type) and pa.types.is_struct(field.type.value_type) for field in record)

    def judge(*columns: pa.Array) -> pa.Array:
        if _release() != release:
            raise RimshotError("This worker's Rimshot differs from the driver's. Install the same one on both.")
        for name in caches:
            borrow_cache(Path(SparkFiles.get(name)))
        paths = [*map(SparkFiles.get, models)]
        texts = [[(cell or b"").decode(errors="replace") for cell in cells.to_pylist()] for cells in columns]
        results = function(*texts, **options, model=paths if len(paths) > 1 else next(iter(paths), None))
        if is_nested:
            return pa.array(map(asdict, results), record)
        fields = [pa.array([getattr(result, field.name) for result in results], field.type) for field in record]
        return pa.StructArray.from_arrays(fields, fields=list(record))

    # Or Spark would run the model a second time to filter on a result.
    udf = arrow_udf(judge, from_arrow_type(record)).asNondeterministic()  # type: ignore[call-overload]
    whole, *names = names_beside(df.columns, ["rimshot_result", *record.names])
    parts = (functions.col(whole)[field].alias(name) for field, name in zip(record.names, names, strict=True))
    return df.select("*", udf(*inputs).alias(whole)).select("*", *parts).drop(whole)


def _release() -> str:
    return digest(rimshot.__version__, sorted(SHIPPED.glob(f"*/{CARD}")))


def _send_encoders(context: SparkContext, folder: Path) -> Iterator[str]:
    """Build a model's encoders here, and send each as a cache that holds it alone."""
    model = read_model(folder)
    for adapter in model.adapters:
        built = encoder_folder(model.card["base"], adapter)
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
