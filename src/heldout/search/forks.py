"""Tasks in forked processes. Fits on a small table are mostly Python, so threads would take turns at them.

A fork starts with the imports done and the rows in memory. It has none of the other threads, so a task must not use
Polars, whose pool is gone.
"""

import gc
import multiprocessing
import os
import pickle
import signal
import threading
import warnings
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from contextlib import AbstractContextManager
from typing import Any

import cloudpickle

from heldout.errors import InputError

_shared: Any = None


class Forks(AbstractContextManager["Forks"]):
    """The backend for local processes. They end with it, or with their parent."""

    def __init__(self, workers: int, shared: Any) -> None:
        self.workers = workers
        self._pool = ProcessPoolExecutor(workers, multiprocessing.get_context("fork"), _begin, (shared,))
        gc.freeze()  # a collection in a fork would write to, and so copy, every page of objects
        # The forks keep this mask, which leaves Ctrl-C to the parent.
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
        try:
            with warnings.catch_warnings(action="ignore"):  # about those other threads
                self._pool.submit(int)  # the first task forks them all
        except OSError:
            self.__exit__()
            raise
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)

    def __exit__(self, *_: object) -> None:
        # No waiting for the pool: it would wait for ever for the rest of a result that a killed fork was sending.
        for process in multiprocessing.active_children():
            process.kill()
            process.join()

    def submit(self, function: Callable[[Any, Any], Any], task: Any, signals: tuple[threading.Event, ...]) -> Any:
        try:
            future = self._pool.submit(_call, cloudpickle.dumps((function, task)))
        except BrokenExecutor:
            raise _lost() from None
        # Python 3.11's pool prints a traceback when it loses a process and finds a task cancelled.
        future.cancel = lambda: False  # type: ignore[method-assign]
        return future

    def result(self, future: Any) -> Any:
        try:
            return future.result()
        except BrokenExecutor:
            raise _lost() from None

    def check(self) -> None:
        if len(multiprocessing.active_children()) < self.workers:
            raise _lost()


def _lost() -> InputError:
    return InputError(
        "A fitting process was ended from outside, perhaps for lack of memory. "
        "Run the same command again, with fewer --jobs if need be: finished fits are kept in the output folder."
    )


def _begin(shared: Any) -> None:
    global _shared
    _shared = shared
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)


def _call(work: bytes) -> Any:
    function, task = pickle.loads(work)
    return function(_shared, task)
