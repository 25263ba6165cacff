import json
import os
import shutil
import sys
from dataclasses import asdict, fields
from datetime import date
from decimal import Decimal

import pytest

import rimshot
from rimshot.models.folder import SHIPPED

pyspark = pytest.importorskip("pyspark")
if not (shutil.which("java") or os.environ.get("JAVA_HOME")):
    pytest.skip("Java is not installed", allow_module_level=True)

import pyarrow as pa  # noqa: E402
from pyspark.sql import SparkSession, functions  # noqa: E402
from pyspark.sql.pandas.functions import arrow_udf  # noqa: E402

from rimshot import spark  # noqa: E402

ROWS = [
    (None, None),
    ("", "Kettle"),
    ("Will this help me find the meaning of life?", "Smart speaker"),
    ("Does the café model come in red?", "Kettle"),
    ("The baker quit because he didn't knead the money.", None),
    ("Knock knock. Who's there? Water. Water who? Water you doing tonight?", ""),
    ("Mayor hires a lawyer", "Mayor hires a hamster"),
    ("a" * 20_001, None),
]
TEXTS, TITLES = zip(*ROWS, strict=True)


@pytest.fixture(scope="module")
def session(tmp_path_factory):
    """Two workers that have an empty cache, no base model and no hub."""
    folder = tmp_path_factory.mktemp("spark")
    workers = {"RIMSHOT_CACHE": folder / "cache", "RIMSHOT_BASE": "", "HF_HUB_OFFLINE": 1}
    settings = {f"spark.executorEnv.{name}": str(value) for name, value in workers.items()} | {
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.driver.host": "127.0.0.1",
        "spark.ui.enabled": "false",
        "spark.sql.warehouse.dir": str(folder / "warehouse"),
        "spark.sql.execution.arrow.maxRecordsPerBatch": "3",
    }
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        with SparkSession.builder.master("local[2]").config(map=settings).getOrCreate() as started:
            seen = started.sparkContext.range(1).map(lambda _: os.environ["RIMSHOT_CACHE"]).first()
            assert seen == str(folder / "cache")
            yield started
    assert not (folder / "cache").exists()


@pytest.fixture(scope="module")
def questions(session):
    return session.createDataFrame(ROWS, "Question string, `Product Title` string")


def added(frame):
    return [list(row.asDict(recursive=True).values())[2:] for row in frame.collect()]


def plain(results):
    return json.loads(json.dumps([list(asdict(result).values()) for result in results]))


@pytest.mark.parametrize("options", [{"fast": True}, {"explain": True, "false_alarms": 0.02}])
def test_detect_equals_the_library(questions, options):
    frame = spark.detect(questions, **options)
    assert frame.rdd.getNumPartitions() == 2
    assert frame.columns == [*questions.columns, *(field.name for field in fields(rimshot.Detection))]
    assert added(frame) == plain(rimshot.detect(TEXTS, TITLES, **options))


@pytest.mark.parametrize(("name", "options"), [("check_knock_knock", {}), ("check_pun", {}), ("rewrite", {"n": 2})])
def test_the_other_functions_equal_the_library(questions, name, options):
    assert added(getattr(spark, name)(questions, **options)) == plain(getattr(rimshot, name)(TEXTS, **options))


def test_rate_equals_the_library(questions):
    assert added(spark.rate(questions, "question", "product title")) == plain(rimshot.rate(TEXTS, TITLES))


def test_a_users_model_travels_to_the_workers(questions, tmp_path):
    card = shutil.copytree(SHIPPED / "questions", tmp_path / "mine") / "card.json"
    card.write_text(json.dumps(json.loads(card.read_bytes()) | {"name": "mine"}))
    expected = rimshot.detect(TEXTS, "Kettle", model=card.parent)
    frame = spark.detect(questions, about=functions.lit("Kettle"), model=card.parent)
    shutil.rmtree(card.parent)
    assert {result.model for result in expected} == {"mine"}
    assert added(frame) == plain(expected)


def test_input_columns_are_unchanged_and_taken_names_get_a_prefix(session):
    schema = "`a.b``c` binary, SCORE decimal(30, 2), rimshot_score date, rimshot_result map<string, int>"
    frame = session.createDataFrame([(b"caf\xe9?", Decimal("7.10"), date(1, 1, 1), {"k": 1})], schema)
    judged = spark.detect(frame, "a.b`c", fast=True)
    assert judged.schema.fields[:4] == frame.schema.fields
    assert judged.columns[4:6] == ["verdict", "rimshot_rimshot_score"]
    assert judged.first()[:6] == (*frame.first(), *plain(rimshot.detect(["caf\ufffd?"], fast=True))[0][:2])


def test_a_filter_on_a_result_runs_the_model_once(questions, capsys):
    spark.detect(questions, fast=True).where("verdict = 'joke'").explain()
    assert capsys.readouterr().out.count("ArrowEvalPython") == 1


def test_mistakes_are_refused_on_the_driver(questions):
    with pytest.raises(rimshot.RimshotError, match=r'no text column \(found: a, b\)\. Name one with text="NAME"'):
        spark.detect(questions.toDF("a", "b"))
    with pytest.raises(rimshot.RimshotError, match="Ask for 1 to"):
        spark.rewrite(questions, n=0)
    with pytest.raises(rimshot.RimshotError, match="not a model folder"):
        spark.check_knock_knock(questions, model="nowhere")


def test_a_worker_loads_a_model_once_and_keeps_to_one_core(session):
    def states(ids):
        from rimshot.models.in_use import _built

        loads = _built.cache_info()
        return pa.array([f"{loads.hits} {loads.misses - loads.currsize} {os.environ['OMP_NUM_THREADS']}"] * len(ids))

    rows = session.range(60, numPartitions=6)
    spark.check_pun(rows, functions.lit("Is it red?")).collect()
    seen = [row[0].split() for row in rows.select(arrow_udf(states, "string")("id")).distinct().collect()]
    assert any(int(reuses) for reuses, _, _ in seen)
    assert {(reloads, threads) for _, reloads, threads in seen} == {("0", "1")}
