"""Run one function over many tasks, on local threads or processes, or on a Dask cluster."""

import queue
import threading
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, Protocol

from threadpoolctl import threadpool_limits

from heldout.search.forks import Forks
from heldout.search.threads import OneThread

Work = Callable[[Any, Any], Any]

TASKS_AHEAD = 32  # per worker: enough to keep it busy, without holding every leave-one-out split in memory
MOST_FORKS = 8  # each takes time to start, and its own memory
PATIENCE = 0.2  # seconds; a wait without a timeout cannot be interrupted on Windows

_signals: ContextVar[tuple[threading.Event, ...]] = ContextVar("signals", default=())


def stopping() -> bool:
    """Inside a task on a local thread: whether nobody waits for its result any more."""
    return any(signal.is_set() for signal in _signals.get())


class Backend(Protocol):
    """Where tasks run. Its futures behave like those of `concurrent.futures`."""

    workers: int

    def submit(self, function: Work, task: Any, signals: tuple[threading.Event, ...]) -> Any: ...

    def result(self, future: Any) -> Any: ...

    def check(self) -> None:
        """Raise if waiting is in vain."""


@dataclass(frozen=True)
class Executor:
    """`stopping` is set once the executor is left, on Ctrl-C too."""

    backend: Backend
    stopping: threading.Event = field(default_factory=threading.Event)

    @property
    def workers(self) -> int:
        return self.backend.workers

    def run(self, function: Work, tasks: Iterable[Any]) -> Generator[tuple[int, Any], None, None]:
        """Start `function(shared, task)` for each task in order, and yield (position, result) as they finish.

        Closing the iterator cancels the rest.
        """
        waiting, closed = enumerate(tasks), threading.Event()
        pending: dict[int, Any] = {}
        finished: queue.SimpleQueue[int] = queue.SimpleQueue()
        try:
            while True:
                for index, task in islice(waiting, TASKS_AHEAD * self.workers - len(pending)):
                    pending[index] = self.backend.submit(function, task, (self.stopping, closed))
                    pending[index].add_done_callback(lambda _, index=index: finished.put(index))
                if not pending:
                    return
                try:
                    index = finished.get(timeout=PATIENCE)
                except queue.Empty:
                    self.backend.check()
                else:
                    yield index, self.backend.result(pending.pop(index))
        finally:
            for future in pending.values():
                future.cancel()
            closed.set()


@contextmanager
def open_executor(
    jobs: int | None, cluster: Any, shared: Any, trees: bool = True, small: bool = False
) -> Iterator[Executor]:
    """`shared` is the first argument of every task. A cluster, given by address or client, receives it once.

    `trees` says that a task may import scikit-learn's trees or ensembles. `small` says that the tasks are brief and
    that each worker can afford its own copy of their data.
    """
    with _open_backend(jobs, cluster, shared, trees, small) as backend:
        executor = Executor(backend)
        try:
            yield executor
        finally:
            executor.stopping.set()


@contextmanager
def _open_backend(jobs: int | None, cluster: Any, shared: Any, trees: bool, small: bool) -> Iterator[Backend]:
    workers, forks = jobs or _cores(), Forks.waiting
    try:
        if forks and small and cluster is None and workers > 1 and forks.start(min(workers, MOST_FORKS), shared, trees):
            with threadpool_limits(1):
                yield forks
            return
    finally:
        Forks.dismiss()
    with OneThread(trees) as limit:
        if cluster is not None:
            from heldout.search.cluster import open_cluster

            with open_cluster(cluster, shared) as remote:
                yield remote
            return
        local = _Threads(workers, shared, limit)
        try:
            yield local
        except BaseException:
            local.pool.shutdown(wait=False, cancel_futures=True)  # an error or Ctrl-C does not wait for a long fit
            raise
        local.pool.shutdown(cancel_futures=True)


def _cores() -> int:
    from joblib import cpu_count  # unlike os.cpu_count, it knows affinity and a container's quota

    return cpu_count()


class _Threads:
    def __init__(self, workers: int, shared: Any, limit: OneThread) -> None:
        self.workers, self._shared, self._limit = workers, shared, limit
        self.pool = ThreadPoolExecutor(workers, "heldout")

    def submit(self, function: Work, task: Any, signals: tuple[threading.Event, ...]) -> Any:
        return self.pool.submit(self._call, function, task, signals)

    def _call(self, function: Work, task: Any, signals: tuple[threading.Event, ...]) -> Any:
        _signals.set(signals)
        self._limit.hold()
        return function(self._shared, task)

    def result(self, future: Any) -> Any:
        return future.result()

    def check(self) -> None:
        """Threads do not vanish."""
