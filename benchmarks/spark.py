"""Time `rimshot.spark.detect` against the command on the same cores, CSV to CSV, without either's start-up.

python benchmarks/spark.py --data DATA
"""

import argparse
import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

from detect import RIMSHOT, write_rows
from processes import run
from pyspark.sql import SparkSession, functions

from rimshot import spark
from rimshot.system import core_count
from rimshot.training.datasets.files import data_folder
from rimshot.training.datasets.questions import ordinary_questions


def spark_seconds(session, source, target, *, fast):
    start = time.perf_counter()
    judged = spark.detect(session.read.csv(str(source), header=True, escape='"'), fast=fast)
    lists = {name: functions.array_join(name, "; ") for name in ("reasons", "highlights")}
    judged.withColumns(lists).write.csv(str(target), mode="overwrite", header=True)
    return time.perf_counter() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    data = data_folder(options.data)
    questions = [q for part in ("test", "dev", "train") for q in ordinary_questions(data, part)]
    os.environ.update(SPARK_LOCAL_IP="127.0.0.1", PYSPARK_PYTHON=sys.executable)
    settings = {
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.sql.files.openCostInBytes": "1",  # or a file this small is one task
    }
    builder = SparkSession.builder.master(f"local[{core_count()}]").config(map=settings)
    with tempfile.TemporaryDirectory() as scratch, builder.getOrCreate() as session:
        source, few, target, parts = (Path(scratch, name) for name in ("in.csv", "few.csv", "out.csv", "parts"))
        write_rows(few, questions, 100)
        print("| | Command, rows a second | Spark | Ratio |\n|---|---|---|---|")
        for flags, count in (([], 30_000), (["--fast"], 200_000)):
            write_rows(source, questions, count)
            spark_seconds(session, source, parts, fast=bool(flags))  # starts the workers and warms the JVM
            rates = []
            for _ in range(options.rounds):
                start_up, whole = (run([*RIMSHOT, *flags, "-i", rows, "-o", target])[0] for rows in (few, source))
                ours = spark_seconds(session, source, parts, fast=bool(flags))
                rates.append((count / (whole - start_up), count / ours, (whole - start_up) / ours))
            command, in_spark, ratio = map(statistics.median, zip(*rates, strict=True))
            print(f"| `{' '.join(['detect', *flags])}` | {command:,.0f} | {in_spark:,.0f} | {ratio:.0%} |", flush=True)


if __name__ == "__main__":
    main()
