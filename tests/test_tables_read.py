import datetime
import gzip
import json

import openpyxl
import pytest

from rimshot.errors import RimshotError
from rimshot.tables.read import Layout, open_table
from rimshot.tables.table import ABSENT, about_column, text_column

HEADER = ["id", "question", "title"]
ROWS = [["007", "Is it “safe”, or not?", "Café press"], ["008", "Two\nlines", "Crème brûlée torch"]]
CLEAN = 'id,question,title\n007,"Is it “safe”, or not?",Café press\n008,"Two\nlines",Crème brûlée torch\n'


def read(path, **layout):
    wanted = [text_column(layout.get("text_column")), about_column()]
    with open_table(path, wanted, Layout(**layout)) as table:
        for column in wanted:
            column.locate(table.name, table.columns)
        rows = list(table.rows())
        assert len(rows) == table.row_count
        return table.columns, rows


@pytest.fixture
def saved(tmp_path):
    def save(content, name="in.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return save


def separated(separator):
    return "\n".join(separator.join(f'"{cell}"' for cell in row) for row in [HEADER, *ROWS])


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        *(CLEAN.encode(encoding) for encoding in ("utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252")),
        *(separated(separator) for separator in (";", "\t", "|", ", ")),
        gzip.compress(CLEAN.encode(), mtime=0),
        f"```csv\n{CLEAN}```\n",
        "sep=;\n" + separated(";"),
        "Question,,\nExported,2 May,\n\n" + CLEAN,
        CLEAN.replace("\n008", "\n\n,,\n  \n008") + "\n\n",
        CLEAN.replace("title\n", "title,\r").replace("press\n", "press,\r\n"),
    ],
    ids=lambda content: ascii(content[:20]),
)
@pytest.mark.parametrize("name", ["in.csv", "IN.TXT"])
def test_a_table_reads_the_same_however_it_was_saved(saved, content, name):
    assert read(saved(content, name)) == (HEADER, ROWS)


def test_an_accent_far_into_a_windows_file_is_read(saved):
    content = "question,title\n" + "Is it red?,Kettle\n" * 20_000 + "Is it £5?,Café\n"
    assert read(saved(content.encode("cp1252")))[1][-1] == ["Is it £5?", "Café"]


def test_colour_codes_are_text(saved):
    assert read(saved("text\n\x1b[31mRed?\x1b[0m\n"))[1] == [["\x1b[31mRed?\x1b[0m"]]


def test_another_encoding_can_be_named(saved):
    assert read(saved("text,id\nПривет,1\n".encode("koi8-r")), encoding="koi8-r")[1] == [["Привет", "1"]]


def test_one_column_keeps_its_commas_and_its_empty_text(saved):
    assert read(saved('Question\nHi, is it red?\n""\n"a, b"\n'))[1] == [["Hi, is it red?"], [""], ["a, b"]]


def test_quotes_in_an_unquoted_tsv_are_characters(saved):
    assert read(saved('text\ttitle\n"Best" knife?\t5" blade\n', "in.tsv"))[1] == [['"Best" knife?', '5" blade']]


def test_lines_are_texts_even_with_commas(saved):
    lines = ["Hi, is it red?", "Question, is it blue?"]
    assert read(saved("\r\n\r\n".join(lines), "in.txt")) == (["text"], [[line] for line in lines])


def test_json_keeps_types_and_missing_keys(saved):
    records = [{"text": "a", "n": 1}, {"text": "b", "tags": ["x"]}]
    expected = (["text", "n", "tags"], [["a", 1, ABSENT], ["b", ABSENT, ["x"]]])
    assert read(saved("\n\n".join(map(json.dumps, records)), "in.jsonl")) == expected
    assert read(saved(json.dumps(records, indent=1), "in.json")) == expected


def test_the_sheet_with_the_text_column_is_found(tmp_path):
    book, path = openpyxl.Workbook(), tmp_path / "in.xlsx"
    book.active.append(["Notes"])
    sheet = book.create_sheet("May")
    for row in (["Export"], [], ["id", "QUESTION", "on"], ["007", "Red?", datetime.date(2026, 5, 2)], [8, "Blue?"]):
        sheet.append(row)
    book.save(path)
    assert read(path)[1] == [["007", "Red?", datetime.date(2026, 5, 2)], [8, "Blue?", None]]
    book.copy_worksheet(sheet).title = "June"
    book.save(path)
    with pytest.raises(RimshotError, match=r"several sheets \(May, June\)"):
        read(path)
    assert len(read(path, sheet="june")[1]) == 2


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("in.csv", "id,body,kind\n1,Red?,question\n2,Blue?,review\n", r"no text column \(found: id, body, kind\)"),
        ("in.csv", ",body,kind\n1,Red?,question\n2,Blue?,review\n", r"no text column"),
        ("in", "id,body\n1,Red?\n", "no text column"),
        ("in.csv", "text,Question\na,b\n", r"more than one text column \(text, Question\)"),
        ("in.csv", "text,title,product\na,b,c\n", "more than one about column"),
        ("in.csv", "text,title\nfine,a\nHi, is it red?,Kettle\n", "line 3, has 3 cells"),
        ("in.csv", 'text,title\nfine,a\n"open,b\nnext,c\n', "line 3, has a quote"),
        ("in.csv", "", "is empty"),
        ("in.csv", bytes(range(256)) * 4, "not text"),
        ("in.csv.gz", gzip.compress(CLEAN.encode(), mtime=0)[:-12], "cut-off gzip"),
        ("in.jsonl", '{"text": "a"}\n{"text": \n', "line 2, is not valid JSON"),
        ("in.jsonl", '{"text": "a"}\n3\n', "line 2, holds a value that is no object"),
        ("in.xlsx", "not a workbook", "not a readable workbook"),
        ("in.parquet", "PAR1 and no more", "not readable Parquet"),
    ],
    ids=lambda value: ascii(value[:16]),
)
def test_a_file_that_cannot_be_understood_names_the_cause(saved, name, content, cause):
    with pytest.raises(RimshotError, match=cause):
        read(saved(content, name))
