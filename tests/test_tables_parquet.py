import datetime
import json
import uuid
from dataclasses import dataclass
from decimal import Decimal

import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from rimshot.tables.read import Layout, open_table
from rimshot.tables.table import text_column
from rimshot.tables.write import output_format, write_table

EXACT = Decimal("12345678901234567890.123456789")
KEY = uuid.UUID(int=7)
TYPES = {
    "text": pa.array(["Red?"]),
    "wait": pa.array([1_234_567_891], pa.duration("ns")),
    "seen": pa.array([1_234_567_891_123_456_789], pa.timestamp("ns", "Europe/Berlin")),
    "second": pa.array([5], pa.timestamp("s", "+05:00")),
    "clock": pa.array([1001], pa.time64("ns")),
    "prices": pa.array([[{"net": EXACT}]]),
    "wide": pa.array([Decimal("1.5")], pa.decimal256(50, 3)),
    "size": pa.DictionaryArray.from_arrays(pa.array([1], pa.int8()), ["small", "large"], ordered=True),
    "counts": pa.array([[("k", 1)]], pa.map_(pa.string(), pa.int8())),
    "key": pa.array([KEY.bytes], pa.uuid()),
    "share": pa.array([0.1], pa.float32()),
    "raw": pa.array([b"\xff"]),
    "pair": pa.array([[1, 2]], pa.list_(pa.int8(), 2)),
    "day": pa.array([86_400_000], pa.date64()),
    "nothing": pa.array([None]),
}


@dataclass
class Reason:
    word: str
    weight: float


def scored(source, name="out.parquet"):
    target = source.with_name(name)
    with open_table(source, [text_column()], Layout()) as table:
        rows = ([*row, at, (Reason("a", 0.5),)] for at, row in enumerate(table.rows()))
        write_table(target, output_format(target), table, {"number": int, "reasons": tuple[Reason, ...]}, rows)
    return target


@pytest.mark.parametrize("store_schema", [True, False])
def test_parquet_keeps_every_type(tmp_path, store_schema):
    source = tmp_path / "in [1].parquet"
    pq.write_table(pa.table(TYPES), source, store_schema=store_schema)
    written = pq.read_table(scored(source))
    assert written.select(list(TYPES)).equals(pq.read_table(source))
    assert written["reasons"].to_pylist() == [[{"word": "a", "weight": 0.5}]]


def test_other_formats_get_exact_values(tmp_path):
    pq.write_table(pa.table(TYPES), tmp_path / "in.parquet")
    row = json.loads(scored(tmp_path / "in.parquet", "out.jsonl").read_text())
    assert (row["wait"], row["seen"]) == ("PT1.234567891S", "2009-02-14 00:31:31.123456789+01:00")
    assert (row["prices"], row["key"], row["share"], row["counts"]) == ([{"net": str(EXACT)}], str(KEY), 0.1, {"k": 1})


@pytest.mark.parametrize("count", [0, 2500])
def test_results_stay_with_their_rows_across_row_groups(tmp_path, count):
    frame = pd.DataFrame(
        {"text": pd.array([f"q{n}" for n in range(count)], "string")}, index=[-n for n in range(count)]
    )
    frame.to_parquet(tmp_path / "in.parquet", row_group_size=700, write_page_index=True)
    target = scored(tmp_path / "in.parquet")
    pd.testing.assert_frame_equal(pd.read_parquet(target)[["text"]], frame)
    assert pl.read_parquet(target)["number"].to_list() == list(range(count))


def test_the_types_of_polars_stay(tmp_path):
    frame = pl.DataFrame(
        {"text": ["Red?"], "size": pl.Series(["s"], dtype=pl.Enum(["s", "l"])), "wait": [datetime.timedelta(1)]}
    )
    frame.write_parquet(tmp_path / "in.parquet")
    written = pl.read_parquet(scored(tmp_path / "in.parquet")).select(frame.columns)
    assert (written.schema, written.rows()) == (frame.schema, frame.rows())


def test_a_new_file_takes_its_types_from_the_cells(tmp_path):
    records = [
        {"text": "a", "n": 1, "x": 1, "ok": True, "mixed": 1, "tags": ["t"], "large": 2**70},
        {"text": "b", "n": None, "x": 0.5, "ok": False, "mixed": "one"},
    ]
    (tmp_path / "in.json").write_text(json.dumps(records))
    written = pq.read_table(scored(tmp_path / "in.json")).to_pydict()
    assert [written[name] for name in records[0]][1:] == [
        [1, None], [1.0, 0.5], [True, False], ["1", "one"], ['["t"]', None], [str(2**70), None],
    ]  # fmt: skip


def test_totals_keep_their_place(tmp_path):
    pq.write_table(pa.table({"text": ["Red?", "Total"], "label": [1, 1]}), tmp_path / "in.parquet")
    assert pq.read_table(scored(tmp_path / "in.parquet"))["number"].to_pylist() == [0, None]


def test_an_open_ended_date_is_read(tmp_path):
    ends = {"day": pa.array([0, 2**31 - 1], pa.date32()), "moment": pa.array([None, 2**63 - 1], pa.timestamp("us"))}
    pq.write_table(pa.table({"text": ["a", "b"], **ends}), tmp_path / "in.parquet")
    with open_table(tmp_path / "in.parquet", [text_column()], Layout()) as table:
        assert list(table.rows()) == [["a", "1970-01-01", None], ["b", "infinity", "infinity"]]
