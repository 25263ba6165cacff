import gzip
import json

import pandas as pd
import pytest

from rimshot.dialogue.cue_table import cue_table
from rimshot.errors import RimshotError
from rimshot.tables.read import Layout, open_table, read_cells
from rimshot.tables.table import ABSENT, Column, MissingColumn, about_column, text_column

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
        "# Exported in May, by the shop, all rows, no filter\n" + CLEAN,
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


FRAME = pd.DataFrame({"id": [7, 8], "question": ["Red?", "Blue?"]})
TABLE = (["id", "question"], [[7, "Red?"], [8, "Blue?"]])
TEXTS = (["text"], [["Red?"], ["Blue?"]])


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("orient", ["columns", "index", "records", "split", "table", "values"])
def test_each_orient_of_pandas_is_read(saved, orient, indent):
    columns, rows = read(saved(FRAME.to_json(orient=orient, indent=indent), "in.json"))
    assert [row[-2:] for row in rows] == TABLE[1]
    assert columns[-2:] == (["0", "text"] if orient == "values" else TABLE[0])


@pytest.mark.parametrize("orient", ["columns", "index", "split"])
def test_row_names_in_json_are_kept(saved, orient):
    content = FRAME.set_index("id").to_json(orient=orient)
    columns, rows = read(saved(content, "in.json"))
    assert (columns, [[int(name), text] for name, text in rows]) == (["index", "question"], TABLE[1])


@pytest.mark.parametrize("name", ["in.json", "in"])
@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize(
    ("document", "expected"),
    [
        (["Red?", "Blue?"], TEXTS),
        ({"0": "Red?", "1": "Blue?"}, TEXTS),
        ({"messages": ["Red?", "Blue?"]}, TEXTS),
        ([TABLE[0], *TABLE[1]], TABLE),
        (FRAME.to_dict("list"), TABLE),
        ({"questions": FRAME.to_dict("records")}, TABLE),
        ({"count": 2, "links": [{"rel": "next"}], "data": {"items": FRAME.to_dict("records")}}, TABLE),
        ({"text": "Red?", "answers": [{"text": "No"}]}, (["text", "answers"], [["Red?", [{"text": "No"}]]])),
    ],
)
def test_json_in_its_usual_shapes(saved, document, expected, indent, name):
    assert read(saved(json.dumps(document, indent=indent), name)) == expected


def test_json_values_may_follow_each_other(saved):
    assert read(saved("\n".join(json.dumps(row, indent=2) for row in FRAME.to_dict("records")), "in.json")) == TABLE
    assert read(saved('"Red?"\n"Blue?"\n', "in.jsonl")) == TEXTS


@pytest.mark.parametrize("separator", ["\t", ","])
def test_stray_quotes_join_no_rows(saved, separator):
    rows = [["1", "Red?"], ["2", '"Best knife'], ["3", "Blue?"], ["4", 'Is it 15"'], ["5", "Green?"]]
    assert read(saved("\n".join(map(separator.join, [["id", "text"], *rows]))))[1] == rows


def test_stray_quotes_join_no_rows_of_one_column(saved):
    lines = ["Red?", '"Best knife', "Blue, or not?", 'Is it 15"', "Green?"]
    assert read(saved("\n".join(["text", *lines])))[1] == [[line] for line in lines]


@pytest.mark.parametrize("content", ['text\r\n"Hi\nOrder 15"\r\nRed?\r\n', 'text\n"Hi\nOrder 15"\n"Red, or not?"\n'])
def test_one_column_that_shows_its_quoting_keeps_its_lines(saved, content):
    assert read(saved(content))[1][0] == ["Hi\nOrder 15"]


@pytest.mark.parametrize("separator", [",", "\t"])
def test_quotes_behind_backslashes_are_read_as_spark_wrote_them(saved, separator):
    lines = ["id|text", r'1|"Is it \"safe\", or not?"', r"2|C:\tmp", r'3|"A 15\" in C:\\"', '4|"Two\n\\"lines\\""']
    _, rows = read(saved("\n".join(lines).replace("|", separator)))
    assert [text for _, text in rows] == ['Is it "safe", or not?', r"C:\tmp", 'A 15" in C:\\', 'Two\n"lines"']


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("in.txt", " id | text\n----+-------\n  7 | Red?\n  8 | Blue?\n(2 rows)\n\n"),
        ("in.csv", "id,text\n--,----\n7,Red?\n8,Blue?\n\n(2 rows affected)\n"),
        ("in.md", "| id | text  |\n|---:|:------|\n|  7 | Red?  |\n|  8 | Blue? |\n"),
    ],
)
def test_a_drawn_table_loses_its_rule_padding_and_count(saved, name, content):
    assert read(saved(content, name)) == (["id", "text"], [["7", "Red?"], ["8", "Blue?"]])


@pytest.mark.parametrize("first", ['["Friends" theme]', '["Friends"]', "[[Main page]]", '{"Hi" she said}', "[[1]] Hi"])
def test_lines_that_open_with_a_bracket_are_not_json(saved, first):
    assert read(saved(f"{first}\n[music] Red?\n", "in.txt"))[1] == [[first], ["[music] Red?"]]


def test_stray_quotes_join_no_cells_and_no_short_rows(saved):
    assert read(saved('text\ttitle\n"Best knife\tBlade 15"\n'))[1] == [['"Best knife', 'Blade 15"']]
    assert len(read(saved('id\ttext\tnote\n1\t"Best\n2\tRed?\tok\n3\tIs it 15"\n'))[1]) == 3


@pytest.mark.parametrize("separator", ["\t", ","])
@pytest.mark.parametrize("text", ["Two\nlines", "Code:\n\tx = 1", "Hello\nyes, order 15", "a\tb"])
def test_a_quoted_cell_keeps_its_lines(saved, separator, text):
    assert read(saved(f'id{separator}text\n1{separator}"{text}"\n'))[1] == [["1", text]]


@pytest.mark.parametrize("name", ["in.csv", "in.txt"])
@pytest.mark.parametrize("title", ["Questions\n", "Questions,,\n\n", "Text\nExported,2 May\n", "Questions,May 2026,\n"])
def test_a_title_that_is_a_column_name_is_no_header(saved, title, name):
    rows = "1,Red?,5\n2,Blue?,4\n"
    with pytest.raises(MissingColumn, match="found: id, body, stars"):
        read(saved(f"{title}id,body,stars\n{rows}", name))
    assert read(saved(f"{title}id,body,stars\n{rows}", name), text_column="body")[0] == ["id", "body", "stars"]
    assert read(saved(f"{title}id,question,stars\n{rows}", name))[0] == ["id", "question", "stars"]


@pytest.mark.parametrize(
    ("content", "texts"),
    [
        ("Questions\ntext\nRed?\n", ["Red?"]),
        ("text\nHi, there\nOh, no\nWell, yes\n", ["Hi, there", "Oh, no", "Well, yes"]),
        (",text\na,Red\nb,Blue\nc,Green\n", ["Red", "Blue", "Green"]),
        ("text\nRed?\nquestion\nBlue?\n", ["Red?", "question", "Blue?"]),
    ],
)
def test_a_header_of_one_name_is_still_a_header(saved, content, texts):
    assert [row[-1] for row in read(saved(content))[1]] == texts


@pytest.mark.parametrize(
    "totals", ["Total,,1", "TOTAL:,,2\n\nAverage,,50%", ",Summe,1", "Grand Total,2,1", "Total,2 questions,1"]
)
def test_totals_are_no_data(saved, totals):
    path = saved(f"id,text,label\n1,Total,1\nSubtotal,,1\n2,Total rubbish,0\n{totals}\n")
    labelled = read_cells(path, [text_column(), Column("label", ("label",))], Layout())
    assert labelled == [["Total", "1"], ["Total rubbish", "0"]]


def test_totals_above_a_footnote_are_no_data(saved):
    _, rows = read(saved("id,text,label\n1,Red?,1\n,Total,1\n\nExported in May\n"))
    assert rows == [["1", "Red?", "1"], ["Exported in May", "", ""]]


def test_a_word_with_no_figure_is_a_text(saved):
    assert read(saved("text,label\nRed?,1\nAverage,\n"))[1] == [["Red?", "1"], ["Average", ""]]


def test_the_headers_of_joined_files_are_no_data(saved, caplog):
    assert read(saved(CLEAN.encode("utf-8-sig") * 2)) == (HEADER, ROWS * 2)
    assert caplog.messages == ["Set aside 1 repeat of the header."]


@pytest.mark.parametrize("name", ["in.html", "in.xls"])
def test_a_table_in_html_is_that_table(saved, name):
    frame = pd.DataFrame({"question": ["<b>Red</b> & blue?"], "title": ["Café"]})
    assert read(saved(frame.to_html(), name)) == (["", "question", "title"], [["0", "<b>Red</b> & blue?", "Café"]])
    page = """<html><table><tr><td colspan=2>Questions<tr><th>title<th>text
        <tr><td rowspan=2>Kettle<td>Two<br>
        lines<tr><td><p>Red?</p></table>"""
    assert read(saved(page, name)) == (["title", "text"], [["Kettle", "Two\nlines"], ["Kettle", "Red?"]])
    with pytest.raises(MissingColumn, match="found: id, body"):
        read(saved(pd.DataFrame({"id": [1], "body": ["Red?"]}).to_html(index=False), name))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("in.html", "<html><style>p {}</style><p>Red?</p><p><b>Blue</b>?</p></html>"),
        ("in.rtf", r"{\rtf1\ansi{\fonttbl{\f0 Arial;}}\f0 Red?\par \b Blue\b0 ?\par}"),
        ("in.md", "- Red?\n- **Blue**?\n"),
        ("in.md", "|text|\n|---|\n|Red?|\n|Blue?|\n"),
    ],
)
def test_a_document_gives_its_texts_and_no_markup(saved, name, content):
    assert read(saved(content, name)) == TEXTS


def test_subtitles_give_their_words(saved):
    path = saved("1\n00:00:01,000 --> 00:00:02,000\nIs it red?\n", "in.txt")
    with open_table(path, [text_column()], Layout(), read_cues=cue_table) as table:
        assert [dict(zip(table.columns, row, strict=True))["text"] for row in table.rows()] == ["Is it red?"]
    with pytest.raises(MissingColumn, match="subtitles"):
        read(path)


def test_a_list_or_table_that_resembles_an_annotation_is_not_one(saved):
    lines = ["2 3 or 4 slices?", "Is it red?", "Is it blue?"]
    assert read(saved("\n".join(lines), "in.txt"))[1] == [[line] for line in lines]
    assert read(saved("text\t2025\t2026\tn\nRed?\t1\t2\t3\n", "in.tsv"))[1] == [["Red?", "1", "2", "3"]]
    assert read(saved("text\t2025\t2026\tn\nRed?\t1\t2\t3\n", "in.txt"))[1] == [["Red?", "1", "2", "3"]]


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
        ("in.json", '{"a": [{"text": "x"}], "b": [{"text": "y"}]}', r"several lists of rows \(a, b\)"),
        ("in.json", '[["Red?", "Kettle"]]', "by its number"),
        ("in.xml", '<?xml version="1.0"?>\n<rows/>', "is XML"),
        ("in.xlsx", "not a workbook", "not a readable workbook"),
        ("in.parquet", "PAR1 and no more", "not readable Parquet"),
    ],
    ids=lambda value: ascii(value[:16]),
)
def test_a_file_that_cannot_be_understood_names_the_cause(saved, name, content, cause):
    with pytest.raises(RimshotError, match=cause):
        read(saved(content, name))
