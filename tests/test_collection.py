import shutil
from pathlib import Path

import pytest

import rimshot
from rimshot.speech import outputs

SHOW = Path(__file__).parent / "fixtures/show.ogg"


def hidden(folder):
    return [path for path in folder.glob(".rimshot-*") if path.name != ".rimshot-outputs.json"]


@pytest.fixture
def shows(tmp_path):
    (folder := tmp_path / "shows").mkdir()
    for name in ("a.ogg", "b.OGG", "c.ogg", "._a.ogg", "a.playback.mp3", "notes.txt"):
        shutil.copyfile(SHOW, folder / name)
    return folder


def listen_until(name, shows, output, **options):
    """Return the recordings that were heard, with Ctrl-C as `name` begins."""
    heard = {}

    def progress(file, share):
        if Path(file).name == name:
            raise KeyboardInterrupt
        heard[Path(file).name] = share

    results = rimshot.listen(shows, output=output, transcript=False, progress=progress, **options)
    return list(heard), results


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_a_folder_of_recordings_resumes(shows, tmp_path, caplog):
    heard, whole = listen_until(None, shows, tmp_path / "whole")
    assert heard == ["a.ogg", "b.OGG", "c.ogg"]
    with pytest.raises(KeyboardInterrupt):
        listen_until("c.ogg", shows, tmp_path / "out")
    assert listen_until(None, shows, tmp_path / "out") == (["c.ogg"], whole)
    assert "Resuming: 2 of 3" in caplog.text
    assert contents(tmp_path / "out") == contents(tmp_path / "whole")
    assert hidden(tmp_path / "out") == []


@pytest.mark.parametrize("change", ["recording", "output", "option"])
def test_a_recording_is_heard_again_if_anything_changed(shows, tmp_path, change):
    (shows / "c.ogg").unlink()
    with pytest.raises(KeyboardInterrupt):
        listen_until("b.OGG", shows, tmp_path / "out")
    if change == "recording":
        (shows / "a.ogg").write_bytes(SHOW.read_bytes()[:-5000])
    elif change == "output":
        (tmp_path / "out/a.srt").unlink()
    assert listen_until(None, shows, tmp_path / "out", start=float(change == "option"))[0] == ["a.ogg", "b.OGG"]


def test_files_that_landed_just_before_a_kill_are_still_rimshots(shows, tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(outputs.Outputs, "finish", lambda *_: None)
        rimshot.listen(shows / "a.ogg", output=tmp_path / "out", transcript=False)
    assert rimshot.listen(shows / "a.ogg", output=tmp_path / "out", transcript=False, start=1).start == 1


def test_a_folder_without_recordings_is_named(rimshot_command, tmp_path):
    run = rimshot_command("listen", ".", "-o", "out")
    assert (run.code, "holds no audio or video files" in run.err, list(tmp_path.iterdir())) == (2, True, [])
