import itertools
import subprocess
import sys
import threading
import time

import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from heldout.search.executors import open_executor, stopping


def native_threads(*_):
    return {each["num_threads"] for each in threadpool_info()}


def test_every_task_runs_once_and_they_start_in_order():
    started = []
    with open_executor(1, None, 10) as executor:
        results = dict(executor.run(lambda shared, task: started.append(task) or shared * task, range(200)))
    assert started == list(range(200))
    assert results == {index: 10 * index for index in range(200)}


def test_tasks_run_side_by_side_and_come_back_as_they_finish():
    with open_executor(2, None, released := threading.Event()) as executor:
        results = executor.run(lambda event, waits: waits and event.wait(20), [True, False])
        assert next(results) == (1, False)
        released.set()
        assert next(results) == (0, True)


def test_native_threads_are_held_to_one_and_given_back():
    with open_executor(1, None, None):
        pass  # loads the libraries
    with threadpool_limits(2):
        with open_executor(2, None, None) as executor:
            assert [seen for _, seen in executor.run(native_threads, range(4))] == [{1}] * 4
        assert native_threads() == {2}


def test_closing_cancels_the_rest_and_stops_the_running_task():
    started, stopped = [], []

    def work(_, task):
        started.append(task)
        while task and not stopping():
            time.sleep(0.01)
        stopped.append(stopping())

    with open_executor(1, None, None) as executor:
        results = executor.run(work, itertools.count())
        next(results)
        while len(started) < 2:
            time.sleep(0.01)
        results.close()
        assert list(executor.run(lambda *_: stopping(), [0])) == [(0, False)]
    assert (started, stopped) == ([0, 1], [False, True])


def test_an_interrupt_does_not_wait_for_a_long_fit():
    released, ended = threading.Event(), []

    def work(_, interrupts):
        if interrupts:
            raise KeyboardInterrupt
        ended.append(released.wait(20))

    with pytest.raises(KeyboardInterrupt), open_executor(2, None, None) as executor:
        list(executor.run(work, [False, True]))
    assert executor.stopping.is_set()
    assert not ended
    released.set()


def test_the_first_tasks_may_import_side_by_side():
    script = """
import importlib
from heldout.search.executors import open_executor

def work(_, module):
    return importlib.import_module(module).__name__ == module

with open_executor(4, None, None) as executor:
    print(*dict(executor.run(work, ["sklearn.tree", "sklearn.ensemble", "sklearn.linear_model", "lightgbm"])).values())
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stdout.split() == ["True"] * 4, done.stderr


def test_no_task_lists_the_loaded_libraries(monkeypatch):
    """That deadlocks with another task's import."""
    from heldout.search import threads

    listed, controller = [], threads.ThreadpoolController
    monkeypatch.setattr(threads, "ThreadpoolController", lambda: listed.append(1) or controller())

    def task(shared, index):
        monkeypatch.setitem(sys.modules, f"imported_by_task_{index}", sys)

    with open_executor(2, None, None) as executor:
        assert len(list(executor.run(task, range(6)))) == 6
    assert len(listed) == 1
