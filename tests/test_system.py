import os
import subprocess
import sys
import tempfile

from rimshot import system


def test_an_output_is_on_the_disk_before_it_replaces_the_old_one(tmp_path, monkeypatch):
    target = tmp_path / "out.csv"
    target.write_text("old")
    synced = []
    monkeypatch.setattr(os, "fsync", lambda file: synced.append((os.fstat(file).st_ino, target.read_text())))
    with system.staged(target) as draft:
        draft.write_text("new")
    assert synced[0] == (target.stat().st_ino, "old")
    assert [*tmp_path.iterdir()] == [target]


def test_windows_gets_no_more_workers_than_its_pools_take(monkeypatch):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(128), raising=False)
    monkeypatch.setattr(sys, "platform", "win32")
    assert (system.core_count(), system.core_count(100), system.core_count(8)) == (61, 61, 8)


def test_scratch_is_removed_after_a_kill_but_not_while_in_use(tmp_path, monkeypatch):
    program = "import rimshot.system\nwith rimshot.system.scratch_folder(): print(flush=True); input()"
    env = os.environ | dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(tmp_path))
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    with subprocess.Popen([sys.executable, "-c", program], env=env, stdin=-1, stdout=-1) as other:
        other.stdout.readline()
        with system.scratch_folder():
            assert len([*tmp_path.iterdir()]) == 2
        other.kill()
    with system.scratch_folder():
        assert len([*tmp_path.iterdir()]) == 1
    assert not [*tmp_path.iterdir()]
