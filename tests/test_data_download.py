"""Downloading the public sets, from made-up originals that the `data_mirror` fixture serves on loopback."""

import gzip
import hashlib
import io
import re
import shutil
import socket
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from rimshot import RimshotError
from rimshot.training.datasets import download, headlines, questions, sitcoms, wordplay
from rimshot.training.datasets.convert import CONVERTERS
from rimshot.training.datasets.download import DownloadFailed, originals_of
from rimshot.training.datasets.files import MissingData, data_folder, read_records

PINNED = read_records(download.PINS)
WELLER = "headlines/weller2020"
PAIRS = {
    "full_unique.csv.gz": b"original_clean,edited_version\nMayor opens zoo,Mayor opens egg\nBus is late,Bus is shy\n",
    "val_data.csv": b",original,edited\n0,Bus is late,Bus is shy\n",
}
SPLIT_PAIRS = [("Mayor opens zoo", "Mayor opens egg")], [("Bus is late", "Bus is shy")]


@pytest.fixture
def publish(data_mirror, monkeypatch, tmp_path):
    """Return a function that pins and serves a set's originals. The cache is empty and no data folder is named."""
    monkeypatch.delenv("RIMSHOT_DATA", raising=False)
    monkeypatch.setenv("RIMSHOT_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(download, "PINS", tmp_path / "pins.tsv")
    download.PINS.write_text("set\tname\tsize\tsha256\taddress\n")
    data_mirror.requests.clear()
    host = data_mirror.folder / "data.invalid"

    def publish(name, originals):
        with download.PINS.open("a") as pins:
            for file, content in originals.items():
                (host / file).parent.mkdir(parents=True, exist_ok=True)
                (host / file).write_bytes(content)
                checksum = hashlib.sha256(content).hexdigest()
                print(name, file, len(content), checksum, f"https://data.invalid/{file}", sep="\t", file=pins)
        return host

    yield publish
    shutil.rmtree(host, ignore_errors=True)


def test_a_set_is_downloaded_once_and_then_only_read(publish, data_mirror, tmp_path):
    publish(WELLER, PAIRS)
    assert headlines.paper_pairs(data_folder(None)) == SPLIT_PAIRS
    assert len(data_mirror.requests) == 2
    assert not list(tmp_path.rglob("*.partial"))

    def changes():
        return {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*")}

    before = changes()
    assert headlines.paper_pairs(data_folder(None)) == SPLIT_PAIRS
    assert len(data_mirror.requests) == 2
    assert changes() == before


def test_a_named_folder_is_never_filled(publish, data_mirror, tmp_path):
    publish(WELLER, PAIRS)
    with pytest.raises(MissingData, match=r"val_data\.csv is missing"):
        headlines.paper_pairs(data_folder(tmp_path / "mine"))
    assert not data_mirror.requests
    assert not (tmp_path / "mine").exists()


def test_a_set_without_an_address_is_named(publish, data_mirror, rimshot_command):
    run = rimshot_command("evaluate", "knock")
    assert run.code == 2
    assert "wordplay/knock_knock is not among the sets that Rimshot can download" in run.err
    assert not data_mirror.requests


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [(Path.unlink, "answered 404"), (lambda path: path.write_text("<html>Sign in</html>"), "SHA-256")],
)
def test_a_failed_download_leaves_no_set_and_the_next_continues(publish, data_mirror, spoil, cause):
    served = publish(WELLER, PAIRS) / "val_data.csv"
    spoil(served)
    with pytest.raises(DownloadFailed, match=cause) as failure:
        headlines.paper_pairs(data_folder(None))
    assert failure.value.address.endswith("/val_data.csv")
    assert not (data_folder(None) / WELLER).exists()

    served.write_bytes(PAIRS["val_data.csv"])
    data_mirror.requests.clear()
    assert headlines.paper_pairs(data_folder(None)) == SPLIT_PAIRS
    assert data_mirror.requests == ["/data.invalid/val_data.csv"]


@pytest.mark.parametrize(
    ("answer", "cause"),
    [(b"", "no connection"), (b"HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\nhalf", "broke off")],
)
def test_a_broken_connection_is_named(publish, monkeypatch, answer, cause):
    publish(WELLER, PAIRS)
    with socket.create_server(("127.0.0.1", 0)) as server:

        def answer_once():
            with server.accept()[0] as connection:
                connection.recv(65536)
                connection.sendall(answer)

        threading.Thread(target=answer_once, daemon=True).start()
        monkeypatch.setenv("RIMSHOT_DATA_MIRROR", f"http://127.0.0.1:{server.getsockname()[1]}")
        with pytest.raises(DownloadFailed, match=cause):
            download.download(WELLER)


def test_a_cache_that_cannot_be_written_is_named(publish, tmp_path):
    publish(WELLER, PAIRS)
    (tmp_path / "cache").write_text("a file in the folder's place")
    with pytest.raises(RimshotError, match="Could not fill the cache"):
        headlines.paper_pairs(data_folder(None))


def test_a_file_lost_from_the_cache_is_named_with_the_way_out(publish):
    publish(WELLER, PAIRS)
    (download.download(WELLER) / "val_data.csv").unlink()
    with pytest.raises(MissingData, match=r"remove .*weller2020 to download it again"):
        headlines.paper_pairs(data_folder(None))


def test_two_processes_download_a_set_once(publish, data_mirror):
    publish(WELLER, PAIRS)
    program = """
import pathlib, sys
from rimshot.training.datasets import download, files
download.PINS = pathlib.Path(sys.argv[1])
print(len(files.read_records(files.data_folder(None) / "headlines/weller2020/full_unique.csv.gz")))
"""
    command = [sys.executable, "-c", program, download.PINS]
    processes = [subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) for _ in range(2)]
    assert [process.communicate()[0].strip() for process in processes] == [b"2", b"2"]
    assert len(data_mirror.requests) == 2


def test_a_terminal_is_told_the_size_and_shown_progress(publish, monkeypatch, caplog):
    class Terminal(io.StringIO):
        def isatty(self):
            return True

    publish(WELLER, {"val_data.csv": bytes(300_000)})
    monkeypatch.setattr(sys, "stderr", Terminal())
    with caplog.at_level("INFO", "rimshot"):
        download.download(WELLER)
    assert f"Downloading {WELLER} (0.3 MB)" in caplog.messages
    assert "/300k" in sys.stderr.getvalue()


def test_product_questions_keep_a_line_break_within_a_cell(publish):
    original = b'question,product_description,image_url,label\n"Is it loud,\nor shy?",Tin whistle,,1\n'
    publish("text/pqa_humor", {"Humorous.csv.gz": original})
    path = data_folder(None) / "text/pqa_humor/Humorous.csv.gz"
    assert read_records(path)[0]["question"] == "Is it loud,\nor shy?"
    assert gzip.decompress(path.read_bytes()).endswith(b'label\r\n"Is it loud,\nor shy?",Tin whistle,,1\r\n')


def test_semeval_texts_are_joined_with_their_answers(publish):
    def corpus(prefix, *sentences):
        texts = []
        for number, sentence in enumerate(sentences, 1):
            name = f"{prefix}_{number}"
            words = (f'<word id="{name}_{at}">{word}</word>' for at, word in enumerate(sentence.split(), 1))
            texts.append(f'<text id="{name}">{"".join(words)}</text>')
        return f"<!DOCTYPE corpus SYSTEM 'puns.dtd'><corpus>{''.join(texts)}</corpus>".encode()

    originals = {
        "LICENCE.md": b"Made up.",
        "subtask1-heterographic-test.xml": corpus("het", "Bakers Knead rest", "Cafés open &amp; close"),
        "subtask1-heterographic-test.gold": b"het_1\t1\nhet_2\t0\n",
        "subtask2-heterographic-test.gold": b"het_1\thet_1_2\n",
        "subtask3-heterographic-test.gold": b"het_1_2\tknead%2:35:00::\tneed%2:34:00::;require%2:34:00::\n",
        "subtask1-homographic-test.xml": corpus("hom", "Tailors suit me"),
        "subtask1-homographic-test.gold": b"hom_1\t1\n",
        "subtask2-homographic-test.gold": b"hom_1\thom_1_2\n",
        "subtask3-homographic-test.gold": b"",
    }
    assert set(originals) == {pin["name"] for pin in PINNED if pin["set"] == "wordplay/semeval2017_task7"}
    publish("wordplay/semeval2017_task7", originals)
    assert wordplay.semeval_puns(data_folder(None), "heterographic") == [
        wordplay.PunText("Bakers Knead rest", True, "knead", "need"),
        wordplay.PunText("Cafés open & close", False),
    ]
    assert wordplay.semeval_puns(data_folder(None), "homographic") == [
        wordplay.PunText("Tailors suit me", True, "suit")
    ]


def test_sitcoms_come_with_the_speakers_genders(publish):
    publish("speech/sitcom_laughs", {"bbt/One.merged": b"# ANA\n1.0\nHello.\n2.0\n"})
    data = data_folder(None)
    assert [path.name for path in sitcoms.episodes(data, "bbt")] == ["One.merged"]
    assert {"speaker": "PHOEBE", "gender": "female"} in read_records(sitcoms.friends_genders(data))


def test_only_the_set_that_is_read_is_downloaded(publish, data_mirror):
    publish(WELLER, PAIRS)
    publish("text/pqa_humor", {"Non-humours-biased.csv.gz": b"question,product_description,image_url,label\n"})
    assert questions.ordinary_questions(data_folder(None), "test") == []
    assert data_mirror.requests == ["/data.invalid/Non-humours-biased.csv.gz"]


def test_every_address_is_pinned_to_a_commit_and_a_checksum():
    assert {pin["set"] for pin in PINNED} == set(CONVERTERS)
    assert len({(pin["set"], pin["name"]) for pin in PINNED}) == len(PINNED)
    for pin in PINNED:
        assert re.fullmatch(r"https://raw\.githubusercontent\.com/[^/]+/[^/]+/[0-9a-f]{40}/\S+", pin["address"])
        assert re.fullmatch("[0-9a-f]{64}", pin["sha256"])


@pytest.mark.parametrize("name", ["headlines/humicroedit", "headlines/funlines", "speech/sitcom_laughs"])
def test_sets_that_need_no_conversion_have_the_pinned_checksums(data, name):
    for original in originals_of(name):
        content = (data / name / original.name).read_bytes()
        if original.name.endswith(".gz"):
            content = gzip.decompress(content)
        assert (len(content), hashlib.sha256(content).hexdigest()) == (original.size, original.sha256)
