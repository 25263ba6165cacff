"""An error advises only options that its interface has, for the file that it is about."""

from pathlib import Path

import openpyxl
import pytest

import rimshot
from rimshot.errors import Fix, RimshotError, worded_by
from rimshot.web.server import as_field

SHOW = Path(__file__).parent / "fixtures/show.ogg"
ONE_SHEET = "Save the one sheet as a file of its own."


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    workbook = openpyxl.Workbook()
    for sheet in (workbook.active, workbook.create_sheet()):
        sheet.append(["text", "label", "speaker", "gender", "start", "end"])
        sheet.append(["Hello.", 1, "Ana", "f", 0, 1])
    workbook.save("two.xlsx")
    Path("other.csv").write_text("a,b\n1,Hello.\n")
    Path("broken.jsonl").write_text('{"text": "Hello."}\n{oops\n')
    Path("turns.csv").write_text("text,label\n" + "".join(f"Line {number}.,{number % 2}\n" for number in range(60)))


@pytest.mark.parametrize(
    ("command", "remedy"),
    [
        ("detect -i two.xlsx", "Choose one with --sheet NAME."),
        ("study other.csv", "Name one with --label-column NAME."),
        ("survey create label -o my.survey -i other.csv", "Name one with --text-column NAME."),
        ("knock tell --block two.xlsx", ONE_SHEET),
        ("knock tell --block other.csv", "Give the file one column named text."),
        ("knock tell --block broken.jsonl", "Export it again."),
        ("study two.xlsx", ONE_SHEET),
        ("study turns.csv --speakers two.xlsx", ONE_SHEET),
        ("listen SHOW --no-transcript --turns two.xlsx", ONE_SHEET),
        ("survey results -i other.csv", "Give the file one column named system."),
        ("survey create rate -o my.survey -i turns.csv --system mine", "Give the file one column named mine."),
        ("train predict -i other.csv", "Give the file one column named humorous."),
        ("evaluate predict -i other.csv", "Give the file one column named humorous."),
    ],
)
def test_a_command_advises_only_its_own_options(rimshot_command, command, remedy):
    done = rimshot_command(*(SHOW if word == "SHOW" else word for word in command.split()))
    assert done.code == 2
    assert done.err.strip().endswith(remedy)


def test_a_function_advises_only_its_own_keywords():
    with pytest.raises(RimshotError, match=r'Choose one with sheet="NAME"\.$'):
        rimshot.predict_laughs("two.xlsx")
    with pytest.raises(RimshotError, match=r"Export it again\.$"):
        rimshot.predict_laughs("broken.jsonl")


def test_a_caller_over_http_is_not_told_to_send_the_servers_cache():
    with worded_by(as_field):
        assert str(RimshotError("Full.", "Set {}.", Fix("cache", "DIR"))) == "Full. Set the server's RIMSHOT_CACHE."
