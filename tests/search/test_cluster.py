import os
import socket
import time

import pytest

from heldout import InputError
from heldout.search.executors import open_executor
from tests.search.dask_cluster import running_cluster, wait_until


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with running_cluster(tmp_path_factory.mktemp("cluster")) as cluster:
        cluster.workers = cluster.add_workers(2)
        yield cluster


def test_data_is_sent_once_and_outlives_the_worker_that_held_it(cluster):
    sent = []

    class Data:
        def __reduce__(self):
            sent.append(self)
            return int, (100,)

    with open_executor(None, cluster.client, Data()) as executor:
        assert executor.workers == 2
        [(_, holder)] = executor.run(lambda data, task: os.getpid(), [None])
        results = executor.run(lambda data, task: time.sleep(0.05) or data + task[1], [(len, n) for n in range(20)])
        first = next(results)
        cluster.kill(next(each for each in cluster.workers if each.pid == holder))
        assert dict([first, *results]) == {n: 100 + n for n in range(20)}
    assert len(sent) == 1
    assert cluster.client.status == "running"
    cluster.workers += cluster.add_workers(1)


def test_a_worker_with_another_version_is_refused(cluster, tmp_path):
    (installed := tmp_path / "heldout-0.0.0.dist-info").mkdir()
    (installed / "METADATA").write_text("Name: heldout\nVersion: 0.0.0\n")
    [worker] = cluster.add_workers(1, PYTHONPATH=str(tmp_path))
    with pytest.raises(InputError, match=r"worker .*heldout 0\.0\.0 there"), open_executor(None, cluster.address, None):
        pass
    cluster.kill(worker)


def test_an_unreachable_scheduler_is_refused(monkeypatch):
    monkeypatch.setattr("heldout.search.cluster.CONNECT_SECONDS", 0.3)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        for address in (f"tcp://127.0.0.1:{deaf.getsockname()[1]}", "tcp://127.0.0.1:port", "", 3):
            with pytest.raises(InputError, match="Cannot reach a Dask scheduler"), open_executor(None, address, None):
                pass


def test_a_cluster_without_workers_or_whose_scheduler_dies_is_reported(tmp_path, monkeypatch):
    monkeypatch.setattr("heldout.search.cluster.FIRST_WORKER_SECONDS", 0.2)
    monkeypatch.setattr("heldout.search.cluster.NO_WORKER_SECONDS", 0.2)
    with running_cluster(tmp_path) as cluster:
        with pytest.raises(InputError, match="no workers"), open_executor(None, cluster.address, None):
            pass
        cluster.add_workers(1)
        with pytest.raises(InputError, match="no workers"), open_executor(None, cluster.address, None) as executor:
            list(executor.run(lambda *_: os._exit(1), [0]))
        [worker] = cluster.add_workers(1)
        with open_executor(None, cluster.address, None) as executor:
            unfetched = executor.backend.submit(lambda *_: 1, 0, ())
            wait_until(unfetched.done)
            cluster.kill(worker)
            with pytest.raises(InputError, match="no workers"):
                executor.backend.result(unfetched)
        cluster.add_workers(1)
        cluster.client.close()
        with open_executor(None, cluster.address, None) as executor:
            results = executor.run(lambda _, seconds: time.sleep(seconds), [0, 60])
            next(results)
            cluster.scheduler.kill()
            with pytest.raises(InputError, match="scheduler was lost"):
                next(results)
