import csv
import json
import tempfile
from pathlib import Path

import duckdb
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rimshot.errors import RimshotError
from rimshot.tables.read import Layout, open_table
from rimshot.tables.table import Table, text_column
from rimshot.tables.write import output_format, write_table

RESULTS = {"score": "DOUBLE", "reasons": "VARCHAR[]"}


def write(path, columns, rows):
    table = Table("in", columns, rows.__iter__, len(rows))
    write_table(path, output_format(path), table, RESULTS, ([*row, 0.5, ("a", "b")] for row in rows))
    return path


def test_csv_defuses_formulas_and_leaves_numbers(tmp_path):
    cells = ["=1+1", "+cmd", "@x", "-a", " =1", "\tx", "-5", "+1.5e3", "007", "a=b"]
    with write(tmp_path / "out.csv", ["=head"], [[cell] for cell in cells]).open(newline="") as file:
        written = [row[0] for row in csv.reader(file)]
    assert written == ["'=head", *(f"'{cell}" for cell in cells[:6]), *cells[6:]]


def test_xlsx_holds_text_as_strings(tmp_path):
    cells = ["=1+1", "007", "http://localhost/", "{=A1}", "<r><t>x</t></r>"]
    sheet = openpyxl.load_workbook(write(tmp_path / "out.xlsx", ["text"], [[cell] for cell in cells])).active
    assert [(row[0].value, row[0].data_type) for row in sheet.iter_rows(min_row=2)] == [(c, "s") for c in cells]
    assert [cell.value for cell in sheet[2]][1:] == [0.5, "a; b"]


def test_xlsx_refuses_a_cell_that_it_would_cut(tmp_path):
    with pytest.raises(RimshotError, match="40,000 characters"):
        write(tmp_path / "out.xlsx", ["text"], [["a" * 40_000]])
    assert list(tmp_path.iterdir()) == []


def test_a_taken_result_name_gets_a_prefix_and_no_column_is_lost(tmp_path):
    path = write(tmp_path / "out.jsonl", ["Score", "rimshot_score", "a", "a", ""], [[1, 2, 3, 4, 5]])
    assert json.loads(path.read_text()) == {
        **{"Score": 1, "rimshot_score": 2, "a": 3, "a_4": 4, "column_5": 5},
        **{"rimshot_rimshot_score": 0.5, "reasons": ["a", "b"]},
    }


def test_parquet_keeps_every_type(tmp_path):
    source, target = tmp_path / "in [1].parquet", tmp_path / "out.parquet"
    row = """SELECT 'Red?' AS text, 7::SMALLINT AS n, 1.10::DECIMAL(9, 2) AS price, 0.1::FLOAT AS f, 'nan'::DOUBLE AS g,
        '\\xFF\\x00'::BLOB AS raw, TIMESTAMP_NS '2026-05-02 01:02:03.123456789' AS seen, NULL::INT AS nothing,
        TIMESTAMPTZ '2026-05-02 01:02:03+05' AS zoned, ['a', 'b, c'] AS tags, {'x': 1, 'y': 'z'} AS pair,
        MAP {'k': 2} AS counts"""
    duckdb.sql(row).write_parquet(str(source))
    with open_table(source, [text_column()], Layout()) as table:
        write_table(target, "parquet", table, RESULTS, ([*cells, None, ("a",)] for cells in table.rows()))
    expected = duckdb.sql(f"SELECT *, NULL::DOUBLE AS score, ['a'] AS reasons FROM ({row})")
    written = duckdb.read_parquet(str(target))
    assert (written.columns, written.types) == (expected.columns, expected.types)
    assert expected.except_(written).count("*").fetchall() == [(0,)]


@pytest.mark.parametrize("ending", ["jsonl", "jsonl.gz", "parquet", "csv", "tsv"])
@given(st.lists(st.text(st.characters(codec="utf-8")), max_size=4))
def test_text_survives_a_round_trip(ending, texts):
    rows = [[f"x{text}", "é"] for text in ["", *texts]]
    with tempfile.TemporaryDirectory() as folder:
        path = write(Path(folder, f"out.{ending}"), ["text", "other"], rows)
        with open_table(path, [text_column()], Layout()) as table:
            assert [row[:2] for row in table.rows()] == rows


def test_a_failure_leaves_the_earlier_output(tmp_path):
    def rows():
        yield ["a", 0.5, ()]
        raise KeyboardInterrupt

    path = tmp_path / "out.csv"
    path.write_text("earlier")
    with pytest.raises(KeyboardInterrupt):
        write_table(path, "csv", Table("in", ["text"], rows, 2), RESULTS, rows())
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("out.csv", "earlier")]
