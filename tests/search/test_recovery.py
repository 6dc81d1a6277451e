"""However a run is broken off or spread out, it ends with the result of an unbroken local one."""

import json
import os
import shutil
import signal
import subprocess

import polars as pl
import pytest

import heldout
from heldout.search.journal import Journal
from tests.cli.command import COMMAND, snapshot
from tests.made import table
from tests.search.dask_cluster import running_cluster, wait_until

OPTIONS = {"target": "y", "model": ["linear", "boosting", "forest"], "effort": "quick"}
ARGUMENTS = ("--target", "y", "--model", "linear", "--model", "boosting", "--model", "forest", "--effort", "quick")


def outcome(folder):
    """Every output but the report, which like the leaderboard shows timings."""
    files = {each.name: each.read_bytes() for each in folder.iterdir() if each.is_file()}
    result = json.loads(files["result.json"], object_hook=lambda record: {**record, "seconds": None})
    return {**files, "result.json": result, "report.html": None}


def start_run(data, out, *arguments):
    """A run in a process of its own, returned once it has finished some fits."""
    process = subprocess.Popen(
        [*COMMAND, "run", data, *ARGUMENTS, "--out", out, *arguments],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a shell's background jobs ignore it
    )
    wait_until(lambda: process.poll() is not None or len(list(out.glob(".heldout/trials/*.zip"))) >= 3)
    assert process.poll() is None, process.stderr.read()
    return process


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    path = tmp_path_factory.mktemp("data") / "t.csv"
    table(rows=2000).write_csv(path)
    return path


@pytest.fixture(scope="module")
def unbroken(data):
    heldout.run(data, **OPTIONS, out=data.parent / "out", jobs=2)
    return data.parent / "out"


@pytest.fixture(scope="module")
def killed(data):
    with start_run(data, data.parent / "killed", "--jobs", "1") as process:
        process.kill()
    return data.parent / "killed"


@pytest.fixture
def reused(monkeypatch):
    """The trials that runs in this process find in a journal."""
    found, get = [], Journal.get

    def spy(journal, name):
        trial = get(journal, name)
        if trial is not None:
            found.append(name)
        return trial

    monkeypatch.setattr(Journal, "get", spy)
    return found


pytestmark = pytest.mark.skipif(os.name != "posix", reason="sends signals")


def test_a_killed_run_resumes(data, unbroken, killed, reused, tmp_path):
    out = shutil.copytree(killed, tmp_path / "out")
    kept = len(list(out.glob(".heldout/trials/*.zip")))
    assert [each.name for each in out.iterdir()] == [".heldout"]
    heldout.run(data, **OPTIONS, out=out)
    assert len(reused) == kept
    assert outcome(out) == outcome(unbroken)
    assert not (out / ".heldout/trials").exists()


def test_ctrl_c_exits_130_keeps_the_earlier_result_and_resumes(data, unbroken, reused, tmp_path):
    out = shutil.copytree(unbroken, tmp_path / "out")
    with start_run(data, out, "--jobs", "1") as process:
        process.send_signal(signal.SIGINT)
        message = process.stderr.read()
    assert process.returncode == 130
    assert "Interrupted" in message
    assert "Traceback" not in message
    assert snapshot(unbroken).items() <= snapshot(out).items()
    heldout.run(data, **OPTIONS, out=out)
    assert reused
    assert outcome(out) == outcome(unbroken)


@pytest.mark.parametrize("change", ["cell", "seed"])
def test_a_changed_table_or_setting_reuses_nothing(data, killed, reused, tmp_path, change):
    rows = pl.read_csv(data)
    rows[5, "a"] += 1e-9 * (change == "cell")
    rows.write_csv(tmp_path / data.name)
    out = shutil.copytree(killed, tmp_path / "out")
    heldout.run(tmp_path / data.name, **OPTIONS, out=out, seed=int(change == "seed"))
    assert not reused


def test_a_cluster_gives_the_local_result_also_when_a_worker_is_killed(data, unbroken, tmp_path):
    with running_cluster(tmp_path) as cluster:
        worker, _ = cluster.add_workers(2)
        heldout.run(data, **OPTIONS, out=tmp_path / "whole", cluster=cluster.client)
        with start_run(data, tmp_path / "harmed", "--cluster", cluster.address) as process:
            cluster.kill(worker)
            message = process.stderr.read()
    assert process.returncode == 0, message
    assert outcome(tmp_path / "whole") == outcome(unbroken)
    assert outcome(tmp_path / "harmed") == outcome(unbroken)
