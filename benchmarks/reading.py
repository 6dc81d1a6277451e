"""Time heldout's reader against Polars' own read_csv on clean files, and measure its peak memory.

python -m benchmarks.reading [--large]
"""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl

from heldout.options.reading import ReadOptions
from heldout.tables.reading import read_table

# VmHWM is this process's own peak; getrusage would include the parent's.
PEAK = """
import re, sys
from pathlib import Path
from heldout.options.reading import ReadOptions
from heldout.tables.reading import read_batches, read_table
if sys.argv[2] == "whole":
    read_table(sys.argv[1], ReadOptions())
else:
    known = read_table(sys.argv[1] + ".head", ReadOptions()).columns
    sum(batch.frame.height for batch in read_batches(sys.argv[1], ReadOptions(), known))
print(re.search(r"VmHWM:\\s*(\\d+)", Path("/proc/self/status").read_text())[1])
"""


def numbers(rows, columns, digits=None):
    values = np.random.default_rng(0).normal(size=(rows, columns))
    return pl.DataFrame(values.round(digits) if digits else values)


def mixed(rows, columns):
    """An identifier, a date, and equal shares of fractions, whole numbers and categories."""
    rng = np.random.default_rng(0)
    words = pl.Series(["north", "south", "east", "west", "central district", "overseas"])
    makers = [
        lambda: rng.normal(size=rows).round(4),
        lambda: rng.integers(0, 5000, rows),
        lambda: words.gather(rng.integers(0, len(words), rows)),
    ]
    table = {
        "id": "C" + pl.int_range(rows, eager=True).cast(pl.String),
        "day": np.datetime64("2020-01-01") + rng.integers(0, 1500, rows),
    }
    return pl.DataFrame(table | {f"x{at}": makers[at % 3]() for at in range(columns - 2)})


def best_times(path, repeats):
    readers = (lambda: pl.read_csv(path), lambda: read_table(path, ReadOptions()))
    best = [float("inf")] * 2
    for _ in range(repeats):
        for at, read in enumerate(readers):
            start = time.perf_counter()
            read()
            best[at] = min(best[at], time.perf_counter() - start)
    return best


def peak(path, how):
    if sys.platform != "linux":
        return "not measured"
    done = subprocess.run([sys.executable, "-c", PEAK, path, how], capture_output=True, text=True, check=True)
    return f"{int(done.stdout) / 1000:,.0f}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--large", action="store_true", help="add the tables of 1,000,000 x 50")
    cases = [
        ("mixed", lambda: mixed(1_000, 20), "necessary"),
        ("numbers, 4 decimals", lambda: numbers(500_000, 20, 4), "necessary"),
        ("numbers, 17 digits", lambda: numbers(3_000_000, 2), "necessary"),
        ("mixed", lambda: mixed(500_000, 20), "necessary"),
        ("mixed, text quoted", lambda: mixed(500_000, 20), "non_numeric"),
        ("numbers, 4 decimals", lambda: numbers(1_000, 5_000, 4), "necessary"),
    ]
    if parser.parse_args().large:
        cases += [
            ("numbers, 17 digits", lambda: numbers(1_000_000, 50), "necessary"),
            ("mixed", lambda: mixed(1_000_000, 50), "necessary"),
        ]
    print("| Table | Rows x columns | File, MB | Polars, s | heldout, s | Ratio | Peak, MB | Peak in batches, MB |")
    print("|---|---|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "table.csv"
        for name, make, quoting in cases:
            frame = make()
            frame.write_csv(path, quote_style=quoting)
            frame.head(200).write_csv(f"{path}.head")
            theirs, ours = best_times(path, 3)
            print(
                f"| {name} | {frame.height:,} x {frame.width:,} | {path.stat().st_size / 1e6:,.1f} | {theirs:.3f} "
                f"| {ours:.3f} | {ours / theirs:.1f} | {peak(path, 'whole')} | {peak(path, 'batches')} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
