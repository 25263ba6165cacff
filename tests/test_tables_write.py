import csv
import json
import tempfile
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rimshot.errors import RimshotError
from rimshot.tables.read import Layout, open_table
from rimshot.tables.table import Table, text_column
from rimshot.tables.write import output_format, write_table

RESULTS = {"score": float | None, "reasons": tuple[str, ...]}


def write(path, columns, rows):
    table = Table("in", columns, rows.__iter__, len(rows))
    write_table(path, output_format(path), table, RESULTS, ([*row, 0.5, ("a", "b")] for row in rows))
    return path


def scored(folder, content, name="in.csv", output="out.csv"):
    (folder / name).write_bytes(content)
    with open_table(folder / name, [text_column()], Layout()) as table:
        rows = ([*row, 0.5] for row in table.rows())
        write_table(folder / output, output_format(folder / output), table, {"score": float}, rows)
    return (folder / output).read_bytes()


def test_csv_guards_only_what_could_run(tmp_path):
    risky = ["=1+1", "+cmd", "@x", "-a", " =1", "\t=A1", "-2+3+cmd|' /C calc'!A0", "'=x"]
    harmless = ["\tx", "-5", "+1.5e3", "007", "a=b", "+49 30 12340", "+1 (555) 010-99", "--", "-", "'tis", "'+49 30"]
    risky.append('="a"&A1&"b"')
    harmless.append('="007"')
    with write(tmp_path / "out.csv", ["=head"], [[cell] for cell in risky + harmless]).open(newline="") as file:
        written = [row[0] for row in csv.reader(file)]
    assert written == ["'=head", *(f"'{cell}" for cell in risky), *harmless]


@pytest.mark.parametrize(
    ("given", "encoding", "expected", "expected_encoding"),
    [
        ("text,n\nCafé?,1\n", "utf-8", "text,n,score\nCafé?,1,0.5\n", "utf-8"),
        ('text,n\r\n"a\nb",1\r\n', "utf-8", 'text,n,score\r\n"a\nb",1,0.5\r\n', "utf-8"),
        ('text|n\r"a\nb"|1\r', "utf-8", 'text|n|score\r"a\nb"|1|0.5\r', "utf-8"),
        ("text;n\r\nCafé?;1\r\n", "utf-8-sig", "text;n;score\r\nCafé?;1;0,5\r\n", "utf-8-sig"),
        ("text;n\r\nCafé?;1.5\r\n", "utf-8-sig", "text;n;score\r\nCafé?;1.5;0.5\r\n", "utf-8-sig"),
        ("text;n\nRed?;1,5\n", "utf-8", "text;n;score\nRed?;1,5;0,5\n", "utf-8"),
        ("text;n\nRed?;1\n", "utf-8", "text;n;score\nRed?;1;0.5\n", "utf-8"),
        ("sep=|\ntext|n\nRed?|1\n", "utf-8", "sep=|\ntext|n|score\nRed?|1|0.5\n", "utf-8"),
        ("text,n\r\nIs the café open?,1\r\n", "cp1252", "text,n,score\r\nIs the café open?,1,0.5\r\n", "utf-8-sig"),
        ("text\tn\r\nCafé?\t1\r\n", "utf-16", "text\tn\tscore\r\nCafé?\t1\t0.5\r\n", "utf-16"),
        ("text,n\n'@shop hi,''=1\n", "utf-8", "text,n,score\n'@shop hi,''=1,0.5\n", "utf-8"),
        ("text,n\nRed?,1\nTotal,1\n", "utf-8", "text,n,score\nRed?,1,0.5\nTotal,1,\n", "utf-8"),
    ],
)
def test_csv_comes_back_as_it_was_saved(tmp_path, given, encoding, expected, expected_encoding):
    assert scored(tmp_path, given.encode(encoding)) == expected.encode(expected_encoding)


def test_the_name_of_the_output_says_whether_it_has_tabs(tmp_path):
    content = "text\tn\r\nCafé?\t1,5\r\n".encode("utf-16")
    assert scored(tmp_path, content, "in.txt", "out.tsv").decode("utf-16") == "text\tn\tscore\r\nCafé?\t1,5\t0,5\r\n"
    assert scored(tmp_path, content, "in.txt").startswith(b"\xef\xbb\xbf")
    assert pd.read_csv(tmp_path / "out.csv").to_dict("records") == [{"text": "Café?", "n": "1,5", "score": 0.5}]


def test_csv_is_marked_for_excel_unless_it_came_from_a_format_for_programs(tmp_path):
    page = "<table><tr><th>text<tr><td>Café?</table>"
    assert scored(tmp_path, page.encode(), "in.xls") == "text,score\r\nCafé?,0.5\r\n".encode("utf-8-sig")
    assert scored(tmp_path, '["Café?"]'.encode(), "in.json") == "text,score\r\nCafé?,0.5\r\n".encode()


def test_a_title_that_the_output_lacks_is_counted(tmp_path, caplog):
    assert scored(tmp_path, b"Export\n\ntext,n\nRed?,1\n") == b"text,n,score\nRed?,1,0.5\n"
    assert caplog.messages == ["The output lacks the 1 row above the header."]


def test_json_lines_are_valid_json(tmp_path):
    written = scored(tmp_path, b'{"text": "a", "x": NaN, "y": {"z": [Infinity]}}\n', "in.jsonl", "out.jsonl")
    assert written == b'{"text": "a", "x": null, "y": {"z": ["Infinity"]}, "score": 0.5}\n'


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


@pytest.mark.parametrize("ending", ["jsonl", "jsonl.gz", "parquet", "csv", "tsv"])
@given(st.lists(st.text(st.characters(codec="utf-8")) | st.text("'=+-@a1 \t\n\"", max_size=4), max_size=4))
def test_text_survives_a_round_trip(ending, texts):
    rows = [[text, "é"] for text in ["", *texts]]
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
