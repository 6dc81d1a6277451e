"""The time and memory of a whole process. Linux and macOS.

Standard library only, since a child's peak memory starts from its parent's.
"""

import os
import subprocess
import sys
import time

HELDOUT = (sys.executable, "-m", "heldout")
# Users have bytecode caching on.
ENVIRONMENT = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}


def usage(arguments, stdout=subprocess.DEVNULL, stderr=None):
    """Run a command to its end. A failure raises `CalledProcessError`."""
    start = time.perf_counter()
    process = subprocess.Popen(arguments, stdout=stdout, stderr=stderr, env=ENVIRONMENT)
    _, status, used = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - start
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, arguments)
    return {"seconds": seconds, "cpu_seconds": used.ru_utime + used.ru_stime, "megabytes": megabytes(used.ru_maxrss)}


def megabytes(ru_maxrss):
    return ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
