"""What the command costs as a process: starting up, answering Ctrl-C, and resuming after a kill. Linux and macOS.

python -m benchmarks.process [ROWS]
"""

import os
import signal
import subprocess
import sys
import tempfile
import time
from statistics import median

import numpy as np
import polars as pl

from benchmarks.usage import ENVIRONMENT, HELDOUT, usage

RUN = (*HELDOUT, "run", "large.csv", "--target", "y", "--out")


def seconds(*command):
    return usage(command)["seconds"]


def write_table(name, rows):
    generator = np.random.default_rng(0)
    x = generator.normal(size=(rows, 12))
    chance = 1 / (1 + np.exp(-x[:, 0] - x[:, 1] * x[:, 2] - np.sin(2 * x[:, 3])))
    pl.DataFrame(x).with_columns(y=(generator.random(rows) < chance).astype(int)).write_csv(name)


def start_up():
    """Medians of interleaved runs, after one round that warms the caches."""
    seconds(*HELDOUT, "run", "small.csv", "--target", "y", "--model", "boosting", "--out", "small")
    commands = {
        "import sklearn.metrics": (sys.executable, "-c", "import sklearn.metrics"),
        "heldout --help": (*HELDOUT, "--help"),
        "heldout score --json, 200 rows": (*HELDOUT, "score", "small.csv", "--truth=y", "--score=column_0", "--json"),
        "heldout predict, 200 rows": (*HELDOUT, "predict", "small/model.heldout", "small.csv"),
    }
    rounds = [{name: seconds(*command) for name, command in commands.items()} for _ in range(8)][1:]
    medians = {name: median(each[name] for each in rounds) for name in commands}
    return [(name, taken, taken / medians["import sklearn.metrics"]) for name, taken in medians.items()]


def stop(out, after, how):
    """Seconds from the signal to the end of the process."""
    with subprocess.Popen(
        [*RUN, out], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, env=ENVIRONMENT
    ) as process:
        time.sleep(after)
        start = time.perf_counter()
        process.send_signal(how)
    if process.returncode == 0:
        raise SystemExit("The run ended before the signal: the machine is too noisy.")
    return time.perf_counter() - start


def recovery(rows):
    whole = seconds(*RUN, "whole")
    answer = stop("interrupted", 0.5 * whole, signal.SIGINT)
    stop("killed", 0.7 * whole, signal.SIGKILL)
    again = seconds(*RUN, "killed")
    figures = {f"heldout run, {rows:,} rows": whole, "the same after kill -9 at 70%": again, "Ctrl-C to exit": answer}
    return [(name, taken, taken / whole) for name, taken in figures.items()]


def main(rows=20_000):
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job would pass on its deafness to Ctrl-C
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        write_table("small.csv", 200)
        write_table("large.csv", rows)
        for figures in (start_up(), recovery(rows)):
            print("\n| Whole process | Seconds | Share of the first |\n| --- | --- | --- |")
            for name, taken, share in figures:
                print(f"| {name} | {taken:.2f} | {share:.0%} |")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
