"""The time and memory of a whole process. Linux and macOS.

Standard library only, since a child's peak memory starts from its parent's.
"""

import os
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

HELDOUT = (sys.executable, "-m", "heldout")
SAMPLE_SECONDS = 0.2
# Users have bytecode caching on.
ENVIRONMENT = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}


def usage(arguments, stdout=subprocess.DEVNULL, stderr=None):
    """Run a command to its end. A failure raises `CalledProcessError`."""
    start = time.perf_counter()
    process = subprocess.Popen(arguments, stdout=stdout, stderr=stderr, env=ENVIRONMENT)
    ended, samples = threading.Event(), []
    threading.Thread(target=_sample, args=(process.pid, ended, samples), daemon=True).start()
    _, status, used = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - start
    ended.set()
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, arguments)
    return {"seconds": seconds, "megabytes": max([megabytes(used.ru_maxrss), *samples])}


def _sample(pid, ended, samples):
    """The system keeps the peak of one process only. On Linux, add up a family's, counting shared pages once."""
    while not ended.wait(SAMPLE_SECONDS):
        with suppress(OSError, IndexError):  # a process has just ended, or there is no /proc
            if len(family := _family(pid)) > 1:
                sizes = (Path(f"/proc/{each}/smaps_rollup").read_text().split("Pss:")[1].split()[0] for each in family)
                samples.append(sum(map(int, sizes)) / 2**10)


def _family(pid):
    children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    return [pid, *(each for child in children for each in _family(child))]


def megabytes(ru_maxrss):
    return ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
