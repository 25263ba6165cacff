"""`listen -o` fills a collection that grows."""

import csv
import io
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import wave
import zipfile
from pathlib import Path

import numpy as np
import pytest

import rimshot
from rimshot.speech.audio import RATE, samples_of
from rimshot.speech.collection import folder
from rimshot.turns.corpus import read_turns

SHOW = Path(__file__).parent / "fixtures/show.ogg"
SAMPLES = samples_of(SHOW)
OUT = Path("out")
TABLE = OUT / "turns.csv"


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def save(path, *channels):
    Path(path).parent.mkdir(exist_ok=True)
    with wave.open(path, "wb") as file:
        file.setparams((len(channels), 2, RATE, 0, "NONE", ""))
        file.writeframes(np.round(np.column_stack(channels) * 32767).astype("<i2").tobytes())
    return path


def night(path, delay):
    """Save the show with its three turns `delay` seconds late."""
    return save(path, np.concatenate([np.zeros(delay * RATE), SAMPLES]))


def listen(recordings, **options):
    return rimshot.listen(recordings, **({"output": OUT, "transcript": False} | options))


def heard_in(recordings, **options):
    """Return the recordings that a run really heard."""
    heard = {}
    listen(recordings, progress=heard.__setitem__, **options)
    return list(heard)


def on_reaching(name, action):
    def progress(file, share):
        if (file, share) == (name, 0):
            action()

    return progress


def interrupt():
    raise KeyboardInterrupt


def rows():
    text = TABLE.read_text("utf-8-sig")
    return list(csv.DictReader(io.StringIO(text), delimiter=";" if ";file;" in text else ","))


def starts():
    """Return the second at which each recording of the table has its turns."""
    found = {}
    for row in rows():
        found.setdefault(Path(row["file"]).as_posix(), []).append(round(float(row["start"].replace(",", "."))))
    return found


def nights():
    return re.findall(r'<td class="line"><a href="\./(.*?)\.html">', (OUT / "index.html").read_text("utf-8"))


def contents(folder=OUT):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def edit(path, old, new):
    content = path.read_bytes()
    assert old.encode() in content
    path.write_bytes(content.replace(old.encode(), new.encode(), 1))


def correct(name, words="Corrected"):
    edit(OUT / f"{name}.TextGrid", "<speech>", words)


def test_a_later_run_adds_to_the_table_and_the_nights():
    listen([night("mon.wav", 0), night("tue.wav", 1)])
    listen(night("wed.wav", 2))
    assert starts() == {"mon.wav": [1, 6, 14], "tue.wav": [2, 7, 15], "wed.wav": [3, 8, 16]}
    assert nights() == ["mon", "tue", "wed"]
    listen(["mon.wav", "tue.wav", "wed.wav"], output="at once")
    assert contents() == contents(Path("at once"))


def test_a_corrected_textgrid_updates_only_its_recording():
    listen([night("mon.wav", 0), night("tue.wav", 1)])
    before = rows()
    correct("mon")
    listen("mon.wav", turns=OUT / "mon.TextGrid")
    assert (rows()[0]["text"], rows()[3:], nights()) == ("Corrected", before[3:], ["mon", "tue"])
    correct("mon", "Again")
    failed, _, added = listen(["mon.wav", "tue.wav", night("wed.wav", 2)])
    assert ("mon.TextGrid was edited" in failed.error, added.error) == (True, None)
    assert (rows()[0]["text"], len(rows()), b"3 recordings" in contents()["index.html"]) == ("Corrected", 9, True)


def test_namesakes_get_files_rows_and_corrections_of_their_own(rimshot_command):
    listen(night("a/ZOOM.wav", 0))
    first = contents()["ZOOM.html"]
    run = rimshot_command("listen", night("b/zoom.wav", 2), "--no-transcript", "-o", OUT)
    assert run.out.endswith("zoom-2.html\n")
    assert (contents()["ZOOM.html"], nights()) == (first, ["ZOOM", "zoom-2"])
    correct("ZOOM", "First")
    correct("zoom-2", "Second")
    assert listen("b/zoom.wav", turns=OUT).turns[0].text == "Second"
    assert [one.turns[0].text for one in listen(["b/zoom.wav", "a/ZOOM.wav"], turns=OUT)] == ["Second", "First"]
    with pytest.raises(rimshot.RimshotError, match="made from other recordings"):
        listen(night("c/ZOOM.wav", 1), turns=OUT)


def test_an_annotation_goes_with_the_namesake_beside_it():
    both = [night("a/set.wav", 0), night("b/set.wav", 0)]
    for name in ("b/set.lab", "set.lab"):
        Path(name).write_text("1 4 Hello\n")
    assert [one.turns[0].text for one in listen(both, turns="b", output=None)] == [None, "Hello"]
    with pytest.raises(rimshot.RimshotError, match="named like several"):
        listen(both, turns="set.lab")


def test_new_content_at_an_old_path_is_another_recording():
    listen(night("card.wav", 0))
    listen(night("card.wav", 2))
    assert starts() == {"card.wav": [1, 6, 14], "card.wav (2)": [3, 8, 16]}
    assert len({turn.recording for turn in read_turns(OUT)}) == 2


def test_a_recording_is_known_by_any_path_and_after_a_move(tmp_path, monkeypatch):
    listen([night("mon.wav", 0), night("shows/tue.wav", 1)])
    before = TABLE.read_bytes()
    with monkeypatch.context() as elsewhere:
        elsewhere.chdir("shows")
        assert heard_in(["../mon.wav", "tue.wav"], output="../out") == []
    Path("mon.wav").rename("shows/mon.wav")
    assert listen(tmp_path / "shows/mon.wav").file == str(tmp_path / "shows/mon.wav")
    assert TABLE.read_bytes() == before
    listen(Path("shows/mon.wav").rename("first night.wav"))
    assert (list(starts()), nights()) == (["first night.wav", "shows/tue.wav"], ["mon", "tue"])


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ({"end": 13}, {"start": 12}, [[1, 6], [14]]),
        ({}, {"start": 13}, [[1, 6, 14], [14]]),
        ({}, {"start": 5}, [[6, 14]]),
        ({"end": 13}, {}, [[1, 6, 14]]),
        ({"channel": 1}, {"channel": 2}, [[1, 6, 14], [1, 6, 14]]),
        ({}, {"track": 1}, [[1, 6, 14]]),
        ({}, {"speaker": "Sam"}, [[1, 6, 14]]),
    ],
)
def test_another_part_is_added_and_another_cut_of_one_part_replaces_it(first, second, expected):
    save("show.wav", SAMPLES, SAMPLES / 2)
    listen("show.wav", **first)
    listen("show.wav", **second)
    assert list(starts().values()) == expected
    assert len(list(OUT.glob("*.srt"))) == len(expected)


def test_an_edit_during_a_run_is_kept_and_costs_no_other_recording():
    shows = [night("mon.wav", 0), night("tue.wav", 1), night("wed.wav", 2)]
    listen(shows)
    page = contents()["tue.html"]
    for moment in ("mon.wav", "tue.wav"):
        results = listen(shows, speaker=moment, progress=on_reaching(moment, lambda: correct("tue")))
        assert [bool(result.error) for result in results] == [False, True, False]
        assert (b"Corrected" in contents()["tue.TextGrid"], contents()["tue.html"]) == (True, page)
        assert [row["speaker"] for row in rows()[::3]] == [moment, "", moment]
        edit(OUT / "tue.TextGrid", "Corrected", "<speech>")


def test_rows_edited_during_a_run_are_kept():
    listen([night("mon.wav", 0), night("tue.wav", 1)], speaker="Sam")
    with pytest.raises(rimshot.RimshotError, match=r"rows of mon\.wav .* were edited"):
        listen(["mon.wav", "tue.wav"], progress=on_reaching("tue.wav", lambda: edit(TABLE, "Sam", "Kim")))
    assert [row["speaker"] for row in rows()] == ["Kim", "Sam", "Sam", "", "", ""]


def as_a_german_spreadsheet_saves_it(records):
    with TABLE.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.DictWriter(file, list(records[0]), delimiter=";")
        writer.writeheader()
        for record in records:
            numbers = {name: cell for name, cell in record.items() if re.fullmatch(r"-?\d+\.\d+", cell)}
            writer.writerow(record | {name: f"{float(cell):g}".replace(".", ",") for name, cell in numbers.items()})


def test_an_edited_table_keeps_its_edits_and_still_grows():
    listen([night("mon.wav", 0), night("-tue.wav", 1)], speaker="=Zoë")
    first, _, *others = rows()
    as_a_german_spreadsheet_saves_it([first | {"note": "late"}, *others[::-1]])
    listen(night("wed.wav", 2))
    listen("-tue.wav", speaker="Kim")
    assert (rows()[0]["note"], list(starts().values())) == ("late", [[1, 14], [2, 7, 15], [3, 8, 16]])
    assert [turn.speaker for turn in read_turns(OUT)[:5]] == ["=Zoë"] * 2 + ["Kim"] * 3
    before = contents()
    with pytest.raises(rimshot.RimshotError, match=r"rows of mon\.wav .* were edited"):
        listen("mon.wav")
    assert contents() == before


@pytest.mark.parametrize("total", [",Total,,,,,2", "Total,,,,,,2"])
def test_rows_are_added_between_a_title_and_totals(total):
    listen(night("mon.wav", 0))
    TABLE.write_text(f'"My nights, so far"\n\n{TABLE.read_text()}{total}\n')
    listen(night("tue.wav", 1))
    listen("mon.wav", speaker="Sam")
    title, gap, _, *turns, last = TABLE.read_text().splitlines()
    assert (title, gap, last.rstrip(",")) == ('"My nights, so far"', "", total)
    assert [row.split(",")[1] for row in turns] == ["mon.wav"] * 3 + ["tue.wav"] * 3
    assert [turn.speaker for turn in read_turns(OUT)] == ["Sam"] * 3 + [None] * 3


def test_a_respelled_header_keeps_its_columns():
    listen(night("mon.wav", 0))
    header, body = TABLE.read_text().split("\n", 1)
    header = header.replace("_", " ").title()
    TABLE.write_text(f"{header}\n{body}")
    listen(["mon.wav", night("tue.wav", 1)], speaker="Sam")
    assert TABLE.read_text().splitlines()[0] == header
    assert [turn.speaker for turn in read_turns(OUT)] == ["Sam"] * 6


@pytest.mark.parametrize("grid", ["out/mon.TextGrid", "fixed.TextGrid"])
def test_a_correction_outlasts_later_runs_that_do_not_give_it(grid):
    listen(night("mon.wav", 0))
    Path(grid).write_text((OUT / "mon.TextGrid").read_text().replace("<speech>", "Corrected", 1))
    listen("mon.wav", turns=grid)
    results = listen(["mon.wav", night("tue.wav", 1)])
    assert (results[0].turns[0].text, rows()[0]["text"], len(rows())) == ("Corrected", "Corrected", 6)
    with pytest.raises(rimshot.RimshotError, match=f"has its turns from {Path(grid).name}"):
        listen("mon.wav", f0=True)
    Path(grid).unlink()
    (OUT / "mon.html").unlink()
    assert listen("mon.wav").turns[0].text is None


@pytest.mark.parametrize(
    "line", ["SPEAKER mon 1 1.0 2.0 <NA> <NA> Ann <NA>", "a\tAnn\t1.0\t3.0\tHi\tmon.eaf\t/x/mon.eaf"]
)
def test_a_file_that_names_one_recording_is_not_laid_on_the_others(line):
    Path("all.txt").write_text(f"{line}\n")
    results = listen([night("mon.wav", 0), night("tue.wav", 1)], turns="all.txt", output=None)
    assert [[turn.speaker for turn in result.turns] for result in results] == [["Ann"], [None] * 3]


def test_a_corrected_table_comes_back_with_each_namesakes_own_rows():
    listen(night("card.wav", 0), speaker="Sam")
    Path("card.wav").rename("first.wav")
    listen(night("card.wav", 2), speaker="Bo")
    edit(TABLE, "Bo", "Kim")
    corrected = TABLE.read_bytes()
    results = listen(["card.wav", "first.wav"], turns=TABLE)
    assert [[turn.speaker for turn in one.turns] for one in results] == [["Kim", "Bo", "Bo"], ["Sam"] * 3]
    assert (TABLE.read_bytes(), b"Kim" in contents()["card-2.srt"]) == (corrected, True)
    listen(night("tue.wav", 1))
    assert [row["speaker"] for row in rows()[::3]] == ["Sam", "Kim", ""]


def test_one_table_serves_the_recordings_that_it_names():
    Path("all.csv").write_text("file,start,end,text\na/set.wav,1,4,First\nb/set.wav,1,4,Second\n")
    results = listen([night("b/set.wav", 0), night("a/set.wav", 0), night("mon.wav", 0)], turns="all.csv", output=None)
    assert [one.turns[0].text for one in results] == ["Second", "First", None]


def test_what_was_deleted_comes_back_unless_a_whole_recording_was():
    listen([night("mon.wav", 0), night("tue.wav", 1), night("wed.wav", 2)])
    before = contents()
    for name in ("turns.csv", "index.html", "mon.TextGrid"):
        (OUT / name).unlink()
    with pytest.raises(rimshot.RimshotError, match=r"has no turns\.csv"):
        read_turns(OUT)
    assert (heard_in("mon.wav"), contents()) == (["mon.wav"], before)
    for path in (TABLE, *OUT.glob("tue.*")):
        path.unlink()
    listen("mon.wav")
    assert (list(starts()), nights()) == (["mon.wav", "wed.wav"], ["mon", "wed"])


@pytest.mark.parametrize("name", ["turns.csv", "index.html", "mon.srt"])
def test_a_users_own_file_is_never_replaced(name):
    OUT.mkdir()
    (OUT / name).write_text("file,remark\nmon.wav,mine\n")
    with pytest.raises(rimshot.RimshotError, match="is not Rimshot's"):
        listen(night("mon.wav", 0))
    assert contents() == {name: (OUT / name).read_bytes()}
    assert "mine" in (OUT / name).read_text()


def test_a_damaged_or_newer_record_is_named_and_can_be_done_without():
    listen(night("mon.wav", 0))
    record = OUT / ".mon.heard.json"
    for content, cause in ((json.dumps({"format_version": 2}), "Update Rimshot"), ("{", "is damaged")):
        record.write_text(content)
        with pytest.raises(rimshot.RimshotError, match=cause):
            listen("mon.wav")
    record.unlink()
    listen("mon.wav", speaker="Sam")
    assert [row["speaker"] for row in rows()] == ["Sam"] * 3


def test_a_second_run_at_once_is_refused_and_disturbs_nothing():
    def second_run():
        with pytest.raises(rimshot.RimshotError, match="Another run"):
            listen(night("tue.wav", 1))

    listen(night("mon.wav", 0), progress=on_reaching("mon.wav", second_run))
    assert list(starts()) == ["mon.wav"]


def test_a_folder_of_recordings_resumes(caplog):
    Path("shows").mkdir()
    for name in ("a.ogg", "b.OGG", "c.ogg", "._a.ogg", "a.playback.mp3", "notes.txt"):
        shutil.copyfile(SHOW, f"shows/{name}")
    whole = listen("shows", output="whole")
    last = whole[-1].file
    with pytest.raises(KeyboardInterrupt):
        listen("shows", progress=on_reaching(last, interrupt))
    assert (list(starts()), nights()) == (["shows/a.ogg", "shows/b.OGG"], ["a", "b"])
    assert heard_in("shows") == [last]
    assert "Resuming: 2 of 3" in caplog.text
    assert (listen("shows"), contents()) == (whole, contents(Path("whole")))


def test_a_recording_is_heard_again_if_its_annotation_or_rimshot_changed(monkeypatch):
    night("mon.wav", 0)
    for words in ("Hello", "Bye"):
        Path("mon.lab").write_text(f"1 4 {words}\n")
        assert listen("mon.wav", turns="mon.lab").turns[0].text == words
    assert heard_in("mon.wav", turns="mon.lab") == []
    monkeypatch.setattr(rimshot, "__version__", "99")
    assert heard_in("mon.wav", turns="mon.lab") == ["mon.wav"]


@pytest.mark.skipif(os.name == "nt", reason="needs signals")
@pytest.mark.parametrize("landing", ["mon.TextGrid", "turns.csv"])
def test_a_run_killed_just_as_a_file_lands_is_completed_by_the_next(landing):
    listen([night("mon.wav", 0), night("tue.wav", 1)])
    program = f"""
import os, pathlib, rimshot
replace = pathlib.Path.replace
def fatal(draft, target):
    replace(draft, target)
    if target == pathlib.Path("out", {landing!r}).resolve():
        os.kill(os.getpid(), 9)
pathlib.Path.replace = fatal
rimshot.listen("mon.wav", output="out", transcript=False, speaker="Sam")
"""
    assert subprocess.run([sys.executable, "-c", program]).returncode == -signal.SIGKILL
    listen("mon.wav", speaker="Sam")
    assert [row["speaker"] for row in rows()] == ["Sam"] * 3 + [""] * 3
    assert b"Sam" in contents()["mon.srt"]
    assert [path.name for path in OUT.glob(".rimshot-*")] == [".rimshot-outputs.json"]


def test_a_recording_that_missed_the_table_joins_it_with_the_next_run(monkeypatch):
    with monkeypatch.context() as killed:
        killed.setattr(folder.Collection, "finish", lambda _: None)
        listen(night("mon.wav", 0))
    listen(night("tue.wav", 1))
    assert list(starts()) == ["mon.wav", "tue.wav"]


def test_a_study_tells_namesakes_apart_and_takes_no_recording_twice():
    monday = listen(night("set.wav", 0), output="mon")
    listen("set.wav", output="named", speaker="Sam")
    listen("set.wav", output="late", start=5)
    tuesday = listen(night("set.wav", 2), output="tue")
    for sources in (["mon", "tue", "named", "late"], [monday, tuesday, "tue"], ["late", "tue", "mon"]):
        turns = read_turns(sources)
        assert (len(turns), sum(turn.humorous for turn in turns)) == (6, 2)
    study = rimshot.study(["mon", "tue", "named"])
    assert (study.recording_count, "set.wav (3 of 3 turns)" in study.notes[-1]) == (2, True)


def test_a_folder_without_recordings_is_named(rimshot_command, tmp_path):
    run = rimshot_command("listen", ".", "-o", "out")
    assert (run.code, "holds no audio or video files" in run.err, list(tmp_path.iterdir())) == (2, True, [])


@pytest.fixture
def released():
    """What the first release wrote for sun.wav, and then for mon.wav, a/set.wav and b/set.wav, less the MP3 files."""
    with zipfile.ZipFile(SHOW.with_name("released-collection.zip")) as archive:
        archive.extractall()
    for path, delay in {"sun.wav": 7, "mon.wav": 0, "a/set.wav": 2, "b/set.wav": 4}.items():
        night(path, delay)
    return rows()


def test_a_released_folder_keeps_its_recordings_when_one_is_added(released):
    before = contents()
    listen(night("c/set.wav", 1))
    assert rows()[:9] == [row | {"recording_id": ""} for row in released]
    assert (starts()["c/set.wav"], nights()) == ([2, 7, 15], ["sun", "mon", "set", "set-2", "set-3"])
    assert {name for name in before if contents()[name] != before[name]} == {
        ".rimshot-outputs.json",
        "index.html",
        "turns.csv",
    }
    assert b"kitchen" in contents()["index.html"].lower()
    whole = rows()
    TABLE.unlink()
    listen("c/set.wav")
    assert rows() == whole


def test_a_released_folders_recordings_are_known_by_their_sound(released):
    edit(OUT / "set-2.TextGrid", "Sam", "Kim")
    listen("b/set.wav", turns=OUT)
    listen(Path("mon.wav").rename("renamed.wav"), start=0.5)
    listen("sun.wav")
    assert list(starts()) == ["renamed.wav", "a/set.wav", "b/set.wav", "sun.wav"]
    assert [row["speaker"] for row in rows()[::3]] == ["", "Sam", "Kim", ""]
    assert nights() == ["sun", "mon", "set", "set-2"]


def test_a_released_table_that_was_edited_loses_nothing(released):
    edit(TABLE, "Sam", "Kim")
    listen(night("tue.wav", 1))
    with pytest.raises(rimshot.RimshotError, match="may have been edited"):
        listen("mon.wav")
    assert (rows()[0]["speaker"], len(rows())) == ("Kim", 12)


def test_an_unedited_textgrid_is_no_correction_to_keep():
    listen(night("mon.wav", 0))
    listen("mon.wav", turns=OUT)
    assert listen("mon.wav", speaker="Sam").turns[0].speaker == "Sam"
