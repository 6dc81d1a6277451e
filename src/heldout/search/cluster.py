"""Tasks on a Dask cluster."""

import pickle
import threading
import time
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager
from functools import cache, partial
from itertools import count
from typing import Any

from heldout.errors import InputError
from heldout.search.threads import OneThread

try:
    import cloudpickle
    import distributed
except ImportError:
    raise InputError("--cluster needs Dask. Install heldout with its extra: pip install 'heldout[cluster]'.") from None

CONNECT_SECONDS = 5
ANSWER_SECONDS = 60
FIRST_WORKER_SECONDS = 10
NO_WORKER_SECONDS = 60  # time for a killed worker to be started again
SAME_EVERYWHERE = ("heldout", "numpy", "scipy", "scikit-learn", "lightgbm", "polars", "dask", "distributed")
RESUME = "Then run the same command again: finished fits are kept in the output folder."


class Cluster:
    """The backend for a connected client."""

    def __init__(self, client: Any, shared: Any) -> None:
        self._client, self._order, self._seen = client, count(), time.monotonic()
        while not (workers := self._threads(FIRST_WORKER_SECONDS)):
            time.sleep(0.1)
        self.workers = workers
        _check_versions(client)
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            # Sent as a task, not scattered: the scheduler keeps a task, so it outlives any worker.
            self._shared = client.submit(pickle.loads, cloudpickle.dumps(shared), pure=False)

    def submit(self, function: Callable[[Any, Any], Any], task: Any, signals: tuple[threading.Event, ...]) -> Any:
        call = partial(_call, function, task)  # keeps Dask from reading the task's tuples as a graph
        return self._client.submit(call, self._shared, pure=False, priority=-next(self._order))

    def result(self, future: Any) -> Any:
        patience = NO_WORKER_SECONDS
        try:
            while True:  # a finished fit is waited for again if its worker dies before handing it over
                try:
                    return future.result(timeout=patience)
                except TimeoutError:
                    if future.status == "error":
                        raise
                    self.check()
                    patience *= 2
        except distributed.KilledWorker:
            raise InputError(
                f"Workers died again and again on one fit, most likely for lack of memory. Give them more. {RESUME}"
            ) from None
        except CancelledError:
            raise _lost() from None

    def check(self) -> None:
        self._threads(NO_WORKER_SECONDS)

    def _threads(self, patience: float) -> int:
        """The threads of all workers; an error once there have been none for `patience` seconds."""
        if self._client.status != "running":
            raise _lost()
        try:
            threads = sum(self._client.nthreads(callback_timeout=ANSWER_SECONDS).values())
        except OSError:
            raise _lost() from None
        if threads:
            self._seen = time.monotonic()
        elif time.monotonic() - self._seen > patience:
            address = self._client.scheduler.address
            raise InputError(f"The Dask scheduler has no workers. Start one with `dask worker {address}`. {RESUME}")
        return threads


@contextmanager
def open_cluster(cluster: Any, shared: Any) -> Iterator[Cluster]:
    """A caller's own client stays open."""
    with ExitStack() as stack:
        client = cluster
        if not isinstance(cluster, distributed.Client):
            client = _connect(cluster)
            stack.callback(client.close)
        yield Cluster(client, shared)


class _Client(distributed.Client):
    def start(self, **keywords: Any) -> None:
        """Close after a failed start. Left to the garbage collector, closing can block the next client's start."""
        try:
            super().start(**keywords)  # type: ignore[no-untyped-call]
        except BaseException:
            self.close()  # type: ignore[no-untyped-call]
            raise


def _connect(address: Any) -> Any:
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Mismatched versions")  # those that matter are an error below
            return _Client(address, timeout=CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError, TypeError) as error:
        raise InputError(
            f'Cannot reach a Dask scheduler at "{address}": {error}. '
            "Start one with `dask scheduler`, and give --cluster the address that it prints."
        ) from None


def _check_versions(client: Any) -> None:
    found = client.get_versions(packages=SAME_EVERYWHERE)
    here = _versions(found["client"])
    machines = {"scheduler": found["scheduler"], **{f"worker {name}": each for name, each in found["workers"].items()}}
    for machine, report in machines.items():
        there = _versions(report)
        differences = [
            f"{name} {there[name] or 'missing'} there, {here[name]} here" for name in here if there[name] != here[name]
        ]
        if differences:
            raise InputError(
                f"The Dask {machine} has other versions than this machine ({'; '.join(differences)}), "
                "so its results could differ. Install the same versions everywhere."
            )


def _versions(report: dict[str, Any]) -> dict[str, str | None]:
    packages = report["packages"]
    python = ".".join(packages["python"].split(".")[:2])
    return {"Python": python, **{name: packages.get(name) for name in SAME_EVERYWHERE}}


def _lost() -> InputError:
    return InputError(f"The connection to the Dask scheduler was lost. Start it again. {RESUME}")


_first_task = threading.Lock()


def _call(function: Callable[[Any, Any], Any], task: Any, shared: Any) -> Any:
    with _first_task:  # no task may start importing while another still lists the libraries
        _worker_limit().hold()
    return function(shared, task)


@cache
def _worker_limit() -> OneThread:
    """Kept for the worker's life: its threads share one BLAS, so no task may lift the limit under another."""
    return OneThread()
