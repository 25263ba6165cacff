import csv
import datetime
import tracemalloc
import zipfile

import openpyxl
import pandas as pd
import pytest
import xlsxwriter

from rimshot.errors import RimshotError
from rimshot.tables.read import Layout, open_table, read_cells
from rimshot.tables.table import Column, MissingColumn, text_column
from rimshot.tables.write import output_format, write_table


def scored(source, name, **layout):
    target = source.with_name(name)
    with open_table(source, [text_column()], Layout(**layout)) as table:
        rows = ([*row, 0.5, "=1\x07"] for row in table.rows())
        write_table(target, output_format(target), table, {"score": float, "why": str}, rows)
    return target


def saved(folder, rows, change=lambda sheet: None):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    change(book.active)
    book.save(folder / "in.xlsx")
    return folder / "in.xlsx"


def parts(path):
    with zipfile.ZipFile(path) as book:
        return {name: book.read(name) for name in book.namelist()}


@pytest.fixture
def workbook(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "in.xlsx") as book:
        book.add_worksheet("Notes").write("A1", "Kept")
        sheet = book.add_worksheet("May")
        sheet.merge_range("A1:H1", "Questions", book.add_format({"bold": True}))
        sheet.write_row("A3", ["id", "question", "share", "label"])
        sheet.write("A4", 7, book.add_format({"num_format": "000"}))
        sheet.write_url("B4", "http://localhost/q", string="Café?")
        sheet.write("C4", 0.15, book.add_format({"num_format": "0%"}))
        sheet.write_formula("D4", "=0+1", None, 1)
        sheet.write_formula("B6", "=nonsense", None, "#NAME?")
        sheet.write_row("A7", [8, "Blue?"])
        sheet.write_formula("D7", "=NA()", None, "#N/A")
        sheet.write_blank("E7", None, book.add_format({"bold": True}))
        sheet.write("B8", "Total")
        sheet.write_formula("D8", "=SUM(D4)", None, 1)
        sheet.autofilter("A3:D7")
        sheet.set_column("E:XFD", None, None, {"hidden": True})
        chart = book.add_chart({"type": "bar"})
        chart.add_series({"values": "=May!$C$4:$C$7"})
        sheet.insert_chart("A12", chart)
    return tmp_path / "in.xlsx"


def test_xlsx_to_xlsx_is_a_copy_with_columns_added(workbook, caplog):
    target = scored(workbook, "out.xlsx")
    before, after = parts(workbook), parts(target)
    assert [name for name in before if before[name] != after[name]] == ["xl/worksheets/sheet2.xml"]
    sheet = openpyxl.load_workbook(target, data_only=True)["May"]
    assert list(sheet.iter_rows(min_row=3, max_col=6, values_only=True)) == [
        ("id", "question", "share", "label", "score", "why"),
        (7, "Café?", 0.15, 1, 0.5, "=1_x0007_"),
        (None,) * 6,
        (None, "#NAME?", None, None, 0.5, "=1_x0007_"),
        (8, "Blue?", None, "#N/A", 0.5, "=1_x0007_"),
        (None, "Total", None, 1, None, None),
    ]
    sheet = openpyxl.load_workbook(target)["May"]
    assert (sheet["A1"].value, sheet["A4"].number_format, sheet["D4"].value) == ("Questions", "000", "=0+1")
    assert (sheet["B4"].hyperlink.target, sheet["F4"].data_type) == ("http://localhost/q", "s")
    assert sheet.auto_filter.ref == "A3:F7"
    assert [(group.min, group.hidden) for group in sheet.column_dimensions.values()] == [(5, False), (7, True)]
    assert caplog.messages == ["Read the sheet May. Sheets not scored: Notes.", "Set aside 1 row of totals."]


def test_csv_shows_what_the_sheet_showed(workbook):
    assert scored(workbook, "out.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    with workbook.with_name("out.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = [row[:4] for row in csv.reader(file)]
    assert rows[1:] == [
        ["007", "Café?", "15%", "1"],
        ["", "#NAME?", "", ""],
        ["8", "Blue?", "", "#N/A"],
        ["", "Total", "", "1"],
    ]
    assert (
        scored(workbook, "out.jsonl").read_text("utf-8").startswith('{"id": "007", "question": "Café?", "share": 0.15')
    )


def test_errors_and_totals_are_neither_texts_nor_labels(workbook):
    cells = read_cells(workbook, [text_column(), Column("label", ("label",))], Layout())
    assert cells == [["Café?", "1"], ["", ""], ["Blue?", ""]]


@pytest.mark.parametrize(
    ("number", "code", "shown"),
    [
        (1234, "00000", "01234"),
        (12345678, "00000\\-0000", "01234-5678"),
        (5550109999, "(###) ###-####", "(555) 010-9999"),
        (0.1534, "0%", "15.34%"),
        (0.07, "0.0%", "7.0%"),
        (1234.5, "#,##0.00\\ [$€-407];[Red]-#,##0.00", "1234.50 €"),
        (-5, '_("$"* #,##0.00_)', "-$5.00"),
        (1500000, "0.0,,", "1500000"),
        (1e-7, "0.00E+00", "1e-07"),
    ],
)
def test_a_number_is_shown_without_losing_digits(tmp_path, number, code, shown):
    source = saved(
        tmp_path, [["text", "n"], ["Red?", number]], lambda sheet: setattr(sheet["B2"], "number_format", code)
    )
    assert scored(source, "out.csv").read_text("utf-8-sig").splitlines()[1].split(",")[1] == shown


@pytest.mark.parametrize("engine", ["openpyxl", "xlsxwriter"])
def test_a_formula_that_was_never_calculated_is_named_and_kept(tmp_path, caplog, engine):
    source = tmp_path / "in.xlsx"
    pd.DataFrame({"text": ["Red?", "=TRIM(A2)"]}).to_excel(source, index=False, engine=engine)
    assert read_cells(source, [text_column()], Layout()) == [["Red?"], [""]]
    assert caplog.messages[0].startswith("Found 1 formula with no saved value")
    assert scored(source, "out.csv").read_text("utf-8").splitlines()[2].startswith("'=TRIM(A2),")


def test_a_calculated_zero_is_a_value(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "in.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column("A1", ["text", "Red?", "Blue?"])
        sheet.write("B1", "label")
        sheet.write_formula("B2", "=1-1", None, 0)
        sheet.write_formula("B3", "=0+1", None, 1)
    cells = read_cells(tmp_path / "in.xlsx", [text_column(), Column("label", ("label",))], Layout())
    assert cells == [["Red?", "0"], ["Blue?", "1"]]


@pytest.mark.parametrize("result", ["<c> & </row>", " two\r\nlines ", True, -1.5])
def test_a_result_in_a_copy_is_what_was_given(tmp_path, result):
    with open_table(saved(tmp_path, [["text"], ["Red?"]]), [text_column()], Layout()) as table:
        write_table(tmp_path / "out.xlsx", "xlsx", table, {"result": type(result)}, [["Red?", result]])
    assert openpyxl.load_workbook(tmp_path / "out.xlsx").active["B2"].value == result


def test_results_join_an_excel_table(tmp_path):
    table = openpyxl.worksheet.table.Table(displayName="Asked", ref="A1:B2")
    source = saved(tmp_path, [["id", "text"], [1, "Red?"]], lambda sheet: sheet.add_table(table))
    widened = openpyxl.load_workbook(scored(source, "out.xlsx")).active.tables["Asked"]
    assert (widened.ref, widened.column_names) == ("A1:D2", ["id", "text", "score", "why"])


def test_results_overwrite_no_cell_beside_the_table(tmp_path):
    source = saved(tmp_path, [["text"], ["Red?", None, "=1+1"], ["Blue?", None, None, None, None, None, "note"]])
    assert list(openpyxl.load_workbook(scored(source, "out.xlsx")).active.values)[1:] == [
        ("Red?", None, "=1+1", 0.5, "=1_x0007_", None, None),
        ("Blue?", None, None, 0.5, "=1_x0007_", None, "note"),
    ]


def test_a_far_stray_cell_costs_only_itself(tmp_path):
    source = saved(tmp_path, [["id", "text"], [1, "Red?"]], lambda sheet: sheet.cell(50_000, 16_384, "x"))
    tracemalloc.start()
    target = scored(source, "out.xlsx")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 30_000_000
    assert read_cells(target, [text_column(), Column("score", ("score",))], Layout()) == [["Red?", "0.5"], ["", "0.5"]]


def test_macros_are_not_dropped_silently(tmp_path, caplog):
    (tmp_path / "macros.bin").write_bytes(b"macros")
    with xlsxwriter.Workbook(tmp_path / "in.xlsm") as book:
        book.add_worksheet().write_column("A1", ["text", "Red?"])
        book.add_vba_project(str(tmp_path / "macros.bin"))
    content = b"".join(parts(scored(tmp_path / "in.xlsm", "out.xlsx")).values())
    assert b"vbaProject" not in content
    assert b"macroEnabled" not in content
    assert "macros" in caplog.text


def test_a_title_that_is_a_column_name_is_no_header(tmp_path):
    with pytest.raises(MissingColumn, match="found: id, body"):
        scored(saved(tmp_path, [["Questions"], ["id", "body"], [1, "Red?"]]), "out.csv")


def test_the_sheet_with_the_text_column_is_found(tmp_path):
    book, path = openpyxl.Workbook(), tmp_path / "in.xlsx"
    book.active.append(["Notes"])
    sheet = book.create_sheet("May")
    for row in (["Export"], [], ["id", "QUESTION", "on"], ["007", "Red?", datetime.date(2026, 5, 2)], [8, "Blue?"]):
        sheet.append(row)
    book.save(path)
    with open_table(path, [text_column()], Layout()) as table:
        assert list(table.rows()) == [["007", "Red?", datetime.date(2026, 5, 2)], [8, "Blue?", None]]
    book.copy_worksheet(sheet).title = "June"
    book.save(path)
    with pytest.raises(RimshotError, match=r"several sheets \(May, June\)"):
        read_cells(path, [text_column()], Layout())
    assert read_cells(path, [text_column()], Layout(sheet="june")) == [["Red?"], ["Blue?"]]
