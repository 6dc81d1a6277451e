import errno
import itertools
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from heldout import InputError
from heldout.workflows.outputs import RUN_FILES, claim, publish, replacing

OLD = {"report.html": b"old page", "result.json": b"old", "splits.csv": b"old splits"}
NEW = {"report.html": b"new page", "result.json": b"new", "test_predictions.csv": b"new rows"}

DIES_AT_STEP = f"""
import os, sys
from pathlib import Path
from heldout.workflows.outputs import publish
left = [int(sys.argv[2])]
def die(event, arguments):
    if event in ("os.rename", "os.remove", "os.rmdir") and sys.argv[1] in str(arguments[0]):
        left[0] -= 1
        if left[0] < 0:
            os._exit(9)
sys.addaudithook(die)
publish(Path(sys.argv[1]), {NEW})
"""


def contents(folder):
    return {each.name: each.read_bytes() for each in folder.iterdir() if not each.name.startswith(".")}


def full_disk(*_):
    raise OSError(errno.ENOSPC, "No space left on device")


def test_stale_files_of_ours_go_and_others_stay(tmp_path):
    (tmp_path / "notes.txt").write_bytes(b"mine")
    publish(tmp_path, OLD)
    publish(tmp_path, NEW)
    assert contents(tmp_path) == {**NEW, "notes.txt": b"mine"}


def test_a_file_of_the_same_name_that_is_not_ours_is_refused_before_the_work(tmp_path):
    (tmp_path / "splits.csv").write_bytes(b"mine")
    with pytest.raises(InputError, match=r"splits\.csv was not written by heldout"), claim(tmp_path, RUN_FILES):
        pytest.fail("the work began")
    assert [each.name for each in tmp_path.iterdir()] == ["splits.csv"]


def test_a_file_that_the_user_edited_is_neither_removed_nor_replaced(tmp_path):
    publish(tmp_path, OLD)
    (tmp_path / "splits.csv").write_bytes(b"edited")
    with pytest.raises(InputError, match="changed since"):
        publish(tmp_path, OLD)
    publish(tmp_path, NEW)
    assert contents(tmp_path) == {**NEW, "splits.csv": b"edited"}


def test_a_file_that_appears_during_the_work_stays(tmp_path):
    with claim(tmp_path):
        (tmp_path / "report.html").write_bytes(b"mine")
        with pytest.raises(InputError, match="not written by heldout"):
            publish(tmp_path, NEW)
    assert contents(tmp_path) == {"report.html": b"mine"}


def test_an_input_or_a_model_is_not_displaced(tmp_path):
    publish(tmp_path, OLD)
    with pytest.raises(InputError, match="is an input"), claim(tmp_path, inputs=[{}, tmp_path / "splits.csv"]):
        pass
    publish(tmp_path, {**OLD, "model.heldout": b"model"})
    with pytest.raises(InputError, match="holds a run"):
        publish(tmp_path, NEW)
    assert contents(tmp_path) == {**OLD, "model.heldout": b"model"}


def test_bad_input_leaves_no_new_folder(tmp_path):
    with pytest.raises(InputError, match="bad"), claim(tmp_path / "a" / "b"):
        raise InputError("bad")
    with pytest.raises(InputError, match="bad"), replacing(tmp_path / "a" / "b.csv"):
        raise InputError("bad")
    assert not list(tmp_path.iterdir())


def test_a_folder_that_cannot_be_written_is_refused_before_the_work(tmp_path):
    (tmp_path / "file").touch()
    for folder in (tmp_path / "file", tmp_path / "file" / "out", tmp_path / ("x" * 300)):
        with pytest.raises(InputError, match="Cannot write to"), claim(folder):
            pytest.fail("the work began")


def test_a_second_run_on_one_folder_is_refused(tmp_path):
    with claim(tmp_path), ThreadPoolExecutor() as other:
        with pytest.raises(InputError, match="Another heldout is writing"):
            other.submit(publish, tmp_path, OLD).result()
        publish(tmp_path, NEW)
    assert contents(tmp_path) == NEW


def test_a_full_disk_keeps_the_earlier_result(tmp_path, monkeypatch):
    publish(tmp_path, OLD)
    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(InputError, match=r"No space left.*Free some space"):
        publish(tmp_path, NEW)
    with pytest.raises(InputError, match="Free some space"), replacing(tmp_path / "splits.csv") as file:
        file.write(b"half")
    with pytest.raises(InputError, match="Free some space"), claim(tmp_path):
        full_disk()
    assert contents(tmp_path) == OLD
    assert not list(tmp_path.glob("*.partial"))


def test_dying_at_any_step_leaves_one_whole_result(tmp_path):
    ends = []
    for step in itertools.count():
        publish(folder := tmp_path / str(step), OLD)
        code = subprocess.run([sys.executable, "-c", DIES_AT_STEP, folder, str(step)]).returncode
        left = contents(folder)
        if "result.json" in left:
            assert left in (OLD, NEW)
        with claim(folder):
            ends.append(contents(folder))
        if code != 9:
            break
    assert all(end in (OLD, NEW) for end in ends)
    assert (ends[0], ends[-2], code) == (OLD, NEW, 0)


@pytest.mark.skipif(os.name != "posix", reason="needs links, modes and devices")
def test_replacing_keeps_links_modes_and_devices(tmp_path):
    (real := tmp_path / "real.csv").touch(0o600)
    (link := tmp_path / "link.csv").symlink_to(real)
    os.mkfifo(pipe := tmp_path / "pipe")
    reader = os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)
    for path in (link, pipe):
        with replacing(path) as file:
            file.write(b"rows")
    assert (link.is_symlink(), real.read_bytes(), real.stat().st_mode & 0o777) == (True, b"rows", 0o600)
    assert (pipe.is_fifo(), os.read(reader, 9)) == (True, b"rows")
    os.close(reader)
