"""The command fits a small table in forked processes, which change no result and never outlive it."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import heldout
from tests.cli.command import COMMAND
from tests.made import TASKS, table
from tests.search.dask_cluster import wait_until
from tests.search.test_recovery import outcome

pytestmark = pytest.mark.skipif(sys.platform != "linux" or len(os.sched_getaffinity(0)) < 2, reason="nothing is forked")


def children(pid):
    return [int(each) for each in Path(f"/proc/{pid}/task/{pid}/children").read_text().split()]


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


@pytest.fixture
def busy(tmp_path):
    """A command and its forks, the two workers first, in the middle of fits that would take minutes."""
    table(rows=3000).write_csv(tmp_path / "t.csv")
    slow = ("--model", "boosting:rounds=100000,rate=0.0001")
    with subprocess.Popen(
        [*COMMAND, "run", tmp_path / "t.csv", "--target", "y", *slow, "--jobs", "2", "--out", tmp_path / "out"],
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a shell's background jobs ignore it
    ) as process:

        def forks():
            return [worker for server in children(process.pid) for worker in children(server)]

        try:
            wait_until(lambda: len(forks()) == 2)
            yield process, [*forks(), *children(process.pid)]
        finally:
            process.kill()


@pytest.mark.parametrize("task", TASKS)
def test_forks_give_the_files_that_threads_give(task, tmp_path):
    table(task).write_csv(tmp_path / "t.csv")
    heldout.run(tmp_path / "t.csv", "y", out=tmp_path / "threads", jobs=2)
    arguments = ["run", tmp_path / "t.csv", "--target", "y", "--jobs", "2", "--out", tmp_path / "forks"]
    done = subprocess.run([*COMMAND, *arguments], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    assert outcome(tmp_path / "forks") == outcome(tmp_path / "threads")


def test_ctrl_c_ends_them_quietly(busy):
    process, forks = busy
    os.killpg(process.pid, signal.SIGINT)  # as a terminal sends it
    message = process.communicate(timeout=30)[1]
    assert process.returncode == 130 and message.startswith("Interrupted") and message.count("\n") == 1
    wait_until(lambda: not any(map(is_running, forks)))


def test_they_end_when_the_command_is_killed(busy):
    process, forks = busy
    process.kill()
    wait_until(lambda: not any(map(is_running, forks)))
    assert process.communicate(timeout=30)[1] == ""


def test_a_lost_fork_is_a_clear_error(busy):
    process, forks = busy
    os.kill(forks[0], signal.SIGKILL)
    message = process.communicate(timeout=30)[1]
    assert process.returncode == 2 and "fitting process was ended" in message and message.count("\n") == 1
    wait_until(lambda: not any(map(is_running, forks)))


def test_threads_serve_where_processes_cannot_be_had(tmp_path):
    table().write_csv(tmp_path / "t.csv")
    script = "import os, heldout.cli\ndef refuse(): raise OSError(38, 'no')\nos.fork = refuse\nheldout.cli.main()"
    arguments = ["run", tmp_path / "t.csv", "--target", "y", "--effort", "quick", "--jobs", "2", "--out", tmp_path]
    done = subprocess.run([sys.executable, "-c", script, *arguments], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    assert (tmp_path / "model.heldout").exists()


def test_a_calling_program_is_never_forked(monkeypatch):
    monkeypatch.setattr(os, "fork", lambda: pytest.fail("forked"))
    assert heldout.run(table(), "y", effort="quick", jobs=2).to_dict()["winner"]["beats_baseline"]
