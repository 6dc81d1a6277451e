"""Tasks in forked processes, for the command on Linux. Fits on a small table are mostly Python, so threads would take
turns at them.

As the command starts it forks a server, which imports what fits need while the command reads the table. Given the
rows, the server forks the workers. A program that calls heldout starts no server, and is never forked.
"""

import gc
import os
import pickle
import signal
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import AbstractContextManager, suppress
from importlib import import_module
from itertools import count
from multiprocessing import get_context
from multiprocessing.connection import wait
from queue import SimpleQueue
from typing import Any

from heldout.errors import InputError

Setting = Callable[[], AbstractContextManager[Any]]


class Forks:
    """The backend for local processes. They end when it is closed, or with the command."""

    waiting: "Forks | None" = None
    workers = 0

    def __init__(self, setting: Setting) -> None:
        context = get_context("fork")
        self._tasks, self._results = context.SimpleQueue(), context.SimpleQueue()
        self._outbox: SimpleQueue[tuple[int, bytes]] = SimpleQueue()
        self._futures: dict[int, Future[Any]] = {}
        self._numbers = count()
        self._line, far_end = context.Pipe()
        self._server = context.Process(target=self._serve, args=(far_end, setting))
        self._server.start()
        far_end.close()

    @classmethod
    def prepare(cls, setting: Setting) -> None:
        """Start a server, whose imports and tasks run within `setting()`. Call it before any other thread starts."""
        if sys.platform == "linux" and len(os.sched_getaffinity(0)) > 1:  # macOS's libraries forbid a fork
            with suppress(OSError, ImportError):  # a sandbox without processes or semaphores still has threads
                cls.waiting = cls(setting)

    @classmethod
    def dismiss(cls) -> None:
        if cls.waiting is not None:
            cls.waiting.close()

    def start(self, workers: int, shared: Any, trees: bool) -> bool:
        """Hand the rows to that many workers, and say whether they could be started."""
        import cloudpickle

        self.workers = workers
        _import_ahead()
        try:
            self._line.send((workers, trees, cloudpickle.dumps(shared)))
            self._line.recv()
        except (OSError, EOFError):
            return False
        for relay in (self._send, self._receive):
            threading.Thread(target=relay, daemon=True).start()
        return True

    def close(self) -> None:
        Forks.waiting = None
        assert self._server.pid
        with suppress(ProcessLookupError):  # it may not have made its group yet
            os.killpg(self._server.pid, signal.SIGKILL)
        self._server.kill()
        self._server.join()

    def submit(self, function: Callable[[Any, Any], Any], task: Any, signals: tuple[threading.Event, ...]) -> Any:
        import cloudpickle

        number = next(self._numbers)
        future = self._futures[number] = Future()
        future.set_running_or_notify_cancel()  # only closing takes a task back
        self._outbox.put((number, cloudpickle.dumps((function, task))))
        return future

    def result(self, future: Any) -> Any:
        value = pickle.loads(future.result())
        if isinstance(value, Exception):
            raise value
        return value

    def check(self) -> None:
        if not self._server.is_alive():
            raise InputError(
                "A fitting process was ended from outside, perhaps for lack of memory. Run the same command again, "
                "with fewer --jobs if need be: finished fits are kept in the output folder."
            )

    def _send(self) -> None:
        while True:
            self._tasks.put(self._outbox.get())

    def _receive(self) -> None:
        while True:
            number, value = self._results.get()
            self._futures.pop(number).set_result(value)

    def _serve(self, line: Any, setting: Setting) -> None:
        """The server and its workers are a process group of their own, out of Ctrl-C's reach. They end together."""
        try:
            os.setpgid(0, 0)
            self._line.close()
            # Whoever reads the command's output must not wait for these, and a solver's advice is not for our users.
            for stream in (0, 1, 2):
                os.dup2(os.open(os.devnull, os.O_RDWR), stream)
            with setting():
                self._fork_workers(line)
        finally:
            if os.getpgid(0) == os.getpid():
                os.killpg(os.getpid(), signal.SIGKILL)

    def _fork_workers(self, line: Any) -> None:
        from heldout.search.threads import OneThread

        for module in ("heldout.search.runner", "sklearn.linear_model", "lightgbm"):
            import_module(module)
        workers, trees, data = line.recv()
        with OneThread(trees):
            shared = pickle.loads(data)
            gc.freeze()  # a collection in a fork would write to, and so copy, every page of objects
            forks = [get_context("fork").Process(target=self._work, args=(shared,)) for _ in range(workers)]
            for each in forks:
                each.start()
            line.send(True)
            wait([line, *(each.sentinel for each in forks)])

    def _work(self, shared: Any) -> None:
        while True:
            number, work = self._tasks.get()
            try:
                function, task = pickle.loads(work)
                value = function(shared, task)
            except Exception as error:
                value = error
            self._results.put((number, pickle.dumps(value)))


def _import_ahead() -> None:
    """The command only predicts with LightGBM, which would import scikit-learn if it could."""
    if "sklearn" not in sys.modules:
        sys.modules["sklearn"] = None  # type: ignore[assignment]
        with suppress(OSError):  # the first fit says what is missing
            import_module("lightgbm")
        del sys.modules["sklearn"]
