"""A real Dask scheduler and workers on loopback, as processes of the test."""

import json
import os
import subprocess
import sys
import time
from contextlib import contextmanager

LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


def wait_until(condition, seconds=120):
    end = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < end, "waited in vain"
        time.sleep(0.01)


class Cluster:
    def __init__(self, folder):
        self.folder, self.processes = folder, []

    def start(self, *arguments, **environment):
        with (self.folder / "dask.log").open("a") as log:
            command = [sys.executable, "-m", "dask", *arguments, *LOOPBACK]
            environment = {**os.environ, "DASK_TEMPORARY_DIRECTORY": str(self.folder), **environment}
            self.processes.append(subprocess.Popen(command, stdout=log, stderr=log, env=environment, cwd=self.folder))
        return self.processes[-1]

    def start_scheduler(self):
        from distributed import Client

        file = self.folder / "scheduler.json"
        self.scheduler = self.start("scheduler", "--port", "0", "--scheduler-file", file)
        wait_until(lambda: file.exists() and file.read_text().rstrip().endswith("}"))
        self.address = json.loads(file.read_text())["address"]
        self.client = Client(self.address, set_as_default=False)

    def add_workers(self, count, **environment):
        before = len(self.client.nthreads())
        arguments = ("worker", self.address, "--nthreads", "1", "--no-nanny")
        workers = [self.start(*arguments, **environment) for _ in range(count)]
        wait_until(lambda: len(self.client.nthreads()) == before + count)
        return workers

    def kill(self, worker):
        before = len(self.client.nthreads())
        worker.kill()
        wait_until(lambda: len(self.client.nthreads()) < before)


@contextmanager
def running_cluster(folder):
    cluster = Cluster(folder)
    try:
        cluster.start_scheduler()
        with cluster.client:
            yield cluster
    finally:
        for process in cluster.processes:
            process.kill()
            process.wait()
